// Package gateway is Espejo's only public door. It admits the private system by address and signature,
// and the member API's callers by key, and forwards each request to the service that owns its route.
package gateway

import (
	"context"
	"embed"
	"time"

	"github.com/spf13/cobra"
	"go.uber.org/fx"

	"github.com/espejo-replica/espejo/gateway/internal/guard"
	"github.com/espejo-replica/espejo/gateway/internal/proxy"
	"github.com/espejo-replica/espejo/gateway/internal/upload"
	"github.com/espejo-replica/espejo/internal/app"
	"github.com/espejo-replica/espejo/internal/cli"
	"github.com/espejo-replica/espejo/internal/database"
	"github.com/espejo-replica/espejo/internal/peer"
	"github.com/espejo-replica/espejo/internal/portal"
	"github.com/espejo-replica/espejo/internal/settings"
)

//go:embed migrations
var migrationFiles embed.FS

var needs = portal.Needs{Migrations: database.Migrations{Module: peer.Gateway, Files: migrationFiles}}

// Config holds the service's settings.
type Config struct {
	Guard    guard.Config
	Switches proxy.Switches
}

// Validate implements settings.Validator.
func (c Config) Validate(problems *settings.Problems) {
	c.Guard.Validate(problems)
}

// Module wires the service.
func Module(config Config) fx.Option {
	return fx.Options(fx.Supply(config, fx.Private), fx.Invoke(openReplication))
}

func openReplication(config Config, host *app.Host) error {
	checks, err := guard.New(config.Guard, host.Incidents, time.Now)
	if err != nil {
		return err
	}
	door := proxy.New(checks, host.Peers)
	host.Public().Use(upload.Linger)
	door.Mount(host.Public(), config.Switches)
	host.Go(func(ctx context.Context) {
		select {
		case <-host.Draining:
			door.EndPolls()
		case <-ctx.Done():
		}
	})
	return nil
}

// Commands gives the commands on the service's own data.
func Commands(*cli.Env) []*cobra.Command { return nil }

// Service describes the service to a program.
func Service() app.Service {
	return app.Service{
		Name: peer.Gateway, Summary: "Espejo's public door", Addr: "127.0.0.1:8080",
		Needs: needs, Wiring: app.Wire(Module), Commands: Commands,
	}
}
