package compat

import (
	"io/fs"
	"net/http"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/getkin/kin-openapi/openapi3"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/espejo-replica/espejo/internal/dbtest"
	"github.com/espejo-replica/espejo/tests/rig"
)

func page(t *testing.T, path string) string {
	t.Helper()
	text, err := fs.ReadFile(os.DirFS(rig.Root(t)), path)
	require.NoError(t, err)
	return string(text)
}

func TestTheSettingsTableIsTheCodes(t *testing.T) {
	t.Parallel()
	var documented, read []string
	for _, row := range regexp.MustCompile("(?m)^\\| `([A-Z_]+)` \\| (?:`(.*?)` )?\\|").FindAllStringSubmatch(page(t, "docs/settings.md"), -1) {
		documented = append(documented, row[1]+"="+row[2])
	}
	for _, setting := range allSettings(t) {
		read = append(read, setting.Key+"="+setting.DefaultValue)
	}
	assert.ElementsMatch(t, read, documented)
}

func TestEveryCommandIsInTheManualAndHasAnExample(t *testing.T) {
	t.Parallel()
	manual := page(t, "docs/commands.md")
	for _, command := range commandsUnder(t, rig.Espejo) {
		assert.Contains(t, command.help, "Examples:\n  ", command.line)
		if !command.group {
			assert.Contains(t, manual, "`"+command.line+"`")
		}
	}
}

func TestEveryLinkOfTheManualLeadsSomewhere(t *testing.T) {
	t.Parallel()
	pages, err := fs.Glob(os.DirFS(rig.Root(t)), "docs/*.md")
	require.NoError(t, err)
	link, heading, unsafe := regexp.MustCompile(`\]\(([^:)#]*)#?([^:)]*)\)`), regexp.MustCompile(`(?m)^#+ (.*)`), regexp.MustCompile(`[^\pL\d_ -]`)
	for _, from := range append(pages, "README.md", "CONTRIBUTING.md", "canonicalizer/README.md", "gateway/client/README.md") {
		for _, match := range link.FindAllStringSubmatch(page(t, from), -1) {
			to, anchor := from, match[2]
			if match[1] != "" {
				to = filepath.Join(filepath.Dir(from), match[1])
			}
			if _, err := os.Stat(filepath.Join(rig.Root(t), to)); !assert.NoError(t, err, from) || anchor == "" {
				continue
			}
			var anchors []string
			for _, title := range heading.FindAllStringSubmatch(page(t, to), -1) {
				anchors = append(anchors, strings.ReplaceAll(unsafe.ReplaceAllString(strings.ToLower(title[1]), ""), " ", "-"))
			}
			assert.Contains(t, anchors, anchor, "%s links to %s", from, to)
		}
	}
}

func TestTheReadmeListsEveryPage(t *testing.T) {
	t.Parallel()
	pages, err := fs.Glob(os.DirFS(rig.Root(t)), "docs/*.md")
	require.NoError(t, err)
	require.NotEmpty(t, pages)
	_, table, found := strings.Cut(page(t, "README.md"), "\n## Manual\n")
	require.True(t, found)
	for _, each := range pages {
		assert.Contains(t, table, "("+each+")")
	}
}

func TestEveryRouteOfTheManualIsServed(t *testing.T) {
	t.Parallel()
	document, err := openapi3.NewLoader().LoadFromFile(filepath.Join(rig.Root(t), "docs/openapi.yaml"))
	require.NoError(t, err)
	require.NotZero(t, document.Paths.Len())
	d := rig.Start(t, rig.Together, dbtest.SQLite(t), rig.Settings{"REPLICACION_MEMBRESIAS_HABILITADA": "true"})
	for path, item := range document.Paths.Map() {
		for method := range item.Operations() {
			if method != http.MethodOptions {
				unsigned := d.Request(t, method, regexp.MustCompile(`\{\w+\}`).ReplaceAllString(path, "1"), nil)
				assert.Contains(t, []int{http.StatusOK, http.StatusUnauthorized}, rig.Send(t, unsigned).Status, "%s %s", method, path)
			}
		}
	}
}
