package commands

import (
	"cmp"
	"errors"
	"strconv"
	"time"

	"github.com/spf13/cobra"

	"github.com/espejo-replica/espejo/internal/cli"
	"github.com/espejo-replica/espejo/internal/database"
	"github.com/espejo-replica/espejo/reservaciones/internal/booking"
	"github.com/espejo-replica/espejo/reservaciones/internal/history"
)

func paymentsCommand(env Env) *cobra.Command {
	group := &cobra.Command{Use: "payments", Short: "See and settle the online payments that wait for a person", Example: "  espejo payments list"}
	group.AddCommand(
		accountsCommand(env, "list", "List the bookings whose money waits for a person", "No payment waits for a person.", booking.Waiting),
		accountsCommand(env, "holds", "List the bookings that are on hold until they are paid", "No booking is on hold.", booking.Holds),
		settleCommand(env),
	)
	return group
}

func accountsCommand(env Env, name, short, none string, list func(*database.Tx, time.Time) ([]booking.Account, error)) *cobra.Command {
	return cli.WithJSON(&cobra.Command{
		Use:     name,
		Short:   short,
		Example: "  espejo payments " + name + " --json",
		Args:    cobra.NoArgs,
		RunE: env.onDatabase(func(command *cobra.Command, _ []string, db *database.DB) error {
			calendar, err := env.Calendar()
			if err != nil {
				return err
			}
			accounts, err := list(db.Read(command.Context()), calendar.Now())
			if err != nil {
				return err
			}
			header := []string{"ID", "FOLIO", "MEMBER", "STATE", "TOTAL", "PAID", "PAYMENT", "HELD UNTIL", "WAITS FOR"}
			return cli.PrintList(command, accounts, none, header, func(a booking.Account) []string {
				folio := ""
				if a.Folio != nil {
					folio = strconv.FormatInt(*a.Folio, 10)
				}
				return []string{strconv.Itoa(a.ID), folio, a.Member, a.State, a.Total, a.Paid, a.Standing, *cmp.Or(a.HeldUntil, new("")), string(a.Review)}
			})
		}),
	})
}

func settleCommand(env Env) *cobra.Command {
	var decision booking.Settlement
	command := &cobra.Command{
		Use:   "settle ID --reason TEXT",
		Short: "Close the review of a booking's money",
		Long: "ID is the booking's portal id, which `payments list` shows. The booking is taken as paid, and a hold goes to the front desk.\n" +
			"With --unpaid, the money under review was given back or never came: it does not count, and an overdue hold expires.\n" +
			"A second payment, or one for a booking that has ended, never counts. Espejo itself moves no money.",
		Example: `  espejo payments settle 41 --reason "la diferencia se cobró en recepción"`,
		Args:    idArgument(&decision.Booking, 1),
		RunE: env.onDatabase(func(command *cobra.Command, _ []string, db *database.DB) error {
			calendar, err := env.Calendar()
			if err != nil {
				return err
			}
			decision.Actor = history.Shell()
			left, err := booking.Settle(command.Context(), db, history.New(calendar), decision)
			if errors.Is(err, booking.ErrBadReason) {
				return cli.Usagef("--reason: %w", err)
			} else if err != nil {
				return err
			}
			command.Printf("Booking %d is settled. Its payment is %s, with %s of %s paid online.\n",
				left.ID, cmp.Or(left.Standing, "due at the desk"), left.Paid, left.Total)
			return nil
		}),
	}
	command.Flags().StringVar(&decision.Reason, "reason", "", "what was done about the money, for the booking's history")
	command.Flags().BoolVar(&decision.Unpaid, "unpaid", false, "the money under review was given back, or never came")
	return command
}
