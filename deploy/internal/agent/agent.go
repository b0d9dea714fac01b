// Package agent is the front desk's end of the link. It reads a club's views and sends what changed, and it
// stores the portal's bookings through the club's procedures. All that it remembers is in the same database.
package agent

import (
	"context"
	"crypto/rand"
	"database/sql"
	"errors"
	"net/http"
	"runtime/debug"
	"sync"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	"go.uber.org/zap"

	"github.com/espejo-replica/espejo/gateway/client"
	"github.com/espejo-replica/espejo/internal/clock"
	"github.com/espejo-replica/espejo/internal/wire"
)

const standbyLook = time.Second

// agent is one process.
type agent struct {
	db       *sql.DB
	client   *client.Client
	clock    clock.Clock
	log      *zap.Logger
	troubles *troubles
	// checkSnapshot is the portal's own check of a body.
	checkSnapshot func([]byte) error
}

// today is the first departure date of a stay that has not ended.
func (a *agent) today() day { return dayOf(a.clock.Now().Format(time.DateOnly)) }

// run works whenever it has the turn, until ctx ends.
func (a *agent) run(ctx context.Context) {
	debug.SetGCPercent(40) // most of the heap is records, which last and cost the collector little
	var reporting sync.WaitGroup
	defer reporting.Wait()
	reporting.Go(func() { a.checkIn(ctx) })
	for standing := false; ctx.Err() == nil; pause(ctx, standbyLook) {
		t, err := takeTurn(ctx, a.db, rand.Text())
		a.troubles.note(ctx, wire.CannotRead, err)
		switch {
		case t != nil:
			a.log.Info("working")
			a.work(ctx, t)
			standing = false
		case err == nil && !standing:
			a.log.Info("standing by: another agent has the turn")
			standing = true
		}
	}
}

// work starts from the tables each time, because a turn also ends when they are restored.
func (a *agent) work(ctx context.Context, t *turn) {
	ctx, end := context.WithCancelCause(ctx)
	t.end = end
	defer t.release(ctx)
	a.troubles.begin()
	defer a.troubles.finish()
	var parts sync.WaitGroup
	defer parts.Wait()
	parts.Go(func() { t.keep(ctx, a.troubles.state) })

	var s *sender
	for s == nil && ctx.Err() == nil {
		var err error
		if s, err = a.newSender(ctx, t); err != nil {
			a.troubles.note(ctx, causeOf(err), err)
			pause(ctx, standbyLook)
		}
	}
	if s != nil {
		parts.Go(func() { (&collector{agent: a, turn: t, book: s.book, highestKnown: s.highestKnown}).run(ctx) })
		s.run(ctx)
	}
	if errors.Is(context.Cause(ctx), errTurnLost) {
		a.log.Warn("the turn was lost")
	}
}

// checkIn tells the portal how the agent stands. A standby speaks only of its troubles.
func (a *agent) checkIn(ctx context.Context) {
	for ctx.Err() == nil {
		if state := a.troubles.state(); state.Working || state.Troubles != nil {
			_ = post(ctx, a.client, wire.Agente, state) // the portal notices the silence, and the other calls log its cause
		}
		select {
		case <-a.troubles.changed:
		case <-time.After(wire.AgentCheckInEvery):
		case <-ctx.Done():
		}
	}
}

func post[Body wire.AgentState | wire.Members](ctx context.Context, c *client.Client, route wire.Route, body Body) error {
	text, err := json.Marshal(body, jsontext.AllowInvalidUTF8(true))
	if err == nil {
		_, err = c.Call(ctx, client.Request{Method: route.Method, Path: route.Path, Body: text, Isolated: true}, nil)
	}
	return err
}

// inventory is empty if the portal is PHP's, which has no such route.
func (a *agent) inventory(ctx context.Context, query string) (found wire.Inventory, err error) {
	_, err = a.client.Call(ctx, client.Request{Method: wire.Inventario.Method, Path: wire.Inventario.Path + "?" + query}, &found)
	if isOff(err) {
		return found, nil
	}
	return found, err
}

func isOff(err error) bool {
	refusal, refused := errors.AsType[*client.ReplyError](err)
	return refused && refusal.Status == http.StatusNotFound
}

// causeOf tells the portal's faults from those of the front desk's database.
func causeOf(err error) string {
	if errors.As(err, new(*client.ReplyError)) || client.ActionFor(err) == client.Retry {
		return wire.CannotSend
	}
	return wire.CannotRead
}

func pause(ctx context.Context, span time.Duration) {
	select {
	case <-time.After(span):
	case <-ctx.Done():
	}
}
