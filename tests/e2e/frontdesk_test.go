package e2e

import (
	"crypto/sha256"
	"fmt"
	"maps"
	"net/http"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/espejo-replica/espejo/tests/rig"
)

// deskBook is the reservations of a front desk, by id. A copy of it is a backup.
type deskBook map[int]deskEntry

type deskEntry struct {
	version        int
	member, amount string
}

func (e deskEntry) hash() string {
	return fmt.Sprintf("%x", sha256.Sum256([]byte(e.member+"|"+e.amount)))
}

// write makes a reservation, or its next version.
func (b deskBook) write(id int, member, amount string) {
	b[id] = deskEntry{b[id].version + 1, member, amount}
}

func (b deskBook) snapshot(t *testing.T, id int) rig.Doc {
	t.Helper()
	entry := b[id]
	return rig.Reservation(t).Set("idReservacionPrivado", id).Set("replicaVersion", entry.version).
		Set("reservacionHashReplica", entry.hash()).Set("reservacion.membresiaNo", entry.member).
		Set("reservacion.reservacionImporte", entry.amount).Set("habitaciones.0.reservacionHabitacionImporte", entry.amount).
		Set("habitaciones.0.idReservacionHabitacionPrivado", 600000+id)
}

func (b deskBook) send(t *testing.T, d *rig.Deployment, ids ...int) {
	t.Helper()
	for _, id := range ids {
		d.Post(t, rig.Entrante, b.snapshot(t, id)).Require(t, http.StatusOK)
	}
}

func (b deskBook) ids() []int { return slices.Sorted(maps.Keys(b)) }

// verify runs `espejo reservations verify --json` on an export of the book.
func (b deskBook) verify(t *testing.T, d *rig.Deployment) (report rig.Doc, findings []string) {
	t.Helper()
	export := []string{"id,version,hash"}
	for _, id := range b.ids() {
		export = append(export, fmt.Sprintf("%d,%d,%s", id, b[id].version, b[id].hash()))
	}
	result := rig.Command{Settings: d.Settings, Stdin: strings.Join(export, "\n")}.Run(t, "reservations", "verify", "--json", "-")
	report, err := rig.ParseDoc([]byte(result.Stdout))
	require.NoError(t, err, result.Stderr)
	for i := range report.Len("findings") {
		findings = append(findings, report.Text(fmt.Sprintf("findings.%d.kind", i))+" "+report.Text(fmt.Sprintf("findings.%d.idReservacionPrivado", i)))
	}
	assert.Equal(t, min(1, len(findings)), result.Code)
	return report, findings
}

// requireMirrored asks `verify`, and then reads the portal's rows without Espejo's help.
func (b deskBook) requireMirrored(t *testing.T, d *rig.Deployment) {
	t.Helper()
	_, findings := b.verify(t, d)
	require.Empty(t, findings)
	var want []string
	for _, id := range b.ids() {
		want = append(want, strings.Join([]string{fmt.Sprint(id), b[id].member, b[id].amount, b[id].amount}, "|"))
	}
	require.Equal(t, want, d.DB.Rows(t, `SELECT idReservacionPrivado, membresiaNo,
			CAST(reservacionImporte AS DECIMAL(18,2)), CAST(reservacionHabitacionImporte AS DECIMAL(18,2))
		FROM rsv_reservacion JOIN wd_membresia USING (idMembresia) JOIN rsv_reservacionhabitacion USING (idReservacion)
		WHERE idReservacionPrivado IS NOT NULL AND reservacionHabitacionEstado = 'Activo' ORDER BY 1`))
}

// deskRates are the rows of rig.Catalogue, as PHP stores them on either side.
func deskRates() string {
	return fmt.Sprintf(`
		INSERT INTO rsv_tipohabitacion VALUES (1, 'Cabaña doble', 5, 'Hotel 1', '1', 'Activo', 2500, 2900);
		INSERT INTO rsv_paquete VALUES (12, 'Primavera', '%[1]d-03-01', '%[1]d-05-31', NULL, NULL, 2, NULL, NULL, 'Activo');
		INSERT INTO rsv_extras VALUES (1, 'Cama extra', 250, 300, 'Activo');
		INSERT INTO rsv_tipohabitacionprecio VALUES (1, 1, 'Socio', %[1]d, 3100.10), (2, 1, 'Invitado', %[1]d, 3600);
		INSERT INTO rsv_tipohabitacionpaquete VALUES (1, 1, 12, %[1]d, 2800);
		INSERT INTO rsv_extraprecio VALUES (1, 1, 'Socio', %[1]d, 290)`, rig.Year)
}

// exerciseEveryRoute takes a booking from sale to the desk's change of it, under that front desk id.
func exerciseEveryRoute(t *testing.T, d *rig.Deployment, key rig.Key, book deskBook, id int) {
	t.Helper()
	catalogue := rig.Catalogue(t)
	d.Post(t, rig.Aplicar, catalogue).Require(t, http.StatusOK)
	assert.Zero(t, d.Post(t, rig.Comparar, catalogue).Require(t, http.StatusOK).Len("data.diferencias"))
	assert.Equal(t, catalogue.Text("hash"), d.Get(t, rig.CatalogueEstado).Require(t, http.StatusOK).Text("hashVivo"))

	sale := d.Book(t, key, fmt.Sprintf("reserva-%d", id), rig.Booking(t)).Require(t, http.StatusOK)
	pending := d.Get(t, rig.Pendientes).Require(t, http.StatusOK)
	require.Equal(t, sale.Text("datos.idReservacion"), pending.Text("data.items.0.idReservacion"))
	d.Post(t, rig.Veredicto, rig.Verdict(pending, 0, id)).Require(t, http.StatusOK)

	book.write(id, "1001", "8000.00")
	// The stay moves to another year, which leaves the room free for the next call.
	moved := book.snapshot(t, id).
		Set("habitaciones.0.reservacionHabitacionFechaLlegada", "2020-03-12").Set("habitaciones.0.reservacionHabitacionFechaSalida", "2020-03-15")
	d.Post(t, rig.Entrante, moved).Require(t, http.StatusOK)
	state := d.Get(t, fmt.Sprintf("%s?ids=%d", rig.Estado, id)).Require(t, http.StatusOK)
	assert.Equal(t, sale.Text("datos.idReservacion"), state.Text("data.items.0.idReservacionPortal"))
	d.Post(t, rig.Incidencias, rig.Doc{"codigo": "R1", "causa": "prueba", "sujeto": fmt.Sprint(id), "mensaje": "Prueba."}).Require(t, http.StatusAccepted)
}
