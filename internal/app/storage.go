package app

import (
	"time"

	"go.uber.org/fx"

	"github.com/espejo-replica/espejo/internal/database"
	"github.com/espejo-replica/espejo/internal/portal"
)

const columnsInterval = 10 * time.Second

// Pools opens a service's pools, which close after whatever was built on them has stopped.
type Pools struct{ lifecycle fx.Lifecycle }

func newPools(lifecycle fx.Lifecycle) *Pools { return &Pools{lifecycle} }

// Open opens one.
func (p *Pools) Open(config database.Config, pool database.Pool) (*database.DB, error) {
	db, err := database.Open(config, pool)
	if err == nil {
		p.lifecycle.Append(fx.StopHook(db.Close))
	}
	return db, err
}

// newSchema makes the service's tables a condition of its readiness, and follows their columns.
func newSchema(service Service, db *database.DB, ready *Readiness, tasks *Tasks) *portal.Schema {
	schema := portal.NewSchema(db, service.Needs)
	ready.Prepare(schema.Prepare)
	ready.Check(db.Ping)
	if len(service.Needs.Tables) > 0 {
		tasks.Every(columnsInterval, "columns", schema.Refresh)
	}
	return schema
}
