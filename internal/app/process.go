package app

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/collectors"
	"github.com/prometheus/client_golang/prometheus/promhttp"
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
	clock    clock.Clock
	peers    peer.Directory
	metrics  *prometheus.Registry
	admin    *http.ServeMux
	draining chan struct{}
	failed   chan error

	hosted          []*Host
	front, backdoor *server
	app             *fx.App
}

// Start checks the settings, starts the services and listens. Bad settings give a *settings.Problems.
func Start(ctx context.Context, options Options) (*Process, error) {
	plan, err := newPlan(options.Settings, options.Services)
	if err != nil {
		return nil, err
	}
	p := &Process{
		plan: plan, log: options.Log, clock: cmp.Or(options.Clock, clock.System(plan.config.Zone.Location)),
		peers: peer.NewDirectory(plan.config.Peers), metrics: prometheus.NewRegistry(), admin: http.NewServeMux(),
		draining: make(chan struct{}), failed: make(chan error, 1),
	}
	p.metrics.MustRegister(collectors.NewGoCollector(), collectors.NewProcessCollector(collectors.ProcessCollectorOpts{}))
	p.admin.Handle("GET /metrics", promhttp.HandlerFor(p.metrics, promhttp.HandlerOpts{ErrorHandling: promhttp.ContinueOnError}))

	wiring := []fx.Option{fx.NopLogger}
	for i, service := range plan.services {
		host := p.newHost(service.Name)
		p.hosted = append(p.hosted, host)
		wiring = append(wiring, fx.Module(service.Name, fx.Supply(host, fx.Private), plan.modules[i](), fx.Invoke(p.run)))
	}
	p.app = fx.New(append(wiring, fx.Invoke(p.listen))...)
	if err := p.app.Start(ctx); err != nil {
		for _, host := range p.hosted {
			_ = host.stop() // only to close what the wiring had opened
		}
		return nil, dig.RootCause(err)
	}
	return p, nil
}

func (p *Process) hosts(name string) bool {
	return slices.ContainsFunc(p.services, func(service Service) bool { return service.Name == name })
}

// run ties a service's background work to the life of the process.
func (p *Process) run(lifecycle fx.Lifecycle, host *Host) {
	lifecycle.Append(fx.StartStopHook(func() {
		host.start(func(cause error) {
			// Beside other services, a channel that cannot work takes down only its own routes.
			if len(p.hosted) == 1 {
				p.fail(fmt.Errorf("%s cannot work: %w", host.name, cause))
			}
		})
		select {
		case <-host.tried:
		case <-time.After(firstAttemptWait):
		}
	}, host.stop))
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
