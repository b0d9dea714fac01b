package console_test

import (
	"io/fs"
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

var (
	quotedCommand = regexp.MustCompile(`«espejo ([^»]*)»`)
	// filledIn is what a message or a template replaces by a number, and optional what a template may leave out.
	filledIn = regexp.MustCompile(`%(\[\d\])?[ds]|{{\.\w+}}`)
	optional = regexp.MustCompile(`{{(if [^}]*|end)}}`)
)

// quotedCommands finds every command that the product's Spanish texts quote, with the file of each.
func quotedCommands(t *testing.T) map[string]string {
	t.Helper()
	found := map[string]string{}
	for _, module := range []string{"catalogos", "gateway", "internal", "monitor", "reservaciones"} {
		require.NoError(t, filepath.WalkDir(filepath.Join(rig.Root(t), module), func(path string, entry fs.DirEntry, err error) error {
			if err != nil || entry.IsDir() || strings.HasSuffix(path, "_test.go") {
				return err
			}
			source, err := os.ReadFile(path)
			for _, quote := range quotedCommand.FindAllStringSubmatch(string(source), -1) {
				found[filledIn.ReplaceAllString(optional.ReplaceAllString(quote[1], ""), "1")] = entry.Name()
			}
			return err
		}))
	}
	return found
}

func TestEveryCommandThatAPageOrAMailQuotesRunsAsItIsTyped(t *testing.T) {
	dbtest.Slow(t)
	t.Parallel()
	const wrongUsage = 2
	d := rig.Start(t, rig.Together, dbtest.SQLite(t).WithPortal(t), rig.Settings{"PRIVADO_DSN": dbtest.MySQL(t).DSN()})
	commands := quotedCommands(t)
	require.Contains(t, commands, "incidents ack 1")
	for line, file := range commands {
		ran := d.Run(t, strings.Fields(line)...)
		assert.NotEqual(t, wrongUsage, ran.Code, "«espejo %s», in %s: %s", line, file, ran.Stderr)
	}
}
