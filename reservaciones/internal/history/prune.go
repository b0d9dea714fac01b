package history

import (
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/espejo-replica/espejo/internal/database"
)

// Prune deletes the entries from before a time, oldest first and in small batches.
func (l *Log) Prune(ctx context.Context, db *database.DB, before time.Time) error {
	for {
		began := time.Now()
		if due, err := l.expired(db.Read(ctx), before); err != nil || len(due) == 0 {
			return err
		}
		if err := db.Write(ctx, func(tx *database.Tx) error { return l.pruneBatch(tx, before) }); err != nil {
			return fmt.Errorf("prune the history: %w", err)
		}
		select {
		case <-time.After(time.Since(began)): // leaves half of the time to others
		case <-ctx.Done():
			return ctx.Err()
		}
	}
}

// expired looks only at the first rows, since fecha has no index. It passes over any that a wrong clock dated in the future.
func (l *Log) expired(tx *database.Tx, before time.Time) (oldest []row, err error) {
	err = tx.Select("id", "fecha", "tipo", "evento", "idReservacionPrivado").
		Where("fecha <= ?", l.Now().UnixMicro()).Order("id").Limit(batchRows).Find(&oldest).Error
	if err != nil {
		return nil, fmt.Errorf("find old history: %w", err)
	}
	return slices.DeleteFunc(oldest, func(r row) bool { return r.At >= before.UnixMicro() }), nil
}

func (l *Log) pruneBatch(tx *database.Tx, before time.Time) error {
	c, err := lockCounter(tx)
	if err != nil {
		return err
	}
	due, err := l.expired(tx, before)
	if err != nil {
		return err
	}
	// An event must have its place before it goes, or a reader could not be told that it missed it.
	if slices.ContainsFunc(due, func(r row) bool { return r.Event == unnumbered }) {
		_, err := c.number(tx)
		return err
	}
	var ids, refused []int
	for _, r := range due {
		if ids = append(ids, r.ID); r.Kind == Refused {
			refused = append(refused, int(r.Pointer))
		}
		if r.Event > c.Pruned {
			c.Pruned, c.PrunedAt = r.Event, r.At
		}
	}
	if err := tx.Delete(&row{}, "id IN "+database.List(ids)).Error; err != nil {
		return err
	}
	if err := tx.Delete(&refusal{}, "idReservacionPrivado IN "+database.List(refused)+" AND fecha < ?", before.UnixMicro()).Error; err != nil {
		return err
	}
	return c.save(tx)
}
