package backoffice

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/espejo-replica/espejo/internal/staff"
	"github.com/espejo-replica/espejo/reservaciones/internal/inbound"
	"github.com/espejo-replica/espejo/reservaciones/internal/outbox"
	"github.com/espejo-replica/espejo/reservaciones/internal/requests"
	"github.com/espejo-replica/espejo/reservaciones/internal/sales"
	"github.com/espejo-replica/espejo/reservaciones/internal/standing"
	"github.com/espejo-replica/espejo/reservaciones/internal/store"
)

const errNoReason staff.Refusal = "El motivo debe tener de 1 a 500 caracteres. No se hizo nada."

func (v view) marks(wanted func(outbox.Entry) bool) (ids []int, err error) {
	unsettled, err := outbox.Unsettled(v.tx)
	for _, mark := range unsettled {
		if wanted(mark) {
			ids = append(ids, mark.ID)
		}
	}
	return ids, err
}

func (v view) stuckMarks() ([]int, error) { return v.marks(outbox.Entry.Stuck) }

func (v view) failedMarks() ([]int, error) {
	return v.marks(func(mark outbox.Entry) bool { return mark.State == outbox.Failed })
}

func (v view) openMarks() ([]int, error) {
	return v.marks(func(mark outbox.Entry) bool { return mark.Mark().Open() })
}

func (v view) markTask(id int) (*task, error) {
	owners, err := outbox.Owners(v.tx, id)
	if err != nil {
		return nil, err
	}
	marks, err := outbox.MarksOf(v.tx, owners[id])
	mark := first(marks, func(m outbox.Entry) bool { return m.ID == id })
	if err != nil || !mark.Stuck() {
		return nil, err
	}
	found, err := store.Headers(v.tx, "idReservacion = ?", owners[id])
	if err != nil {
		return nil, err
	}
	r := first(found, func(store.Reservation) bool { return true })
	t := newTask(match{ID: owners[id]}, v.now.Add(-time.Duration(mark.AgeSeconds)*time.Second), "Recepción no la ha confirmado, y se le sigue ofreciendo")
	if r.ID != 0 {
		t.Details = []string{fmt.Sprintf("%s, %s. Es la marca %d.", labelOf(reservationStates, r.State).Text, staff.Stay(r.Arrival, r.Departure), id)}
	}
	stage := mark.Mark().Stage(r.Header)
	if mark.State == outbox.Failed {
		t.Title, t.Details = "Su envío a recepción se detuvo por un error", said(append(t.Details, quote("El error", mark.Message))...)
	}
	if mark.State == outbox.Failed && stage.Allows(standing.Retry) {
		t.offer(staff.Action{Name: "reintentar", Label: "Reintentar"}, func(ctx context.Context, by inbound.Operator, _ string) (staff.Label, error) {
			err := outbox.Operator{Operator: by.By}.Retry(ctx, id)
			if errors.Is(err, outbox.ErrReusedID) {
				err = staff.Refusal("No se puede reintentar: el portal se restauró, y recepción ya conoce ese id por otra reservación. Descártela y hágala de nuevo.")
			}
			return done("Se le ofrece de nuevo a recepción."), err
		})
	}
	sold, err := sales.Find(v.tx, r.ID)
	if err != nil {
		return nil, err
	}
	discard, outcome := discarding(mark, stage)
	if paid := sold.Account().Paid; paid > 0 && stage.After(standing.Discard) != stage {
		kept := "El socio ya pagó " + pesos(paid) + ", que quedan por devolver, en «Pagos en revisión»."
		discard.Effects, outcome = append(discard.Effects, kept), outcome+" "+kept
	}
	t.offer(discard, func(ctx context.Context, by inbound.Operator, _ string) (staff.Label, error) {
		_, err := outbox.Operator{Operator: by.By}.GiveUp(ctx, id)
		return done(outcome), err
	})
	return t, nil
}

func discarding(mark outbox.Entry, stage standing.Stage) (action staff.Action, outcome string) {
	action = staff.Action{Name: "descartar", Label: "Descartar el envío", Effects: []string{"Ya no se le ofrece a recepción.", "La reservación queda como está."}}
	if stage.After(standing.Discard) == stage {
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
	open, err := requests.List(v.tx, v.now.Location(), false)
	for _, r := range open {
		ids = append(ids, r.ID)
	}
	return ids, err
}

func (v view) requestTask(id int) (*task, error) {
	r, err := requests.OpenOne(v.tx, v.now.Location(), id)
	if r.ID == 0 {
		return nil, err
	}
	t := newTask(match{ID: r.ReservationID}, r.At, "El socio pide "+wish(r.Kind, orZero(r.Arrival), orZero(r.Departure)),
		"Su reservación es "+staff.Stay(r.NowArrival, r.NowDeparture)+".", quote("Notas del socio", orZero(r.Notes)))
	if r.Kind == requests.Change && !r.SameDates {
		prospect, err := v.engine.Prospect(v.tx, r.ReservationID, *r.Arrival, *r.Departure)
		if err != nil {
			return nil, err
		}
		t.Details = append(t.Details, prospect.Words("hay cupo"))
	}
	t.offer(staff.Action{Name: "conceder", Label: "Conceder", Reason: "Respuesta, que leerá el socio", Effects: []string{
		"La solicitud se cierra como atendida, y el socio ve la respuesta en el sitio.", "La reservación no cambia con esto: haga el cambio en el sistema de recepción.",
	}}, func(ctx context.Context, by inbound.Operator, reason string) (staff.Label, error) {
		return done("La solicitud quedó atendida."), requests.Answer(ctx, by.By, id, requests.Attended, reason)
	})
	t.offer(staff.Action{Name: "denegar", Label: "Denegar", Reason: "Motivo, que leerá el socio", Effects: []string{
		"La solicitud se cierra como denegada, y el socio ve el motivo en el sitio.", "La reservación queda como está.",
	}}, func(ctx context.Context, by inbound.Operator, reason string) (staff.Label, error) {
		return done("La solicitud quedó denegada."), requests.Answer(ctx, by.By, id, requests.Denied, reason)
	})
	return t, nil
}
