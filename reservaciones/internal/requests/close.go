package requests

import (
	"context"
	"fmt"
	"time"

	"github.com/espejo-replica/espejo/internal/database"
	"github.com/espejo-replica/espejo/reservaciones/internal/history"
	"github.com/espejo-replica/espejo/reservaciones/internal/operator"
)

const pruneRows = 500

// Answer closes an open request as Attended or Denied, with a reason for its member.
func Answer(ctx context.Context, by operator.Operator, id int, state, reason string) error {
	reason, err := operator.Reason(reason)
	if err != nil {
		return err
	}
	return by.DB.Write(ctx, func(tx *database.Tx) error {
		if err := by.Unchanged(tx); err != nil { // closing it fails if it has changed since
			return err
		}
		found, err := read(tx.Where("s.id = ?", id))
		switch {
		case err != nil:
			return err
		case len(found) == 0:
			return fmt.Errorf("there is no request %d: `requests list` shows the requests' ids", id)
		case found[0].State == state && orEmpty(found[0].Reason) == reason:
			return nil
		case found[0].State != Open:
			return fmt.Errorf("request %d is already %s: only an open one can be answered", id, found[0].State)
		}
		return found[0].settle(tx, by.History, history.Entry{Kind: history.Requested, Actor: by.Actor, Reason: reason}, state)
	})
}

// settle closes a request and adds entry, whose Reason the member sees, to its reservation's history.
func (r Request) settle(tx *database.Tx, log *history.Log, entry history.Entry, state string) error {
	if err := r.end(tx, log.Now(), state, entry.Reason); err != nil || r.gone() {
		return err
	}
	numbers, err := history.Locate(tx, r.ReservationID)
	if err != nil {
		return err
	}
	entry.Numbers, entry.Changes = numbers[r.ReservationID], entry.Changes.With(r.field("estado"), Open, state)
	return log.Record(tx, entry)
}

// end gives database.ErrRaced if the request is no longer open.
func (r Request) end(tx *database.Tx, now time.Time, state, reason string) error {
	ended := tx.Model(&Request{}).Where("id = ? AND estado = ?", r.ID, Open).
		Updates(map[string]any{"estado": state, "motivo": optional(reason), "fechaCierre": now.UnixMicro(), "abierta": nil})
	if ended.Error != nil {
		return fmt.Errorf("close the request: %w", ended.Error)
	}
	if ended.RowsAffected == 0 {
		return database.ErrRaced
	}
	return nil
}

// field names one of the request's columns in the history.
func (r Request) field(column string) string { return fmt.Sprintf("solicitud[%d].%s", r.ID, column) }

// Prune deletes, in small batches, the requests that were closed before a time.
func Prune(ctx context.Context, db *database.DB, before time.Time) error {
	for {
		var ids []int
		err := db.Read(ctx).Model(&Request{}).Where("fechaCierre < ?", before.UnixMicro()).Limit(pruneRows).Pluck("id", &ids).Error
		if err == nil && len(ids) == 0 {
			return nil
		}
		if err == nil {
			err = db.Write(ctx, func(tx *database.Tx) error { return tx.Delete(&Request{}, "id IN "+database.List(ids)).Error })
		}
		if err != nil {
			return fmt.Errorf("prune requests: %w", err)
		}
	}
}
