// Command espejo runs all four services in one process, and has every command.
package main

import (
	"github.com/espejo-replica/espejo/deploy/internal/agent"
	"github.com/espejo-replica/espejo/deploy/internal/demo"
	"github.com/espejo-replica/espejo/deploy/internal/desk"
	"github.com/espejo-replica/espejo/deploy/internal/doctor"
	"github.com/espejo-replica/espejo/deploy/internal/report"
	"github.com/espejo-replica/espejo/deploy/internal/shadow"
	"github.com/espejo-replica/espejo/deploy/internal/stack"
	"github.com/espejo-replica/espejo/deploy/internal/trial"
	"github.com/espejo-replica/espejo/internal/app"
	"github.com/espejo-replica/espejo/internal/cli"
)

func main() {
	env, services := new(cli.Env), stack.Services()
	root := app.NewProgram("espejo", "The link between a club's front desk and its members' portal", env, services...)
	root.AddCommand(trial.WithDev(app.ServeCommand("espejo", env, services...)), demo.Command(), doctor.Command(env, services...))
	root.AddCommand(report.Command(env, services...), shadow.Command(env, services...), agent.Command(env))
	cli.Add(root, desk.Commands(env)...)
	app.Exit(root)
}
