package rig

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/espejo-replica/espejo/internal/dbtest"
)

// Desk is a front desk with the manual's example tables and link. It has members 1001 and 1002, 50 rooms of type 1, and extra 1.
type Desk struct {
	Tables, Link *dbtest.Database
	// AgentSettings have an account with rights on the link alone.
	AgentSettings Settings
}

// NewDesk makes a front desk for a portal. mistakes, which may be nil, rewrites the link.
func NewDesk(t testing.TB, portal *Deployment, mistakes *strings.Replacer) *Desk {
	t.Helper()
	return LoadDesk(t, dbtest.MySQL(t), dbtest.MySQL(t), portal.Process(Gateway).URL(), mistakes)
}

// LoadDesk is NewDesk in two empty databases of one server.
func LoadDesk(t testing.TB, tables, link *dbtest.Database, portalURL string, mistakes *strings.Replacer) *Desk {
	t.Helper()
	script := func(name string) string {
		text, err := os.ReadFile(filepath.Join(Root(t), "docs", "examples", name))
		require.NoError(t, err)
		return cmp.Or(mistakes, strings.NewReplacer()).Replace(string(text))
	}
	d := &Desk{Tables: tables, Link: link}
	d.Tables.Script(t, script("desk.sql")+fmt.Sprintf(`
		INSERT INTO wd_membresia (membresiaNo, membresiaNombre) VALUES ('1001', 'Socio 1001'), ('1002', 'Socio 1002');
		INSERT INTO rsv_tipohabitacion VALUES (1, 'Cabaña', 50, '1', '1', 'A');
		INSERT INTO rsv_tipohabitacionprecio VALUES (1, 'S', %[1]d, 3100.10);
		INSERT INTO rsv_paquete (idPaquete, paqueteAlias, paqueteEstado) VALUES (12, 'Primavera', 'I');
		INSERT INTO rsv_extras VALUES (1, 'Cama extra', 'A');
		INSERT INTO rsv_extraprecio VALUES (1, 'S', %[1]d, 290)`, Year))
	// DELIMITER is the command-line client's, and the server needs none.
	d.Link.Script(t, strings.NewReplacer("DELIMITER //", "", "DELIMITER ;\n", "DO 0", "END//", "END;", "recepcion.", d.Tables.Config.Database+".").Replace(script("desk-link.sql")))
	d.AgentSettings = AsFrontDesk(d.Link.As(t, "SELECT, INSERT, UPDATE, DELETE, CREATE, EXECUTE")).
		With(Settings{"ESPEJO_URL": portalURL, "REPLICACION_SECRETO": Secret})
	return d
}

// Stays books three nights for member 1002 some times, as the front desk's own program would.
func (d *Desk) Stays(t testing.TB, count int, arrival string) {
	t.Helper()
	d.Tables.Script(t, "BEGIN;"+strings.Repeat(fmt.Sprintf(`
		INSERT INTO rsv_reservacion SELECT NULL, COALESCE(MAX(idReservacion), 1), 2, NULL, 'R', 'S', '%[1]s', '%[1]s' + INTERVAL 3 DAY, 9300.30, 1, NULL FROM rsv_reservacion;
		INSERT INTO rsv_reservacionhabitacion VALUES (NULL, LAST_INSERT_ID(), 1, 'A', 'S', '%[1]s 15:00', '%[1]s 12:00' + INTERVAL 3 DAY, 2, NULL, 1, 9300.30, NULL);`,
		arrival), count)+"COMMIT")
}

// StartAgent launches one more `espejo agent`.
func (d *Desk) StartAgent(t testing.TB) *Process {
	t.Helper()
	agent := NewProcess(t, "espejo", d.AgentSettings)
	agent.Args = []string{"agent"}
	agent.Launch(t)
	return agent
}

// Agent runs one of the agent's commands.
func (d *Desk) Agent(t testing.TB, args ...string) Result {
	t.Helper()
	return Command{Settings: d.AgentSettings}.Run(t, append([]string{"agent"}, args...)...)
}
