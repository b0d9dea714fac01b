package catalogos_test

import (
	"net/http"
	"strings"
	"testing"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/espejo-replica/espejo/catalogos/internal/mirror"
	"github.com/espejo-replica/espejo/internal/incident"
	"github.com/espejo-replica/espejo/internal/portal"
	"github.com/espejo-replica/espejo/internal/status"
)

const tamper = "UPDATE rsv_extraprecio SET extraPrecioImporte = 1 WHERE idExtraPrecio = 1"

// diary is a Reporter that keeps the order of what it is told.
type diary []string

func (d *diary) Report(r incident.Report) {
	*d = append(*d, string(r.Code)+" "+r.Subject+" "+r.Cause)
}

func (d *diary) Clear(c incident.Clearance) {
	*d = append(*d, "clear "+string(c.Codes[0])+" "+c.Subject+" "+c.Cause)
}

func TestTheWatchdogRaisesDriftWhileItLastsAndClearsItOnce(t *testing.T) {
	eachSealed(t, func(t *testing.T, c *channel) {
		var told diary
		metrics := prometheus.NewRegistry()
		watchdog := mirror.NewWatchdog(mirror.New(c.db.DB, c.clock, &told, mirror.Options{}), metrics)
		check := func(gauge float64, want ...string) {
			t.Helper()
			told = nil
			require.NoError(t, watchdog.Check(t.Context()))
			assert.Equal(t, diary(want), told)
			families, err := metrics.Gather()
			require.NoError(t, err)
			assert.Equal(t, gauge, families[0].GetMetric()[0].GetGauge().GetValue())
		}
		check(0, "clear R18 catalogo deriva")
		check(0)
		c.db.Exec(t, tamper)
		check(1, "R18 catalogo deriva")
		check(1, "R18 catalogo deriva")
		c.applies(with(base, "reparar"), summary{Actualizados: 1})
		check(0, "clear R18 catalogo deriva")

		c.db.Exec(t, "UPDATE "+portal.Seal+" SET catalogoReplicacionEstadoHash = ?", strings.Repeat("a", 64))
		check(0) // PHP sealed that one
	})
}

func TestDriftShowsInTheStatusAndIsRaisedAtStart(t *testing.T) {
	eachSealed(t, func(t *testing.T, c *channel) {
		describe := func() *status.Catalogue {
			var service status.Service
			c.call(http.MethodGet, status.Path, nil, &service)
			require.True(t, service.Ready, service.Problem)
			return service.Catalogue
		}
		assert.Equal(t, base.Hash(), describe().Hash)
		assert.True(t, describe().AppliedAt.Equal(c.clock.Now()))
		assert.False(t, describe().Drifted)
		c.db.Exec(t, tamper)
		assert.True(t, describe().Drifted)

		second := start(t, c.db, nil)
		report := second.AwaitReport(t, incident.CatalogueChannel, "catalogo")
		assert.Equal(t, "deriva", report.Cause)
		assert.Equal(t, map[string]string{"hash": base.Hash(), "hashVivo": c.state().HashVivo}, report.Context)
		assert.Contains(t, second.Metrics(t), `espejo_catalogue_drift{service="catalogos"} 1`)
	})
}
