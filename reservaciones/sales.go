package reservaciones

import (
	"cmp"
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
	"github.com/espejo-replica/espejo/reservaciones/internal/members"
	"github.com/espejo-replica/espejo/reservaciones/internal/outbox"
	"github.com/espejo-replica/espejo/reservaciones/internal/reading"
	"github.com/espejo-replica/espejo/reservaciones/internal/requests"
)

const (
	saleLockWait      = 5 * time.Second
	saleWatchInterval = time.Second
)

// salesConfig holds the settings of the member API's engine.
type salesConfig struct {
	// WhatsApp lists the room types that are booked only by WhatsApp.
	WhatsApp []int `env:"API_TIPOS_WHATSAPP"`
	// PackagePrice says what a package's price covers. While it is unset, no package is sold.
	PackagePrice string `env:"API_PAQUETE_PRECIO"`
	// LongestHold bounds apartarMinutos.
	LongestHold settings.Seconds `env:"API_APARTADO_MAXIMO" envDefault:"7200"`
	// LeastDeposit is the least percentage of the total that a deposit may be. While it is unset, none is taken.
	LeastDeposit *int `env:"API_ANTICIPO_MINIMO"`
}

// Validate implements settings.Validator.
func (c salesConfig) Validate(problems *settings.Problems) {
	if c.PackagePrice != "" && c.PackagePrice != booking.PerNight && c.PackagePrice != booking.PerStay {
		problems.Addf("API_PAQUETE_PRECIO", "must be %s or %s, not %q", booking.PerNight, booking.PerStay, c.PackagePrice)
	}
	if hold := c.LongestHold.Duration(); hold < time.Minute || hold > 7*24*time.Hour {
		problems.Addf("API_APARTADO_MAXIMO", "must be from 60 to 604800 seconds, which is seven days")
	}
	if c.LeastDeposit != nil && (*c.LeastDeposit < 1 || *c.LeastDeposit > 100) {
		problems.Addf("API_ANTICIPO_MINIMO", "must be a percentage from 1 to 100, or unset to take no deposits")
	}
}

var salesModule = fx.Options(fx.Provide(newEngine, fx.Private), fx.Invoke(serveSales))

func newEngine(
	config Config, pools *app.Pools, reads *database.DB, schema *portal.Schema, now clock.Clock, incidents incident.Reporter, box *outbox.Outbox,
	journal incident.Journal, log *history.Log, inbox *requests.Inbox,
) (*booking.Engine, error) {
	writes, err := pools.Open(config.Database, database.Pool{Connections: saleConnections, LockWait: saleLockWait})
	if err != nil {
		return nil, err
	}
	return booking.New(booking.Options{
		Writes: writes, LockWait: saleLockWait, Reads: reads,
		Limits: schema.Limits, Clock: now, Incidents: incidents, Journal: journal, History: log, Requests: inbox, Wake: box.Wake,
		WhatsApp: config.Sales.WhatsApp, PackagePrice: config.Sales.PackagePrice, LeastDeposit: *cmp.Or(config.Sales.LeastDeposit, new(int)),
		LongestHold: config.Sales.LongestHold.Duration(),
	}), nil
}

// serveSales serves the member API. Its switch, API_HABILITADA, is the gateway's.
func serveSales(engine *booking.Engine, routes app.Routes, ration *reading.Ration, ready *app.Readiness, tasks *app.Tasks, conditions *incident.Conditions) {
	engine.Mount(routes.Group(apiPrefix), routes.Group(apiPrefix, ration.Admit))
	members.MountLookup(routes.Group(apiPrefix, ration.Admit), engine.Reads)
	watcher := engine.Watcher()
	ready.Prepare(watcher.Begin)
	tasks.Every(saleWatchInterval, "sales", watcher.Look)
	conditions.Watch(engine.Condition())
}
