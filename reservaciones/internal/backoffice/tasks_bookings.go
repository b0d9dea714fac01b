package backoffice

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"gorm.io/gorm"

	"github.com/espejo-replica/espejo/internal/staff"
	"github.com/espejo-replica/espejo/internal/status"
	"github.com/espejo-replica/espejo/reservaciones/internal/booking"
	"github.com/espejo-replica/espejo/reservaciones/internal/inbound"
	"github.com/espejo-replica/espejo/reservaciones/internal/outbox"
	"github.com/espejo-replica/espejo/reservaciones/internal/requests"
	"github.com/espejo-replica/espejo/reservaciones/internal/sales"
	"github.com/espejo-replica/espejo/reservaciones/internal/store"
)

const errNoReason staff.Refusal = "Falta el motivo, o es demasiado largo. No se hizo nada."

// stuck gives the marks in Error, and the open ones that have waited too long.
func (v view) stuck() *gorm.DB {
	return v.tx.Model(&outbox.Mark{}).Where("replicacionEstado IN ? AND (replicacionEstado = ? OR replicacionFechaAlta < "+v.tx.NowPlus(-status.Patience)+")",
		[]string{outbox.Pending, outbox.Leased, outbox.Failed}, outbox.Failed)
}

func (v view) stuckMarks() (ids []int, err error) {
	err = v.stuck().Order("idReplicacion").Pluck("idReplicacion", &ids).Error
	return ids, err
}

func (v view) failedMarks() (ids []int, err error) {
	err = v.stuck().Where("replicacionEstado = ?", outbox.Failed).Pluck("idReplicacion", &ids).Error
	return ids, err
}

func (v view) openMarks() (ids []int, err error) {
	err = v.tx.Model(&outbox.Mark{}).Where("replicacionEstado IN ?", []string{outbox.Pending, outbox.Leased}).Pluck("idReplicacion", &ids).Error
	return ids, err
}

func (v view) markTask(id int) (*task, error) {
	var owners []int
	if err := v.stuck().Where("idReplicacion = ?", id).Pluck("idReservacion", &owners).Error; err != nil || len(owners) == 0 {
		return nil, err
	}
	marks, err := outbox.MarksOf(v.tx, owners[0])
	if err != nil {
		return nil, err
	}
	found, err := store.Headers(v.tx, "idReservacion = ?", owners[0])
	if err != nil {
		return nil, err
	}
	mark, r := first(marks, func(m outbox.Entry) bool { return m.ID == id }), first(found, func(store.Reservation) bool { return true })
	t := newTask(match{ID: owners[0]}, v.now.Add(-time.Duration(mark.AgeSeconds)*time.Second), "Recepción no la ha confirmado, y se le sigue ofreciendo")
	if r.ID != 0 {
		t.Details = []string{fmt.Sprintf("%s, %s. Es la marca %d.", labelOf(reservationStates, r.State).Text, staff.Stay(r.Arrival, r.Departure), id)}
	}
	operator := func(by inbound.Operator) outbox.Operator {
		return outbox.Operator{DB: by.DB, History: by.History, Actor: by.Actor}
	}
	if mark.State == outbox.Failed {
		t.Title, t.Details = "Su envío a recepción se detuvo por un error", said(append(t.Details, quote("El error", mark.Message))...)
	}
	if mark.State == outbox.Failed && r.ID != 0 && !store.Ended(r.State) {
		t.offer(staff.Action{Name: "reintentar", Label: "Reintentar"}, func(ctx context.Context, by inbound.Operator, _ string) (staff.Label, error) {
			err := operator(by).Retry(ctx, id)
			if errors.Is(err, outbox.ErrReusedID) {
				err = staff.Refusal("No se puede reintentar: el portal se restauró, y recepción ya conoce ese id por otra reservación. Descártela y hágala de nuevo.")
			}
			return done("Se le ofrece de nuevo a recepción."), err
		})
	}
	discard, outcome := discarding(mark, r.Header)
	t.offer(discard, func(ctx context.Context, by inbound.Operator, _ string) (staff.Label, error) {
		_, err := operator(by).GiveUp(ctx, id)
		return done(outcome), err
	})
	return t, nil
}

func discarding(mark outbox.Entry, r store.Header) (action staff.Action, outcome string) {
	action = staff.Action{Name: "descartar", Label: "Descartar el envío", Effects: []string{"Ya no se le ofrece a recepción.", "La reservación queda como está."}}
	if r.Master != store.Portal || store.Ended(r.State) {
		return action, "El envío se descartó."
	}
	action.Label, action.Effects = "Descartar y cancelar", []string{
		"La reservación se cancela, sus habitaciones quedan libres, y ya no se le ofrece a recepción.",
		"Espejo no le avisa al socio, ni devuelve lo que haya pagado.",
	}
	if mark.Attempts > 0 {
		action.Effects = append(action.Effects, "Recepción ya la recogió y puede tenerla: si después la confirma, vuelve a quedar reservada.")
	}
	return action, "El envío se descartó, y la reservación quedó cancelada. Avísele al socio."
}

