package incidents

import (
	"context"
	"fmt"
	"time"

	"github.com/espejo-replica/espejo/internal/clock"
	"github.com/espejo-replica/espejo/internal/database"
)

const (
	retention = 90 * 24 * time.Hour
	// chunk keeps a statement's arguments, and a clean-up's transaction, small.
	chunk = 500
)

// Timing says when people are told.
type Timing struct {
	// Gather is how long a notice waits for others to join it.
	Gather time.Duration
	// Remind is the least time between two notices of one incident.
	Remind time.Duration
}

// Store is the record of incidents. Several may share a database.
type Store struct {
	db       *database.DB
	clock    clock.Clock
	timing   Timing
	recorded chan struct{}
}

func NewStore(db *database.DB, clock clock.Clock, timing Timing) *Store {
	return &Store{db: db, clock: clock, timing: timing, recorded: make(chan struct{}, 1)}
}

// turn is the one row of its table.
type turn struct{ ID int }

func (turn) TableName() string { return "espejo_incidencias_turno" }

// write takes the one lock that all writers of incidents share, so work sees no rival.
// It rewrites the row, because on a cluster a lock is local to its node, and only written rows conflict.
func (s *Store) write(ctx context.Context, work func(tx *database.Tx) error) error {
	return s.db.Write(ctx, func(tx *database.Tx) error {
		if err := tx.Delete(&turn{ID: 1}).Error; err != nil {
			return fmt.Errorf("lock incidents: %w", err)
		}
		if err := tx.Create(&turn{ID: 1}).Error; err != nil {
			return fmt.Errorf("lock incidents: %w", err)
		}
		return work(tx)
	})
}

// Purge deletes what was resolved over 90 days ago, and the bookkeeping that is as stale.
func (s *Store) Purge(ctx context.Context) error {
	now := s.clock.Now()
	limit := now.Add(-retention).UnixMilli()
	for {
		var ids []int64
		err := s.write(ctx, func(tx *database.Tx) error {
			err := tx.Model(&row{}).Where("resueltaEn > 0 AND resueltaEn < ?", limit).Limit(chunk).Pluck("id", &ids).Error
			if err != nil || len(ids) == 0 {
				return err
			}
			return tx.Delete(&row{}, ids).Error
		})
		if err != nil {
			return fmt.Errorf("purge incidents: %w", err)
		}
		if len(ids) < chunk {
			break
		}
	}
	return s.write(ctx, func(tx *database.Tx) error {
		if err := tx.Delete(&sender{}, "vistoEn < ?", limit).Error; err != nil {
			return err
		}
		return tx.Delete(&silenceRow{}, "hasta <= ?", now.UnixMilli()).Error
	})
}
