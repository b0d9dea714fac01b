// Package clock gives calendar time in the portal's zone, so that tests can move it.
package clock

import (
	"sync/atomic"
	"time"
)

// Clock tells the time. The result's Location is APP_TIMEZONE.
type Clock interface {
	Now() time.Time
}

// System is the machine's clock, read in zone.
func System(zone *time.Location) Clock { return system{zone} }

type system struct{ zone *time.Location }

func (s system) Now() time.Time { return time.Now().In(s.zone) }

// Manual is a clock that moves only when told to. It is safe for concurrent use.
type Manual struct{ now atomic.Pointer[time.Time] }

// NewManual returns a clock that stands at start, in start's zone.
func NewManual(start time.Time) *Manual {
	m := new(Manual)
	m.Set(start)
	return m
}

// Now implements Clock.
func (m *Manual) Now() time.Time { return *m.now.Load() }

// Set moves the clock to now.
func (m *Manual) Set(now time.Time) { m.now.Store(&now) }

// Advance moves the clock forward by d.
func (m *Manual) Advance(d time.Duration) { m.Set(m.Now().Add(d)) }
