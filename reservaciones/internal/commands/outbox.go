package commands

import (
	"strconv"
	"time"

	"github.com/spf13/cobra"

	"github.com/espejo-replica/espejo/internal/cli"
	"github.com/espejo-replica/espejo/internal/database"
	"github.com/espejo-replica/espejo/reservaciones/internal/operator"
	"github.com/espejo-replica/espejo/reservaciones/internal/outbox"
)

func outboxCommand(env Env) *cobra.Command {
	group := &cobra.Command{Use: "outbox", Short: "See and free the bookings that wait for the front desk", Example: "  espejo outbox list"}
	group.AddCommand(listMarksCommand(env), retryCommand(env), discardCommand(env))
	return group
}

func listMarksCommand(env Env) *cobra.Command {
	return cli.WithJSON(&cobra.Command{
		Use:     "list",
		Short:   "List the marks that are open or in Error",
		Example: "  espejo outbox list --json",
		Args:    cobra.NoArgs,
		RunE: env.onDatabase(func(command *cobra.Command, _ []string, db *database.DB) error {
			entries, err := outbox.Unsettled(db.Read(command.Context()))
			if err != nil {
				return err
			}
			header := []string{"MARK", "RESERVATION", "MEMBER", "STATE", "ATTEMPTS", "AGE", "MESSAGE"}
			return cli.PrintList(command, entries, "No mark is open or in Error.", header, func(e outbox.Entry) []string {
				age := time.Duration(e.AgeSeconds) * time.Second
				return []string{strconv.Itoa(e.ID), strconv.Itoa(e.ReservationID), e.MemberNumber, e.State, strconv.Itoa(e.Attempts), age.String(), e.Message}
			})
		}),
	})
}

func retryCommand(env Env) *cobra.Command {
	var mark int
	return &cobra.Command{
		Use:     "retry MARK",
		Short:   "Queue a mark in Error again",
		Long:    "Offers the mark's booking to the front desk again. Mend the cause first: `outbox list` shows its message.",
		Example: "  espejo outbox retry 101",
		Args:    idArgument(&mark, 1),
		RunE: env.asOperator(func(command *cobra.Command, by operator.Operator) error {
			err := outbox.Operator{Operator: by}.Retry(command.Context(), mark)
			if err == nil {
				command.Printf("Mark %d is queued.\n", mark)
			}
			return err
		}),
	}
}

func discardCommand(env Env) *cobra.Command {
	var mark int
	return &cobra.Command{
		Use:   "discard MARK",
		Short: "Give up on a mark, and cancel its booking",
		Long: "Closes a mark that is open or in Error, and cancels its booking, which frees the rooms. Nobody tells the member.\n" +
			"If the front desk answers OK later, the booking is revived (incident E7).",
		Example: "  espejo outbox discard 101",
		Args:    idArgument(&mark, 1),
		RunE: env.asOperator(func(command *cobra.Command, by operator.Operator) error {
			reservation, err := outbox.Operator{Operator: by}.GiveUp(command.Context(), mark)
			switch {
			case err != nil:
				return err
			case reservation.ID == 0:
				command.Printf("Mark %d is discarded. Its reservation no longer exists.\n", mark)
			default:
				command.Printf("Mark %d is discarded, and reservation %d is %s.\n", mark, reservation.ID, cli.Printable(reservation.State))
			}
			return nil
		}),
	}
}
