// Package app runs services: one alone, or all four in one process, with the same code.
package app

import (
	"github.com/caarlos0/env/v11"
	"github.com/spf13/cobra"
	"go.uber.org/fx"

	"github.com/espejo-replica/espejo/internal/cli"
	"github.com/espejo-replica/espejo/internal/judge"
	"github.com/espejo-replica/espejo/internal/portal"
	"github.com/espejo-replica/espejo/internal/settings"
	"github.com/espejo-replica/espejo/internal/summary"
	"github.com/espejo-replica/espejo/internal/wire"
)

// Service is all that a program needs to know of a service.
type Service struct {
	// Name is one of package peer's names.
	Name string
	// Summary is one line for --help.
	Summary string
	// Addr is where it listens when alone, unless HTTP_ADDR says otherwise.
	Addr string
	// Switch names a setting that, while false, leaves the service out of a process that has others.
	Switch string
	Needs  portal.Needs
	// Pools has the default size of each of its pools. Those of all four services add up to 20.
	Pools  []int
	Wiring Wiring
	// Payloads describes what its replication routes take, for doctor; it may be nil.
	Payloads wire.Payloads
	// Summarize adds the service's part to a report; it may be nil.
	Summarize summary.Fill
	// Judge gives what tells the shadow how the service would have answered; it may be nil.
	Judge func(settings.Source) (judge.Func, error)
	// Commands gives the commands on the service's own data; it may be nil.
	Commands func(*cli.Env) []*cobra.Command
}

// Wiring joins a service's settings to its fx module. Graph lists what the module may ask for.
type Wiring struct {
	// Settings lists what the service reads.
	Settings func() []env.FieldParams
	module   func(settings.Source, *settings.Problems) func() fx.Option
}

// Wire makes the Wiring of a module that takes a Config.
func Wire[Config any](module func(Config) fx.Option) Wiring {
	return Wiring{
		Settings: settings.Fields[Config],
		module: func(source settings.Source, problems *settings.Problems) func() fx.Option {
			config := settings.Collect[Config](source, problems)
			return func() fx.Option { return module(config) }
		},
	}
}
