package outbox

import (
	"context"
	"errors"
	"fmt"

	"github.com/espejo-replica/espejo/internal/database"
	"github.com/espejo-replica/espejo/reservaciones/internal/history"
	"github.com/espejo-replica/espejo/reservaciones/internal/operator"
	"github.com/espejo-replica/espejo/reservaciones/internal/standing"
	"github.com/espejo-replica/espejo/reservaciones/internal/store"
)

// ErrReusedID means that a booking can never be offered.
var ErrReusedID = errors.New("took an id that the front desk saw before the portal was restored")

// Operator is a person who frees marks.
type Operator struct{ operator.Operator }

// Retry queues a mark in Error again. It keeps its attempts: the front desk may hold the booking.
func (o Operator) Retry(ctx context.Context, markID int) error {
	return o.operate(ctx, markID, func(tx *database.Tx, mark Mark, header store.Header) error {
		switch {
		case mark.State == Pending:
			return nil
		case mark.State == Leased:
			return fmt.Errorf("mark %d is with the front desk, and is offered again by itself when its lease ends", mark.ID)
		case mark.State != Failed:
			return fmt.Errorf("mark %d is closed as %s; only a mark in Error can be retried", mark.ID, mark.State)
		case header.ID == 0:
			return fmt.Errorf("reservation %d no longer exists: discard mark %d instead", mark.ReservationID, mark.ID)
		case !mark.Stage(header).Allows(standing.Retry):
			return fmt.Errorf("reservation %d is %s, so it must not be sent again: discard mark %d instead", header.ID, header.State, mark.ID)
		}
		stored, err := readSeen(tx)
		if err != nil {
			return err
		}
		if reused, err := stored.reused(tx, mark); err != nil {
			return err
		} else if len(reused) > 0 {
			return fmt.Errorf("reservation %d %w: discard mark %d, and book it again", header.ID, ErrReusedID, mark.ID)
		}
		if err := o.record(tx, mark, header, history.OutboxRetry, mark.becomes(history.Changes{}, Pending)); err != nil {
			return err
		}
		return updateMarks(tx, []int{mark.ID}, map[string]any{"replicacionEstado": Pending, "replicacionLeaseHasta": nil, "replicacionFechaCierre": nil})
	})
}

// GiveUp discards a mark and cancels its booking, unless the front desk masters that. It
// returns the reservation as it then stands, with no id if it no longer exists.
func (o Operator) GiveUp(ctx context.Context, markID int) (left store.Header, err error) {
	err = o.operate(ctx, markID, func(tx *database.Tx, mark Mark, header store.Header) error {
		left = header
		switch {
		case mark.State == Discarded:
			return nil
		case !mark.Open() && mark.State != Failed:
			return fmt.Errorf("mark %d is closed as %s: the front desk has answered it, so change the booking there", mark.ID, mark.State)
		}
		if left, err = End(tx, header, mark.Stage(header), standing.Discard); err != nil {
			return err
		}
		if err := o.record(tx, mark, left, history.OutboxDiscard, mark.becomes(history.DiffHeader(header, left), Discarded)); err != nil {
			return err
		}
		return Discard(tx, o.Journal, mark, "Descartada por un operador.")
	})
	return left, err
}

func (o Operator) record(tx *database.Tx, mark Mark, left store.Header, act history.Act, changes history.Changes) error {
	left.ID = mark.ReservationID // it may be gone
	return o.History.Record(tx, history.Operation(o.Actor, act, history.Of(left, ""), changes))
}

func (o Operator) operate(ctx context.Context, markID int, change func(*database.Tx, Mark, store.Header) error) error {
	err := o.DB.Write(ctx, func(tx *database.Tx) error {
		unlocked, err := newest(tx.Where("idReplicacion = ?", markID))
		if err != nil {
			return err
		}
		mark, header, err := lockMark(tx, markID, unlocked.ReservationID)
		if err != nil {
			return err
		}
		if err := o.Unchanged(tx); err != nil {
			return err
		}
		return change(tx, mark, header)
	})
	if errors.Is(err, ErrNoMark) {
		return fmt.Errorf("there is no mark %d: `outbox list` shows the marks' ids", markID)
	}
	return err
}
