package catalogos_test

import (
	"encoding/json"
	"net/http"
	"net/url"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/espejo-replica/espejo/catalogos"
	"github.com/espejo-replica/espejo/internal/database"
	"github.com/espejo-replica/espejo/internal/dbtest"
	"github.com/espejo-replica/espejo/internal/judge"
	"github.com/espejo-replica/espejo/internal/portal"
	"github.com/espejo-replica/espejo/internal/settings"
	"github.com/espejo-replica/espejo/internal/wire"
)

// Whatever PHP was sent and answered, a judge gives findings or says that it cannot tell.
func FuzzJudges(f *testing.F) {
	c, service := sealed(f, dbtest.SQLite(f), nil), catalogos.Service()
	sent, err := json.Marshal(mixed)
	require.NoError(f, err)
	f.Add(true, sent, []byte(`{"success": true, "aplicado": 1, "data": {"resumen": []}}`))
	f.Add(true, []byte(`{"version": 2, "catalogos": []}`), []byte("<html>"))
	f.Add(false, []byte{}, c.call(http.MethodGet, routes+"estado", nil, nil).Body)
	f.Add(false, []byte{}, []byte(`{"hash": null, "ventana": {"anioDesde": 1e99}, "conteos": []}`))
	hear, err := service.Judge(settings.Source{c.db.Settings})
	require.NoError(f, err)
	limits := portal.NewSchema(nil, service.Needs).Limits()
	f.Fuzz(func(t *testing.T, applies bool, sent, answered []byte) {
		exchange := judge.Exchange{
			Route: wire.CatalogoEstado, Request: &http.Request{URL: &url.URL{}}, At: c.clock.Now(), Status: http.StatusOK, Body: sent, Reply: answered,
		}
		if applies {
			exchange.Route = wire.Aplicar
		}
		err := c.db.Snapshot(t.Context(), func(tx *database.Tx) error {
			findings, err := hear(judge.Case{Exchange: exchange, Tx: tx, Limits: limits})
			for _, finding := range findings {
				require.True(t, finding.Kind != "" && finding.Detail != "" && len(finding.Remedy) > 0, "%+v", finding)
			}
			return err
		})
		if err != nil {
			require.ErrorAs(t, err, new(judge.Unjudged))
		}
	})
}
