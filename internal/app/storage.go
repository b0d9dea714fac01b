package app

import (
	"context"
	"time"

	"go.uber.org/fx"

	"github.com/espejo-replica/espejo/internal/clock"
	"github.com/espejo-replica/espejo/internal/database"
	"github.com/espejo-replica/espejo/internal/health"
	"github.com/espejo-replica/espejo/internal/incident"
	"github.com/espejo-replica/espejo/internal/portal"
)

const columnsInterval = 10 * time.Second

// Pools opens a service's pools, within its part of DB_CONEXIONES. They close after whatever was built on them has stopped.
type Pools struct {
	plan      plan
	pulse     *health.Pulse
	lifecycle fx.Lifecycle
}

func newPools(plan plan, pulse *health.Pulse, lifecycle fx.Lifecycle) *Pools {
	return &Pools{plan, pulse, lifecycle}
}

func newPulse(service Service) *health.Pulse { return health.NewPulse(service.Name) }

// Size gives the connections of a pool that has, by default, one of the sizes in Service.Pools.
// Each pool gets one, and the rest are shared out in proportion.
func (p *Pools) Size(byDefault int) int {
	pools, total := p.plan.defaultPools()
	if p.plan.config.Connections == 0 || total == pools {
		return byDefault
	}
	return 1 + (p.plan.config.Connections-pools)*(byDefault-1)/(total-pools)
}

// Open opens a pool, whose Connections is its default size.
func (p *Pools) Open(config database.Config, pool database.Pool) (*database.DB, error) {
	pool.Connections, pool.Obstructed = p.Size(pool.Connections), p.pulse.Note
	db, err := database.Open(config, pool)
	if err == nil {
		p.lifecycle.Append(fx.StopHook(db.Close))
	}
	return db, err
}

func (p plan) defaultPools() (pools, connections int) {
	for _, service := range p.services {
		for _, size := range service.Pools {
			pools, connections = pools+1, connections+size
		}
	}
	return pools, connections
}

// newSchema makes the service's tables, and being able to write, conditions of its readiness.
// The service's *database.DB must be a pool that work waiting for a row's lock cannot fill.
func newSchema(service Service, db *database.DB, now clock.Clock, pulse *health.Pulse, ready *Readiness, tasks *Tasks, courier *incident.Courier) *portal.Schema {
	schema := portal.NewSchema(db, service.Needs)
	schema.Clock = now
	schema.Guide(db)
	ready.Prepare(schema.Prepare)
	ready.Prepare(func(ctx context.Context) error {
		pulse.Beat(ctx, db) // a service that cannot write is never ready, but it still answers reads
		return nil
	})
	ready.Check(pulse.Err)
	ready.Check(func(ctx context.Context) error {
		if db.Busy() { // a queue for the pool is no fault, and the pulse finds a server that hangs
			return nil
		}
		return db.Ping(ctx)
	})
	tasks.OncePrepared(func(ctx context.Context) { pulse.Run(ctx, db) })
	if len(service.Needs.Tables) > 0 { // a channel: the monitor stores its own incidents
		courier.Open(db)
		tasks.OncePrepared(courier.Run)
		tasks.Every(columnsInterval, "columns", schema.Refresh)
	}
	return schema
}
