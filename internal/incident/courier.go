package incident

import (
	"context"
	"errors"
	"sync"
	"time"

	"go.uber.org/zap"

	"github.com/espejo-replica/espejo/internal/database"
)

const (
	// roundInterval finds what commands, other copies and this process's transactions have stored.
	roundInterval = 500 * time.Millisecond
	roundRows     = 100
	// keepTimeout is how long a report waits for a database that hangs, before it goes without it.
	keepTimeout = time.Second
)

// Monitor is what a service needs of the monitor.
type Monitor interface {
	// Record stores a batch, all or none.
	Record(context.Context, Batch) error
	// Compare resolves the incidents of a set's scope that it lacks, and says which of it are news.
	Compare(context.Context, Set) (Wanted, error)
}

// Courier takes a Journal's events to the monitor, in order and at least once. Each copy of a service runs one.
type Courier struct {
	journal Journal
	monitor Monitor
	log     *zap.Logger
	db      *database.DB
	kept    chan struct{}
	round   sync.Mutex
}

func NewCourier(journal Journal, monitor Monitor, log *zap.Logger) *Courier {
	return &Courier{journal: journal, monitor: monitor, log: log, kept: make(chan struct{}, 1)}
}

// Open gives the courier the database that has its journal. Call it before anything runs.
func (c *Courier) Open(db *database.DB) { c.db = db }

// Keep stores a Queue's batch in the journal. One that the database cannot take goes straight to the monitor.
func (c *Courier) Keep(ctx context.Context, batch Batch) error {
	if c.db != nil {
		storing, cancel := context.WithTimeout(ctx, keepTimeout)
		defer cancel()
		if c.db.Write(storing, func(tx *database.Tx) error { return c.journal.keep(tx, batch) }) == nil {
			select {
			case c.kept <- struct{}{}:
			default:
			}
			return nil
		}
	}
	return c.monitor.Record(ctx, batch)
}

// Run delivers until ctx ends.
func (c *Courier) Run(ctx context.Context) {
	for failing := false; ; {
		err := c.Deliver(ctx)
		if err != nil && !failing && ctx.Err() == nil {
			c.log.Warn("stored incidents wait for the monitor", zap.Error(err))
		}
		failing = err != nil
		select {
		case <-c.kept:
		case <-time.After(roundInterval):
		case <-ctx.Done():
			return
		}
	}
}

// Deliver empties the journal. A row leaves it only after the monitor has stored it.
func (c *Courier) Deliver(ctx context.Context) error {
	if c.db == nil {
		return nil
	}
	c.round.Lock()
	defer c.round.Unlock()
	for {
		pages, err := c.journal.oldest(c.db.Read(ctx), roundRows)
		if err != nil {
			return err
		}
		if err := c.hand(ctx, pages); err != nil || len(pages) < roundRows {
			return err
		}
	}
}

func (c *Courier) hand(ctx context.Context, pages []page) (err error) {
	var taken []int64
	for _, p := range pages {
		if err = c.monitor.Record(ctx, p.Batch); err != nil {
			break
		}
		taken = append(taken, p.id)
	}
	if len(taken) == 0 {
		return err
	}
	return errors.Join(err, c.db.Write(ctx, func(tx *database.Tx) error { return c.journal.remove(tx, taken) }))
}
