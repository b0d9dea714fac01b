package packaging

import (
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/espejo-replica/espejo/internal/dbtest"
	"github.com/espejo-replica/espejo/tests/rig"
)

func TestTheSendersUnitSendsOnceItsSettingsAreFilledIn(t *testing.T) {
	t.Parallel()
	command := regexp.MustCompile(`(?m)^ExecStart=/usr/bin/espejo (.*) /etc/espejo/%N.env$`).FindStringSubmatch(read(t, "deploy/systemd/espejo-catalog-send.service"))
	require.NotNil(t, command)
	example := read(t, "deploy/systemd/espejo-catalog-send.env.example")
	args := func(settings string) []string {
		return append(strings.Fields(command[1]), write(t, t.TempDir(), "settings.env", settings))
	}
	assert.Equal(t, 2, rig.Command{}.Run(t, args(example)...).Code, "systemd must not restart it for ever")

	d, desk := rig.Start(t, rig.Together, dbtest.SQLite(t)), dbtest.MySQL(t).WithPortal(t)
	desk.Exec(t, "INSERT INTO rsv_extras (idExtra, extraAlias, extraEstado) VALUES (7, 'Cuna', 'Activo')")
	sender := rig.NewProcess(t, rig.Espejo, nil)
	sender.Args = args(strings.NewReplacer("\nESPEJO_URL=", "\nESPEJO_URL="+d.URL, "\nREPLICACION_SECRETO=", "\nREPLICACION_SECRETO="+d.Secret,
		"\nPRIVADO_DSN=", "\nPRIVADO_DSN='"+desk.DSN()+"'").Replace(example))
	sender.Launch(t)

	rig.Await(t, "the first send", func() bool { return strings.Contains(sender.Log(t), "Applied") })
	assert.Equal(t, "Cuna", d.DB.Row(t, "SELECT extraAlias FROM rsv_extras WHERE idExtra = 7"))
	assert.Zero(t, sender.Terminate(t))
}
