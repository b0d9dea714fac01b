package reservaciones

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"sync"
	"time"

	"github.com/espejo-replica/espejo/gateway/client"
)

const (
	outboxPage = 500
	// A mark that keeps failing feeds no breaker, so nothing else would tell of it.
	failuresToAlert = 5
)

// Outbox is the caller's list of reservations that the portal has yet to get: one mark for each, kept
// in the same transaction as the change. Its methods are called from several goroutines.
type Outbox interface {
	// Open lists up to limit private ids above after, in rising order, whose marks are neither closed nor parked.
	Open(ctx context.Context, after int64, limit int) ([]int64, error)
	// Load reads a reservation as it is now, with its current version.
	Load(ctx context.Context, privateID int64) (Snapshot, error)
	// Close closes the mark, unless the reservation's version has risen above version.
	Close(ctx context.Context, privateID, version int64) error
	// Park sets aside a mark that the portal refused, unless the reservation's version has risen
	// above version. A later change, or an operator, opens it again.
	Park(ctx context.Context, privateID, version int64, reason error) error
}

// Pusher sends the reservations of an Outbox and applies the action table to each mark. A mark that
// fails waits on its own, so it delays no other; a reservation is never in flight twice.
type Pusher struct {
	Client   *client.Client
	Outbox   Outbox
	Workers  int           // reservations in flight; default 4
	Interval time.Duration // between two looks at the outbox; default 1 s
}

// Run pushes until ctx ends. Faults are retried, and those that need a person go to the client's Alert.
func (p *Pusher) Run(ctx context.Context) {
	run := p.start()
	defer run.inFlight.Wait()
	for ctx.Err() == nil {
		if err := run.pass(ctx); err != nil {
			alert(ctx, p.Client, err)
		}
		select {
		case <-ctx.Done():
		case <-time.After(run.schedule.rest(cmp.Or(p.Interval, time.Second))):
		}
	}
}

// Once tries each open mark once, for a caller with a scheduler of its own, and returns the faults of
// those that it did not close. It stops early when the whole link is at fault.
func (p *Pusher) Once(ctx context.Context) error {
	var (
		mu     sync.Mutex
		faults []error
	)
	run := p.start()
	run.onFault = func(err error) {
		mu.Lock()
		defer mu.Unlock()
		faults = append(faults, err)
	}
	err := run.pass(ctx)
	run.inFlight.Wait()
	return errors.Join(append(faults, err)...)
}

type pushRun struct {
	*Pusher
	schedule *schedule
	workers  chan struct{}
	inFlight sync.WaitGroup
	onFault  func(error)
}

func (p *Pusher) start() *pushRun {
	return &pushRun{
		Pusher: p, schedule: newSchedule(p.Client), onFault: func(error) {},
		workers: make(chan struct{}, max(cmp.Or(p.Workers, 4), 1)),
	}
}

// pass hands each due mark to a worker, and does not wait for the last ones: one may hang.
func (r *pushRun) pass(ctx context.Context) error {
	r.schedule.beginPass()
	for after := int64(0); ; {
		ids, err := r.Outbox.Open(ctx, after, outboxPage)
		if err != nil {
			return fmt.Errorf("list the outbox: %w", err)
		}
		if len(ids) == 0 {
			r.schedule.forgetUnlisted()
			return nil
		}
		if ids[len(ids)-1] <= after {
			return fmt.Errorf("list the outbox: asked for ids above %d and got %d", after, ids[len(ids)-1])
		}
		for _, after = range ids {
			if !r.dispatch(ctx, after) {
				return ctx.Err()
			}
		}
	}
}

// dispatch reports whether the pass may go on.
func (r *pushRun) dispatch(ctx context.Context, id int64) bool {
	failures, due := r.schedule.claim(id)
	if !due {
		return true
	}
	r.workers <- struct{}{}
	if ctx.Err() != nil || r.schedule.paused() {
		<-r.workers
		r.schedule.release(id)
		return false
	}
	r.inFlight.Add(1)
	go func() {
		defer r.inFlight.Done()
		r.attempt(ctx, id, failures)
		<-r.workers
	}()
	return true
}

func (r *pushRun) attempt(ctx context.Context, id int64, failures int) {
	settled, err := r.send(ctx, id, failures > 0)
	if settled {
		r.schedule.settled(id)
	} else {
		r.schedule.failed(id, err)
	}
	if err == nil {
		return
	}
	err = fmt.Errorf("reservation %d: %w", id, err)
	r.onFault(err)
	if client.ActionFor(err) != client.Retry || (failures+1 == failuresToAlert && !errors.Is(err, client.ErrBreakerOpen)) {
		alert(ctx, r.Client, err)
	}
}

// send reports whether the mark was closed or parked; the error of a parked one is its refusal.
func (r *pushRun) send(ctx context.Context, id int64, repeat bool) (settled bool, err error) {
	snapshot, err := r.Outbox.Load(ctx, id)
	if err != nil {
		return false, fmt.Errorf("load: %w", err)
	}
	_, refusal := push(ctx, r.Client, snapshot, repeat)
	switch client.ActionFor(refusal) {
	case client.Close:
		if err := r.Outbox.Close(ctx, id, snapshot.Version); err != nil {
			return false, fmt.Errorf("close the mark: %w", err)
		}
		return true, nil
	case client.Park:
		if err := r.Outbox.Park(ctx, id, snapshot.Version, refusal); err != nil {
			return false, fmt.Errorf("park the mark: %w", err)
		}
		return true, fmt.Errorf("parked: %w", refusal)
	default:
		return false, refusal
	}
}
