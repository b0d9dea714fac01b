// Package catalogos is one of Espejo's four services.
package catalogos

import (
	"github.com/spf13/cobra"
	"go.uber.org/fx"

	"github.com/espejo-replica/espejo/internal/app"
	"github.com/espejo-replica/espejo/internal/cli"
	"github.com/espejo-replica/espejo/internal/peer"
)

// Config holds the service's settings.
type Config struct{}

// Module wires the service.
func Module(config Config) fx.Option {
	return fx.Options(fx.Supply(config, fx.Private))
}

// Commands gives the commands on the service's own data.
func Commands(*cli.Env) []*cobra.Command { return nil }

// Service describes the service to a program.
func Service() app.Service {
	return app.Service{
		Name: peer.Catalogos, Summary: "Espejo's catalogue channel", Addr: "127.0.0.1:8082", Switch: "REPLICACION_CATALOGOS_HABILITADA",
		Wiring: app.Wire(Module), Commands: Commands,
	}
}
