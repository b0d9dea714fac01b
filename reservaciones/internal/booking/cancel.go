package booking

import (
	"context"
	"errors"
	"strconv"

	"github.com/espejo-replica/espejo/internal/database"
	"github.com/espejo-replica/espejo/internal/envelope"
	"github.com/espejo-replica/espejo/internal/incident"
	"github.com/espejo-replica/espejo/reservaciones/internal/outbox"
	"github.com/espejo-replica/espejo/reservaciones/internal/store"
)

// cancel answers POST reservaciones/{id}/cancelar.
func (e *Engine) cancel(ctx context.Context, c call) (view, error) {
	var repeat bool
	err := e.write(ctx, func(tx *database.Tx) error {
		s, header, err := lockSale(tx, c)
		if repeat = s.State == store.Cancelled; repeat || err != nil {
			return err
		}
		mark, err := outbox.LockMarkOf(tx, s.ID)
		if err != nil && !errors.Is(err, outbox.ErrNoMark) {
			return err
		}
		if err := s.cancellable(header, mark); err != nil {
			return err
		}
		if err := store.SetState(tx, header, store.Cancelled); err != nil {
			return err
		}
		if mark.State == outbox.Failed { // the staff were asked to retry or discard it
			tx.AfterCommit(func() {
				e.Incidents.Clear(incident.Clearance{Codes: []incident.Code{incident.ErrorVerdict}, Subject: strconv.Itoa(mark.ID)})
			})
		}
		return outbox.Discard(tx, mark.ID, "Cancelada desde la API.")
	})
	if err != nil {
		return view{}, err
	}
	booking, err := e.readBack(ctx, c)
	booking.Repeat = repeat
	return booking, err
}

// cancellable allows only what the front desk certainly does not hold.
func (s sale) cancellable(header store.Header, mark outbox.Mark) error {
	switch {
	case header.State != store.Pending || header.Master != store.Portal || !mark.Open() && mark.State != outbox.Failed:
		return s.refuse(envelope.ErrForbidden.Sayf("Recepción ya respondió a esta reservación. Para cambiarla, comuníquese con el club."))
	case mark.State == outbox.Leased || mark.Open() && mark.Attempts > 0:
		return s.refuse(envelope.ErrStateChanged.Sayf("Recepción ya está atendiendo esta reservación. Consúltela de nuevo en un momento."))
	}
	return nil
}
