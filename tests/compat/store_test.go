package compat

import (
	"fmt"
	"net/http"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/espejo-replica/espejo/internal/dbtest"
	"github.com/espejo-replica/espejo/tests/rig"
)

const (
	paidBooking = "reserva-pagada"
	notes       = "Cuna para el bebé 👶, 'sin' \"escaleras\" \\"
	tillSale    = `{"id_externo": "T-9001", "fan": "1001", "importe": "1,500.50"}`

	refundedSale = `{"id_externo": "T-9002", "fan": "1001", "importe": "300"}`
	wholeRefund  = `{"id_externo": "D-1", "venta": "T-9002", "importe": "300"}`
)

func pay(t *testing.T, d *rig.Deployment, key rig.Key) rig.Reply {
	t.Helper()
	payment := rig.Doc{"referencia": "cobro-1", "importe": "9270.00", "estado": "CONFIRMADO"}
	return d.API(t, key, http.MethodPost, "reservaciones/2/pago", payment, "Idempotency-Key", "pago-0001").Require(t, http.StatusOK)
}

func hold(t *testing.T) rig.Doc {
	t.Helper()
	return rig.Booking(t).Set("pagoEnLinea", true).Set("apartarMinutos", 120)
}

func askToCancel(t *testing.T, d *rig.Deployment, key rig.Key, id string) rig.Reply {
	t.Helper()
	return d.API(t, key, http.MethodPost, "reservaciones/"+id+"/solicitudes", `{"tipo": "CANCELAR"}`, "Idempotency-Key", "solicitud-"+id)
}

// TestTheSampleFillsEveryTable makes the sample of today's format, and with -store saves it.
func TestTheSampleFillsEveryTable(t *testing.T) {
	dbtest.Slow(t)
	folder := filepath.Join("testdata", *store)
	if *store != "" {
		require.NoError(t, os.Mkdir(folder, 0o750), "a stored format is never written again")
	}
	dbtest.Each(t, func(t *testing.T, db *dbtest.Database) {
		d := withMailDown(t, db)
		held := fillFirstFormat(t, d)
		fillSecondFormat(t, d, held)
		fillThirdFormat(t, d, held)
		d.Stop(t)
		require.NotEmpty(t, storedRows(t, db))
		if *store != "" {
			save(t, folder, db, held)
		}
	})
}

// withMailDown starts on an empty database, and has an SMTP server that is down so that mail stays queued.
func withMailDown(t *testing.T, db *dbtest.Database) *rig.Deployment {
	t.Helper()
	mailbox := rig.NewMailbox(t)
	mailbox.Stop()
	d := rig.New(t, rig.Apart, db, mailbox.Settings())
	d.Start(t)
	return d
}

func fillFirstFormat(t *testing.T, d *rig.Deployment) callers {
	t.Helper()
	rig.Command{Settings: d.Settings, Stdin: "membresiaNo,nombre,correo\n1001,Socio 1001,socio1001@example.com\n"}.Run(t, "members", "import", "-").OK(t)

	catalogue := rig.Catalogue(t)
	retired := rig.Doc{"idExtra": 2, "extraAlias": "Cuna", "extraEstado": "Activo"}
	d.Post(t, rig.Aplicar, rig.Catalogue(t).Set("catalogos.extra", []any{catalogue.Get("catalogos.extra.0"), retired}).Rehash(t)).Require(t, http.StatusOK)
	d.Post(t, rig.Aplicar, catalogue).Require(t, http.StatusOK)
	d.Post(t, rig.Entrante, rig.Reservation(t)).Require(t, http.StatusOK)

	held := callers{
		Key: d.Key(t, "sitio"), Revoked: d.Key(t, "sitio"), Suspended: d.Key(t, "agencia"),
		Booking: rig.Booking(t).Set("pagoEnLinea", true), CatalogueHash: catalogue.Text("hash"),
	}
	d.Run(t, "keys", "revoke", held.Revoked.ID).OK(t)
	d.Run(t, "integrations", "suspend", "agencia").OK(t)
	d.Book(t, held.Key, paidBooking, held.Booking).Require(t, http.StatusOK)
	pay(t, d, held.Key)
	d.Post(t, rig.Veredicto, rig.Verdict(d.Get(t, rig.Pendientes), 0, 500200)).Require(t, http.StatusOK)
	d.Book(t, held.Key, "reserva-pendiente", rig.Booking(t).Set("notas", notes)).Require(t, http.StatusOK)
	till := d.API(t, held.Key, http.MethodPost, "tx", tillSale).Require(t, http.StatusOK)
	d.Run(t, "points", "adjust", till.Text("data.tx"), "1200", "--reason", "Error de captura").OK(t)

	d.Post(t, rig.Entrante, rig.Reservation(t).Set("idReservacionPrivado", 700).Set("reservacion.membresiaNo", "9999"))
	rig.Await(t, "a mail in the queue", func() bool { return len(d.DB.Rows(t, "SELECT id FROM espejo_avisos")) > 0 })
	d.Post(t, rig.Entrante, rig.Reservation(t).Set("idReservacionPrivado", 600).Set("habitaciones.0.idTipoHabitacion", 99))
	d.Run(t, "incidents", "ack", fmt.Sprint(d.AwaitIncident(t, "R9", "600").ID)).OK(t)
	d.Run(t, "incidents", "silence", "--code", "E12").OK(t)
	return held
}

