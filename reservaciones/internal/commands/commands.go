// Package commands is the service's command line, with a file for each feature. It reads arguments
// and prints results; the feature's own package does the work.
package commands

import (
	"errors"
	"fmt"
	"strconv"

	"github.com/spf13/cobra"

	"github.com/espejo-replica/espejo/internal/cli"
	"github.com/espejo-replica/espejo/internal/clock"
	"github.com/espejo-replica/espejo/internal/database"
	"github.com/espejo-replica/espejo/internal/portal"
	"github.com/espejo-replica/espejo/reservaciones/internal/inbound"
	"github.com/espejo-replica/espejo/reservaciones/internal/members"
	"github.com/espejo-replica/espejo/reservaciones/internal/operator"
	"github.com/espejo-replica/espejo/reservaciones/internal/points"
)

// Env is the program's environment, with what only the service knows.
type Env struct {
	*cli.Env
	Needs portal.Needs
	// Channel reads the service's settings, and gives the way to build its inbound channel with them.
	Channel func() (NewChannel, error)
}

// NewChannel builds the inbound channel on an open database.
type NewChannel func(*database.DB, *portal.Schema, clock.Clock) *inbound.Channel

// All gives every command of the service.
func All(env Env) []*cobra.Command {
	return []*cobra.Command{
		reservationsCommand(env),
		heldCommand(env),
		outboxCommand(env),
		members.Command(env.Env, env.Needs),
		paymentsCommand(env),
		points.Command(env.Env, env.Needs),
		requestsCommand(env),
		rulesCommand(env),
	}
}

type runE = func(*cobra.Command, []string) error

// onDatabase makes a command's RunE of work on the portal's database.
func (env Env) onDatabase(work func(*cobra.Command, []string, *database.DB) error) runE {
	return portal.RunE(env.Env, env.Needs, work)
}

// asOperator makes a command's RunE of what the person at the shell does.
func (env Env) asOperator(work func(*cobra.Command, operator.Operator) error) runE {
	return env.onDatabase(func(command *cobra.Command, _ []string, db *database.DB) error {
		now, err := env.Calendar()
		if err == nil {
			err = work(command, operator.AtShell(db, now))
		}
		if errors.Is(err, operator.ErrBadReason) {
			return cli.Usagef("--reason: %w", err)
		}
		return err
	})
}

// onChannel makes a command's RunE of what an operator does to the inbound channel's data.
func (env Env) onChannel(work func(*cobra.Command, []string, inbound.Operator) error) runE {
	return func(command *cobra.Command, args []string) error {
		newChannel, err := env.Channel()
		if err != nil {
			return err
		}
		now, err := env.Calendar()
		if err != nil {
			return err
		}
		return portal.Use(command.Context(), env.Env, env.Needs, func(db *database.DB, schema *portal.Schema) error {
			return work(command, args, inbound.Operator{Channel: newChannel(db, schema, now), By: operator.AtShell(db, now)})
		})
	}
}

func parseID(text string) (int, error) {
	id, err := strconv.ParseUint(text, 10, 31)
	if err != nil || id == 0 {
		return 0, cli.Usagef("%q is not an id: give a whole number from 1", text)
	}
	return int(id), nil
}

// idArgument admits count arguments, of which the first is an id, and stores that.
func idArgument(id *int, count int) cobra.PositionalArgs {
	return cobra.MatchAll(cobra.ExactArgs(count), func(_ *cobra.Command, args []string) (err error) {
		*id, err = parseID(args[0])
		return err
	})
}

// orDash prints a value that may be null.
func orDash[T any](value *T) string {
	if value == nil {
		return "-"
	}
	return fmt.Sprint(*value)
}
