package app

import (
	"cmp"
	"net/http"

	"github.com/gin-gonic/gin"
	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/collectors"
	"github.com/prometheus/client_golang/prometheus/promhttp"
	"go.uber.org/fx"
	"go.uber.org/zap"

	"github.com/espejo-replica/espejo/internal/clock"
	"github.com/espejo-replica/espejo/internal/httpx"
	"github.com/espejo-replica/espejo/internal/incident"
	"github.com/espejo-replica/espejo/internal/peer"
	"github.com/espejo-replica/espejo/internal/status"
)

// Draining closes when the process stops taking requests: long polls must end.
type Draining <-chan struct{}

// Routes are reached only through a peer, and only once the service is prepared.
// Their handlers find the body and the caller in peer.From.
type Routes gin.IRouter

// Graph checks the settings and returns a process's fx graph. Bad settings give a *settings.Problems.
//
// Any service's constructors may ask for a clock.Clock, the peer.Directory, Draining and the
// *http.ServeMux of ADMIN_ADDR. Each service has its own *zap.Logger, prometheus.Registerer,
// incident.Journal, *incident.Conditions, incident.Reporter, *httpx.Observer, Routes, *Readiness, *Tasks
// and *Pools, and a *portal.Schema on its *database.DB. A service that provides a *gin.Engine to all gets the public requests.
func Graph(options Options) (fx.Option, error) {
	plan, err := newPlan(options.Settings, options.Services)
	if err != nil {
		return nil, err
	}
	graph := []fx.Option{
		fx.NopLogger,
		fx.Supply(plan, options.Log, plan.config.Peers),
		fx.Provide(newProcess, newRegistry, http.NewServeMux, peer.NewDirectory,
			func() clock.Clock { return cmp.Or(options.Clock, clock.System(plan.config.Zone.Location)) },
			func(p *Process) Draining { return p.draining }),
	}
	for i, service := range plan.services {
		graph = append(graph, fx.Module(service.Name,
			fx.Supply(service, fx.Private),
			fx.Decorate(func(log *zap.Logger) *zap.Logger { return log.With(zap.String("service", service.Name)) }),
			fx.Provide(newJournal, newCourier, newQueue, newConditions, fx.Private),
			fx.Provide(newRegisterer, newObserver, newRouter, newReadiness, newTasks, newPulse, newPools, newSchema, fx.Private,
				func(queue *incident.Queue) incident.Reporter { return queue }),
			fx.Invoke(func(*incident.Queue) {}), // started first, so that it stops last and takes the last reports
			plan.modules[i](),
			fx.Invoke((*Process).host, checkIn),
		))
	}
	return fx.Options(append(graph, fx.Invoke((*Process).listen))...), nil
}

func newRegistry(admin *http.ServeMux) *prometheus.Registry {
	metrics := prometheus.NewRegistry()
	metrics.MustRegister(collectors.NewGoCollector(), collectors.NewProcessCollector(collectors.ProcessCollectorOpts{}))
	admin.Handle("GET /metrics", promhttp.HandlerFor(metrics, promhttp.HandlerOpts{ErrorHandling: promhttp.ContinueOnError}))
	return metrics
}

func newRegisterer(service Service, metrics *prometheus.Registry) prometheus.Registerer {
	return prometheus.WrapRegistererWith(prometheus.Labels{"service": service.Name}, metrics)
}

func newObserver(service Service, log *zap.Logger, metrics prometheus.Registerer, incidents incident.Reporter) *httpx.Observer {
	return httpx.NewObserver(service.Name, log, metrics, incidents)
}

// newRouter gives what a service answers to its peers, and the part of it that the service fills.
func newRouter(observer *httpx.Observer, peers peer.Config, ready *Readiness) (http.Handler, Routes) {
	router := observer.NewRouter(false)
	router.Use(peers.Admit)
	router.GET(status.Path, ready.serveStatus)
	return router, router.Group("", ready.requirePrepared)
}
