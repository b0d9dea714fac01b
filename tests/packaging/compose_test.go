package packaging

import (
	"encoding/json"
	"net/http"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/espejo-replica/espejo/internal/dbtest"
	"github.com/espejo-replica/espejo/tests/rig"
)

type container struct {
	Build struct {
		Context, Dockerfile string
		Args                map[string]string
	}
	Ports       []json.RawMessage
	Environment rig.Settings
}

func readCompose(t *testing.T) map[string]container {
	t.Helper()
	need(t, "docker-compose")
	env := write(t, t.TempDir(), ".env", "DB_PASSWORD=x\nREPLICACION_IPS=127.0.0.1\n"+
		"REPLICACION_SECRETO="+rig.Secret+"\nGATEWAY_SECRETO_INTERNO="+rig.InternalSecret+"\n")
	out := shell{dir: filepath.Join(rig.Root(t), "deploy/docker")}.run(t, "docker-compose", "--env-file", env, "config", "--format", "json")
	var file struct{ Services map[string]container }
	require.NoError(t, json.Unmarshal([]byte(out), &file))
	return file.Services
}

func TestComposePublishesOnlyTheGatewayAndTheConsole(t *testing.T) {
	t.Parallel()
	published := map[string]int{}
	for name, c := range readCompose(t) {
		published[name] = len(c.Ports)
	}
	assert.Equal(t, map[string]int{"gateway": 1, "reservaciones": 0, "catalogos": 0, "monitor": 1, "mariadb": 0, "mailpit": 0}, published)
}

// Without a Docker engine this is the nearest thing: the four programs on an empty database,
// each with its container's settings, and only the addresses changed.
func TestComposeSettingsRunTheFourServices(t *testing.T) {
	t.Parallel()
	containers, mailbox := readCompose(t), rig.NewMailbox(t).Settings()
	d := rig.New(t, rig.Apart, dbtest.MySQL(t))
	for _, service := range []string{rig.Gateway, rig.Reservaciones, rig.Catalogos, rig.Monitor} {
		c, p := containers[service], d.Process(service)
		assert.FileExists(t, filepath.Join(c.Build.Context, c.Build.Dockerfile))
		assert.FileExists(t, filepath.Join(c.Build.Context, c.Build.Args["PROGRAM"], "main.go"))
		assert.Equal(t, service, filepath.Base(c.Build.Args["PROGRAM"]))

		local := p.Settings.With(mailbox, rig.Settings{"ADMIN_ADDR": rig.FreeAddr(t)})
		p.Settings = c.Environment.With(d.DB.Settings, rig.Settings{"HTTP_ADDR": local["HTTP_ADDR"]})
		for _, name := range []string{"RESERVACIONES_URL", "CATALOGOS_URL", "MONITOR_URL", "ADMIN_ADDR", "MAIL_HOST", "MAIL_PORT"} {
			if c.Environment[name] != "" {
				p.Settings[name] = local[name]
			}
		}
	}
	d.Start(t)

	d.Post(t, rig.Aplicar, rig.Catalogue(t)).Require(t, http.StatusOK)
	assert.Equal(t, "membresia_no_localizada", d.Post(t, rig.Entrante, rig.Reservation(t)).Text("motivo"))
	d.AwaitIncident(t, "R4", "")
}
