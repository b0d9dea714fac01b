package monitor_test

import (
	"bytes"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/spf13/cobra"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/espejo-replica/espejo/internal/app"
	"github.com/espejo-replica/espejo/internal/app/apptest"
	"github.com/espejo-replica/espejo/internal/cli"
	"github.com/espejo-replica/espejo/internal/dbtest"
	"github.com/espejo-replica/espejo/internal/incident"
	"github.com/espejo-replica/espejo/internal/peer"
	"github.com/espejo-replica/espejo/internal/settings"
	"github.com/espejo-replica/espejo/internal/smtptest"
	"github.com/espejo-replica/espejo/internal/wire"
	"github.com/espejo-replica/espejo/monitor"
	"github.com/espejo-replica/espejo/monitor/internal/incidents"
)

func TestMain(m *testing.M) { dbtest.Main(m) }

type values = map[string]string

// running is a monitor, and the settings that its commands get.
type running struct {
	*apptest.App
	source settings.Source
}

func start(t *testing.T, db *dbtest.Database, changes ...values) running {
	t.Helper()
	source := settings.Source(append(changes, db.Settings, values{"REPLICACION_MONITOREO_ESPERA": "0"}))
	return running{apptest.Start(t, source, nil, monitor.Service()).AwaitReady(t), source}
}

func mailTo(server *smtptest.Server) values {
	return values{
		"MAIL_HOST": server.Host, "MAIL_PORT": server.Port, "MAIL_USERNAME": smtptest.Username, "MAIL_PASSWORD": smtptest.Password, "MAIL_ENCRYPTION": "none",
		"REPLICACION_MONITOREO_CORREOS": "baja@example.com,sistemas@example.com", "RECEPCION_CORREOS": "recepcion@example.com",
	}
}

// post reports as the front desk does.
func (r running) post(t *testing.T, body string) peer.Response {
	t.Helper()
	reply, err := r.Peer(peer.Monitor).Do(t.Context(), peer.Request{Method: http.MethodPost, Path: wire.Incidencias.Path, Body: []byte(body)})
	assert.NoError(t, err)
	return reply
}

func (r running) report(t *testing.T, code string, subject int) {
	t.Helper()
	assert.Equal(t, http.StatusAccepted, r.post(t, fmt.Sprintf(`{"codigo":%q,"sujeto":%d}`, code, subject)).Status)
}

// run returns the exit code and the output of an `incidents` command.
func run(t *testing.T, source settings.Source, line string) (int, string) {
	t.Helper()
	root, out := &cobra.Command{Use: "espejo"}, new(bytes.Buffer)
	root.SetOut(out)
	root.SetErr(out)
	root.AddCommand(monitor.Commands(&cli.Env{Source: source})...)
	code := cli.Run(t.Context(), root, strings.Fields("incidents "+line))
	return code, out.String()
}

func (r running) list(t *testing.T, flags string) (found []incidents.Incident) {
	t.Helper()
	code, out := run(t, r.source, "list --json "+flags)
	require.Zero(t, code, out)
	require.NoError(t, json.Unmarshal([]byte(out), &found))
	return found
}

func await(t *testing.T, what string, done func() bool) {
	t.Helper()
	require.Eventually(t, done, apptest.Patience, 20*time.Millisecond, what)
}

func TestThePrivateSystemsReportsAreTakenAsPHPWritesThem(t *testing.T) {
	dbtest.Each(t, func(t *testing.T, db *dbtest.Database) {
		m := start(t, db)
		for body, want := range map[string]incident.Report{
			`{"codigo":"R1"}`: {Code: "R1", Subject: "privado"},
			`{"codigo":" R2 ","sujeto":5,"causa":null,"contexto":[]}`:           {Code: "R2", Subject: "5"},
			`{"codigo":3,"sujeto":"a\u0000","mensaje":["x"],"contexto":[1]}`:    {Code: "3", Subject: "a\x00", Message: `["x"]`, Context: values{"0": "1"}},
			`{"codigo":"P4","causa":"ñ","contexto":{"a":{"b":1.10}},"otro":{}}`: {Code: "P4", Subject: "privado", Cause: "ñ", Context: values{"a": `{"b":1.10}`}},
			`{"codigo":"P5","contexto":"texto"}`:                                {Code: "P5", Subject: "privado", Context: values{"contexto": "texto"}},
		} {
			require.Equal(t, http.StatusAccepted, m.post(t, body).Status, body)
			require.Equal(t, want, m.list(t, "--code "+string(want.Code))[0].Report)
		}
		for body, field := range map[string]string{``: "cuerpo", `[]`: "cuerpo", "{\"codigo\":\"\xff\"}": "cuerpo", `{"codigo":" "}`: "codigo", `{"codigo":"R1","sujeto":{}}`: "sujeto"} {
			reply := m.post(t, body)
			require.Equal(t, "422 contrato", fmt.Sprint(reply.Status, " ", reply.Motivo), body)
			require.Contains(t, string(reply.Body), `"`+field+`":[`, body)
		}
		require.Len(t, m.list(t, ""), 5)
	})
}

