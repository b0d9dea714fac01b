package app

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"sync"
	"time"

	"github.com/gin-gonic/gin"
	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/promauto"
	"go.uber.org/zap"

	"github.com/espejo-replica/espejo/internal/clock"
	"github.com/espejo-replica/espejo/internal/database"
	"github.com/espejo-replica/espejo/internal/httpx"
	"github.com/espejo-replica/espejo/internal/incident"
	"github.com/espejo-replica/espejo/internal/peer"
	"github.com/espejo-replica/espejo/internal/status"
)

const deliveryTimeout = 15 * time.Second

// Host is what a process lends to one service. Its methods register work, and are for wiring time only.
type Host struct {
	Log   *zap.Logger
	Clock clock.Clock
	// Metrics adds the label "service".
	Metrics   prometheus.Registerer
	Incidents incident.Reporter
	Peers     peer.Directory
	// Routes are reached only through a peer, and only once the service is prepared.
	// Their handlers find the body and the caller in peer.From.
	Routes gin.IRouter
	// Admin serves ADMIN_ADDR.
	Admin *http.ServeMux
	// Draining closes when the process stops taking requests: long polls must end.
	Draining <-chan struct{}

	name     string
	observer *httpx.Observer
	internal *gin.Engine
	public   *gin.Engine
	queue    *incident.Queue
	readiness

	describe []func(context.Context, *status.Service) error
	tasks    []func(context.Context)
	closers  []io.Closer
	cancel   context.CancelFunc
	running  sync.WaitGroup
}

func (p *Process) newHost(name string) *Host {
	h := &Host{
		Log: p.log.With(zap.String("service", name)), Clock: p.clock, Peers: p.peers, Admin: p.admin, Draining: p.draining,
		Metrics: prometheus.WrapRegistererWith(prometheus.Labels{"service": name}, p.metrics),
		name:    name, readiness: readiness{prepared: make(chan struct{}), tried: make(chan struct{})},
	}
	var deliver func(context.Context, incident.Batch) error
	if p.hosts(peer.Monitor) || p.peers[peer.Monitor].Known() {
		deliver = h.deliver
	}
	h.queue = incident.NewQueue(h.Log, deliver)
	h.Incidents = h.queue
	h.Go(h.queue.Run)
	promauto.With(h.Metrics).NewCounterFunc(prometheus.CounterOpts{
		Name: "espejo_reports_dropped_total", Help: "Incident reports that never reached the monitor.",
	}, func() float64 { return float64(h.queue.Dropped()) })

	h.observer = httpx.NewObserver(name, h.Log, h.Metrics, h.queue)
	h.internal = h.observer.NewRouter(false)
	h.internal.Use(p.config.Peers.Admit)
	h.internal.GET(status.Path, h.serveStatus)
	h.Routes = h.internal.Group("", h.requirePrepared)
	p.peers.Host(name, h.internal)
	return h
}

// Public returns the router of the process's public address. Only the gateway asks for it.
func (h *Host) Public() *gin.Engine {
	if h.public == nil {
		h.public = h.observer.NewRouter(true)
	}
	return h.public
}

// Database opens a pool, which is closed after the service has stopped.
func (h *Host) Database(config database.Config, pool database.Pool) (*database.DB, error) {
	db, err := database.Open(config, pool)
	if err == nil {
		h.closers = append(h.closers, db)
	}
	return db, err
}

// Go runs task from the start, prepared or not. It must return when its context ends.
func (h *Host) Go(task func(context.Context)) { h.tasks = append(h.tasks, task) }

// Every runs task as soon as the service is prepared, and then once an interval. Failures are logged.
func (h *Host) Every(interval time.Duration, name string, task func(context.Context) error) {
	h.Go(func(ctx context.Context) {
		select {
		case <-h.prepared:
		case <-ctx.Done():
		}
		for ticks := time.Tick(interval); ctx.Err() == nil; {
			if err := task(ctx); err != nil && ctx.Err() == nil {
				h.Log.Warn("background task failed", zap.String("task", name), zap.Error(err))
			}
			select {
			case <-ticks:
			case <-ctx.Done():
			}
		}
	})
}

// Describe adds the service's own part to what /interno/estado answers while it is ready.
func (h *Host) Describe(fill func(context.Context, *status.Service) error) {
	h.describe = append(h.describe, fill)
}

func (h *Host) serveStatus(c *gin.Context) {
	ctx := c.Request.Context()
	state := status.Service{Name: h.name, Version: Version(), DroppedReports: h.queue.Dropped()}
	err := h.ready(ctx)
	for _, fill := range h.describe {
		if err == nil {
			err = fill(ctx, &state)
		}
	}
	if state.Ready = err == nil; err != nil {
		state.Problem = err.Error()
	}
	httpx.WriteJSON(c, http.StatusOK, "", state)
}

func (h *Host) deliver(ctx context.Context, batch incident.Batch) error {
	ctx, cancel := context.WithTimeout(ctx, deliveryTimeout)
	defer cancel()
	body, err := json.Marshal(batch, jsontext.AllowInvalidUTF8(true))
	if err != nil {
		return err
	}
	reply, err := h.Peers[peer.Monitor].Do(ctx, peer.Request{Method: http.MethodPost, Path: incident.IntakePath, Body: body})
	if err == nil && reply.Status >= http.StatusMultipleChoices {
		err = fmt.Errorf("the monitor answered %d %s", reply.Status, reply.Motivo)
	}
	return err
}

func (h *Host) start(stopped func(error)) {
	ctx, cancel := context.WithCancel(context.Background())
	h.cancel = cancel
	h.running.Go(func() { h.prepareUntilDone(ctx, h.Log, stopped) })
	for _, task := range h.tasks {
		h.running.Go(func() { task(ctx) })
	}
}

func (h *Host) stop() error {
	if h.cancel != nil {
		h.cancel()
	}
	h.running.Wait()
	var err error
	for _, closer := range h.closers {
		err = errors.Join(err, closer.Close())
	}
	return err
}
