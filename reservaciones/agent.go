package reservaciones

import (
	"time"

	"github.com/espejo-replica/espejo/internal/app"
	"github.com/espejo-replica/espejo/internal/database"
	"github.com/espejo-replica/espejo/internal/incident"
	"github.com/espejo-replica/espejo/internal/portal"
	"github.com/espejo-replica/espejo/reservaciones/internal/deskagent"
	"github.com/espejo-replica/espejo/reservaciones/internal/inbound"
	"github.com/espejo-replica/espejo/reservaciones/internal/members"
)

func serveAgent(
	reads *database.DB, writes replication, schema *portal.Schema, incidents incident.Reporter, routes app.Routes, ready *app.Readiness, conditions *incident.Conditions,
) {
	link := &deskagent.Link{Reads: reads, Writes: writes}
	link.Mount(routes)
	ready.Describe(link.Describe)
	conditions.Watch(link.Condition())
	members.Door{DB: writes, Limits: schema.Limits, Incidents: incidents}.Mount(routes)
}

// SnapshotCheck gives entrante's first check, for a portal with the usual columns. Its error is an httpx.Refusal.
func SnapshotCheck(zone *time.Location) func(body []byte) error {
	limits := portal.Baseline(needs.Tables...)
	return func(body []byte) error { return inbound.Check(body, limits, zone) }
}
