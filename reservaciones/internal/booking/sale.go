package booking

import (
	"cmp"
	"errors"
	"strconv"
	"time"

	"github.com/espejo-replica/espejo/internal/database"
	"github.com/espejo-replica/espejo/internal/envelope"
	"github.com/espejo-replica/espejo/reservaciones/internal/account"
	"github.com/espejo-replica/espejo/reservaciones/internal/history"
	"github.com/espejo-replica/espejo/reservaciones/internal/outbox"
	"github.com/espejo-replica/espejo/reservaciones/internal/sales"
	"github.com/espejo-replica/espejo/reservaciones/internal/standing"
	"github.com/espejo-replica/espejo/reservaciones/internal/store"
)

// findSale returns one of an integration's own bookings, or envelope.ErrNoBooking.
func findSale(tx *database.Tx, integration string, id int) (sales.Sale, error) {
	s, err := sales.Find(tx, id)
	if err == nil && (s.Gone() || s.Integration != integration) {
		return sales.Sale{}, envelope.ErrNoBooking
	}
	return s, err
}

// locked is a sale and its reservation, both locked in tx, with how they stood then.
type locked struct {
	sales.Sale
	header store.Header

	tx        *database.Tx
	now       time.Time
	was       sales.Sale
	wasHeader store.Header
}

// lock also gives a sale that is Gone, or that does not exist.
func lock(tx *database.Tx, id int, now time.Time) (*locked, error) {
	header, err := store.Lock(tx, id)
	if err != nil && !errors.Is(err, store.ErrNotFound) {
		return nil, err
	}
	s, err := sales.Lock(tx, id)
	return &locked{Sale: s, header: header, tx: tx, now: now, was: s, wasHeader: header}, err
}

// lockOwn locks the booking in a call's path, but only for its owner.
func (e *Engine) lockOwn(tx *database.Tx, c call) (*locked, error) {
	if _, err := findSale(tx, c.Integration, c.booking); err != nil {
		return nil, err
	}
	l, err := lock(tx, c.booking, e.Clock.Now())
	if err == nil && (l.Gone() || l.Integration != c.Integration) {
		return nil, envelope.ErrNoBooking
	}
	return l, err
}

// end frees the booking's rooms.
func (l *locked) end(action standing.Action) (err error) {
	l.header, err = outbox.End(l.tx, l.header, l.Stage(), action)
	l.Booking.State = l.header.State
	return err
}

// lockMark keeps a poll from changing the booking's stage. It gives no mark for a booking that has none.
func (l *locked) lockMark() (outbox.Mark, error) {
	mark, err := outbox.LockMarkOf(l.tx, l.ID)
	if err != nil && !errors.Is(err, outbox.ErrNoMark) {
		return mark, err
	}
	l.Booking.MarkState, l.Booking.MarkAttempts = mark.State, mark.Attempts
	l.was.Booking.MarkState = mark.State
	return mark, nil
}

// offer queues a booking for the front desk.
func offer(tx *database.Tx, s *sales.Sale) error {
	markID, err := outbox.Add(tx, s.ID)
	if err != nil {
		return err
	}
	s.Booking.MarkState = outbox.Pending
	return s.Marked(tx, markID)
}

// commit ends a hold that is covered, and stores the sale with an entry of all that changed since the lock.
// It tells whether the booking was offered to the front desk.
func (l *locked) commit(log *history.Log, entry history.Entry) (offered bool, err error) {
	if offered = l.Stage().Allows(standing.Offer) && l.Account().Covered; offered {
		if err := offer(l.tx, &l.Sale); err != nil {
			return false, err
		}
	}
	l.Rest(l.now)
	if err := l.Save(l.tx); err != nil {
		return false, err
	}
	entry.Numbers, entry.Changes = history.Of(l.header, ""), withSale(history.DiffHeader(l.wasHeader, l.header), l.was, l.Sale)
	if entry.Changes.Empty() || l.Gone() { // the id of one that is gone may be another's
		return offered, nil
	}
	return offered, log.Record(l.tx, entry)
}

// commit is locked.commit, and wakes the waiting polls.
func (e *Engine) commit(l *locked, entry history.Entry) error {
	offered, err := l.commit(e.History, entry)
	if offered {
		l.tx.AfterCommit(e.Wake)
	}
	return err
}

// withSale adds what changed in a sale.
func withSale(changes history.Changes, was, is sales.Sale) history.Changes {
	for _, entry := range is.Ledger[len(was.Ledger):] {
		if entry.Kind != account.Payment {
			changes = changes.With("pago.tipo", "", string(entry.Kind))
		}
		changes = changes.With("pago.referencia", "", cmp.Or(entry.Reference, entry.Of)).
			With("pago.importe", "", entry.Amount.String()).With("pago.estado", "", string(entry.State))
	}
	before, after := was.Account(), is.Account()
	return changes.With("progreso.pago", string(before.State), string(after.State)).With("pagado", before.Paid.String(), after.Paid.String()).
		With("apartadaHasta", heldUntil(was, time.UTC), heldUntil(is, time.UTC)).
		With("marca.id", markOf(was), markOf(is)).With("marca.estado", was.Booking.MarkState, is.Booking.MarkState)
}

func heldUntil(s sales.Sale, zone *time.Location) string {
	if until := s.HeldUntil(zone); until != nil {
		return until.Format(time.RFC3339)
	}
	return ""
}

func markOf(s sales.Sale) string {
	if s.MarkID == 0 {
		return ""
	}
	return strconv.Itoa(s.MarkID)
}

// refuse says no to something asked of a booking, and tells how the booking stands.
func (e *Engine) refuse(s sales.Sale, refusal envelope.Error) envelope.Error {
	return refusal.About(s.ID, progress(s.Stage(), s), s.Review(e.Clock.Now()) != "")
}
