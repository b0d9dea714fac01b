package stack

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.uber.org/fx"
	"go.uber.org/zap"

	"github.com/espejo-replica/espejo/internal/app"
	"github.com/espejo-replica/espejo/internal/database"
	"github.com/espejo-replica/espejo/internal/incident"
	"github.com/espejo-replica/espejo/internal/portal"
	"github.com/espejo-replica/espejo/internal/settings"
	"github.com/espejo-replica/espejo/internal/wire"
)

func graphOf(t *testing.T, switches string, services ...app.Service) fx.Option {
	t.Helper()
	graph, err := app.Graph(app.Options{Services: services, Log: zap.NewNop(), Settings: settings.Source{{
		"DB_CONNECTION": "sqlite", "DB_DATABASE": "never-opened.sqlite", "GATEWAY_SECRETO_INTERNO": "internal",
		"REPLICACION_SECRETO": "a-secret-that-is-long-enough-0123456789", "REPLICACION_IPS": "127.0.0.1",
		wire.ReverseSwitch: switches, wire.CatalogueSwitch: switches, "API_HABILITADA": switches,
	}}})
	require.NoError(t, err)
	return graph
}

func TestEachServiceIsWiredAlone(t *testing.T) {
	for _, service := range Services() {
		for _, switches := range []string{"true", "false"} {
			assert.NoError(t, fx.ValidateApp(graphOf(t, switches, service)), "%s, switches %s", service.Name, switches)
		}
	}
}

func TestAllServicesAreWiredTogether(t *testing.T) {
	for _, switches := range []string{"true", "false"} {
		assert.NoError(t, fx.ValidateApp(graphOf(t, switches, Services()...)), "switches %s", switches)
	}
}

func TestAServiceShowsNoneOfItsParts(t *testing.T) {
	for _, service := range Services() {
		for _, outsider := range []fx.Option{
			fx.Invoke(func(*database.DB) {}), fx.Invoke(func(*portal.Schema) {}), fx.Invoke(func(incident.Reporter) {}), fx.Invoke(func(app.Routes) {}),
		} {
			assert.ErrorContains(t, fx.ValidateApp(graphOf(t, "true", service), outsider), "missing type", service.Name)
		}
	}
}

func TestTheDefaultPoolsAddUpToTwenty(t *testing.T) {
	total := 0
	for _, service := range Services() {
		for _, size := range service.Pools {
			total += size
		}
	}
	assert.Equal(t, 20, total)
}