func (v view) openRequests() (ids []int, err error) {
	err = v.tx.Model(&requests.Request{}).Where("abierta IS NOT NULL").Order("id").Pluck("id", &ids).Error
	return ids, err
}

func (v view) requestTask(id int) (*task, error) {
	var owners []int
	if err := v.tx.Model(&requests.Request{}).Where("id = ? AND abierta IS NOT NULL", id).Pluck("idReservacion", &owners).Error; err != nil || len(owners) == 0 {
		return nil, err
	}
	all, err := requests.Of(v.tx, v.now.Location(), owners[0])
	r := first(all, func(r requests.Request) bool { return r.ID == id })
	if r.ID == 0 {
		return nil, err
	}
	t := newTask(match{ID: r.ReservationID}, r.At, "El socio pide "+wish(r.Kind, orZero(r.Arrival), orZero(r.Departure)),
		"Su reservación es "+staff.Stay(r.NowArrival, r.NowDeparture)+".", quote("Notas del socio", orZero(r.Notes)))
	t.offer(staff.Action{Name: "denegar", Label: "Denegar", Reason: "Motivo, que leerá el socio", Effects: []string{
		"La solicitud se cierra como denegada, y el socio ve el motivo en el sitio.", "La reservación queda como está.",
	}}, func(ctx context.Context, by inbound.Operator, reason string) (staff.Label, error) {
		err := requests.Deny(ctx, by.DB, by.History, by.Actor, id, reason)
		if errors.Is(err, requests.ErrBadReason) {
			err = errNoReason
		}
		return done("La solicitud quedó denegada."), err
	})
	return t, nil
}

func (v view) paymentsInReview() (ids []int, err error) {
	waiting, err := sales.Waiting(v.tx, v.now)
	for _, s := range waiting {
		ids = append(ids, s.ID)
	}
	return ids, err
}

var reviews = map[sales.Review]string{
	sales.TotalMoved:    "Recepción cambió el total después del pago",
	sales.WrongAmount:   "El pago no es por el importe debido",
	sales.NotApplied:    "Llegó un pago de más, o para una reservación que ya terminó",
	sales.HoldUndecided: "El plazo del apartado terminó con un pago sin confirmar",
}

func (v view) paymentTask(id int) (*task, error) {
	s, err := sales.Find(v.tx, id)
	review := s.Review(v.now)
	if err != nil || s.Gone() || review == "" {
		return nil, err
	}
	t := newTask(match{ID: id}, time.Time{}, cmp.Or(reviews[review], string(review)),
		"El total es "+staff.Money(s.Booking.Total.String())+", y cuentan "+staff.Money(s.Paid().String())+" como pagados.")
	for _, p := range s.Payments {
		t.Details = append(t.Details, fmt.Sprintf("Pago %s, de %s: %s.", p.Reference, staff.Money(p.Amount.String()), strings.ToLower(labelOf(paymentStates, p.State).Text)))
	}
	settle := func(name, label string, unpaid bool, effects ...string) {
		action := staff.Action{Name: name, Label: label, Reason: "Motivo, para la historia", Effects: append(said(effects...), "Espejo no cobra ni devuelve dinero.")}
		t.offer(action, func(ctx context.Context, by inbound.Operator, reason string) (staff.Label, error) {
			left, err := booking.Settle(ctx, by.DB, by.History, booking.Settlement{Booking: id, Actor: by.Actor, Reason: reason, Unpaid: unpaid})
			if errors.Is(err, booking.ErrBadReason) {
				err = errNoReason
			}
			return done("La revisión se cerró. Cuentan " + staff.Money(left.Paid) + " como pagados."), err
		})
	}
	var ifPaid, ifUnpaid string
	if s.OnHold() {
		ifPaid, ifUnpaid = "Deja de estar apartada, y pasa a recepción.", "El apartado vence en su plazo, o enseguida si ya pasó, y la reservación se cancela."
	}
	switch {
	case review == sales.NotApplied || s.Ended():
		settle("cerrar", "Dar por resuelto", true, "La revisión se cierra sin contar ese pago. Hágalo cuando el dinero ya se haya devuelto o aclarado.")
	case review == sales.TotalMoved:
		settle("cerrar", "Dar por resuelto", false, "La reservación se da por pagada con su nuevo total. Hágalo cuando la diferencia ya se haya cobrado o devuelto.")
	default:
		settle("pagada", "Dar por pagada", false, "El dinero en revisión cuenta, y la reservación se da por pagada aunque el importe no coincida.", ifPaid)
		settle("no-pagada", "No se pagó", true, "El dinero en revisión no cuenta, porque se devolvió o nunca llegó.", ifUnpaid)
	}
	return t, nil
}
