package drift

import (
	"context"
	"maps"
	"slices"
	"sync"
	"time"

	"github.com/espejo-replica/espejo/internal/clock"
	"github.com/espejo-replica/espejo/internal/database"
	"github.com/espejo-replica/espejo/internal/incident"
	"github.com/espejo-replica/espejo/internal/status"
)

const (
	// Interval is how often Watch.Tick is due.
	Interval = 5 * time.Second

	currentEvery = 5 * time.Minute
	allEvery     = 24 * time.Hour
	retryAfter   = 30 * time.Second
	// recheckRest keeps the second looks at what has drifted to a hundredth of the time.
	recheckRest = 100
)

// Watch sweeps at the right times. Each copy of the service has its own.
type Watch struct {
	sweep Sweep
	clock clock.Clock

	currentDue, allDue, recheckDue time.Time

	mutex      sync.Mutex
	comparedAt time.Time
	// failure is the last sweep's, and failingSince when the first in a row failed.
	failure      error
	failingSince time.Time
}

// NewWatch compares the current stays at its first tick, and all of them five minutes later.
func NewWatch(reads, writes *database.DB, now clock.Clock) *Watch {
	return &Watch{sweep: Sweep{Reads: reads, Writes: writes, Rest: 1}, clock: now, allDue: now.Now().Add(currentEvery)}
}

// Tick does what is due.
func (w *Watch) Tick(ctx context.Context) error {
	now := w.clock.Now()
	if now.Before(w.currentDue) {
		return w.recheck(ctx, now)
	}
	from, all := now, !now.Before(w.allDue)
	if all {
		from = Ever
	}
	_, err := w.sweep.Run(ctx, from)
	if err == nil && all {
		err = w.sweep.Writes.Write(ctx, func(tx *database.Tx) error {
			return tx.Delete(&flag{}, "version = ? AND reparadaEn < ?", none, now.Add(-repairWindow).Unix()).Error
		})
	}
	w.mutex.Lock()
	defer w.mutex.Unlock()
	if w.failure == nil {
		w.failingSince = now
	}
	if w.failure = err; err != nil {
		w.currentDue = now.Add(retryAfter)
		return err
	}
	if w.comparedAt, w.currentDue = now, now.Add(currentEvery); all {
		w.allDue = now.Add(allEvery)
	}
	return nil
}

// recheck ends the drift that somebody has undone by hand.
func (w *Watch) recheck(ctx context.Context, now time.Time) error {
	if now.Before(w.recheckDue) {
		return nil
	}
	began := time.Now()
	standing, err := flagged(w.sweep.Reads.Read(ctx))
	if err == nil && len(standing) > 0 {
		_, err = w.sweep.over(ctx, slices.Sorted(maps.Keys(standing)))
	}
	w.recheckDue = now.Add(min(recheckRest*time.Since(began), currentEvery))
	return err
}

// Condition is E18 for each Case.
func (w *Watch) Condition() incident.Condition {
	return incident.Condition{
		Name: cause, Codes: []incident.Code{incident.Drift}, Causes: []string{cause}, Remind: true, Every: 2 * time.Second,
		Holds: func(ctx context.Context, found func(incident.Report)) error {
			cases, err := Cases(w.sweep.Reads.Read(ctx), w.clock.Now())
			for _, c := range cases {
				found(c.report())
			}
			return err
		},
	}
}

// Describe fills the sweep's part of the status that the monitor reads.
func (w *Watch) Describe(ctx context.Context, service *status.Service) error {
	cases, err := Cases(w.sweep.Reads.Read(ctx), w.clock.Now())
	w.mutex.Lock()
	defer w.mutex.Unlock()
	service.Mirror = &status.Mirror{ComparedAt: w.comparedAt, Drifted: len(cases)}
	return err
}

// Faults tells of sweeps that keep failing.
func (w *Watch) Faults() []status.Fault {
	w.mutex.Lock()
	defer w.mutex.Unlock()
	if w.failure == nil || w.clock.Now().Sub(w.failingSince) < currentEvery {
		return nil
	}
	return []status.Fault{{Cause: status.SweepFails, Message: "No se pueden comparar las reservaciones con lo que envió recepción: " + database.Explain(w.failure)}}
}
