package app

import (
	"context"
	"sync"
	"time"

	"go.uber.org/fx"
	"go.uber.org/zap"
)

// Tasks puts a service's background work on the fx.Lifecycle. A task must return when its context ends.
type Tasks struct {
	lifecycle fx.Lifecycle
	log       *zap.Logger
	ready     *Readiness
}

func newTasks(lifecycle fx.Lifecycle, log *zap.Logger, ready *Readiness) *Tasks {
	return &Tasks{lifecycle, log, ready}
}

// Go runs task from the start, prepared or not.
func (t *Tasks) Go(task func(context.Context)) { t.lifecycle.Append(background(task)) }

// OncePrepared runs task as soon as the service is prepared.
func (t *Tasks) OncePrepared(task func(context.Context)) {
	t.Go(func(ctx context.Context) {
		select {
		case <-t.ready.prepared:
			task(ctx)
		case <-ctx.Done():
		}
	})
}

// Every runs task as soon as the service is prepared, and then once an interval. Failures are logged.
func (t *Tasks) Every(interval time.Duration, name string, task func(context.Context) error) {
	t.OncePrepared(func(ctx context.Context) {
		for ticks := time.Tick(interval); ctx.Err() == nil; {
			if err := task(ctx); err != nil && ctx.Err() == nil {
				t.log.Warn("background task failed", zap.String("task", name), zap.Error(err))
			}
			select {
			case <-ticks:
			case <-ctx.Done():
			}
		}
	})
}

func background(task func(context.Context)) fx.Hook {
	var running sync.WaitGroup
	ctx, cancel := context.WithCancel(context.Background())
	return fx.StartStopHook(func() { running.Go(func() { task(ctx) }) }, func() {
		cancel()
		running.Wait()
	})
}
