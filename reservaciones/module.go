// Package reservaciones is Espejo's reservation channel, in both directions, and the engine of
// the member API.
package reservaciones

import (
	"embed"

	"github.com/spf13/cobra"
	"go.uber.org/fx"

	"github.com/espejo-replica/espejo/internal/app"
	"github.com/espejo-replica/espejo/internal/cli"
	"github.com/espejo-replica/espejo/internal/clock"
	"github.com/espejo-replica/espejo/internal/database"
	"github.com/espejo-replica/espejo/internal/incident"
	"github.com/espejo-replica/espejo/internal/peer"
	"github.com/espejo-replica/espejo/internal/portal"
	"github.com/espejo-replica/espejo/internal/settings"
	"github.com/espejo-replica/espejo/internal/wire"
	"github.com/espejo-replica/espejo/reservaciones/internal/commands"
	"github.com/espejo-replica/espejo/reservaciones/internal/history"
	"github.com/espejo-replica/espejo/reservaciones/internal/inbound"
	"github.com/espejo-replica/espejo/reservaciones/internal/members"
	"github.com/espejo-replica/espejo/reservaciones/internal/outbox"
	"github.com/espejo-replica/espejo/reservaciones/internal/reading"
)

const apiPrefix = "/api/v1"

// The default sizes of four pools, so that a queue for one kind of lock holds up no other work.
const (
	replicationConnections = 6
	saleConnections        = 3
	readConnections        = 3
	tillConnections        = 2
)

//go:embed migrations
var migrations embed.FS

var needs = portal.Needs{
	Tables: []string{
		portal.Members, portal.RoomTypes, portal.Packages, portal.Extras,
		portal.Reservations, portal.Rooms, portal.RoomPackages, portal.RoomExtras, portal.Marks,
	},
	Migrations: database.Migrations{Module: peer.Reservaciones, Files: migrations},
}

// Config holds the service's settings.
type Config struct {
	Database database.Config
	// Reverse switches on the channel from the front desk: entrante and estado.
	Reverse bool `env:"REPLICACION_INVERSA_HABILITADA" envDefault:"false"`
	// Lease is how long a mark that was handed out is kept from other polls.
	Lease settings.Seconds `env:"REPLICACION_LEASE" envDefault:"120"`
	State settings.State
	// HistoryDays is how long a reservation's history and its closed requests are kept.
	HistoryDays int `env:"HISTORIAL_DIAS" envDefault:"400"`
	Sales       salesConfig
}

// Validate implements settings.Validator.
func (c Config) Validate(problems *settings.Problems) {
	c.Database.Validate(problems)
	if c.Lease <= 0 {
		problems.Addf("REPLICACION_LEASE", "must be more than 0 seconds")
	}
	if c.HistoryDays < 1 || c.HistoryDays > mostHistoryDays {
		problems.Addf("HISTORIAL_DIAS", "must be from 1 to %d days", mostHistoryDays)
	}
	c.Sales.Validate(problems)
}

// Module wires the service.
func Module(config Config) fx.Option {
	return fx.Options(
		fx.Supply(config, fx.Private),
		fx.Provide(openReads, openReplication, history.New, reading.NewRation, fx.Private),
		fx.Invoke(func(ready *app.Readiness) { ready.Switch(wire.ReverseSwitch, config.Reverse) }),
		outboxModule, inboundModule, salesModule, tillModule, historyModule, requestsModule, summaryModule, consoleModule,
	)
}

// openReads gives the pool whose work waits for no row.
func openReads(config Config, pools *app.Pools) (*database.DB, error) {
	return pools.Open(config.Database, database.Pool{Connections: readConnections})
}

// replication is the pool of the front desk's requests.
type replication *database.DB

func openReplication(config Config, pools *app.Pools) (replication, error) {
	return pools.Open(config.Database, database.Pool{Connections: replicationConnections, Prepared: true})
}

// Commands gives the commands on the service's own data.
func Commands(env *cli.Env) []*cobra.Command {
	return commands.All(commands.Env{Env: env, Needs: needs, Channel: func() (commands.NewChannel, error) {
		config, err := cli.Config[Config](env)
		return func(db *database.DB, schema *portal.Schema, now clock.Clock) *inbound.Channel {
			return newInbound(config, db, schema, now, nil, incident.JournalOf(peer.Reservaciones), history.New(now))
		}, err
	}})
}

// Service describes the service to a program.
func Service() app.Service {
	return app.Service{
		Name: peer.Reservaciones, Summary: "Espejo's reservation channel and booking engine", Addr: "127.0.0.1:8081",
		Pools: []int{replicationConnections, saleConnections, readConnections, tillConnections},
		Needs: needs, Wiring: app.Wire(Module), Commands: Commands, Summarize: summarize, Judge: newJudge,
		Payloads: wire.Payloads{
			wire.Pendientes: outbox.PollFields, wire.Veredicto: outbox.VerdictFields,
			wire.Membresias: members.Fields,
			wire.Entrante:   inbound.SnapshotFields, wire.Estado: inbound.StateFields,
		},
	}
}
