package reservaciones

import (
	"time"

	"github.com/spf13/cobra"

	"github.com/espejo-replica/espejo/internal/app"
	"github.com/espejo-replica/espejo/internal/cli"
	"github.com/espejo-replica/espejo/internal/database"
	"github.com/espejo-replica/espejo/internal/portal"
	"github.com/espejo-replica/espejo/internal/settings"
	"github.com/espejo-replica/espejo/reservaciones/internal/booking"
	"github.com/espejo-replica/espejo/reservaciones/internal/members"
	"github.com/espejo-replica/espejo/reservaciones/internal/outbox"
	"github.com/espejo-replica/espejo/reservaciones/internal/points"
)

const (
	// Three pools, so that sales that wait for a room type hold up neither reads nor tills.
	saleConnections = 6
	readConnections = 4
	tillConnections = 4

	saleLockWait         = 5 * time.Second
	paymentWatchInterval = 2 * time.Second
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

// mountSales serves the member API. Its switch, API_HABILITADA, is the gateway's.
func mountSales(host *app.Host, config Config, schema *portal.Schema, marks *outbox.Outbox) error {
	var pools [3]*database.DB
	for i, connections := range []int{saleConnections, readConnections, tillConnections} {
		var err error
		if pools[i], err = host.Database(config.Database, database.Pool{Connections: connections, LockWait: saleLockWait}); err != nil {
			return err
		}
	}
	engine := booking.New(booking.Options{
		Writes: pools[0], Writers: saleConnections, LockWait: saleLockWait, Reads: pools[1],
		Limits: schema.Limits, Clock: host.Clock, Incidents: host.Incidents, Wake: marks.Wake,
		WhatsApp: config.Sales.WhatsApp, PackagePrice: config.Sales.PackagePrice,
	})
	api := host.Routes.Group("/api/v1")
	engine.Mount(api)
	points.Till{DB: pools[2], Clock: host.Clock}.Mount(api)
	host.Every(paymentWatchInterval, "payments", engine.WatchPayments)
	return nil
}

// salesCommands gives the commands on members and points.
func salesCommands(env *cli.Env) []*cobra.Command {
	return []*cobra.Command{members.Command(env, needs), points.Command(env, needs)}
}
