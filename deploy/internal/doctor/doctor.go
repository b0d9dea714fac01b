// Package doctor checks an installation without changing it, and says what would mend each fault.
package doctor

import (
	"context"
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/espejo-replica/espejo/internal/app"
	"github.com/espejo-replica/espejo/internal/cli"
	"github.com/espejo-replica/espejo/internal/settings"
)

// Command returns `doctor`, for an installation of these services.
func Command(env *cli.Env, services ...app.Service) *cobra.Command {
	var requestFile string
	command := &cobra.Command{
		Use:   "doctor",
		Short: "Check the settings, the database, mail and the services; change nothing",
		Long: "Checks the settings, the portal's schema, the database server, SMTP and its recipients, and the running services.\n" +
			"It writes nothing and sends no mail. It exits 1 if a check fails; a warning alone exits 0.\n\n" +
			"With --request it also reads one HTTP request recorded from the front desk (request line, headers, body),\n" +
			"finds the text that was signed, prints the settings that admit it, and compares its fields with those that the route takes.",
		Example: "  espejo doctor\n  espejo doctor --request entrante.http",
		Args:    cobra.NoArgs,
		RunE: func(command *cobra.Command, _ []string) error {
			source, err := env.Settings()
			if err != nil {
				return err
			}
			e := &exam{source: source, services: services}
			if requestFile != "" {
				if e.request, err = readRequest(requestFile, env.Encoding); err != nil {
					return cli.Usagef("--request: %w", err)
				}
			}
			if err := e.run(command.Context()); err != nil {
				return err
			}
			return e.print(command.OutOrStdout(), cli.WantsJSON(command))
		},
	}
	command.Flags().StringVar(&requestFile, "request", "", "also examine the HTTP request recorded in this `file`")
	return cli.WithJSON(command)
}

// exam is one run of the checks.
type exam struct {
	source   settings.Source
	services []app.Service
	request  *recording // nil without --request
	report
}

func (e *exam) run(ctx context.Context) error {
	e.checkSettings()
	e.checkDatabase(ctx)
	e.checkMail(ctx)
	e.checkPeers(ctx)
	if e.request != nil {
		e.checkRequest(ctx)
	}
	if err := ctx.Err(); err != nil {
		return fmt.Errorf("the checks were interrupted: %w", err)
	}
	return nil
}

// shortestSecret is 128 bits, if it is random hex.
const shortestSecret = 32

func (e *exam) checkSettings() {
	const check = "settings"
	err := app.CheckSettings(e.source, e.services)
	if problems, bad := errors.AsType[*settings.Problems](err); bad {
		for _, line := range problems.Lines() {
			e.fail(check, line)
		}
	} else {
		e.pass(check, "every setting is valid")
	}
	for _, name := range []string{"REPLICACION_SECRETO", "GATEWAY_SECRETO_INTERNO"} {
		for i, secret := range settings.Split(e.source.Get(name)) {
			if len(secret) < shortestSecret {
				e.warn(check, fmt.Sprintf("secret %d of %s is under %d characters, so one recorded request may be enough to guess it",
					i+1, name, shortestSecret), "rotate to the output of `openssl rand -hex 32`")
			}
		}
	}
}

// usable reads a T as far as it goes: checkSettings tells of what is wrong with it.
func usable[T any](source settings.Source) T {
	return settings.Collect[T](source, new(settings.Problems))
}
