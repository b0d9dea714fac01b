package packaging

import (
	"net/http"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/espejo-replica/espejo/internal/dbtest"
	"github.com/espejo-replica/espejo/tests/rig"
)

// readmeBlocks gives the lines of each of the README's shell blocks.
func readmeBlocks(t *testing.T) (blocks [][]string) {
	t.Helper()
	for _, block := range regexp.MustCompile("(?s)```sh\n(.*?)\n```").FindAllStringSubmatch(read(t, "README.md"), -1) {
		blocks = append(blocks, strings.Split(block[1], "\n"))
	}
	require.Len(t, blocks, 3, "a new block needs its test")
	return blocks
}

func TestTheReadmesTwoCommands(t *testing.T) {
	dbtest.Slow(t)
	t.Parallel()
	commands, checkout := readmeBlocks(t)[0], shell{dir: rig.Root(t)}
	require.Len(t, commands, 2)

	assert.Contains(t, checkout.run(t, "sh", "-c", commands[0]), "steps passed")
	// Unnarrowed, it would run this test again.
	assert.Regexp(t, `(?m)^ok\s.*/money`, checkout.run(t, "sh", "-c", commands[1]+" ./internal/money"))
}

func TestTheReadmesTrial(t *testing.T) {
	dbtest.Slow(t)
	t.Parallel()
	blocks, installed := readmeBlocks(t), t.TempDir()
	shell{dir: rig.Root(t), env: []string{"GOBIN=" + installed}}.run(t, "sh", "-c", blocks[1][0])

	// A folder of its own and free ports, so that a trial in the checkout is left alone.
	server := rig.NewProcess(t, rig.Espejo, rig.Settings{"ADMIN_ADDR": rig.FreeAddr(t)})
	server.Args = strings.Fields(blocks[1][1])[1:]
	require.NoError(t, os.Symlink(filepath.Join(rig.Root(t), "docs"), filepath.Join(server.Dir, "docs")))
	server.Start(t)
	terminal := shell{dir: server.Dir}
	typed := func(line string) string {
		return terminal.run(t, "env", "-i", "PATH="+installed, "/bin/sh", "-c", line)
	}

	var last string
	for _, line := range blocks[2] {
		last = typed(line)
	}
	assert.Contains(t, last, `"reservacionEstado"`)

	require.Zero(t, server.Terminate(t))
	server.Start(t)
	assert.Equal(t, last, typed(blocks[2][len(blocks[2])-1]), "the data and the secret outlive a restart")
	typed("espejo catalog verify docs/examples/catalogo.json")
	rig.Client{URL: server.URL(), Secret: rig.Secret}.Get(t, rig.Pendientes).Require(t, http.StatusUnauthorized)
}
