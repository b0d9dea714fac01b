package backoffice

import (
	"time"

	"github.com/espejo-replica/espejo/internal/staff"
	"github.com/espejo-replica/espejo/reservaciones/internal/standing"
)

// pollOverdue is several times the longest poll.
const pollOverdue = 2 * time.Minute

// deskAway says that the front desk has stopped collecting bookings, if it has and this one waits for it.
func deskAway(stage standing.Stage, lastPoll, now time.Time) string {
	switch {
	case stage != standing.Waiting && stage != standing.WithDesk, now.Sub(lastPoll) < pollOverdue:
		return ""
	case lastPoll.IsZero():
		return "El sistema de recepción nunca ha venido a recoger reservaciones. Avise a sistemas."
	}
	return "El sistema de recepción no recoge reservaciones desde el " + staff.Instant(lastPoll.In(now.Location())) + ". Avise a sistemas."
}

const roomsAreKept = "Su reservación está guardada y sus habitaciones apartadas. Falta la confirmación del club, y no debe reservar de nuevo."

// advice is what to tell a member who asks why a booking is not confirmed.
var advice = map[standing.Stage]string{
	standing.Held:        "Sus habitaciones están apartadas hasta el plazo, y la reservación se confirma cuando pague.",
	standing.Waiting:     roomsAreKept,
	standing.WithDesk:    roomsAreKept,
	standing.Stopped:     roomsAreKept,
	standing.Unsent:      roomsAreKept,
	standing.DeskPending: roomsAreKept,
	standing.Rejected:    "No hubo cupo, y no tiene habitación. Ofrézcale otras fechas.",
	standing.Cancelled:   "La reservación ya no está vigente, y no tiene habitación. Puede reservar de nuevo.",
}

func adviceOn(d Dossier) string {
	if d.Sale != nil && d.Stage.Ended() && unlessNothing(d.Sale.ToReturn) != "" {
		return advice[d.Stage] + " El club tiene " + staff.Money(d.Sale.ToReturn) + " suyos, y le dirá cómo se le devuelven."
	}
	return advice[d.Stage]
}
