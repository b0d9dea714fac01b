package monitor_test

import (
	"bytes"
	"net/http"
	"testing"

	"github.com/go-json-experiment/json"
	"github.com/spf13/cobra"
	"github.com/stretchr/testify/require"

	"github.com/espejo-replica/espejo/internal/app/apptest"
	"github.com/espejo-replica/espejo/internal/cli"
	"github.com/espejo-replica/espejo/internal/dbtest"
	"github.com/espejo-replica/espejo/internal/peer"
	"github.com/espejo-replica/espejo/internal/settings"
	"github.com/espejo-replica/espejo/monitor"
	"github.com/espejo-replica/espejo/monitor/internal/incidents"
)

func TestMain(m *testing.M) { dbtest.Main(m) }

func TestSmoke(t *testing.T) {
	dbtest.Each(t, func(t *testing.T, db *dbtest.Database) {
		a := apptest.Start(t, settings.Source{db.Settings}, nil, monitor.Service()).AwaitReady(t)
		for _, body := range []string{`{"codigo":"R1","sujeto":5}`, `{"codigo":"R1","sujeto":5,"contexto":{"a":1}}`, `{"codigo":"R1","sujeto":6}`} {
			reply, err := a.Peer(peer.Monitor).Do(t.Context(), peer.Request{Method: http.MethodPost, Path: incidents.PrivatePath, Body: []byte(body)})
			require.NoError(t, err)
			require.Equal(t, 202, reply.Status)
		}
		for range 2 {
			reply, err := a.Peer(peer.Monitor).Do(t.Context(), peer.Request{Method: http.MethodPost, Path: "/interno/incidencias", Body: []byte(`{"remitente":"a","numero":1,"eventos":[{"cierre":{"codigos":["R1"],"sujeto":"6"}},{"reporte":{"codigo":"R1","sujeto":"5"}}]}`)})
			require.NoError(t, err)
			require.Equal(t, 202, reply.Status)
		}
		root, out := &cobra.Command{Use: "espejo"}, new(bytes.Buffer)
		root.SetOut(out)
		root.AddCommand(monitor.Commands(&cli.Env{Source: settings.Source{db.Settings}})...)
		require.Zero(t, cli.Run(t.Context(), root, []string{"incidents", "list", "--json"}))
		var found []incidents.Incident
		require.NoError(t, json.Unmarshal(out.Bytes(), &found))
		require.Len(t, found, 1)
		require.EqualValues(t, 3, found[0].Times)
	})
}
