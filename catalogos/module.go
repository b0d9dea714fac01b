// Package catalogos is the catalogue channel: it keeps the portal's room types, packages, extras and
// prices equal to the snapshots that the private system sends.
package catalogos

import (
	"embed"
	"time"

	"go.uber.org/fx"

	"github.com/espejo-replica/espejo/catalogos/internal/mirror"
	"github.com/espejo-replica/espejo/catalogos/internal/snapshot"
	"github.com/espejo-replica/espejo/internal/app"
	"github.com/espejo-replica/espejo/internal/database"
	"github.com/espejo-replica/espejo/internal/peer"
	"github.com/espejo-replica/espejo/internal/portal"
)

const (
	watchInterval = 10 * time.Second
	// Applies that wait for a lock hold at most half of the connections, so reads go on.
	connections = 2 * mirror.Writers
)

//go:embed migrations
var migrations embed.FS

var needs = portal.Needs{
	Tables: []string{
		portal.RoomTypes, portal.Packages, portal.Extras, portal.RoomPrices, portal.PackagePrices, portal.ExtraPrices, portal.Seal,
	},
	Migrations: database.Migrations{Module: peer.Catalogos, Files: migrations},
}

// Service describes the service to a program.
func Service() app.Service {
	return app.Service{
		Name: peer.Catalogos, Summary: "Espejo's catalogue channel", Addr: "127.0.0.1:8082", Switch: "REPLICACION_CATALOGOS_HABILITADA",
		Needs: needs, Wiring: app.Wire(Module),
	}
}

// Module wires the service. While it is switched off it has no routes, and leaves the database alone.
func Module(config Config) fx.Option {
	if !config.Enabled {
		return fx.Invoke(func(host *app.Host) {
			host.Log.Warn("the channel is off: REPLICACION_CATALOGOS_HABILITADA is not true")
		})
	}
	return fx.Options(fx.Supply(config, fx.Private), fx.Provide(newMirror, fx.Private), fx.Invoke(serve))
}

func newMirror(config Config, host *app.Host) (*mirror.Mirror, error) {
	db, err := host.Database(config.Database, database.Pool{Connections: connections, LockWait: config.LockWait.Duration(), Prepared: true})
	if err != nil {
		return nil, err
	}
	schema := portal.NewSchema(db, needs)
	host.Prepare(schema.Prepare)
	host.Check(db.Ping)
	host.Every(watchInterval, "columns", schema.Refresh)
	return mirror.New(db, host.Clock, host.Incidents, mirror.Options{
		Rules:    snapshot.Rules{Limits: schema.Limits, Hotels: config.Hotels},
		History:  config.History,
		LockWait: config.LockWait.Duration(),
	}), nil
}

func serve(host *app.Host, m *mirror.Mirror) {
	m.Mount(host.Routes)
	host.Describe(m.Describe)
	host.Every(watchInterval, "drift", mirror.NewWatchdog(m, host.Metrics).Check)
}
