package catalogos_test

import (
	"fmt"
	"net/http"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/espejo-replica/espejo/internal/incident"
	"github.com/espejo-replica/espejo/internal/portal"
	"github.com/espejo-replica/espejo/internal/status"
)

const tamper = "UPDATE rsv_extraprecio SET extraPrecioImporte = 1 WHERE idExtraPrecio = 1"

func TestDriftIsOpenWhileItLasts(t *testing.T) {
	eachSealed(t, func(t *testing.T, c *channel) {
		check := func(open int) {
			t.Helper()
			assert.Len(t, c.Open(incident.CatalogueChannel), open)
			assert.Contains(t, c.Metrics(t), fmt.Sprint(`espejo_catalogue_drift{service="catalogos"} `, open))
		}
		check(0)
		c.db.Exec(t, tamper)
		check(1)
		check(1)
		c.applies(with(base, "reparar"), summary{Actualizados: 1})
		check(0)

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