func TestHugeReportsAreCutButStayApart(t *testing.T) {
	dbtest.Each(t, func(t *testing.T, db *dbtest.Database) {
		m, huge := start(t, db), strings.Repeat("🙂", 20_000)
		for _, end := range []string{"a", "b", "a"} {
			body := fmt.Sprintf(`{"codigo":%[1]q,"sujeto":%[2]q,"causa":%[1]q,"mensaje":%[1]q,"contexto":{%[1]q:%[1]q}}`, huge, huge+end)
			require.Equal(t, http.StatusAccepted, m.post(t, body).Status)
		}
		found := m.list(t, "")
		require.Equal(t, []int64{2, 1}, []int64{found[0].Times, found[1].Times})
		require.Equal(t, strings.Repeat("🙂", 499)+"…", found[0].Message)
	})
}

func TestReportsMadeAtOnceAreAllStoredBeforeTheirReply(t *testing.T) {
	dbtest.Each(t, func(t *testing.T, db *dbtest.Database) {
		m := start(t, db)
		var callers sync.WaitGroup
		for i := range 200 {
			callers.Go(func() { m.report(t, "R1", i%4) })
		}
		callers.Wait()
		require.Equal(t, []string{"50", "50", "50", "50"}, db.Rows(t, "SELECT veces FROM espejo_incidencias"))
	})
}

func TestEachAudienceIsToldAndTheMetricsCountWhatIsLeft(t *testing.T) {
	dbtest.Each(t, func(t *testing.T, db *dbtest.Database) {
		smtp := smtptest.Start(t, smtptest.Options{Logins: []string{"LOGIN"}, Refused: map[string]int{"baja@example.com": 550}})
		posts := make(chan string, 10)
		hook := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
			body, _ := io.ReadAll(r.Body)
			posts <- string(body)
		}))
		defer hook.Close()
		m := start(t, db, mailTo(smtp), values{"MONITOR_WEBHOOK_URL": hook.URL})

		for i, code := range []string{"R4", "E4", "P7", "E7"} {
			m.report(t, code, i)
			await(t, "the webhook", func() bool { return len(posts) == 1 })
			require.Contains(t, <-posts, `{"text":"[Espejo] `+code+" ·")
		}
		await(t, "the queues to settle", func() bool {
			metrics := m.Metrics(t)
			return len(smtp.Mails()) == 6 && strings.Contains(metrics, `espejo_notices_unsent{canal="correo",service="monitor"} 4`+"\n") &&
				strings.Contains(metrics, `espejo_notices_unsent{canal="webhook",service="monitor"} 0`+"\n")
		})
		heard := values{}
		for _, mail := range smtp.Mails() {
			heard[mail.To] += strings.Fields(mail.Subject)[1]
		}
		require.Equal(t, values{"sistemas@example.com": "R4E4P7E7", "recepcion@example.com": "E4E7"}, heard)

		run(t, m.source, "resolve --code E4")
		run(t, m.source, "ack --code E7")
		open := slices.DeleteFunc(strings.Split(m.Metrics(t), "\n"), func(line string) bool {
			return !strings.HasPrefix(line, "espejo_incidents_open") || strings.HasSuffix(line, " 0")
		})
		require.Equal(t, []string{
			`espejo_incidents_open{codigo="E7",service="monitor"} 1`, `espejo_incidents_open{codigo="R4",service="monitor"} 1`,
			`espejo_incidents_open{codigo="otro",service="monitor"} 1`,
		}, open)
	})
}

func TestTheHeartbeatBeginsAtStart(t *testing.T) {
	t.Parallel()
	beats := make(chan string, 10)
	listener := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) { beats <- r.Method + " " + r.RequestURI }))
	defer listener.Close()
	start(t, dbtest.SQLite(t), values{"MONITOR_LATIDO_URL": listener.URL + "/ping?k=1"})
	await(t, "a heartbeat", func() bool { return len(beats) > 0 })
	require.Equal(t, "GET /ping?k=1", <-beats)
}

func TestABadURLIsNamedButNotShown(t *testing.T) {
	t.Parallel()
	err := app.CheckSettings(settings.Source{{"MONITOR_WEBHOOK_URL": "hooks.example.com/t0ken", "MONITOR_LATIDO_URL": "ftp://example.com/t0ken"}}, []app.Service{monitor.Service()})
	require.ErrorContains(t, err, "MONITOR_WEBHOOK_URL")
	require.ErrorContains(t, err, "MONITOR_LATIDO_URL")
	require.NotContains(t, err.Error(), "t0ken")
}
