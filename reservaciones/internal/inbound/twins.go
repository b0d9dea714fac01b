package inbound

import (
	"fmt"
	"strconv"

	"github.com/espejo-replica/espejo/internal/incident"
	"github.com/espejo-replica/espejo/reservaciones/internal/store"
)

// lookalikeSQL is a column for a SELECT: the first confirmed reservation without a pointer that has a
// member, an arrival and a departure, or NULL. They are arguments and no join, so that the server can
// start from the member's index or from the pointer's, whichever has fewer rows for them.
const lookalikeSQL = `(SELECT MIN(t.idReservacion) FROM rsv_reservacion t WHERE t.idMembresia = ? AND t.idReservacionPrivado IS NULL
	AND t.reservacionFechaLlegada = ? AND t.reservacionFechaSalida = ? AND t.reservacionEstado = '` + store.Reserved + `')`

// twins is the E6 of a reservation that a snapshot created beside its lookalike.
func twins(created store.Reservation, lookalike int) incident.Report {
	pointer := strconv.Itoa(int(created.Pointer))
	return incident.Report{
		Code: incident.Contradiction, Subject: pointer, Cause: "posible_gemela",
		Message: fmt.Sprintf("La reservación %s del sistema privado entró al portal como la %d, pero la membresía %s ya tenía confirmada la %d, "+
			"también del %s al %s y sin enlazar. Si son la misma, únalas con «espejo reservations link %[4]d %[1]s --replace».",
			pointer, created.ID, created.MemberNumber, lookalike, created.Arrival, created.Departure),
		Context: map[string]string{
			"idReservacionPrivado": pointer, "idReservacion": strconv.Itoa(created.ID),
			"idReservacionGemela": strconv.Itoa(lookalike), "membresiaNo": created.MemberNumber,
		},
	}
}
