package monitor_test

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/espejo-replica/espejo/internal/dbtest"
	"github.com/espejo-replica/espejo/internal/settings"
	"github.com/espejo-replica/espejo/internal/smtptest"
	"github.com/espejo-replica/espejo/monitor"
)

func TestAnsweringIncidents(t *testing.T) {
	dbtest.Each(t, func(t *testing.T, db *dbtest.Database) {
		m := start(t, db)
		_, empty := run(t, m.source, "list --json")
		require.Equal(t, "[]\n", empty)
		for i, code := range []string{"R4", "R4", "E4"} {
			m.report(t, code, 70+i)
		}
		for _, step := range []struct {
			line   string
			exit   int
			output string
			states string
		}{
			{"list", 0, `3 +E4 +abierta +1 +\S+ \S+ +72`, "abierta abierta abierta "},
			{"ack", 2, "either by id or with --code", ""},
			{"ack 1 --code R4", 2, "either by id or with --code", ""},
			{"ack R4", 2, `"R4" is not an incident's id`, ""},
			{"resolve 1 9", 1, "no incident 9, and nothing was changed", ""},
			{"resolve --code R4 --dry-run", 0, `2 +R4`, "abierta abierta abierta "},
			{"ack #1", 0, "acknowledged: 1", "reconocida abierta abierta "},
			{"silence 3 --for -1h", 2, "cannot be negative", ""},
			{"silence 3", 0, ": 1", "reconocida abierta silenciada "},
			{"silence", 0, "No code is silenced", ""},
			{"silence --code R4 --subject 71 --for 30m", 0, ": 1", "reconocida silenciada silenciada "},
			{"silence --json", 0, `"sujeto": "71"`, ""},
			{"silence --code R4 --for 0", 0, ": 0", "reconocida silenciada silenciada "},
			{"silence --code R4 --subject 71 --for 0", 0, ": 1", "reconocida abierta silenciada "},
			{"resolve --code R4", 0, "resolved: 2", "resuelta resuelta silenciada "},
			{"ack 1", 1, "already resolved", ""},
			{"list --code R4", 0, "No incidents", "resuelta resuelta silenciada "},
		} {
			exit, output := run(t, m.source, step.line)
			require.Equal(t, step.exit, exit, "%s: %s", step.line, output)
			require.Regexp(t, step.output, output, step.line)
			var states strings.Builder
			for _, each := range m.list(t, "--all") {
				fmt.Fprint(&states, each.State, " ")
			}
			if step.states != "" {
				require.Equal(t, step.states, states.String(), step.line)
			}
		}
	})
}

func TestTheListCannotDriveATerminal(t *testing.T) {
	t.Parallel()
	m := start(t, dbtest.SQLite(t))
	m.post(t, `{"codigo":"R1","mensaje":"\u001b[2J"}`)
	_, output := run(t, m.source, "list")
	require.Contains(t, output, `"\x1b[2J"`)
}

func TestTestMail(t *testing.T) {
	t.Parallel()
	smtp := smtptest.Start(t, smtptest.Options{Logins: []string{"PLAIN"}, Refused: map[string]int{"baja@example.com": 550}})
	hook := httptest.NewServer(http.NotFoundHandler())
	defer hook.Close()
	closed, err := dbtest.FreeAddr()
	require.NoError(t, err)
	for _, each := range []struct {
		changes    values
		exit, sent int
		output     string
	}{
		{values{"REPLICACION_MONITOREO_CORREOS": "sistemas@example.com"}, 0, 2, "Sent to sistemas@example.com.\nSent to recepcion@example.com.\n"},
		{nil, 1, 2, "refused the recipient baja@example.com: 550"},
		{values{"REPLICACION_MONITOREO_CORREOS": "", "MONITOR_WEBHOOK_URL": hook.URL}, 1, 1, "MONITOR_WEBHOOK_URL: it answered 404"},
		{values{"MAIL_PASSWORD": "otra"}, 1, 0, "check MAIL_USERNAME and MAIL_PASSWORD"},
		{values{"MAIL_PORT": closed[len("127.0.0.1:"):]}, 1, 0, "cannot connect to the mail server at " + closed},
		{values{"MAIL_HOST": ""}, 1, 0, "set MAIL_HOST"},
		{values{"MAIL_PORT": "smtp"}, 2, 0, "MAIL_PORT"},
	} {
		before := len(smtp.Mails())
		exit, output := run(t, settings.Source{each.changes, mailTo(smtp)}, "test-mail")
		require.Contains(t, output, each.output)
		require.Equal(t, []int{each.exit, each.sent}, []int{exit, len(smtp.Mails()) - before}, output)
	}
}

func TestCheckMail(t *testing.T) {
	t.Parallel()
	smtp := smtptest.Start(t, smtptest.Options{})
	route, err := monitor.CheckMail(t.Context(), settings.Source{mailTo(smtp)})
	require.NoError(t, err)
	require.Equal(t, "mail for baja@example.com, sistemas@example.com, recepcion@example.com goes through 127.0.0.1:"+smtp.Port, route)
	_, err = monitor.CheckMail(t.Context(), settings.Source{})
	require.ErrorIs(t, err, monitor.ErrNoMail)
}
