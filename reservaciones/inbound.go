package reservaciones

import (
	"github.com/prometheus/client_golang/prometheus"
	"go.uber.org/fx"

	"github.com/espejo-replica/espejo/internal/app"
	"github.com/espejo-replica/espejo/internal/clock"
	"github.com/espejo-replica/espejo/internal/database"
	"github.com/espejo-replica/espejo/internal/incident"
	"github.com/espejo-replica/espejo/internal/portal"
	"github.com/espejo-replica/espejo/reservaciones/internal/booking"
	"github.com/espejo-replica/espejo/reservaciones/internal/held"
	"github.com/espejo-replica/espejo/reservaciones/internal/history"
	"github.com/espejo-replica/espejo/reservaciones/internal/inbound"
)

var inboundModule = fx.Options(fx.Provide(newInbound, fx.Private), fx.Invoke(guidePools, serveInbound, watchDrift, serveAgent))

// guidePools lets package store follow the portal's columns on every pool that reaches reservations.
func guidePools(schema *portal.Schema, desk replication, sales *booking.Engine) {
	schema.Guide(desk, sales.Writes)
}

func newInbound(
	config Config, db replication, schema *portal.Schema, now clock.Clock, incidents incident.Reporter, journal incident.Journal, log *history.Log,
) *inbound.Channel {
	return &inbound.Channel{DB: db, Limits: schema.Limits, Clock: now, Incidents: incidents, Journal: journal, History: log, On: config.Reverse}
}

func serveInbound(
	channel *inbound.Channel, reads *database.DB, routes app.Routes, tasks *app.Tasks, conditions *incident.Conditions, metrics prometheus.Registerer,
) error {
	conditions.Watch(held.Condition(reads, channel.Clock))
	if channel.On {
		channel.Mount(routes)
		tasks.Every(held.Interval, "held", channel.Watcher(reads).Tick)
	}
	return metrics.Register(held.Metrics{Reads: reads, Clock: channel.Clock})
}
