// Package gateway is Espejo's only public door. It admits the front desk by address and signature,
// and the member API's callers by key, and forwards each request to the service that owns its route.
package gateway

import (
	"context"
	"embed"
	"time"

	"github.com/gin-gonic/gin"
	"github.com/prometheus/client_golang/prometheus"
	"github.com/spf13/cobra"
	"go.uber.org/fx"

	"github.com/espejo-replica/espejo/gateway/internal/api"
	"github.com/espejo-replica/espejo/gateway/internal/guard"
	"github.com/espejo-replica/espejo/gateway/internal/keys"
	"github.com/espejo-replica/espejo/gateway/internal/proxy"
	"github.com/espejo-replica/espejo/gateway/internal/upload"
	"github.com/espejo-replica/espejo/internal/app"
	"github.com/espejo-replica/espejo/internal/cli"
	"github.com/espejo-replica/espejo/internal/database"
	"github.com/espejo-replica/espejo/internal/httpx"
	"github.com/espejo-replica/espejo/internal/incident"
	"github.com/espejo-replica/espejo/internal/judge"
	"github.com/espejo-replica/espejo/internal/peer"
	"github.com/espejo-replica/espejo/internal/portal"
	"github.com/espejo-replica/espejo/internal/settings"
	"github.com/espejo-replica/espejo/internal/wire"
)

const keyInterval = 2 * time.Second

//go:embed migrations
var migrationFiles embed.FS

var needs = portal.Needs{Migrations: database.Migrations{Module: peer.Gateway, Files: migrationFiles}}

// Config holds the service's settings.
type Config struct {
	Guard    guard.Config
	Switches proxy.Switches
	API      api.Config
	State    settings.State
}

// Validate implements settings.Validator.
func (c Config) Validate(problems *settings.Problems) {
	c.Guard.Validate(problems)
	c.API.Validate(problems)
}

// Module wires the service. Only its router is seen by the rest of the process.
func Module(config Config) fx.Option {
	openAPI := fx.Invoke(api.MountDisabled)
	if config.API.Enabled {
		openAPI = fx.Invoke(serveAPI)
	}
	return fx.Options(
		fx.Supply(config, fx.Private),
		fx.Provide(newGuard, proxy.New, newRing, fx.Private),
		fx.Provide(newRouter),
		fx.Invoke(serveReplication),
		openAPI,
	)
}

func newRouter(config Config, observer *httpx.Observer) *gin.Engine {
	router := observer.NewRouter(true)
	router.Use(config.Guard.Proxies.NameCaller, upload.Linger)
	return router
}

func newGuard(config Config, incidents incident.Reporter, metrics prometheus.Registerer) (*guard.Guard, error) {
	return guard.New(config.Guard, incidents, metrics, time.Now)
}

func serveReplication(config Config, door *proxy.Proxy, router *gin.Engine, ready *app.Readiness, tasks *app.Tasks, draining app.Draining) {
	door.Mount(router, config.Switches)
	ready.Switch(wire.ReverseSwitch, config.Switches.Reverse)
	ready.Switch(wire.CatalogueSwitch, config.Switches.Catalogues)
	whenDraining(tasks, draining, door.EndPolls)
}

func whenDraining(tasks *app.Tasks, draining app.Draining, act func()) {
	tasks.Go(func(ctx context.Context) {
		select {
		case <-draining:
			act()
		case <-ctx.Done():
		}
	})
}

// newRing makes the keys' database no condition of starting or of /readyz: replication does not need it.
// It reads the keys even while nobody calls, so that the state file has each revocation.
func newRing(config Config, lifecycle fx.Lifecycle, ready *app.Readiness, tasks *app.Tasks) *keys.Ring {
	ring := keys.NewRing(config.API.Database, needs.Migrations, keys.DenialsIn(config.State), time.Now)
	lifecycle.Append(fx.StopHook(ring.Close))
	ready.Faults(ring.Faults)
	tasks.Every(keyInterval, "the member API's keys", ring.Refresh)
	return ring
}

func serveAPI(config Config, ring *keys.Ring, peers peer.Directory, router *gin.Engine, tasks *app.Tasks, draining app.Draining) {
	door := api.NewDoor(ring, peers[peer.Reservaciones], config.API.PerMinute)
	door.Mount(router)
	whenDraining(tasks, draining, door.EndPolls)
}

func newJudge(source settings.Source) (judge.Func, error) {
	config, err := settings.Parse[guard.Config](source)
	if err != nil {
		return nil, err
	}
	checks, err := guard.New(config, nil, nil, time.Now)
	return func(c judge.Case) ([]judge.Finding, error) { return proxy.Judge(checks, c.Exchange), nil }, err
}

// Commands gives the commands on the service's own data.
func Commands(env *cli.Env) []*cobra.Command { return keys.Commands(env, needs) }

// Service describes the service to a program.
func Service() app.Service {
	return app.Service{
		Name: peer.Gateway, Summary: "Espejo's public door", Addr: "127.0.0.1:8080",
		Pools: []int{keys.Connections}, Needs: needs, Wiring: app.Wire(Module), Commands: Commands, Judge: newJudge,
	}
}
