package reservaciones

import (
	"context"

	"github.com/spf13/cobra"

	"github.com/espejo-replica/espejo/internal/app"
	"github.com/espejo-replica/espejo/internal/cli"
	"github.com/espejo-replica/espejo/internal/database"
	"github.com/espejo-replica/espejo/internal/incident"
	"github.com/espejo-replica/espejo/internal/portal"
	"github.com/espejo-replica/espejo/internal/settings"
	"github.com/espejo-replica/espejo/reservaciones/internal/outbox"
	"github.com/espejo-replica/espejo/reservaciones/internal/store"
)

// salesConfig holds the settings of the member API's engine.
type salesConfig struct{}

// Validate implements settings.Validator.
func (salesConfig) Validate(*settings.Problems) {}

// mountSales serves the member API.
func mountSales(*app.Host, Config, *portal.Schema, *outbox.Outbox) error { return nil }

// salesCommands gives the commands on members and points.
func salesCommands(*cli.Env) []*cobra.Command { return nil }

// reportIfPaid raises E7 when replication or an operator ends a booking that was paid.
func reportIfPaid(*database.DB, incident.Reporter) store.EndHook {
	return func(context.Context, int, string) {}
}
