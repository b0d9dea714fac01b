package reservaciones

import (
	"go.uber.org/fx"

	"github.com/espejo-replica/espejo/internal/app"
	"github.com/espejo-replica/espejo/internal/database"
	"github.com/espejo-replica/espejo/reservaciones/internal/backoffice"
	"github.com/espejo-replica/espejo/reservaciones/internal/booking"
	"github.com/espejo-replica/espejo/reservaciones/internal/inbound"
	"github.com/espejo-replica/espejo/reservaciones/internal/outbox"
)

var consoleModule = fx.Invoke(func(routes app.Routes, reads *database.DB, channel *inbound.Channel, engine *booking.Engine, box *outbox.Outbox) {
	backoffice.New(reads, channel, engine, box).Mount(routes)
})
