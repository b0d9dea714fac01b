package booking

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/espejo-replica/espejo/internal/database"
	"github.com/espejo-replica/espejo/reservaciones/internal/history"
	"github.com/espejo-replica/espejo/reservaciones/internal/sales"
	"github.com/espejo-replica/espejo/reservaciones/internal/standing"
)

const (
	// grace is how long a site has to report the payments that the service could not take.
	grace = time.Minute
	// freeze is a silence between two of the watcher's steps that means that the process stood still.
	freeze = 8 * time.Second
)

// Watcher visits the sales that time, or a change to their reservations, may have moved. It is not safe for concurrent use.
type Watcher struct {
	engine *Engine
	rounds []sales.Round
	// lastStep is on the wall clock, which goes on while the machine sleeps. ableSince is on the calendar's.
	lastStep, ableSince time.Time
}

// Watcher returns a watcher.
func (e *Engine) Watcher() *Watcher {
	return &Watcher{engine: e, rounds: []sales.Round{{Watch: sales.Watched}, {Watch: sales.Waits}}}
}

// Begin starts the grace as the service starts to take payments.
func (w *Watcher) Begin(context.Context) error {
	w.lastStep, w.ableSince = time.Now().Round(0), w.engine.Clock.Now()
	return nil
}

// Look visits the sales that are due, and those of the next batches that have moved.
func (w *Watcher) Look(ctx context.Context) error {
	reads, now := w.engine.Reads.Read(ctx), w.engine.Clock.Now()
	w.step(nil)
	ids, failure := sales.DueForVisit(reads, now)
	for i := range w.rounds {
		moved, err := w.rounds[i].Moved(reads, now)
		ids, failure = append(ids, moved...), errors.Join(failure, err)
	}
	w.step(failure)
	for _, id := range ids { // one that fails holds up no other
		err := w.engine.write(ctx, func(tx *database.Tx) error { return w.visit(tx, id) })
		if w.step(err); err != nil {
			failure = fmt.Errorf("watch booking %d: %w", id, err)
		}
		if database.Unavailable(err) {
			break
		}
	}
	return failure
}

// step starts the grace again after a start, a freeze, or a database that could not take a payment.
func (w *Watcher) step(err error) {
	now := time.Now().Round(0)
	if now.Sub(w.lastStep) > freeze || database.Unavailable(err) || database.ObstacleOf(err) != 0 {
		w.ableSince = w.engine.Clock.Now()
	}
	w.lastStep = now
}

// visit decides under the locks, so of several copies one acts, and a payment comes wholly before it or wholly after.
func (w *Watcher) visit(tx *database.Tx, id int) error {
	l, err := lock(tx, id, w.engine.Clock.Now())
	if err != nil {
		return err
	}
	if l.ID == 0 {
		return sales.Forget(tx, id)
	}
	w.step(nil)
	entry := history.Entry{Kind: history.Payment, Actor: history.Espejo}
	if expiry := l.Expiry(); expiry != "" && expiry <= sales.InstantOf(l.now) && l.now.Sub(w.ableSince) >= grace {
		entry.Kind, l.Tracking.Expired = history.Expired, true
		if err := l.end(standing.Expire); err != nil {
			return err
		}
	}
	return w.engine.commit(l, entry)
}
