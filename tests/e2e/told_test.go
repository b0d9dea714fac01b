package e2e

import (
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/espejo-replica/espejo/internal/dbtest"
	"github.com/espejo-replica/espejo/tests/rig"
)

func TestNoCrashLosesAnIncidentAndItWaitsForARecipient(t *testing.T) {
	dbtest.Slow(t)
	t.Parallel()
	d := rig.Start(t, rig.Apart, dbtest.MySQL(t).WithPortal(t))
	d.Post(t, rig.Aplicar, rig.Catalogue(t)).Require(t, http.StatusOK)
	key := d.Key(t, "sitio")
	id := d.Book(t, key, "reserva-uno", rig.Booking(t).Set("pagoEnLinea", true)).Text("datos.idReservacion")
	pending := d.Get(t, rig.Pendientes)

	d.Process(rig.Monitor).Kill()
	payment := rig.Doc{"referencia": "ch_1", "importe": "9270.00", "estado": "CONFIRMADO"}
	d.API(t, key, http.MethodPost, "reservaciones/"+id+"/pago", payment, "Idempotency-Key", "pago-uno").Require(t, http.StatusOK)
	d.Post(t, rig.Veredicto, rig.Verdict(pending, 0, 1).Set("estado", "SIN_CUPO")).Require(t, http.StatusOK)
	d.Post(t, rig.Entrante, rig.Reservation(t).Set("reservacion.membresiaNo", "9999")).Require(t, http.StatusUnprocessableEntity)
	d.Post(t, rig.Entrante, rig.Reservation(t).Set("idReservacionPrivado", 8).Set("reservacion.reservacionEstado", "Otro")).Require(t, http.StatusUnprocessableEntity)
	d.Process(rig.Reservaciones).Kill()
	d.Start(t)

	raised := map[string]string{"E17": "1", "E4": "1", "E7": "1", "R4": "500123", "E1": "8"}
	for code, subject := range raised {
		assert.Equal(t, 1, d.AwaitIncident(t, code, subject).Times, code)
	}
	mailbox := rig.NewMailbox(t)
	d.Restart(t, mailbox.Settings())
	for code := range raised {
		mailbox.Await(t, code)
	}
}

func TestTheManualsBackupLoadsWholeOnEachServer(t *testing.T) {
	dbtest.Slow(t)
	t.Parallel()
	server, program := dbtest.Options{Accounts: true}, "mariadb-dump"
	if mysqld := os.Getenv("ESPEJO_TEST_SERVER"); mysqld != "" {
		server.Flags, program = []string{"--log-bin=log", "--gtid-mode=ON", "--enforce-gtid-consistency=ON"}, filepath.Join(filepath.Dir(mysqld), "mysqldump")
	}
	manual, err := os.ReadFile(filepath.Join(rig.Root(t), "docs/procedures.md"))
	require.NoError(t, err)
	printed := regexp.MustCompile(`(?m)^    ` + filepath.Base(program) + ` (.*) portal > portal.sql$`).FindSubmatch(manual)
	require.NotNil(t, printed)

	db := server.OwnServer(t).Database(t).WithPortal(t)
	db.Script(t, "CREATE PROCEDURE cierre() DO 1; CREATE EVENT purga ON SCHEDULE EVERY 1 DAY DO DO 1")
	backup := db.Server().Client(t, program, "", append(strings.Fields(string(printed[1])), db.Config.Database)...)
	db.Exec(t, "DELETE FROM wd_membresia")
	db.Server().Client(t, strings.NewReplacer("-dump", "", "mysqldump", "mysql").Replace(program), backup)
	assert.Equal(t, "20|1|1", db.Row(t, fmt.Sprintf(`SELECT COUNT(*), (SELECT COUNT(*) FROM information_schema.ROUTINES WHERE ROUTINE_SCHEMA = '%s'),
		(SELECT COUNT(*) FROM information_schema.EVENTS) FROM %[1]s.wd_membresia`, db.Config.Database)))
}
