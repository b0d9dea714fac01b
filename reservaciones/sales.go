package reservaciones

import (
	"time"

	"go.uber.org/fx"

	"github.com/espejo-replica/espejo/internal/app"
	"github.com/espejo-replica/espejo/internal/clock"
	"github.com/espejo-replica/espejo/internal/database"
	"github.com/espejo-replica/espejo/internal/incident"
	"github.com/espejo-replica/espejo/internal/portal"
	"github.com/espejo-replica/espejo/internal/settings"
	"github.com/espejo-replica/espejo/reservaciones/internal/booking"
	"github.com/espejo-replica/espejo/reservaciones/internal/history"
	"github.com/espejo-replica/espejo/reservaciones/internal/outbox"
	"github.com/espejo-replica/espejo/reservaciones/internal/requests"
)

const (
	saleLockWait         = 5 * time.Second
	paymentWatchInterval = 2 * time.Second
	deadlineInterval     = time.Second
	inheritInterval      = time.Minute
)

// salesConfig holds the settings of the member API's engine.
type salesConfig struct {
	// WhatsApp lists the room types that are booked only by WhatsApp.
	WhatsApp []int `env:"API_TIPOS_WHATSAPP"`
	// PackagePrice says what a package's price covers. While it is unset, no package is sold.
	PackagePrice string `env:"API_PAQUETE_PRECIO"`
}

// Validate implements settings.Validator.
func (c salesConfig) Validate(problems *settings.Problems) {
	if c.PackagePrice != "" && c.PackagePrice != booking.PerNight && c.PackagePrice != booking.PerStay {
		problems.Addf("API_PAQUETE_PRECIO", "must be %s or %s, not %q", booking.PerNight, booking.PerStay, c.PackagePrice)
	}
}

var salesModule = fx.Options(fx.Provide(newEngine, fx.Private), fx.Invoke(serveSales))

func newEngine(
	config Config, pools *app.Pools, reads *database.DB, schema *portal.Schema, now clock.Clock, incidents incident.Reporter, box *outbox.Outbox,
	log *history.Log, inbox *requests.Inbox,
) (*booking.Engine, error) {
	writes, err := pools.Open(config.Database, database.Pool{Connections: saleConnections, LockWait: saleLockWait})
	if err != nil {
		return nil, err
	}
	return booking.New(booking.Options{
		Writes: writes, Writers: writes.Connections(), LockWait: saleLockWait, Reads: reads,
		Limits: schema.Limits, Clock: now, Incidents: incidents, History: log, Requests: inbox, Wake: box.Wake,
		WhatsApp: config.Sales.WhatsApp, PackagePrice: config.Sales.PackagePrice,
	}), nil
}

// serveSales serves the member API. Its switch, API_HABILITADA, is the gateway's.
func serveSales(engine *booking.Engine, routes app.Routes, tasks *app.Tasks) {
	engine.Mount(routes.Group(apiPrefix))
	tasks.Every(paymentWatchInterval, "payments", engine.WatchPayments)
	tasks.Every(deadlineInterval, "deadlines", engine.WatchDeadlines)
	tasks.Every(inheritInterval, "older sales", engine.InheritSales)
}
