package booking

import (
	"context"
	"errors"
	"strconv"

	"github.com/espejo-replica/espejo/internal/database"
	"github.com/espejo-replica/espejo/internal/envelope"
	"github.com/espejo-replica/espejo/internal/incident"
	"github.com/espejo-replica/espejo/reservaciones/internal/history"
	"github.com/espejo-replica/espejo/reservaciones/internal/outbox"
	"github.com/espejo-replica/espejo/reservaciones/internal/store"
)

// cancel answers POST reservaciones/{id}/cancelar.
func (e *Engine) cancel(ctx context.Context, c call) (view, error) {
	var repeat bool
	err := e.write(ctx, func(tx *database.Tx) error {
		l, err := e.lockOwn(tx, c)
		if err != nil {
			return err
		}
		if repeat = l.header.State == store.Cancelled; repeat {
			return nil
		}
		if !l.OnHold() {
			if err := e.withdraw(l); err != nil {
				return err
			}
		}
		if err := l.cancel(); err != nil {
			return err
		}
		return l.commit(e.History, history.Entry{Kind: history.Cancelled, Actor: c.actor()})
	})
	if err != nil {
		return view{}, err
	}
	booking, err := e.readBack(ctx, c)
	booking.Repeat = repeat
	return booking, err
}

// withdraw discards a booking's mark, but only if the front desk certainly does not hold the booking.
func (e *Engine) withdraw(l *locked) error {
	mark, err := outbox.LockMarkOf(l.tx, l.ID)
	switch {
	case err != nil && !errors.Is(err, outbox.ErrNoMark):
		return err
	case l.header.State != store.Pending || l.header.Master != store.Portal || !mark.Open() && mark.State != outbox.Failed:
		return refuse(l.Sale, envelope.ErrForbidden.Sayf("Recepción ya respondió a esta reservación. Para cambiarla, comuníquese con el club."))
	case mark.State == outbox.Leased || mark.Open() && mark.Attempts > 0:
		return refuse(l.Sale, envelope.ErrStateChanged.Sayf("Recepción ya está atendiendo esta reservación. Consúltela de nuevo en un momento."))
	case mark.State == outbox.Failed: // the staff were asked to retry or discard it
		l.tx.AfterCommit(func() {
			e.Incidents.Clear(incident.Clearance{Codes: []incident.Code{incident.ErrorVerdict}, Subject: strconv.Itoa(mark.ID)})
		})
	}
	l.Booking.MarkState = outbox.Discarded
	return outbox.Discard(l.tx, mark.ID, "Cancelada desde la API.")
}
