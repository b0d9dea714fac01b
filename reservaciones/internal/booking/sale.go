package booking

import (
	"errors"
	"strconv"
	"time"

	"github.com/espejo-replica/espejo/internal/database"
	"github.com/espejo-replica/espejo/internal/envelope"
	"github.com/espejo-replica/espejo/reservaciones/internal/history"
	"github.com/espejo-replica/espejo/reservaciones/internal/outbox"
	"github.com/espejo-replica/espejo/reservaciones/internal/sales"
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
	was       sales.Sale
	wasHeader store.Header
}

// lock also gives a sale that is Gone, or that does not exist.
func lock(tx *database.Tx, id int, now time.Time) (*locked, error) {
	header, err := store.Lock(tx, id)
	if err != nil && !errors.Is(err, store.ErrNotFound) {
		return nil, err
	}
	s, err := sales.Lock(tx, id, now)
	return &locked{Sale: s, header: header, tx: tx, was: s, wasHeader: header}, err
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

// cancel frees the booking's rooms.
func (l *locked) cancel() error {
	l.header.State, l.Booking.State = store.Cancelled, store.Cancelled
	return store.UpdateHeader(l.tx, l.wasHeader, l.header)
}

// offerIfPaid ends a hold that is paid.
func (l *locked) offerIfPaid(wake func()) error {
	if !l.OnHold() || l.Standing() != sales.Confirmed {
		return nil
	}
	l.tx.AfterCommit(wake)
	return offer(l.tx, &l.Sale)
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

// commit stores the sale, with an entry of all that changed since the lock, and calls the watcher to it.
func (l *locked) commit(log *history.Log, entry history.Entry) error {
	l.Tracking.NextVisit = sales.AtOnce
	if err := l.Save(l.tx); err != nil {
		return err
	}
	return l.record(log, entry)
}

func (l *locked) record(log *history.Log, entry history.Entry) error {
	entry.Numbers, entry.Changes = history.Of(l.header, ""), withSale(history.DiffHeader(l.wasHeader, l.header), l.was, l.Sale)
	return log.Record(l.tx, entry)
}

// withSale adds what changed in a sale.
func withSale(changes history.Changes, was, is sales.Sale) history.Changes {
	for _, p := range is.Payments {
		if earlier := was.Payment(p.Reference); earlier.State == "" {
			changes = changes.With("pago.referencia", "", p.Reference).With("pago.importe", "", p.Amount.String()).With("pago.estado", "", p.State)
		} else if earlier.State != p.State || earlier.Amount != p.Amount {
			changes = changes.With("pago.referencia", "", p.Reference).
				With("pago.importe", earlier.Amount.String(), p.Amount.String()).With("pago.estado", earlier.State, p.State)
		}
	}
	return changes.With("progreso.pago", was.SavedStanding, is.Standing()).With("pagado", was.Paid().String(), is.Paid().String()).
		With("apartadaHasta", heldUntil(was, time.UTC), heldUntil(is, time.UTC)).
		With("marca.id", markOf(was), markOf(is)).With("marca.estado", was.Booking.MarkState, is.Booking.MarkState)
}

func heldUntil(s sales.Sale, zone *time.Location) string {
	if !s.OnHold() {
		return ""
	}
	return s.Tracking.Deadline.Time().In(zone).Format(time.RFC3339)
}

func markOf(s sales.Sale) string {
	if s.MarkID == 0 {
		return ""
	}
	return strconv.Itoa(s.MarkID)
}

// refuse says no to something asked of a booking, and tells how the booking stands.
func refuse(s sales.Sale, refusal envelope.Error) error {
	return saleError{refusal.About(s.ID, progress(s.Booking.State, s)), s}
}
