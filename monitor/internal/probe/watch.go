// Package probe watches whether the services, and the monitor's own database, can work.
package probe

import (
	"context"
	"time"
)

// Listener hears the verdict on what is watched, again and again.
type Listener interface {
	Up(context.Context)
	Down(context.Context, error)
}

// Pace is how a watch is timed.
type Pace struct {
	// Every is the time between two verdicts that are the same.
	Every time.Duration
	// Closely is the time between two looks after one has failed.
	Closely time.Duration
	// Confirm is how long looks must fail to count, so that a quick restart raises nothing.
	Confirm time.Duration
	// Grace takes Confirm's place until the first good look: services start in any order.
	Grace time.Duration
}

// Usual tells of a killed service within about 7 s.
var Usual = Pace{Every: 5 * time.Second, Closely: time.Second, Confirm: 2 * time.Second, Grace: 10 * time.Second}

// Watch looks from now until ctx ends.
func (p Pace) Watch(ctx context.Context, look func(context.Context) error, listener Listener) {
	var failingSince, toldAt time.Time
	for patience := p.Grace; ; {
		began, pause := time.Now(), p.Closely
		switch err := look(ctx); {
		case ctx.Err() != nil:
			return
		case err == nil:
			failingSince, toldAt, patience, pause = time.Time{}, time.Time{}, p.Confirm, p.Every
			listener.Up(ctx)
		case failingSince.IsZero():
			failingSince = began
		case time.Since(failingSince) >= patience && time.Since(toldAt) >= p.Every:
			toldAt = time.Now()
			listener.Down(ctx, err)
		}
		select {
		case <-time.After(pause):
		case <-ctx.Done():
			return
		}
	}
}
