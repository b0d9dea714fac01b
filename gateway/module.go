// Package gateway is one of Espejo's four services.
package gateway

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
		Name: peer.Gateway, Summary: "Espejo's public door", Addr: "127.0.0.1:8080",
		Wiring: app.Wire(Module), Commands: Commands,
	}
}
