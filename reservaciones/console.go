package reservaciones

import (
	"go.uber.org/fx"

	"github.com/espejo-replica/espejo/internal/app"
	"github.com/espejo-replica/espejo/internal/database"
	"github.com/espejo-replica/espejo/reservaciones/internal/backoffice"
	"github.com/espejo-replica/espejo/reservaciones/internal/inbound"
)

var consoleModule = fx.Invoke(func(routes app.Routes, reads *database.DB, channel *inbound.Channel) {
	backoffice.New(reads, channel).Mount(routes)
})
