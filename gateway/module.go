// Package gateway is Espejo's only public door. It admits the private system by address and signature,
// and the member API's callers by key, and forwards each request to the service that owns its route.
package gateway

import (
	"context"
	"embed"
	"time"

	"github.com/spf13/cobra"
	"go.uber.org/fx"
	"go.uber.org/zap"

	"github.com/espejo-replica/espejo/gateway/internal/api"
	"github.com/espejo-replica/espejo/gateway/internal/guard"
	"github.com/espejo-replica/espejo/gateway/internal/keys"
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
	API      api.Config
}

// Validate implements settings.Validator.
func (c Config) Validate(problems *settings.Problems) {
	c.Guard.Validate(problems)
	c.API.Validate(problems)
}

// Module wires the service.
func Module(config Config) fx.Option {
	return fx.Options(fx.Supply(config, fx.Private), fx.Invoke(useLinger, openReplication, openAPI))
}

func useLinger(host *app.Host) { host.Public().Use(upload.Linger) }

func openReplication(config Config, host *app.Host) error {
	checks, err := guard.New(config.Guard, host.Incidents, time.Now)
	if err != nil {
		return err
	}
	door := proxy.New(checks, host.Peers)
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

// openAPI makes the keys' database no condition of starting or of /readyz: replication does not need it.
func openAPI(config Config, host *app.Host) {
	if !config.API.Enabled {
		api.MountDisabled(host.Public())
		return
	}
	ring := keys.NewRing(config.API.Database, needs.Migrations, time.Now)
	api.NewDoor(ring, host.Peers[peer.Reservaciones], config.API.PerMinute).Mount(host.Public())
	host.Go(func(ctx context.Context) {
		if err := ring.Refresh(ctx); err != nil && ctx.Err() == nil {
			host.Log.Error("the member API cannot read its keys yet", zap.Error(err))
		}
		<-ctx.Done()
		if err := ring.Close(); err != nil {
			host.Log.Warn("close the keys' database", zap.Error(err))
		}
	})
}

// Commands gives the commands on the service's own data.
func Commands(env *cli.Env) []*cobra.Command { return keys.Commands(env, needs) }

// Service describes the service to a program.
func Service() app.Service {
	return app.Service{
		Name: peer.Gateway, Summary: "Espejo's public door", Addr: "127.0.0.1:8080",
		Needs: needs, Wiring: app.Wire(Module), Commands: Commands,
	}
}
