package booking

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/espejo-replica/espejo/internal/database"
	"github.com/espejo-replica/espejo/internal/envelope"
	"github.com/espejo-replica/espejo/internal/incident"
	"github.com/espejo-replica/espejo/reservaciones/internal/history"
	"github.com/espejo-replica/espejo/reservaciones/internal/sales"
)

// watchDays is how long after its departure a paid booking is watched. It bounds the watcher's work.
const watchDays = 90

const unpaidCause = "sin_pago"

// InheritSales brings the sales of an older version under the watchers. One goroutine calls it.
func (e *Engine) InheritSales(ctx context.Context) (err error) {
	e.inherited, err = sales.Inherit(ctx, e.Reads, e.Writes, e.inherited, e.Clock.Now())
	return err
}

// WatchDeadlines visits the bookings whose payment is due, and those that were just paid, cancelled or settled.
func (e *Engine) WatchDeadlines(ctx context.Context) error {
	ids, err := sales.DueForVisit(e.Reads.Read(ctx), e.Clock.Now())
	return errors.Join(err, e.visitEach(ctx, ids))
}

// WatchPayments visits the bookings with money that anybody has ended or given another total.
func (e *Engine) WatchPayments(ctx context.Context) error {
	ids, err := sales.Moved(e.Reads.Read(ctx), forgotten(e.Clock.Now()))
	return errors.Join(err, e.visitEach(ctx, ids))
}

func forgotten(now time.Time) string { return day(now.AddDate(0, 0, -watchDays)) }

// visitEach goes on past a booking that fails, so that one holds up no other.
func (e *Engine) visitEach(ctx context.Context, ids []int) (failure error) {
	for _, id := range ids {
		err := e.write(ctx, func(tx *database.Tx) error { return e.visit(ctx, tx, id) })
		if err != nil {
			failure = fmt.Errorf("watch booking %d: %w", id, err)
		}
		if database.Unavailable(err) {
			break
		}
	}
	return failure
}

// visit makes a booking's hold and incidents agree with how it stands. It decides under the locks,
// so of several copies one acts, and a payment comes wholly before it or wholly after.
func (e *Engine) visit(ctx context.Context, tx *database.Tx, id int) error {
	now := e.Clock.Now()
	l, err := lock(tx, id, now)
	if err != nil {
		return err
	}
	if l.ID == 0 {
		return sales.Forget(tx, id)
	}
	if err := e.endHold(l, now); err != nil {
		return err
	}
	e.alert(ctx, l, now)
	e.followMoney(ctx, l, now)
	if l.Tracking.NextVisit = ""; l.AwaitsPayment() && !l.Overdue(now) {
		l.Tracking.NextVisit = l.Tracking.Deadline
	}
	return l.Save(tx)
}

func (e *Engine) endHold(l *locked, now time.Time) error {
	switch {
	case l.OnHold() && l.Standing() == sales.Confirmed: // an older version took its payment, and added no mark
		if err := l.offerIfPaid(e.Wake); err != nil {
			return err
		}
		return l.record(e.History, history.Entry{Kind: history.Payment, Actor: history.Espejo})
	case l.OnHold() && l.Standing() == sales.Pending && l.Overdue(now):
		l.Tracking.Expired = true
		if err := l.cancel(); err != nil {
			return err
		}
		return l.record(e.History, history.Entry{Kind: history.Expired, Actor: history.Espejo})
	}
	return nil
}

// alert keeps open the one E7 that the booking's total or deadline calls for.
func (e *Engine) alert(ctx context.Context, l *locked, now time.Time) {
	open, newTotal := l.Tracking.Alert, l.Tracking.Total != l.Booking.Total
	var cause, message string
	switch {
	case l.Ended():
	case l.Standing() == sales.InReview && (newTotal || open == string(sales.TotalMoved)):
		cause, message = string(sales.TotalMoved), fmt.Sprintf("Recepción cambió su total a %s, y lleva pagados %s en línea. Cobre o reembolse la diferencia.%s",
			l.Booking.Total, l.Paid(), settleHint(l.Sale))
	case l.Overdue(now) && l.OnHold():
		cause, message = string(sales.HoldUndecided), fmt.Sprintf("Venció su apartado con el pago %s. Conserva sus habitaciones, y recepción aún no la recibe.%s",
			l.Standing(), settleHint(l.Sale))
	case l.Overdue(now):
		cause, message = unpaidCause, fmt.Sprintf("Se reservó con pago en línea hace más de 24 horas, y sigue sin pagarse. Es de %s, del %s al %s.%s",
			l.Booking.Total, l.Booking.Arrival, l.Booking.Departure, listPayments(l.Sale))
	}
	if cause != open {
		l.tx.AfterCommit(func() { e.resolve(l.Sale, open) })
	}
	if cause != "" && (cause != open || newTotal) {
		e.tellOnCommit(ctx, l, cause, message)
	}
	l.Tracking.Alert, l.Tracking.Total = cause, l.Booking.Total
}

// followMoney resolves the E7s about payments that are no longer in doubt, and raises one when a booking with money ends.
func (e *Engine) followMoney(ctx context.Context, l *locked, now time.Time) {
	if l.Tracking.Queried && !l.HasDoubts() {
		l.Tracking.Queried = false
		causes := []string{envelope.ErrWrongPayment.Code}
		for _, p := range l.Payments {
			causes = append(causes, unappliedCause(p.Reference))
		}
		l.tx.AfterCommit(func() { e.resolve(l.Sale, causes...) })
	}
	if l.Ended() && l.HasMoney() && l.Watch == sales.Watched {
		e.tellOnCommit(ctx, l, "pagada_"+fate(l.Sale),
			fmt.Sprintf("Fue %s, y tiene un pago en línea. Revise si procede un reembolso.%s", fate(l.Sale), listPayments(l.Sale)))
	}
	switch {
	case !l.HasMoney() || l.Booking.Departure < forgotten(now):
		l.Watch = sales.Unwatched
	case l.Ended():
		l.Watch = sales.Reported
	default:
		l.Watch = sales.Watched
	}
}

func (e *Engine) tellOnCommit(ctx context.Context, l *locked, cause, message string) {
	l.tx.AfterCommit(func() {
		e.tellStaff(ctx, l.Sale, incident.Report{Cause: cause, Message: message, Context: map[string]string{"pago": l.Standing()}})
	})
}
