package compat

import (
	"io/fs"
	"net/http"
	"os"
	"path/filepath"
	"reflect"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/caarlos0/env/v11"
	"github.com/getkin/kin-openapi/openapi3"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/espejo-replica/espejo/catalogos"
	"github.com/espejo-replica/espejo/gateway"
	"github.com/espejo-replica/espejo/internal/app"
	"github.com/espejo-replica/espejo/internal/dbtest"
	"github.com/espejo-replica/espejo/internal/settings"
	"github.com/espejo-replica/espejo/monitor"
	"github.com/espejo-replica/espejo/reservaciones"
	"github.com/espejo-replica/espejo/tests/rig"
)

const surfaceFile = "testdata/surface.txt"

func recordedSurface(t *testing.T) []string {
	t.Helper()
	text, err := os.ReadFile(surfaceFile)
	require.NoError(t, err)
	return strings.FieldsFunc(string(text), func(r rune) bool { return r == '\n' })
}

func without(lines, others []string) []string {
	return slices.DeleteFunc(slices.Clone(lines), func(line string) bool { return slices.Contains(others, line) })
}

func TestNothingPublicIsRemoved(t *testing.T) {
	t.Parallel()
	today := slices.Concat(goAPI(t), routes(t))
	for _, setting := range allSettings(t) {
		today = append(today, "setting "+setting.Key+"="+setting.DefaultValue)
	}
	for _, command := range allCommands(t) {
		today = append(today, "command "+command.line)
		for _, flag := range command.flags {
			today = append(today, "command "+command.line+" "+flag)
		}
	}
	promised := recordedSurface(t)

	assert.Empty(t, without(promised, today), "these were released, and must keep working")
	if *record {
		all := slices.Compact(slices.Sorted(slices.Values(slices.Concat(promised, today))))
		require.NoError(t, os.WriteFile(surfaceFile, []byte(strings.Join(all, "\n")+"\n"), 0o600))
		return
	}
	assert.Empty(t, without(today, promised), "to promise these for good, run: go test ./tests/compat -record")
}

func TestEveryPromisedRouteIsServed(t *testing.T) {
	t.Parallel()
	d, served := rig.Start(t, rig.Together, dbtest.SQLite(t)), 0
	for _, line := range recordedSurface(t) {
		if words := strings.Fields(line); words[0] == "route" {
			unsigned := d.Request(t, words[1], regexp.MustCompile(`\{\w+\}`).ReplaceAllString(words[2], "1"), nil)
			assert.Contains(t, []int{http.StatusOK, http.StatusUnauthorized}, rig.Send(t, unsigned).Status, line)
			served++
		}
	}
	assert.Positive(t, served)
}

func routes(t *testing.T) []string {
	t.Helper()
	document, err := openapi3.NewLoader().LoadFromFile(filepath.Join(rig.Root(t), "docs/openapi.yaml"))
	require.NoError(t, err)
	lines := []string{"route GET /healthz", "route GET /readyz"}
	for path, item := range document.Paths.Map() {
		for method := range item.Operations() {
			if method != http.MethodOptions {
				lines = append(lines, "route "+method+" "+path)
			}
		}
	}
	return lines
}

// commandSettings are read from the source, since no other module can import deploy's commands.
func commandSettings(t *testing.T) (fields []env.FieldParams) {
	t.Helper()
	files, err := fs.Glob(os.DirFS(rig.Root(t)), "deploy/internal/*/*.go")
	require.NoError(t, err)
	for _, file := range files {
		for _, tags := range regexp.MustCompile("`(env:.*)`").FindAllStringSubmatch(page(t, file), -1) {
			tag := reflect.StructTag(tags[1])
			fields = append(fields, env.FieldParams{Key: tag.Get("env"), DefaultValue: tag.Get("envDefault")})
		}
	}
	return fields
}

func allSettings(t *testing.T) []env.FieldParams {
	t.Helper()
	all := slices.Concat(settings.Fields[app.Config](), commandSettings(t))
	for _, service := range []app.Service{monitor.Service(), catalogos.Service(), reservaciones.Service(), gateway.Service()} {
		all = append(all, service.Wiring.Settings()...)
	}
	// Where several read one setting, the one that gives it a default comes first.
	slices.SortStableFunc(all, func(a, b env.FieldParams) int {
		return strings.Compare(a.Key+" "+b.DefaultValue, b.Key+" "+a.DefaultValue)
	})
	return slices.CompactFunc(all, func(a, b env.FieldParams) bool { return a.Key == b.Key })
}
