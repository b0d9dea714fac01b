package doctor

import (
	"net"
	"net/http"
	"net/http/httptest"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/espejo-replica/espejo/internal/dbtest"
	"github.com/espejo-replica/espejo/tests/rig"
)

func TestASoundInstallationPassesAndIsLeftAsItWas(t *testing.T) {
	t.Parallel()
	rig.Each(t, func(t *testing.T, layout rig.Layout) {
		mailbox := rig.NewMailbox(t)
		d := rig.Start(t, layout, dbtest.SQLite(t).WithPortal(t), mailbox.Settings())
		found := examine(t, d.Settings)
		assert.Empty(t, found.at(warning, failed))
		assert.ElementsMatch(t, []string{"ok: monitor is ready", "ok: catalogos is ready", "ok: reservaciones is ready", "ok: gateway is ready"},
			found.of(peersCheck).lines())
		found.one(t, passed, rig.Operator+", "+rig.FrontDesk)
		assert.Empty(t, mailbox.Mails())
		assert.Contains(t, d.Run(t, "doctor").OK(t), "\nFailed: 0. Warnings: 0.\n")
	})
}

func TestEveryBadSettingIsNamedAndNoSecretShown(t *testing.T) {
	t.Parallel()
	given := rig.Settings{"REPLICACION_SECRETO": rig.Secret + ",tiny-secret", "REPLICACION_IPS": "recepción", "APP_TIMEZONE": "Marte/Olimpo"}
	found := examine(t, given)
	for _, setting := range []string{"REPLICACION_IPS", "APP_TIMEZONE", "DB_CONNECTION"} {
		found.one(t, failed, setting)
	}
	found.one(t, warning, "secret 2 of REPLICACION_SECRETO is under 32")
	found.of("database").one(t, warning, "not checked")
	_, output := run(t, given)
	assert.NotContains(t, output, "tiny-secret")
}

func TestMailThatWouldReachNobodyIsFound(t *testing.T) {
	t.Parallel()
	mailbox := rig.NewMailbox(t)
	mail := func(changes rig.Settings) findings { return examine(t, mailbox.Settings().With(changes)).of("mail") }
	mail(rig.Settings{"REPLICACION_MONITOREO_CORREOS": "", "RECEPCION_CORREOS": ""}).one(t, warning, "set REPLICACION_MONITOREO_CORREOS")
	mail(rig.Settings{"MAIL_HOST": ""}).one(t, warning, "set MAIL_HOST")
	mail(rig.Settings{"MAIL_PORT": "smtp"}).one(t, warning, "not checked")
	mail(rig.Settings{"MAIL_ENCRYPTION": "tls"}).one(t, failed, "does not offer STARTTLS")
	mailbox.Stop()
	mail(nil).one(t, failed, "cannot connect to the mail server")
}

func TestEachWayInWhichAPeerIsWrong(t *testing.T) {
	t.Parallel()
	d := rig.Start(t, rig.Apart, dbtest.SQLite(t).WithPortal(t))
	peers := func(changes rig.Settings) findings { return examine(t, d.Settings.With(changes)).of(peersCheck) }

	peers(rig.Settings{"CATALOGOS_URL": d.Settings["MONITOR_URL"]}).one(t, failed, `is not catalogos (it calls itself "monitor")`)
	peers(rig.Settings{"GATEWAY_SECRETO_INTERNO": "another"}).one(t, failed, "call reservaciones: not delivered: it refused the signature")
	peers(rig.Settings{"GATEWAY_SECRETO_INTERNO": ""}).one(t, failed, "MONITOR_URL is set, but GATEWAY_SECRETO_INTERNO is not")

	stranger := httptest.NewServer(http.NotFoundHandler())
	defer stranger.Close()
	peers(rig.Settings{"ESPEJO_URL": stranger.URL}).one(t, warning, "gave a 404 that is not Espejo's")
}

func TestAServiceThatIsDownIsNamed(t *testing.T) {
	t.Parallel()
	d := rig.Start(t, rig.Apart, dbtest.SQLite(t).WithPortal(t))
	d.Process(rig.Catalogos).Kill()
	d.Process(rig.Gateway).Kill()
	found := examine(t, d.Settings).of(peersCheck)
	assert.Equal(t, []string{"check that catalogos is running, and CATALOGOS_URL"}, found.one(t, failed, "call catalogos").Remedy)
	found.one(t, warning, "the gateway does not answer")
}

func TestAServiceThatRunsAndIsNotReadyFails(t *testing.T) {
	t.Parallel()
	host, port, err := net.SplitHostPort(rig.FreeAddr(t))
	require.NoError(t, err)
	espejo := rig.NewProcess(t, rig.Espejo, rig.Defaults().With(rig.Settings{
		"DB_CONNECTION": "mysql", "DB_HOST": host, "DB_PORT": port, "DB_DATABASE": "portal", "DB_USERNAME": "espejo",
	}))
	espejo.Launch(t)
	espejo.AwaitOK(t, "/healthz")
	found := examine(t, espejo.Settings)
	found.one(t, failed, "reservaciones is running, but is not ready")
	found.of("database").one(t, failed, "connection refused")
}
