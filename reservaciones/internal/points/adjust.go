package points

import (
	"cmp"
	"context"
	"fmt"
	"strconv"

	"github.com/spf13/cobra"

	"github.com/espejo-replica/espejo/internal/cli"
	"github.com/espejo-replica/espejo/internal/database"
	"github.com/espejo-replica/espejo/internal/money"
	"github.com/espejo-replica/espejo/internal/portal"
	"github.com/espejo-replica/espejo/reservaciones/internal/operator"
)

// adjustment is what `points adjust` did. Entry is 0 if the sale had that amount already.
type adjustment struct {
	Tx       int    `json:"tx"`
	Entry    int    `json:"entry,omitzero"`
	Member   string `json:"member"`
	From     string `json:"from"`
	To       string `json:"to"`
	Refunded string `json:"refunded,omitzero"`
	Points   int64  `json:"points"`
	Balance  int64  `json:"balance"`
}

// adjust gives a till sale its right amount before refunds, by an entry for the difference in points.
func adjust(ctx context.Context, db *database.DB, saleID int, amount money.Cents, reason string) (done adjustment, err error) {
	err = db.Write(ctx, func(tx *database.Tx) error {
		sale, err := findSale(tx, saleID)
		if err != nil {
			return err
		}
		now, err := lockStanding(tx, sale)
		done = adjustment{Tx: saleID, Member: now.number, From: now.amount.String(), To: amount.String(), Balance: now.balance}
		if now.refunded > 0 {
			done.Refunded = now.refunded.String()
		}
		if err != nil || amount == now.amount {
			return err
		}
		now.amount = amount
		stored, err := now.correct(tx, entry{Kind: adjustmentKind, Adjusts: &saleID, Reason: &reason, Amount: amount}, correction{})
		done.Entry, done.Points, done.Balance = stored.ID, stored.Points, now.balance+stored.Points
		return err
	})
	return done, err
}

func findSale(tx *database.Tx, id int) (sale entry, err error) {
	err = tx.Find(&sale, "tx = ?", id).Error
	switch {
	case err != nil:
		return entry{}, fmt.Errorf("read the sale: %w", err)
	case sale.ID == 0:
		return entry{}, fmt.Errorf("there is no till sale %d: TX is the tx of the till's reply, not its id_externo", id)
	case sale.Adjusts != nil:
		return entry{}, fmt.Errorf("entry %d is an adjustment: adjust its sale, %d", id, *sale.Adjusts)
	case sale.Kind == refundKind:
		var of correction
		err = tx.Find(&of, "tx = ?", id).Error
		return entry{}, cmp.Or(err, fmt.Errorf("entry %d is a refund: adjust its sale, %d", id, of.Sale))
	case sale.Kind != saleKind:
		return entry{}, fmt.Errorf("entry %d is a %s, and only a sale can be adjusted", id, sale.Kind)
	}
	return sale, nil
}

// Command gives the group points.
func Command(env *cli.Env, needs portal.Needs) *cobra.Command {
	var reason string
	command := &cobra.Command{
		Use:     "adjust TX AMOUNT --reason TEXT",
		Short:   "Give a till sale its right amount, by a new ledger entry",
		Long:    "AMOUNT is what the sale should have been before any refund, not the difference; 0 voids it.\nRunning it twice changes nothing more.",
		Example: `  espejo points adjust 4812 150.00 --reason "se tecleó 1500"`,
		Args:    cobra.ExactArgs(2),
		RunE: func(command *cobra.Command, args []string) error {
			saleID, amount, err := parseAdjustment(args, reason)
			if err != nil {
				return err
			}
			return portal.Use(command.Context(), env, needs, func(db *database.DB, _ *portal.Schema) error {
				done, err := adjust(command.Context(), db, saleID, amount, reason)
				if err != nil {
					return err
				}
				if cli.WantsJSON(command) {
					return cli.PrintJSON(command.OutOrStdout(), done)
				}
				_, err = fmt.Fprintln(command.OutOrStdout(), done)
				return err
			})
		},
	}
	command.Flags().StringVar(&reason, "reason", "", "why; this `text` stays in the ledger")
	group := &cobra.Command{Use: "points", Short: "Correct members' points", Example: command.Example}
	group.AddCommand(cli.WithJSON(command), moveCommand(env, needs))
	return group
}

func parseAdjustment(args []string, reason string) (saleID int, amount money.Cents, err error) {
	if saleID, err = strconv.Atoi(args[0]); err != nil {
		return 0, 0, cli.Usagef("TX must be the number that the till was given as tx, not %q", args[0])
	}
	if amount, err = money.ParsePrinted(args[1]); err != nil {
		return 0, 0, cli.Usagef("AMOUNT %q: %w; write it like 1500.00", args[1], err)
	}
	if amount > largestSale {
		return 0, 0, cli.Usagef("AMOUNT must be at most %s", largestSale)
	}
	if _, err := operator.Reason(reason); err != nil {
		return 0, 0, cli.Usagef("--reason: %w", err)
	}
	return saleID, amount, nil
}

func (a adjustment) String() string {
	if a.Entry == 0 {
		return fmt.Sprintf("Sale %d is already of %s: nothing changed.", a.Tx, a.To)
	}
	var refunded string
	if a.Refunded != "" {
		refunded = ", before refunds of " + a.Refunded
	}
	return fmt.Sprintf("Sale %d went from %s to %s (entry %d)%s: %+d points. Member %s now has %d.",
		a.Tx, a.From, a.To, a.Entry, refunded, a.Points, cli.Printable(a.Member), a.Balance)
}
