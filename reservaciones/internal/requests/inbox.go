package requests

import (
	"context"
	"errors"
	"fmt"
	"strconv"
	"time"

	"github.com/espejo-replica/espejo/internal/database"
	"github.com/espejo-replica/espejo/internal/incident"
	"github.com/espejo-replica/espejo/internal/staff"
	"github.com/espejo-replica/espejo/reservaciones/internal/history"
	"github.com/espejo-replica/espejo/reservaciones/internal/standing"
	"github.com/espejo-replica/espejo/reservaciones/internal/store"
)

const watchInterval = time.Second

// Inbox opens requests, and closes those that are answered.
type Inbox struct {
	writes, reads *database.DB
	log           *history.Log
}

// New returns an inbox.
func New(writes, reads *database.DB, log *history.Log) *Inbox { return &Inbox{writes, reads, log} }

// Ask is what a member wants. Only a Change has dates.
type Ask struct {
	Kind               string
	Arrival, Departure string
	Notes              string
	Prospect
}

// Open stores a request about a locked reservation that has not ended, in place of any that is open.
func (i *Inbox) Open(tx *database.Tx, header store.Header, actor history.Actor, ask Ask) error {
	earlier, err := read(tx.Where("s.abierta = ?", header.ID))
	if err != nil {
		return err
	}
	var changes history.Changes
	for _, old := range earlier {
		if err := old.end(tx, i.log.Now(), Replaced, ""); err != nil {
			return err
		}
		if !old.gone() {
			changes = changes.With(old.field("estado"), Open, Replaced)
		}
	}
	r := Request{
		Summary:       Summary{Kind: ask.Kind, State: Open, Arrival: optional(ask.Arrival), Departure: optional(ask.Departure)},
		ReservationID: header.ID, MemberID: header.MemberID, Notes: optional(ask.Notes), Actor: actor,
		OpenedAt: i.log.Now().UnixMicro(), OpenFor: &header.ID,
		Prospect: ask.Prospect, SameDates: ask.Arrival == header.Arrival && ask.Departure == header.Departure,
	}
	if r.EntryID, err = history.LastEntry(tx, header.ID); err != nil {
		return err
	}
	if err := tx.Create(&r).Error; err != nil {
		return fmt.Errorf("store the request: %w", err)
	}
	stored, err := read(tx.Where("s.id = ?", r.ID))
	if err != nil {
		return err
	}
	changes = changes.With(r.field("tipo"), "", ask.Kind).With(r.field("llegada"), "", ask.Arrival).With(r.field("salida"), "", ask.Departure).
		With(r.field("notas"), "", ask.Notes).With(r.field("estado"), "", Open)
	return i.log.Record(tx, history.Entry{Kind: history.Requested, Actor: actor, Numbers: history.Of(header, stored[0].Member), Changes: changes})
}

// Condition is E16 for each open request.
func (i *Inbox) Condition() incident.Condition {
	return incident.Condition{Name: "solicitudes", Codes: []incident.Code{incident.MemberRequest}, Every: watchInterval, Holds: i.unanswered}
}

// CloseAnswered closes the requests whose reservations have answered them, whoever changed those.
func (i *Inbox) CloseAnswered(ctx context.Context) error {
	open, err := read(i.reads.Read(ctx).Where(isOpen))
	for _, r := range open {
		if state, _ := r.answer(); state != Open {
			err = errors.Join(err, i.finish(ctx, r.ID))
		}
	}
	return err
}

func (i *Inbox) unanswered(ctx context.Context, found func(incident.Report)) error {
	open, err := read(i.reads.Read(ctx).Where(isOpen))
	for _, r := range open {
		if state, _ := r.answer(); state == Open {
			found(r.incident())
		}
	}
	return err
}

// answer gives the state that an open request's reservation calls for, and why if that is not plain.
func (r Request) answer() (state, reason string) {
	switch ended := standing.Of(standing.Facts{State: r.NowState}).Ended(); {
	case r.gone():
		return Denied, "La reservación ya no existe."
	case ended && r.Kind == Change:
		return Attended, "La reservación ya no está vigente."
	case ended, r.Kind == Change && !r.SameDates && r.NowArrival == orEmpty(r.Arrival) && r.NowDeparture == orEmpty(r.Departure):
		return Attended, ""
	}
	return Open, ""
}

// finish closes a request if it is still open and answered. Of several copies, one does.
func (i *Inbox) finish(ctx context.Context, id int) error {
	return i.writes.Write(ctx, func(tx *database.Tx) error {
		found, err := read(tx.Where("s.id = ? AND "+isOpen, id))
		if err != nil || len(found) == 0 {
			return err
		}
		state, reason := found[0].answer()
		if state == Open {
			return nil
		}
		return found[0].settle(tx, i.log, history.Entry{Kind: history.Requested, Actor: history.Espejo, Reason: reason}, state)
	})
}

// Words says it in Spanish. hasRoom is the phrase for there being room, in the right tense.
func (p Prospect) Words(hasRoom string) string {
	price, room := "El portal no tiene el precio de esas fechas", "no se sabe si hay cupo"
	if p.Amount != nil {
		price = "En esas fechas costaría " + staff.Money(p.Amount.String())
	}
	if p.Room != nil {
		room = map[bool]string{true: hasRoom, false: "no " + hasRoom}[*p.Room]
	}
	return price + ", y " + room + "."
}

// incident has the request's id for its subject, since that is what `requests deny` takes.
func (r Request) incident() incident.Report {
	report := incident.Report{
		Code: incident.MemberRequest, Subject: strconv.Itoa(r.ID), Cause: "cancelar",
		Context: map[string]string{"idReservacion": strconv.Itoa(r.ReservationID), "membresiaNo": r.Member},
	}
	which, wish := fmt.Sprintf("la reservación %d del portal, aún sin folio", r.ReservationID), "cancelarla"
	if r.Folio != nil {
		report.Context["reservacionNo"] = strconv.FormatInt(*r.Folio, 10)
		which = fmt.Sprintf("la reservación con folio %d", *r.Folio)
	}
	if r.Kind == Change {
		report.Cause, wish = "cambiar", fmt.Sprintf("cambiarla para llegar el %s y salir el %s", orEmpty(r.Arrival), orEmpty(r.Departure))
	}
	report.Message = fmt.Sprintf("Solicitud %d (%s). La membresía %s tiene %s, del %s al %s, y pide %s.",
		r.ID, r.Kind, r.Member, which, r.NowArrival, r.NowDeparture, wish)
	if r.SameDates {
		report.Message += " Son las fechas que ya tiene: vea sus notas."
	} else if r.Kind == Change {
		report.Message += " " + r.Words("había cupo al pedirlo")
	}
	if r.Notes != nil {
		report.Private = "Notas del socio: «" + *r.Notes + "»"
	}
	return report
}
