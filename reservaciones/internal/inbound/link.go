package inbound

import (
	"context"
	"database/sql"
	"errors"
	"fmt"

	"github.com/espejo-replica/espejo/internal/database"
	"github.com/espejo-replica/espejo/reservaciones/internal/drift"
	"github.com/espejo-replica/espejo/reservaciones/internal/held"
	"github.com/espejo-replica/espejo/reservaciones/internal/history"
	"github.com/espejo-replica/espejo/reservaciones/internal/outbox"
	"github.com/espejo-replica/espejo/reservaciones/internal/sales"
	"github.com/espejo-replica/espejo/reservaciones/internal/standing"
	"github.com/espejo-replica/espejo/reservaciones/internal/store"
)

// Link says that a reservation of the portal and one of the front desk are the same.
type Link struct {
	ID      int           `json:"idReservacion"`
	Pointer store.Pointer `json:"idReservacionPrivado"`
}

// Linked is what Operator.Link did, or would do.
type Linked struct {
	// Was is the reservation as it stood.
	Was store.Reservation
	// Twin is the portal id of the reservation that had the private id, or 0.
	Twin int
}

// linkError is why a link must not be made. Nothing was written.
type linkError string

func (e linkError) Error() string { return string(e) }

func cannotLink(format string, args ...any) error { return linkError(fmt.Sprintf(format, args...)) }

// Link gives a reservation its private id, and makes the front desk its master at version 0. With
// replace, a twin that a snapshot created under that id gives it up and is cancelled.
func (o Operator) Link(ctx context.Context, link Link, replace, dryRun bool) (linked Linked, err error) {
	err = o.DB.Write(ctx, func(tx *database.Tx) error {
		l := linking{Operator: o, Link: link, tx: tx}
		if err := l.check(replace); err != nil {
			return err
		}
		if linked = (Linked{l.stored, l.twin.ID}); dryRun {
			return nil
		}
		return l.write()
	})
	return linked, err
}

// linking is a link in its transaction. It relies on the pointer's unique index: if a snapshot creates
// that reservation meanwhile, one of the two starts again and finds the other's row.
type linking struct {
	Operator
	Link
	tx *database.Tx

	stored, twin store.Reservation
	marks        []outbox.Entry
}

// check locks the reservation. That keeps its marks from being added, closed or opened again.
func (l *linking) check(replace bool) (err error) {
	if _, err = store.Lock(l.tx, l.ID); errors.Is(err, store.ErrNotFound) {
		return cannotLink("the portal has no reservation %d: give its idReservacion first, and then the front desk's id", l.ID)
	} else if err != nil {
		return err
	}
	numbered, err := store.Load(l.tx, l.ID)
	if err != nil {
		return err
	}
	if l.stored = numbered[0]; l.stored.Pointer != 0 {
		return cannotLink("reservation %d already has the private id %d: if that is wrong, `reservations unlink %[2]d` frees it", l.ID, l.stored.Pointer)
	}
	if l.marks, err = outbox.MarksOf(l.tx, l.ID); err != nil {
		return err
	}
	for _, mark := range l.marks {
		if mark.Mark().Open() {
			return cannotLink("reservation %d has the open mark %d: wait for the front desk's verdict, which brings its id", l.ID, mark.ID)
		}
	}
	sold, err := sales.Load(l.tx, l.ID)
	if err != nil {
		return err
	}
	if sale, isSale := sold[l.ID]; isSale && sale.MarkID == 0 {
		return cannotLink("reservation %d is a hold that was never offered to the front desk, so the front desk cannot have it", l.ID)
	}
	return l.checkPointer(replace)
}

func (l *linking) checkPointer(replace bool) error {
	holder, err := store.LockByPointer(l.tx, l.Pointer)
	switch {
	case errors.Is(err, store.ErrNotFound):
		return nil
	case err != nil:
		return err
	case holder.MemberID != l.stored.MemberID:
		return cannotLink("the private id %d is in use by reservation %d, which is another member's", l.Pointer, holder.ID)
	case !replace:
		return cannotLink("the private id %d is in use by reservation %d: if that is a twin of %d, --replace cancels it", l.Pointer, holder.ID, l.ID)
	}
	marks, err := outbox.MarksOf(l.tx, holder.ID)
	if err != nil {
		return err
	}
	sold, err := sales.Load(l.tx, holder.ID)
	if err != nil {
		return err
	}
	if len(marks) > 0 || len(sold) > 0 {
		return cannotLink("the private id %d is in use by reservation %d, which is no twin: it was booked in the portal", l.Pointer, holder.ID)
	}
	l.twin, err = store.LockWhole(l.tx, holder.ID)
	return err
}

func (l *linking) write() error {
	if l.twin.ID != 0 {
		if err := l.cancelTwin(); err != nil {
			return err
		}
	}
	wanted := l.stored.Header
	wanted.Pointer, wanted.Master, wanted.Seal = l.Pointer, store.Private, store.Seal{}
	if err := store.UpdateHeader(l.tx, l.stored.Header, wanted); err != nil {
		return err
	}
	drift.Keep(l.tx, drift.Of(&store.Reservation{Header: wanted, Rooms: l.stored.Rooms}))
	changes := history.DiffHeader(l.stored.Header, wanted)
	for _, mark := range l.marks {
		if mark.State != outbox.Failed {
			continue
		}
		// Were it retried, the front desk would be offered a booking that it has.
		if err := outbox.Discard(l.tx, l.Journal, mark.Mark(), "Un operador enlazó la reservación con el sistema privado."); err != nil {
			return err
		}
		changes = changes.With("marca.estado", mark.State, outbox.Discarded)
	}
	if err := held.ForgetApplied(l.tx, l.Pointer); err != nil {
		return err
	}
	return l.record(wanted, history.Link, changes)
}

// cancelTwin keeps the older reservation, because the member's payments and the site's ids hang from that one.
func (l *linking) cancelTwin() error {
	cancelled, err := outbox.End(l.tx, l.twin.Header, l.twin.Stage(), standing.Replace)
	if err != nil {
		return err
	}
	ended := store.Reservation{Header: cancelled, Rooms: mergeRooms(l.twin.Rooms, []store.Room{})}
	ended.Pointer, ended.Number, ended.Master, ended.Seal = 0, sql.NullInt64{}, store.Portal, store.Seal{}
	if err := store.UpdateHeader(l.tx, cancelled, ended.Header); err != nil {
		return err
	}
	if err := store.SaveDetail(l.tx, ended.ID, l.twin.Rooms, ended.Rooms); err != nil {
		return err
	}
	return l.record(ended.Header, history.TwinOf(l.ID), history.Diff(&l.twin, &ended))
}

func (l *linking) record(left store.Header, act history.Act, changes history.Changes) error {
	return l.History.Record(l.tx, history.Operation(l.By.Actor, act, history.Of(left, l.stored.MemberNumber), changes))
}
