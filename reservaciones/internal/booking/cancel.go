package booking

import (
	"context"

	"github.com/espejo-replica/espejo/internal/database"
	"github.com/espejo-replica/espejo/internal/envelope"
	"github.com/espejo-replica/espejo/reservaciones/internal/history"
	"github.com/espejo-replica/espejo/reservaciones/internal/outbox"
	"github.com/espejo-replica/espejo/reservaciones/internal/standing"
)

// cancel answers POST reservaciones/{id}/cancelar.
func (e *Engine) cancel(ctx context.Context, c call) (view, error) {
	var repeat bool
	err := e.write(ctx, func(tx *database.Tx) error {
		l, err := e.lockOwn(tx, c)
		if err != nil {
			return err
		}
		if repeat = l.Stage() == standing.Cancelled; repeat {
			return nil
		}
		return e.withdraw(l, c)
	})
	if err != nil {
		return view{}, err
	}
	booking, err := e.readBack(ctx, c)
	booking.Repeat = repeat
	return booking, err
}

// withdraw ends a booking, but only if the front desk certainly does not hold it.
func (e *Engine) withdraw(l *locked, c call) error {
	mark, err := l.lockMark()
	switch stage := l.Stage(); {
	case err != nil:
		return err
	case stage == standing.WithDesk:
		return e.refuse(l.Sale, envelope.ErrStateChanged.Sayf("Recepción ya está atendiendo esta reservación. Consúltela de nuevo en un momento."))
	case !stage.Allows(standing.Cancel):
		return e.refuse(l.Sale, envelope.ErrForbidden.Sayf("Recepción ya respondió a esta reservación. Para cambiarla, comuníquese con el club."))
	}
	if err := l.end(standing.Cancel); err != nil {
		return err
	}
	if mark.ID != 0 {
		l.Booking.MarkState = outbox.Discarded
		if err := outbox.Discard(l.tx, e.Journal, mark, "Cancelada desde la API."); err != nil {
			return err
		}
	}
	return e.commit(l, history.Entry{Kind: history.Cancelled, Actor: c.actor()})
}
