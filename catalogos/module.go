// Package catalogos is the catalogue channel: it keeps the portal's room types, packages, extras and
// prices equal to the snapshots that the front desk sends.
package catalogos

import (
	"context"
	"embed"
	"time"

	"go.uber.org/fx"
	"go.uber.org/zap"

	"github.com/espejo-replica/espejo/catalogos/internal/history"
	"github.com/espejo-replica/espejo/catalogos/internal/mirror"
	"github.com/espejo-replica/espejo/catalogos/internal/snapshot"
	"github.com/espejo-replica/espejo/internal/app"
	"github.com/espejo-replica/espejo/internal/clock"
	"github.com/espejo-replica/espejo/internal/database"
	"github.com/espejo-replica/espejo/internal/incident"
	"github.com/espejo-replica/espejo/internal/judge"
	"github.com/espejo-replica/espejo/internal/peer"
	"github.com/espejo-replica/espejo/internal/portal"
	"github.com/espejo-replica/espejo/internal/settings"
	"github.com/espejo-replica/espejo/internal/wire"
)

const (
	pruneInterval = time.Hour
	connections   = 3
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
		Name: peer.Catalogos, Summary: "Espejo's catalogue channel", Addr: "127.0.0.1:8082", Switch: wire.CatalogueSwitch,
		Pools: []int{connections}, Needs: needs, Wiring: app.Wire(Module), Commands: commands, Summarize: summarize, Judge: newJudge,
	}
}

// Module wires the service. While it is switched off it has no routes, and leaves the database alone.
func Module(config Config) fx.Option {
	if !config.Enabled {
		return fx.Invoke(func(log *zap.Logger) { log.Warn("the channel is off: " + wire.CatalogueSwitch + " is not true") })
	}
	return fx.Options(
		fx.Supply(config, fx.Private),
		fx.Provide(openDatabase, newOptions, mirror.New, mirror.NewWatchdog, fx.Private),
		fx.Invoke(serve, serveConsole, serveSummary, pruneHistory),
	)
}

func openDatabase(config Config, pools *app.Pools) (*database.DB, error) {
	return pools.Open(config.Database, database.Pool{Connections: connections, LockWait: config.LockWait.Duration(), Prepared: true})
}

func newOptions(config Config, schema *portal.Schema) mirror.Options {
	return mirror.Options{
		Rules: snapshot.Rules{Limits: schema.Limits, Hotels: config.Hotels}, History: config.History, LockWait: config.LockWait.Duration(),
	}
}

func serve(m *mirror.Mirror, watchdog *mirror.Watchdog, routes app.Routes, ready *app.Readiness, conditions *incident.Conditions) {
	m.Mount(routes)
	ready.Describe(m.Describe)
	conditions.Watch(watchdog.Condition())
}

func pruneHistory(db *database.DB, calendar clock.Clock, tasks *app.Tasks) {
	tasks.Every(pruneInterval, "history", func(ctx context.Context) error { return history.Prune(ctx, db, calendar.Now()) })
}

func newJudge(source settings.Source) (judge.Func, error) {
	config, err := settings.Parse[Config](source)
	return func(c judge.Case) ([]judge.Finding, error) {
		if c.Route == wire.Aplicar {
			return mirror.JudgeApply(c, config.Hotels)
		}
		return mirror.JudgeState(c)
	}, err
}
