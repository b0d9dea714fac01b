package reservaciones

import (
	"go.uber.org/fx"

	"github.com/espejo-replica/espejo/internal/app"
	"github.com/espejo-replica/espejo/internal/clock"
	"github.com/espejo-replica/espejo/internal/database"
	"github.com/espejo-replica/espejo/internal/incident"
	"github.com/espejo-replica/espejo/reservaciones/internal/points"
	"github.com/espejo-replica/espejo/reservaciones/internal/reading"
)

var tillModule = fx.Invoke(serveTill)

func serveTill(config Config, pools *app.Pools, reads *database.DB, now clock.Clock, incidents incident.Reporter, routes app.Routes, ration *reading.Ration) error {
	db, err := pools.Open(config.Database, database.Pool{Connections: tillConnections})
	points.Till{DB: db, Reads: reads, Clock: now, Incidents: incidents}.Mount(routes.Group(apiPrefix), routes.Group(apiPrefix, ration.Admit))
	return err
}
