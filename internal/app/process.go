package app

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"time"

	"go.uber.org/dig"
	"go.uber.org/fx"
	"go.uber.org/zap"

	"github.com/espejo-replica/espejo/internal/clock"
	"github.com/espejo-replica/espejo/internal/peer"
	"github.com/espejo-replica/espejo/internal/settings"
)

// firstAttemptWait lets a healthy start finish preparing before the first request can arrive.
const firstAttemptWait = 3 * time.Second

// Options says what a process runs.
type Options struct {
	// Services start in this order and stop in reverse. The last one gets HTTP_ADDR.
	Services []Service
	Settings settings.Source
	Log      *zap.Logger
	// Clock is the system's, unless given.
	Clock clock.Clock
}

// Process is a set of running services.
type Process struct {
	plan
	log      *zap.Logger
	peers    peer.Directory
	draining chan struct{}
	failed   chan error

	hosted          []*Readiness
	tellers         []func(context.Context) error
	internal        http.Handler // of the last service
	front, backdoor *server
	app             *fx.App
}

func newProcess(plan plan, log *zap.Logger, peers peer.Directory) *Process {
	return &Process{plan: plan, log: log, peers: peers, draining: make(chan struct{}), failed: make(chan error, 1)}
}

// Start checks the settings, starts the services and listens. Bad settings give a *settings.Problems.
func Start(ctx context.Context, options Options) (p *Process, err error) {
	graph, err := Graph(options)
	if err != nil {
		return nil, err
	}
	app := fx.New(graph, fx.Populate(&p))
	if err := app.Start(ctx); err != nil {
		return nil, dig.RootCause(err)
	}
	p.app = app
	return p, nil
}

// host makes a wired service reachable, and has it prepare when the process starts.
func (p *Process) host(ready *Readiness, routes http.Handler, log *zap.Logger, lifecycle fx.Lifecycle) {
	p.hosted, p.internal = append(p.hosted, ready), routes
	p.peers.Host(ready.name, routes)
	lifecycle.Append(background(func(ctx context.Context) {
		ready.prepareUntilDone(ctx, log, func(cause error) {
			// Beside other services, a channel that cannot work takes down only its own routes.
			if len(p.services) == 1 {
				p.fail(fmt.Errorf("%s cannot work: %w", ready.name, cause))
			}
		})
	}))
	lifecycle.Append(fx.StartHook(func() {
		select {
		case <-ready.tried:
		case <-time.After(firstAttemptWait):
		}
	}))
}

func (p *Process) fail(err error) {
	select {
	case p.failed <- err:
	default:
	}
}

// Addr is the address that the process listens on.
func (p *Process) Addr() string { return p.front.addr }

// AdminAddr is the address of the metrics and the console, or empty.
func (p *Process) AdminAddr() string { return p.backdoor.addr }

// Peer reaches a service as the others do.
func (p *Process) Peer(name string) *peer.Peer { return p.peers[name] }

// Tell has the monitor hear at once of every stored event and every condition, in place of at their next turn.
func (p *Process) Tell(ctx context.Context) error { return runAll(ctx, p.tellers) }

// Wait serves until ctx ends or the process cannot go on, and then stops it.
func (p *Process) Wait(ctx context.Context) error {
	var err error
	select {
	case <-ctx.Done():
	case err = <-p.failed:
	}
	return errors.Join(err, p.Stop())
}

// Stop refuses new requests, finishes those in flight, and stops the services. It may be called twice.
func (p *Process) Stop() error { return p.app.Stop(context.Background()) }
