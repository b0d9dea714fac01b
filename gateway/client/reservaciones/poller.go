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
	// By then the default lease is over, and the portal offers the booking again.
	verdictPatience = 2 * time.Minute
	// With this many verdicts unsent, deciding more would only burn their leases.
	maxUnsentVerdicts = 200
)

// Poller collects the portal's bookings and returns a verdict on each.
type Poller struct {
	Client *client.Client

	// Decide is called for one booking at a time, oldest first. Delivery is at least once: for a
	// PortalID that it has seen, it must repeat its verdict. After an error no verdict is sent, and
	// the booking comes again when its lease ends.
	Decide func(context.Context, Booking) (Verdict, error)

	Wait  time.Duration // of each long poll; default 25 s, at least 1 s
	Limit int           // bookings leased at once; default 50
}

// Run polls until ctx ends. Faults are retried, and those that need a person go to the client's
// Alert. Each verdict is retried on its own, so one that the portal cannot take delays no other.
func (p *Poller) Run(ctx context.Context) {
	var deliveries sync.WaitGroup
	defer deliveries.Wait()
	unsent := make(chan struct{}, maxUnsentVerdicts)
	pauses := p.Client.NewBackoff()
	for ctx.Err() == nil {
		for _, booking := range p.await(ctx, pauses) {
			if ctx.Err() != nil {
				return
			}
			verdict, err := p.Decide(ctx, booking)
			if err != nil {
				alert(ctx, p.Client, fmt.Errorf("decide booking %d: %w", booking.PortalID, err))
				continue
			}
			unsent <- struct{}{}
			deliveries.Add(1)
			go func() {
				defer deliveries.Done()
				p.deliver(ctx, booking, verdict)
				<-unsent
			}()
		}
	}
}

// await makes one long poll, and pauses if it failed.
func (p *Poller) await(ctx context.Context, pauses *client.Backoff) []Booking {
	wait := max(cmp.Or(p.Wait, 25*time.Second), time.Second)
	started := time.Now()
	bookings, err := Pending(ctx, p.Client, wait, p.limit())
	if err != nil && client.ActionFor(err) != client.Retry {
		alert(ctx, p.Client, fmt.Errorf("poll: %w", err))
	}
	// A portal that is stopping ends its polls at once; asking again at once would spin.
	if err != nil || (len(bookings) == 0 && time.Since(started) < time.Second/2) {
		pauses.Wait(ctx, err)
		return nil
	}
	pauses.Reset()
	return bookings
}

func (p *Poller) limit() int { return cmp.Or(p.Limit, 50) }

func (p *Poller) deliver(ctx context.Context, booking Booking, verdict Verdict) {
	pauses := p.Client.NewBackoff()
	giveUp := time.Now().Add(verdictPatience)
	for repeat := booking.Attempt > 1; ; repeat = true {
		err := answer(ctx, p.Client, booking, verdict, repeat)
		action := client.ActionFor(err)
		if action == client.Close {
			return
		}
		last := action == client.Park || time.Now().After(giveUp)
		if last || action == client.Probe {
			alert(ctx, p.Client, fmt.Errorf("verdict on booking %d: %w", booking.PortalID, err))
		}
		if last || !pauses.Wait(ctx, err) {
			return
		}
	}
}

// Once answers the bookings that are waiting now, up to Limit, for a caller with a scheduler of its
// own. It returns how many verdicts the portal took, and the faults of the others.
func (p *Poller) Once(ctx context.Context) (int, error) {
	bookings, err := Pending(ctx, p.Client, 0, p.limit())
	if err != nil {
		return 0, fmt.Errorf("poll: %w", err)
	}
	var faults []error
	for _, booking := range bookings {
		verdict, err := p.Decide(ctx, booking)
		if err == nil {
			err = answer(ctx, p.Client, booking, verdict, booking.Attempt > 1)
		}
		if err != nil {
			faults = append(faults, fmt.Errorf("booking %d: %w", booking.PortalID, err))
		}
	}
	return len(bookings) - len(faults), errors.Join(faults...)
}

// alert keeps quiet about the faults that stopping causes.
func alert(ctx context.Context, c *client.Client, err error) {
	if ctx.Err() == nil {
		c.Alert(err)
	}
}
