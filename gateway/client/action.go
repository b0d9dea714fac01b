package client

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"time"

	"github.com/cenkalti/backoff/v5"
	"github.com/sony/gobreaker/v2"
)

// Action is what a sender does with a mark after an attempt to send it.
type Action string

// The actions of the table in docs/sender.md.
const (
	Close Action = "close" // the portal has this version or a later one: close the mark, unless its version rose
	Hold  Action = "hold"  // nothing was applied: do not advance the sent version
	Retry Action = "retry" // try again after a pause
	Probe Action = "probe" // the set-up is wrong, not the data: keep every mark, alert and keep trying
	Park  Action = "park"  // repeating it cannot help: set the mark aside and alert
)

// ActionFor is the action table of docs/sender.md, over the error of any call in this module.
func ActionFor(err error) Action {
	var refusal *ReplyError
	switch {
	case err == nil:
		return Close
	case errors.As(err, &refusal):
		return refusal.action()
	case errors.Is(err, ErrUnreachable), errors.Is(err, ErrBreakerOpen):
		return Retry
	default:
		return Park
	}
}

func (e *ReplyError) action() Action {
	switch e.Status {
	case http.StatusOK:
		if e.Motivo == "version_anterior" {
			return Hold
		}
	case http.StatusConflict:
		switch e.Motivo {
		case "version_obsoleta":
			return Close
		case "maestria_portal", "contencion":
			return Retry
		}
	case http.StatusRequestTimeout, http.StatusTooManyRequests:
		return Retry
	case http.StatusUnauthorized, http.StatusForbidden, http.StatusNotFound, http.StatusMethodNotAllowed, http.StatusProxyAuthRequired:
		return Probe
	}
	switch {
	case e.Status >= http.StatusInternalServerError:
		return Retry
	case e.Status >= http.StatusBadRequest:
		return Park
	default: // a redirect, or a 2xx from something that is not Espejo
		return Probe
	}
}

const failuresToOpen = 5

func newBreaker(openFor time.Duration) *gobreaker.CircuitBreaker[struct{}] {
	return gobreaker.NewCircuitBreaker[struct{}](gobreaker.Settings{
		Timeout:     openFor,
		ReadyToTrip: func(counts gobreaker.Counts) bool { return counts.ConsecutiveFailures >= failuresToOpen },
	})
}

// feedBreaker records an attempt once it is over. Making it inside the breaker would let one long
// poll, or one reservation that hangs, hold the only trial that a half-open breaker grants.
func (c *Client) feedBreaker(r Request, reply *Reply, err error) {
	if err == nil && reply.Status >= http.StatusInternalServerError && reply.Motivo != "limite_excedido" {
		err = &ReplyError{Reply: *reply}
	}
	if err != nil && (r.Isolated || ActionFor(err) != Retry) {
		return
	}
	wasClosed := c.breaker.State() == gobreaker.StateClosed
	_, outcome := c.breaker.Execute(func() (struct{}, error) { return struct{}{}, err })
	if err != nil && errors.Is(outcome, err) && wasClosed && c.breaker.State() == gobreaker.StateOpen {
		c.Alert(fmt.Errorf("%w after %d failures in a row, the last: %w", ErrBreakerOpen, failuresToOpen, err))
	}
}

// Backoff paces the retries of one message or one loop. It is not safe for concurrent use.
type Backoff struct {
	pauses backoff.ExponentialBackOff
}

// NewBackoff starts at Config.MinBackoff and doubles up to Config.MaxBackoff, with a fifth of jitter.
func (c *Client) NewBackoff() *Backoff {
	return &Backoff{backoff.ExponentialBackOff{
		InitialInterval: c.cfg.MinBackoff, MaxInterval: c.cfg.MaxBackoff, Multiplier: 2, RandomizationFactor: 0.2,
	}}
}

// Next is the pause due after err, and never less than its reply's Retry-After.
func (b *Backoff) Next(err error) time.Duration {
	pause := b.pauses.NextBackOff()
	if refusal := (*ReplyError)(nil); errors.As(err, &refusal) {
		return max(pause, refusal.RetryAfter)
	}
	return pause
}

// Wait sleeps for [Backoff.Next], and reports false if ctx ended first.
func (b *Backoff) Wait(ctx context.Context, err error) bool {
	select {
	case <-ctx.Done():
		return false
	case <-time.After(b.Next(err)):
		return true
	}
}

// Reset goes back to the first pause, after a success.
func (b *Backoff) Reset() { b.pauses.Reset() }

// Retry calls attempt until its action is not [Retry], at most Config.Attempts times, and returns its last error.
func (c *Client) Retry(ctx context.Context, attempt func() error) error {
	pauses := c.NewBackoff()
	for n := 1; ; n++ {
		err := attempt()
		if ActionFor(err) != Retry || n >= c.cfg.Attempts || !pauses.Wait(ctx, err) {
			return err
		}
	}
}
