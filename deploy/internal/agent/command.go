package agent

import (
	"time"

	"github.com/spf13/cobra"
	"go.uber.org/zap"

	"github.com/espejo-replica/espejo/deploy/internal/desk"
	"github.com/espejo-replica/espejo/gateway/client"
	"github.com/espejo-replica/espejo/internal/app"
	"github.com/espejo-replica/espejo/internal/cli"
	"github.com/espejo-replica/espejo/internal/wire"
	service "github.com/espejo-replica/espejo/reservaciones"
)

// sessionLimits make the server drop an agent that is frozen or gone, with its locks, and keep the agent from queueing for long.
const sessionLimits = "SET wait_timeout = 10, innodb_lock_wait_timeout = 5, lock_wait_timeout = 5"

// Command returns `agent` and its subcommands.
func Command(env *cli.Env) *cobra.Command {
	var dryRun bool
	with := func(work func(*agent, *cobra.Command) error) func(*cobra.Command, []string) error {
		return func(command *cobra.Command, _ []string) error { return open(command, env, work) }
	}
	root := &cobra.Command{
		Use:   "agent",
		Short: "Run the front desk's end of the link",
		Long: "Sends the rates, members and reservations that the views at PRIVADO_DSN show, and stores the portal's bookings\n" +
			"through its procedures. It runs until it is stopped. A second agent stands by.",
		Example: "  espejo agent check\n  espejo agent --dry-run\n  espejo agent",
		Args:    cobra.NoArgs,
		RunE: with(func(a *agent, command *cobra.Command) error {
			if dryRun {
				return a.dryRun(command)
			}
			a.run(command.Context())
			return nil
		}),
	}
	root.Flags().BoolVar(&dryRun, "dry-run", false, "say what would be sent, and change nothing")
	for _, sub := range []struct {
		name, short string
		work        func(*agent, *cobra.Command) error
	}{
		{"check", "Prove the views, the procedures and the connection, with a trial booking that is undone", (*agent).check},
		{"status", "Say what waits for a person and what the portal lacks, and exit 1 if anything does", (*agent).status},
		{"confirm", "Let through the changes that `status` lists", (*agent).confirm},
		{"retire", "Tell the portal that no agent is expected any more", (*agent).retire},
	} {
		root.AddCommand(&cobra.Command{Use: sub.name, Short: sub.short, Example: "  espejo agent " + sub.name, Args: cobra.NoArgs, RunE: with(sub.work)})
	}
	return desk.WithLegacy(root)
}

func open(command *cobra.Command, env *cli.Env, work func(*agent, *cobra.Command) error) error {
	log := app.NewLog(command.ErrOrStderr())
	// Each cycle is the retry, and a short breaker lets work resume soon after the portal does.
	link, err := desk.Connect(command, env, client.Config{Attempts: 1, MaxBackoff: 3 * time.Second, Alert: func(err error) { log.Warn("alert", zap.Error(err)) }})
	if err != nil {
		return err
	}
	defer link.Close()
	calendar, err := env.Calendar()
	if err != nil {
		return err
	}
	db, err := desk.OpenPrivate(env, sessionLimits)
	if err != nil {
		return err
	}
	defer db.Close()
	db.SetMaxIdleConns(3)
	db.SetConnMaxIdleTime(5 * time.Second)
	return work(&agent{db: db, client: link, clock: calendar, log: log, troubles: newTroubles(log), checkSnapshot: service.SnapshotCheck(calendar.Now().Location())}, command)
}

func (a *agent) check(command *cobra.Command) error {
	e := exam{agent: a}
	e.run(command.Context())
	for _, finding := range e.findings {
		command.Println(cli.Printable(finding))
	}
	if e.omitted > 0 {
		command.Printf("There are %d more.\n", e.omitted)
	}
	if e.findings != nil {
		return cli.ErrFinding
	}
	command.Println("The link is sound. The trial booking came back whole, and was undone.")
	return nil
}

func (a *agent) retire(command *cobra.Command) error {
	if err := post(command.Context(), a.client, wire.Agente, wire.AgentState{Retired: true}); err != nil {
		return desk.ExplainSend(err)
	}
	command.Println("The portal expects no agent until one runs again.")
	return nil
}
