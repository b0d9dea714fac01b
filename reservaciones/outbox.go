package reservaciones

import (
	"context"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/spf13/cobra"
	"go.uber.org/fx"

	"github.com/espejo-replica/espejo/internal/app"
	"github.com/espejo-replica/espejo/internal/cli"
	"github.com/espejo-replica/espejo/internal/clock"
	"github.com/espejo-replica/espejo/internal/database"
	"github.com/espejo-replica/espejo/internal/incident"
	"github.com/espejo-replica/espejo/internal/portal"
	"github.com/espejo-replica/espejo/internal/status"
	"github.com/espejo-replica/espejo/reservaciones/internal/outbox"
)

var outboxModule = fx.Options(fx.Provide(newOutbox, fx.Private), fx.Invoke(serveOutbox))

func newOutbox(
	config Config, db replication, reads *database.DB, schema *portal.Schema, now clock.Clock, incidents incident.Reporter, draining app.Draining,
) *outbox.Outbox {
	return outbox.New(outbox.Options{
		DB: db, Reads: reads, Limits: schema.Limits, Clock: now, Incidents: incidents,
		Lease: config.Lease.Duration(), Reverse: config.Reverse, Draining: draining,
	})
}

func serveOutbox(box *outbox.Outbox, routes app.Routes, ready *app.Readiness, tasks *app.Tasks, metrics prometheus.Registerer) error {
	box.Mount(routes)
	tasks.Go(box.RecordPolls)
	tasks.Every(watchInterval, "outbox", (&outbox.Watchdog{Outbox: box}).Check)
	ready.Describe(func(ctx context.Context, service *status.Service) (err error) {
		service.Outbox, err = box.Status(ctx)
		return err
	})
	return metrics.Register(box)
}

func outboxCommands(env *cli.Env) []*cobra.Command { return []*cobra.Command{outboxCommand(env)} }
