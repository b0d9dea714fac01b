// Package slots rations work that takes something scarce, such as a pool's connections.
package slots

import (
	"context"
	"time"

	"golang.org/x/sync/semaphore"
)

// Slots lets some pieces of work run at once, and the others wait their turn for a while.
type Slots struct {
	free     *semaphore.Weighted
	patience time.Duration
	busy     error
}

// New takes the error for work that has waited for patience in vain.
func New(count int, patience time.Duration, busy error) *Slots {
	return &Slots{semaphore.NewWeighted(int64(max(1, count))), patience, busy}
}

// Run runs work in a slot.
func (s *Slots) Run(ctx context.Context, work func() error) error {
	if !s.free.TryAcquire(1) {
		waiting, cancel := context.WithTimeoutCause(ctx, s.patience, s.busy)
		defer cancel()
		if s.free.Acquire(waiting, 1) != nil {
			return context.Cause(waiting)
		}
	}
	defer s.free.Release(1)
	return work()
}
