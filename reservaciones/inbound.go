package reservaciones

import (
	"github.com/spf13/cobra"
	"go.uber.org/fx"

	"github.com/espejo-replica/espejo/internal/app"
	"github.com/espejo-replica/espejo/internal/cli"
	"github.com/espejo-replica/espejo/internal/clock"
	"github.com/espejo-replica/espejo/internal/database"
	"github.com/espejo-replica/espejo/internal/incident"
	"github.com/espejo-replica/espejo/internal/portal"
	"github.com/espejo-replica/espejo/reservaciones/internal/booking"
	"github.com/espejo-replica/espejo/reservaciones/internal/inbound"
)

var inboundModule = fx.Options(fx.Provide(newInbound, fx.Private), fx.Invoke(guidePools, serveInbound))

// guidePools lets package store follow the portal's columns on every pool that reaches reservations.
func guidePools(schema *portal.Schema, reads *database.DB, desk replication, sales *booking.Engine) {
	schema.Guide(reads, desk, sales.Writes)
}

func newInbound(db replication, schema *portal.Schema, now clock.Clock, incidents incident.Reporter) *inbound.Channel {
	return &inbound.Channel{DB: db, Limits: schema.Limits, Clock: now, Incidents: incidents}
}

func serveInbound(config Config, channel *inbound.Channel, routes app.Routes) {
	if config.Reverse {
		channel.Mount(routes)
	}
}

func inboundCommands(env *cli.Env) []*cobra.Command {
	return []*cobra.Command{reservationsCommand(env)}
}
