package app

import (
	"context"
	"errors"
	"net/http"
	"sync"
	"sync/atomic"
	"time"

	"github.com/gin-gonic/gin"
	"go.uber.org/zap"

	"github.com/espejo-replica/espejo/internal/database"
	"github.com/espejo-replica/espejo/internal/httpx"
	"github.com/espejo-replica/espejo/internal/incident"
	"github.com/espejo-replica/espejo/internal/status"
)

const (
	retryPause   = 500 * time.Millisecond
	checkTimeout = 2 * time.Second
)

var errStarting = errors.New("still starting")

// Readiness knows whether a service can work. A database that is down at start stops nothing:
// the service answers 503 and keeps trying.
type Readiness struct {
	name    string
	reports *incident.Queue

	steps    []func(context.Context) error
	checks   []func(context.Context) error
	off      []string
	faults   []func() []status.Fault
	describe []func(context.Context, *status.Service) error
	tried    chan struct{} // closed after the first attempt to prepare
	prepared chan struct{}
	failure  atomic.Pointer[error]
}

func newReadiness(service Service, reports *incident.Queue, observer *httpx.Observer) *Readiness {
	return &Readiness{
		name: service.Name, reports: reports, faults: []func() []status.Fault{observer.Faults},
		tried: make(chan struct{}), prepared: make(chan struct{}),
	}
}

// Prepare adds a step that must succeed once before Routes answer, such as migrating. It is retried.
func (r *Readiness) Prepare(step func(context.Context) error) { r.steps = append(r.steps, step) }

// Check adds a condition of /readyz, such as that the database answers.
func (r *Readiness) Check(check func(context.Context) error) { r.checks = append(r.checks, check) }

// Describe adds the service's own part to what /interno/estado answers while it is ready.
func (r *Readiness) Describe(fill func(context.Context, *status.Service) error) {
	r.describe = append(r.describe, fill)
}

// Switch has /interno/estado name a channel's switch while it is off.
func (r *Readiness) Switch(name string, on bool) {
	if !on {
		r.off = append(r.off, name)
	}
}

// Faults adds what may be wrong with this copy though it is ready. The monitor raises E10 for each.
func (r *Readiness) Faults(list func() []status.Fault) { r.faults = append(r.faults, list) }

func (r *Readiness) serveStatus(c *gin.Context) {
	httpx.WriteJSON(c, http.StatusOK, "", r.status(c.Request.Context()))
}

func (r *Readiness) status(ctx context.Context) status.Service {
	state := status.Service{Name: r.name, Version: Version(), DroppedReports: r.reports.Dropped(), Off: r.off, ChecksIn: true}
	for _, list := range r.faults {
		state.Faults = append(state.Faults, list()...)
	}
	err := r.Ready(ctx)
	for _, fill := range r.describe {
		if err == nil {
			err = fill(ctx, &state)
		}
	}
	if state.Ready = err == nil; err != nil {
		state.Problem, state.Trouble = database.Explain(err), database.TroubleOf(err)
	}
	return state
}

// prepareUntilDone calls stopped whenever the obstacle is one that only a person can remove.
func (r *Readiness) prepareUntilDone(ctx context.Context, log *zap.Logger, stopped func(error)) {
	tried := sync.OnceFunc(func() { close(r.tried) })
	defer tried()
	for {
		err := runAll(ctx, r.steps)
		if err == nil {
			close(r.prepared)
			return
		}
		if previous := r.failure.Swap(&err); ctx.Err() == nil && (previous == nil || (*previous).Error() != err.Error()) {
			log.Error("the service cannot work yet", zap.Error(err))
		}
		if needsPerson(err) {
			stopped(err)
		}
		tried()
		select {
		case <-time.After(retryPause):
		case <-ctx.Done():
			return
		}
	}
}

// obstacle returns why the service is not prepared, or nil.
func (r *Readiness) obstacle() error {
	select {
	case <-r.prepared:
		return nil
	default:
	}
	if failure := r.failure.Load(); failure != nil {
		return *failure
	}
	return errStarting
}

// Ready returns why the service cannot work, or nil.
func (r *Readiness) Ready(ctx context.Context) error {
	if err := r.obstacle(); err != nil {
		return err
	}
	ctx, cancel := context.WithTimeout(ctx, checkTimeout)
	defer cancel()
	return runAll(ctx, r.checks)
}

func (r *Readiness) requirePrepared(c *gin.Context) {
	switch err := r.obstacle(); {
	case err == nil:
	case needsPerson(err):
		// A stopped channel has no routes, so the gateway answers as it does when the channel's own process has exited.
		httpx.Fail(c, httpx.ErrNotFound)
	default:
		httpx.Fail(c, httpx.ErrUnavailable)
	}
}

func needsPerson(err error) bool { return errors.As(err, new(database.SchemaError)) }

func runAll(ctx context.Context, steps []func(context.Context) error) error {
	for _, step := range steps {
		if err := step(ctx); err != nil {
			return err
		}
	}
	return nil
}
