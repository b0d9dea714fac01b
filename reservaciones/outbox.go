package reservaciones

import (
	"context"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"go.uber.org/fx"
	"go.uber.org/zap"

	"github.com/espejo-replica/espejo/internal/app"
	"github.com/espejo-replica/espejo/internal/clock"
	"github.com/espejo-replica/espejo/internal/database"
	"github.com/espejo-replica/espejo/internal/incident"
	"github.com/espejo-replica/espejo/internal/portal"
	"github.com/espejo-replica/espejo/internal/status"
	"github.com/espejo-replica/espejo/reservaciones/internal/history"
	"github.com/espejo-replica/espejo/reservaciones/internal/outbox"
)

const restoreWatchInterval = time.Second

var outboxModule = fx.Options(fx.Provide(newOutbox, fx.Private), fx.Invoke(serveOutbox, watchRestores))

func newOutbox(
	config Config, db replication, reads *database.DB, schema *portal.Schema, now clock.Clock, incidents incident.Reporter, draining app.Draining,
	journal incident.Journal, story *history.Log, log *zap.Logger,
) *outbox.Outbox {
	return outbox.New(outbox.Options{
		DB: db, Reads: reads, Limits: schema.Limits, Clock: now, Incidents: incidents, Journal: journal, History: story, Log: log,
		Lease: config.Lease.Duration(), Reverse: config.Reverse, Draining: draining,
	})
}

func serveOutbox(
	box *outbox.Outbox, routes app.Routes, ready *app.Readiness, tasks *app.Tasks, conditions *incident.Conditions, metrics prometheus.Registerer,
) error {
	box.Mount(routes)
	tasks.Go(box.RecordPolls)
	box.Watch(conditions)
	ready.Describe(func(ctx context.Context, service *status.Service) (err error) {
		service.Outbox, err = box.Status(ctx)
		return err
	})
	return metrics.Register(box)
}

func watchRestores(config Config, box *outbox.Outbox, ready *app.Readiness, tasks *app.Tasks) {
	watch := &outbox.RestoreWatch{Outbox: box}
	ready.Prepare(func(ctx context.Context) error { return watch.Start(ctx, config.State.Folder()) })
	ready.Faults(watch.Faults)
	tasks.Every(restoreWatchInterval, "restores", watch.Check)
}