// fillSecondFormat adds no mark and leaves the balance as it was, so that the checks of the first format still hold.
func fillSecondFormat(t *testing.T, d *rig.Deployment, held callers) {
	t.Helper()
	askToCancel(t, d, held.Key, "2").Require(t, http.StatusOK)
	d.Book(t, held.Key, "reserva-apartada", hold(t)).Require(t, http.StatusOK)
	d.API(t, held.Key, http.MethodPost, "tx", refundedSale).Require(t, http.StatusOK)
	d.API(t, held.Key, http.MethodPost, "tx/devolucion", wholeRefund).Require(t, http.StatusOK)
	d.API(t, held.Key, http.MethodGet, "eventos?wait=0", nil).Require(t, http.StatusOK)
	d.Post(t, rig.Entrante, rig.Reservation(t).Set("idReservacionPrivado", 800).Set("reservacion.reservacionEstado", "Otro")).
		Require(t, http.StatusUnprocessableEntity)

	monitor := d.Process(rig.Monitor) // started last, it finds the others ready for its summary
	monitor.Restart(t, consoleSettings(t).With(rig.Settings{"RESUMEN_CORREOS": rig.Operator}))
	staff := enter(t, monitor.Settings)
	staff.post(t, fmt.Sprint("/incidencias/", d.AwaitIncident(t, "E1", "800").ID), url.Values{"accion": {"reconocer"}})
	staff.post(t, "/salir", nil)
	rig.Await(t, "the weekly summary", func() bool { return len(d.DB.Rows(t, "SELECT semana FROM espejo_resumenes")) > 0 })
}

// fillThirdFormat also leaves the balance as it was.
func fillThirdFormat(t *testing.T, d *rig.Deployment, held callers) {
	t.Helper()
	d.API(t, held.Key, http.MethodPost, "tx/canje", `{"id_externo": "C-1", "fan": "1001", "puntos": 200}`).Require(t, http.StatusOK)
	d.API(t, held.Key, http.MethodPost, "tx/devolucion", `{"id_externo": "D-2", "canje": "C-1"}`).Require(t, http.StatusOK)
	d.Run(t, "rules", "add", "--max-guests", "8").OK(t)
	d.Post(t, "/reservaciones/replicacion/agente", rig.Doc{"enTurno": true}).Require(t, http.StatusOK)
	d.DB.Exec(t, "UPDATE rsv_reservacion SET reservacionNotas = 'editada' WHERE idReservacionPrivado = 500200")
	require.Equal(t, 1, d.Run(t, "reservations", "drift").Code)
}

func save(t *testing.T, folder string, db *dbtest.Database, held callers) {
	t.Helper()
	require.NoError(t, os.WriteFile(callersFile(folder, db), append(rig.Encode(t, held), '\n'), 0o600))
	if db.SQLite() {
		require.NoError(t, db.Close()) // the last connection moves the WAL into the file
		copyFile(t, db.Config.Database, filepath.Join(folder, sqliteFile))
		return
	}
	server := []string{"--socket", db.Config.Socket}
	if db.Config.Socket == "" {
		server = []string{"--host", db.Config.Host, "--port", fmt.Sprint(db.Config.Port)}
	}
	dump := exec.CommandContext(t.Context(), "mariadb-dump", append(append([]string{"--no-defaults"}, server...),
		"--user", db.Config.Username, "--skip-comments", "--skip-add-locks", "--skip-add-drop-table", "--skip-disable-keys",
		"--result-file", filepath.Join(folder, mysqlFile), db.Config.Database)...)
	dump.Env = []string{"MYSQL_PWD=" + string(db.Config.Password)}
	out, err := dump.CombinedOutput()
	require.NoError(t, err, string(out))
}

func copyFile(t *testing.T, from, to string) {
	t.Helper()
	content, err := os.ReadFile(from)
	require.NoError(t, err)
	require.NoError(t, os.WriteFile(to, content, 0o600))
}
