package commands

import (
	"fmt"
	"strconv"
	"time"

	"github.com/spf13/cobra"

	"github.com/espejo-replica/espejo/internal/cli"
	"github.com/espejo-replica/espejo/internal/database"
	"github.com/espejo-replica/espejo/reservaciones/internal/operator"
	"github.com/espejo-replica/espejo/reservaciones/internal/requests"
)

func requestsCommand(env Env) *cobra.Command {
	group := &cobra.Command{Use: "requests", Short: "See and answer members' requests to cancel or change", Example: "  espejo requests list"}
	group.AddCommand(listRequestsCommand(env),
		answerRequestCommand(env, "deny", "denied", requests.Denied, "Sin cupo en esas fechas"),
		answerRequestCommand(env, "grant", "granted", requests.Attended, "Quedó del 19 al 21 de marzo"))
	return group
}

func listRequestsCommand(env Env) *cobra.Command {
	var all bool
	command := &cobra.Command{
		Use:     "list",
		Short:   "List the requests that wait for the front desk",
		Example: "  espejo requests list --json",
		Args:    cobra.NoArgs,
		RunE: env.onDatabase(func(command *cobra.Command, _ []string, db *database.DB) error {
			now, err := env.Calendar()
			if err != nil {
				return err
			}
			found, err := requests.List(db.Read(command.Context()), now.Now().Location(), all)
			if err != nil {
				return err
			}
			header := []string{"REQUEST", "SINCE", "FOLIO", "RESERVATION", "MEMBER", "ASKS", "STATE", "NOTES"}
			return cli.PrintList(command, found, "No request is open.", header, func(r requests.Request) []string {
				return []string{
					strconv.Itoa(r.ID), r.At.Format(time.DateTime), orDash(r.Folio), strconv.Itoa(r.ReservationID), r.Member, wishOf(r), r.State, orDash(r.Notes),
				}
			})
		}),
	}
	command.Flags().BoolVar(&all, "all", false, "list the closed ones too")
	return cli.WithJSON(command)
}

func wishOf(r requests.Request) string {
	if r.Kind == requests.Change {
		return fmt.Sprintf("%s %s to %s", r.Kind, orDash(r.Arrival), orDash(r.Departure))
	}
	return r.Kind
}

func answerRequestCommand(env Env, verb, done, state, example string) *cobra.Command {
	var (
		id     int
		reason string
	)
	command := &cobra.Command{
		Use:     verb + " ID --reason TEXT",
		Short:   "Tell a member that a request is " + done,
		Long:    "Closes an open request as " + state + ", and resolves its incident E16. It changes no reservation.\nThe member reads the reason on the site.",
		Example: fmt.Sprintf("  espejo requests %s 7 --reason %q", verb, example),
		Args:    idArgument(&id, 1),
		RunE: env.asOperator(func(command *cobra.Command, by operator.Operator) error {
			err := requests.Answer(command.Context(), by, id, state, reason)
			if err == nil {
				command.Printf("Request %d is %s.\n", id, done)
			}
			return err
		}),
	}
	command.Flags().StringVar(&reason, "reason", "", "why, in `words` for the member")
	return command
}
