package inbound

import (
	"fmt"
	"strconv"

	"github.com/espejo-replica/espejo/internal/database"
	"github.com/espejo-replica/espejo/internal/incident"
	"github.com/espejo-replica/espejo/reservaciones/internal/history"
	"github.com/espejo-replica/espejo/reservaciones/internal/store"
)

// lookalikeSQL is a column for a SELECT: the first confirmed reservation without a pointer that has a
// member, an arrival and a departure, or NULL. They are arguments and no join, so that the server can
// start from the member's index or from the pointer's, whichever has fewer rows for them.
const lookalikeSQL = `(SELECT MIN(t.idReservacion) FROM rsv_reservacion t WHERE t.idMembresia = ? AND t.idReservacionPrivado IS NULL
	AND t.reservacionFechaLlegada = ? AND t.reservacionFechaSalida = ? AND t.reservacionEstado = '` + store.Reserved + `')`

// tellOfTwin raises E6, once tx commits, for a reservation that a snapshot created beside its lookalike.
func (ch *Channel) tellOfTwin(tx *database.Tx, created store.Reservation, lookalike int) {
	if lookalike == 0 {
		return
	}
	pointer := strconv.Itoa(int(created.Pointer))
	report := incident.Report{
		Code: incident.Contradiction, Subject: pointer, Cause: "posible_gemela",
		Message: fmt.Sprintf("La reservación %s del sistema privado entró al portal como la %d, pero la membresía %s ya tenía confirmada la %d, "+
			"también del %s al %s y sin enlazar. Si son la misma, únalas con «espejo reservations link %[4]d %[1]s --replace».",
			pointer, created.ID, created.MemberNumber, lookalike, created.Arrival, created.Departure),
		Context: map[string]string{
			"idReservacionPrivado": pointer, "idReservacion": strconv.Itoa(created.ID),
			"idReservacionGemela": strconv.Itoa(lookalike), "membresiaNo": created.MemberNumber,
		},
	}
	tx.AfterCommit(func() { ch.Incidents.Report(report) })
}

// tellOfHeldTwins is held.Watcher's Review. It speaks for the commands too, which cannot reach the monitor.
func (ch *Channel) tellOfHeldTwins(tx *database.Tx, applied []store.Pointer) error {
	fromHeld := history.Later("rsv_reservacion.idReservacion", "0", "later.tipo = ? AND later.actor <> ?")
	created, err := store.Headers(tx, "idReservacionPrivado IN "+database.List(applied)+" AND "+fromHeld, string(history.Received), string(history.FrontDesk))
	if err != nil {
		return err
	}
	for _, r := range created {
		lookalike, err := database.Ints(tx, "SELECT "+lookalikeSQL, r.MemberID, r.Arrival, r.Departure)
		if err != nil {
			return fmt.Errorf("look for a twin: %w", err)
		}
		ch.tellOfTwin(tx, r, lookalike[0])
	}
	return nil
}
