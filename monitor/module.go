// Package monitor is the service that records incidents and tells people of them.
package monitor

import (
	"time"

	"go.uber.org/fx"

	"github.com/espejo-replica/espejo/internal/app"
	"github.com/espejo-replica/espejo/internal/database"
	"github.com/espejo-replica/espejo/internal/peer"
	"github.com/espejo-replica/espejo/internal/portal"
	"github.com/espejo-replica/espejo/internal/settings"
	"github.com/espejo-replica/espejo/monitor/internal/incidents"
	"github.com/espejo-replica/espejo/monitor/internal/tables"
)

var needs = portal.Needs{Migrations: tables.Migrations}

// Config holds the service's settings.
type Config struct {
	Database database.Config
	Gather   settings.Seconds `env:"REPLICACION_MONITOREO_ESPERA" envDefault:"10"`
	Remind   settings.Seconds `env:"REPLICACION_MONITOREO_REPETICION" envDefault:"1800"`
}

// Validate implements settings.Validator.
func (c Config) Validate(problems *settings.Problems) { c.Database.Validate(problems) }

// Service describes the service to a program.
func Service() app.Service {
	return app.Service{
		Name: peer.Monitor, Summary: "Espejo's incidents, mail and console", Addr: "127.0.0.1:8083",
		Needs: needs, Wiring: app.Wire(Module), Commands: Commands,
	}
}

// Module wires the service.
func Module(config Config) fx.Option {
	return fx.Options(fx.Supply(config, fx.Private), fx.Provide(openDatabase, newStore, fx.Private), fx.Invoke(record))
}

func openDatabase(host *app.Host, config Config) (*database.DB, error) {
	db, err := host.Database(config.Database, database.Pool{Connections: 4})
	if err != nil {
		return nil, err
	}
	host.Prepare(portal.NewSchema(db, needs).Prepare)
	host.Check(db.Ping)
	return db, nil
}

func newStore(host *app.Host, config Config, db *database.DB) *incidents.Store {
	return incidents.NewStore(db, host.Clock, incidents.Timing{Gather: config.Gather.Duration(), Remind: config.Remind.Duration()})
}

func record(host *app.Host, store *incidents.Store) {
	incidents.Mount(host.Routes, store, host.Log)
	host.Every(time.Hour, "retention", store.Purge)
}
