package commands

import (
	"cmp"
	"strconv"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/espejo-replica/espejo/internal/cli"
	"github.com/espejo-replica/espejo/internal/database"
	"github.com/espejo-replica/espejo/internal/money"
	"github.com/espejo-replica/espejo/reservaciones/internal/account"
	"github.com/espejo-replica/espejo/reservaciones/internal/booking"
	"github.com/espejo-replica/espejo/reservaciones/internal/operator"
)

func paymentsCommand(env Env) *cobra.Command {
	group := &cobra.Command{Use: "payments", Short: "See and settle the online payments that wait for a person", Example: "  espejo payments list"}
	group.AddCommand(
		accountsCommand(env, "list", "List the bookings whose money waits for a person", "No payment waits for a person.", booking.Waiting),
		accountsCommand(env, "holds", "List the bookings that are on hold until they are paid", "No booking is on hold.", booking.Holds),
		settleCommand(env),
		recordCommand(env),
		releaseCommand(env),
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
			header := []string{"ID", "FOLIO", "MEMBER", "STATE", "TOTAL", "PAID", "DUE", "TO RETURN", "PAYMENT", "HELD UNTIL", "WAITS FOR"}
			return cli.PrintList(command, accounts, none, header, func(a booking.Account) []string {
				folio := ""
				if a.Folio != nil {
					folio = strconv.FormatInt(*a.Folio, 10)
				}
				return []string{strconv.Itoa(a.ID), folio, a.Member, a.State, a.Total, a.Paid, a.Due, a.ToReturn, string(a.Standing), *cmp.Or(a.HeldUntil, new("")), string(a.Review)}
			})
		}),
	})
}

// saleArgument admits a booking's id, which is negative if its reservation is gone and another has taken it.
func saleArgument(id *int) cobra.PositionalArgs {
	return cobra.MatchAll(cobra.ExactArgs(1), func(_ *cobra.Command, args []string) (err error) {
		digits, retired := strings.CutPrefix(args[0], "-")
		if *id, err = parseID(digits); retired {
			*id = -*id
		}
		return err
	})
}

func printAccount(command *cobra.Command, a booking.Account) {
	command.Printf("Booking %d has %s paid, %s due and %s to give back. Its payment is %s.\n",
		a.ID, a.Paid, a.Due, a.ToReturn, cmp.Or(a.Standing, "taken at the desk"))
	if a.Review != "" {
		command.Printf("It still waits for a person: %s.\n", a.Review)
	}
}

func settleCommand(env Env) *cobra.Command {
	var (
		id            int
		reason        string
		unpaid, later bool
	)
	command := &cobra.Command{
		Use:   "settle ID --reason TEXT",
		Short: "Close the review of a booking's money",
		Long: "ID is the booking's portal id, which `payments list` shows. Put -- before a negative one.\n" +
			"The account is closed as it stands: the club keeps what is too much or forgives what is missing, and a hold goes to the front desk.\n" +
			"Espejo itself moves no money. For money that was paid or given back outside the site, use `payments record`.",
		Example: `  espejo payments settle 41 --reason "se retiene como cargo por cancelación"`,
		Args:    saleArgument(&id),
		RunE: env.asOperator(func(command *cobra.Command, by operator.Operator) error {
			decision := account.AsItStands
			switch {
			case unpaid && later:
				return cli.Usagef("give --unpaid or --balance-later, not both")
			case unpaid:
				decision = account.NotPaid
			case later:
				decision = account.BalanceLater
			}
			left, err := booking.Operator{Operator: by}.Settle(command.Context(), id, decision, reason)
			if err == nil {
				printAccount(command, left)
			}
			return err
		}),
	}
	command.Flags().StringVar(&reason, "reason", "", "what was decided about the money, for the booking's ledger")
	command.Flags().BoolVar(&unpaid, "unpaid", false, "the money under review was given back, or never came")
	command.Flags().BoolVar(&later, "balance-later", false, "accept a short payment as a deposit")
	return command
}

func recordCommand(env Env) *cobra.Command {
	var (
		id                     int
		reason, paid, refunded string
	)
	command := &cobra.Command{
		Use:     "record ID (--paid AMOUNT | --refunded AMOUNT) --reason TEXT",
		Short:   "Enter money that was paid or given back outside the site",
		Long:    "ID is the booking's portal id. Each run adds one entry, so run it once for each sum.",
		Example: `  espejo payments record 41 --paid 699.70 --reason "en efectivo, recibo 5512"`,
		Args:    saleArgument(&id),
		RunE: env.asOperator(func(command *cobra.Command, by operator.Operator) error {
			kind := account.Collected
			if (paid == "") == (refunded == "") {
				return cli.Usagef("give either --paid or --refunded, with the amount")
			} else if paid == "" {
				kind = account.Returned
			}
			amount, err := money.ParsePrinted(paid + refunded)
			if err != nil || amount == 0 {
				return cli.Usagef("%q is not an amount: write a cent or more with two decimals, such as 1500.00", paid+refunded)
			}
			left, err := booking.Operator{Operator: by}.Record(command.Context(), id, kind, amount, reason)
			if err == nil {
				printAccount(command, left)
			}
			return err
		}),
	}
	command.Flags().StringVar(&paid, "paid", "", "the `amount` that the member paid")
	command.Flags().StringVar(&refunded, "refunded", "", "the `amount` that the club gave back")
	command.Flags().StringVar(&reason, "reason", "", "how and why, for the booking's ledger")
	return command
}

func releaseCommand(env Env) *cobra.Command {
	return &cobra.Command{
		Use:     "release INTEGRATION_ID",
		Short:   "Cancel an integration's unpaid holds",
		Long:    "`integrations suspend --release-holds` runs this, or prints the id. A hold whose payment is in doubt or short is left.",
		Example: "  espejo payments release 5f2a9c01d3b75f2a9c01d3b75f2a9c01",
		Args:    cobra.ExactArgs(1),
		RunE: func(command *cobra.Command, args []string) error {
			return env.asOperator(func(command *cobra.Command, by operator.Operator) error {
				released, left, err := booking.Operator{Operator: by}.Release(command.Context(), args[0])
				command.Printf("Holds released: %d. Holds left because they have money: %d.\n", released, left)
				return err
			})(command, args)
		},
	}
}
