package reservaciones

import (
	"context"

	"github.com/espejo-replica/espejo/internal/app"
	"github.com/espejo-replica/espejo/internal/clock"
	"github.com/espejo-replica/espejo/internal/database"
	"github.com/espejo-replica/espejo/internal/incident"
	"github.com/espejo-replica/espejo/internal/portal"
	"github.com/espejo-replica/espejo/reservaciones/internal/drift"
)

func watchDrift(config Config, reads *database.DB, writes replication, now clock.Clock, ready *app.Readiness, tasks *app.Tasks, conditions *incident.Conditions) {
	watch := drift.NewWatch(reads, writes, now)
	conditions.Watch(watch.Condition())
	if config.Reverse {
		tasks.Every(drift.Interval, "drift", watch.Tick)
		ready.Describe(watch.Describe)
		ready.Faults(watch.Faults)
	}
}

// Drifted gives the private ids of the reservations that were edited or deleted behind Espejo. It only reads.
func Drifted(ctx context.Context, db *database.DB) (map[int64]bool, error) {
	schema := portal.NewSchema(db, needs)
	schema.Guide(db)
	if err := schema.Refresh(ctx); err != nil {
		return nil, err
	}
	digests, err := drift.Look(ctx, db)
	pointers := make(map[int64]bool, len(digests))
	for _, d := range digests {
		pointers[int64(d.Pointer)] = true
	}
	return pointers, err
}
