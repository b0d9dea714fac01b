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
	group := &cobra.Command{Use: "requests", Short: "See and deny members' requests to cancel or change", Example: "  espejo requests list"}
	group.AddCommand(listRequestsCommand(env), denyRequestCommand(env))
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

func denyRequestCommand(env Env) *cobra.Command {
	var (
		id     int
		reason string
	)
	command := &cobra.Command{
		Use:     "deny ID --reason TEXT",
		Short:   "Tell a member that a request is not granted",
		Long:    "Closes an open request as DENEGADA, and resolves its incident E16. The member reads the reason on the site.",
		Example: `  espejo requests deny 7 --reason "Sin cupo en esas fechas"`,
		Args:    idArgument(&id, 1),
		RunE: env.asOperator(func(command *cobra.Command, by operator.Operator) error {
			err := requests.Deny(command.Context(), by, id, reason)
			if err == nil {
				command.Printf("Request %d is denied.\n", id)
			}
			return err
		}),
	}
	command.Flags().StringVar(&reason, "reason", "", "why, in `words` for the member")
	return command
}
