package app

import (
	"context"
	"errors"
	"sync"
	"sync/atomic"
	"time"

	"github.com/gin-gonic/gin"
	"go.uber.org/zap"

	"github.com/espejo-replica/espejo/internal/database"
	"github.com/espejo-replica/espejo/internal/httpx"
)

const (
	retryPause   = 500 * time.Millisecond
	checkTimeout = 2 * time.Second
)

var errStarting = errors.New("still starting")

// readiness knows whether a service can work. A database that is down at start stops nothing:
// the service answers 503 and keeps trying.
type readiness struct {
	steps    []func(context.Context) error
	checks   []func(context.Context) error
	tried    chan struct{} // closed after the first attempt to prepare
	prepared chan struct{}
	failure  atomic.Pointer[error]
}

// Prepare adds a step that must succeed once before Routes answer, such as migrating. It is retried.
func (r *readiness) Prepare(step func(context.Context) error) { r.steps = append(r.steps, step) }

// Check adds a condition of /readyz, such as that the database answers.
func (r *readiness) Check(check func(context.Context) error) { r.checks = append(r.checks, check) }

// Prepared closes when every Prepare step has succeeded.
func (r *readiness) Prepared() <-chan struct{} { return r.prepared }

// prepareUntilDone calls stopped whenever the obstacle is one that only a person can remove.
func (r *readiness) prepareUntilDone(ctx context.Context, log *zap.Logger, stopped func(error)) {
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
func (r *readiness) obstacle() error {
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

func (r *readiness) ready(ctx context.Context) error {
	if err := r.obstacle(); err != nil {
		return err
	}
	ctx, cancel := context.WithTimeout(ctx, checkTimeout)
	defer cancel()
	return runAll(ctx, r.checks)
}

func (r *readiness) requirePrepared(c *gin.Context) {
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
