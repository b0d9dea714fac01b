package requests

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"strconv"
	"sync"

	"github.com/espejo-replica/espejo/internal/database"
	"github.com/espejo-replica/espejo/internal/incident"
	"github.com/espejo-replica/espejo/reservaciones/internal/history"
	"github.com/espejo-replica/espejo/reservaciones/internal/store"
)

// Inbox opens requests, and keeps each one's incident open for as long as it is.
type Inbox struct {
	writes, reads *database.DB
	log           *history.Log
	incidents     incident.Reporter

	// resumed is set once Watch has reported what was open at the start, which a crash may have left untold.
	resumed bool

	mutex sync.Mutex
	// told are the requests that this process reported. It clears them itself, because
	// another copy's clearance may reach the monitor before the report.
	told map[int]bool
}

// New returns an inbox. Only Watch uses the two pools.
func New(writes, reads *database.DB, log *history.Log, incidents incident.Reporter) *Inbox {
	return &Inbox{writes: writes, reads: reads, log: log, incidents: incidents, told: map[int]bool{}}
}

// Ask is what a member wants. Only a Change has dates.
type Ask struct {
	Kind               string
	Arrival, Departure string
	Notes              string
}

// Open stores a request about a locked reservation that has not ended, in place of any that is open.
func (i *Inbox) Open(tx *database.Tx, header store.Header, actor history.Actor, ask Ask) error {
	earlier, err := read(tx.Where("s.abierta = ?", header.ID))
	if err != nil {
		return err
	}
	var changes history.Changes
	for _, old := range earlier {
		if err := old.end(tx, i.log.Now(), replaced, ""); err != nil {
			return err
		}
		if !old.gone() {
			changes = changes.With(old.field("estado"), opened, replaced)
		}
		tx.AfterCommit(func() { i.resolve(old.ID) })
	}
	r := Request{
		Summary:       Summary{Kind: ask.Kind, State: opened, Arrival: optional(ask.Arrival), Departure: optional(ask.Departure)},
		ReservationID: header.ID, MemberID: header.MemberID, Notes: optional(ask.Notes), Actor: actor,
		OpenedAt: i.log.Now().UnixMicro(), OpenFor: &header.ID, Watched: true,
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
	tx.AfterCommit(func() { i.report(stored[0]) })
	changes = changes.With(r.field("tipo"), "", ask.Kind).With(r.field("llegada"), "", ask.Arrival).With(r.field("salida"), "", ask.Departure).
		With(r.field("notas"), "", ask.Notes).With(r.field("estado"), "", opened)
	return i.log.Record(tx, history.Entry{Kind: history.Requested, Actor: actor, Numbers: history.Of(header, stored[0].Member), Changes: changes})
}

// Watch closes the requests whose reservations have answered them, whoever changed those, and resolves the
// incidents of all that are closed. Of several copies, one closes each. One goroutine calls it.
func (i *Inbox) Watch(ctx context.Context) error {
	i.mutex.Lock()
	unseen := maps.Clone(i.told)
	i.mutex.Unlock()
	watched, err := read(i.reads.Read(ctx).Where("s.vigilada = 1"))
	if err != nil {
		return err
	}
	var failures []error
	for _, r := range watched {
		delete(unseen, r.ID)
		if state, _ := r.answer(); r.State != opened || state != opened {
			failures = append(failures, i.finish(ctx, r.ID))
		} else if !i.resumed && !i.reported(r.ID) {
			i.report(r)
		}
	}
	i.resumed = true
	for id := range unseen { // another copy finished it
		i.resolve(id)
	}
	return errors.Join(failures...)
}

// answer gives the state that an open request's reservation calls for, and why if that is not plain.
func (r Request) answer() (state, reason string) {
	switch {
	case r.gone():
		return denied, "La reservación ya no existe."
	case store.Ended(r.NowState) && r.Kind == Change:
		return attended, "La reservación ya no está vigente."
	case store.Ended(r.NowState), r.Kind == Change && r.NowArrival == orEmpty(r.Arrival) && r.NowDeparture == orEmpty(r.Departure):
		return attended, ""
	}
	return opened, ""
}

// finish closes a request if it is answered, and stops watching it if it is closed.
func (i *Inbox) finish(ctx context.Context, id int) error {
	return i.writes.Write(ctx, func(tx *database.Tx) error {
		found, err := read(tx.Where("s.id = ?", id))
		if err != nil || len(found) == 0 {
			return err
		}
		r := found[0]
		if r.State == opened {
			state, reason := r.answer()
			if state == opened {
				return nil
			}
			if err := r.settle(tx, i.log, history.Entry{Kind: history.Requested, Actor: history.Espejo, Reason: reason}, state); err != nil {
				return err
			}
		}
		tx.AfterCommit(func() { i.resolve(id) })
		return tx.Model(&Request{}).Where("id = ?", id).Update("vigilada", false).Error
	})
}

func (i *Inbox) reported(id int) bool {
	i.mutex.Lock()
	defer i.mutex.Unlock()
	return i.told[id]
}

func (i *Inbox) report(r Request) {
	i.mutex.Lock()
	defer i.mutex.Unlock()
	i.told[r.ID] = true
	i.incidents.Report(r.incident())
}

func (i *Inbox) resolve(id int) {
	i.mutex.Lock()
	defer i.mutex.Unlock()
	delete(i.told, id)
	i.incidents.Clear(incident.Clearance{Codes: []incident.Code{incident.MemberRequest}, Subject: strconv.Itoa(id)})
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
	if r.Notes != nil {
		report.Message += " Notas del socio: «" + *r.Notes + "»"
	}
	return report
}
