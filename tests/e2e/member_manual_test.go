package e2e

import (
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/espejo-replica/espejo/internal/dbtest"
	"github.com/espejo-replica/espejo/tests/rig"
)

// The pages' shell blocks run in order, and print the lines that they show as comments.
func TestTheMemberAPIManualRunsAsWritten(t *testing.T) {
	t.Parallel()
	for _, program := range []string{"bash", "curl", "jq"} {
		if _, err := exec.LookPath(program); err != nil {
			dbtest.Lacking(t, program)
		}
	}
	blocks := []string{"set -eo pipefail"}
	for _, name := range []string{"member-api.md", "operating.md"} {
		page, err := os.ReadFile(filepath.Join(rig.Root(t), "docs", name))
		require.NoError(t, err)
		for _, block := range regexp.MustCompile("(?s)```sh\n(.*?)```").FindAllStringSubmatch(string(page), -1) {
			blocks = append(blocks, block[1])
		}
	}
	script := strings.Join(blocks, "\n")

	server := rig.NewProcess(t, rig.Espejo, rig.Settings{"ADMIN_ADDR": rig.FreeAddr(t)})
	server.Args = []string{"serve", "--dev"}
	require.NoError(t, os.Symlink(filepath.Join(rig.Root(t), "docs"), filepath.Join(server.Dir, "docs")))
	server.Start(t)
	shell := exec.CommandContext(t.Context(), "bash", "-c", script)
	shell.Dir, shell.Env = server.Dir, []string{"ESPEJO_URL=" + server.URL(), "PATH=" + filepath.Dir(rig.Binary(t, rig.Espejo)) + ":" + os.Getenv("PATH")}
	output, err := shell.CombinedOutput()
	require.NoError(t, err, "%s", output)

	shown, rest := regexp.MustCompile(`(?m)^# (.*\n)`).FindAllStringSubmatch(script, -1), string(output)
	require.NotEmpty(t, shown)
	for _, line := range shown {
		var found bool
		_, rest, found = strings.Cut(rest, line[1])
		require.True(t, found, "%sis not in:\n%s", line[1], output)
	}
}
