package compat

import (
	"io/fs"
	"os"
	"reflect"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/caarlos0/env/v11"
	"github.com/stretchr/testify/require"

	"github.com/espejo-replica/espejo/catalogos"
	"github.com/espejo-replica/espejo/gateway"
	"github.com/espejo-replica/espejo/internal/app"
	"github.com/espejo-replica/espejo/internal/settings"
	"github.com/espejo-replica/espejo/monitor"
	"github.com/espejo-replica/espejo/reservaciones"
	"github.com/espejo-replica/espejo/tests/rig"
)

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
