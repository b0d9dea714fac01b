package points

import (
	"context"
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/espejo-replica/espejo/internal/cli"
	"github.com/espejo-replica/espejo/internal/database"
	"github.com/espejo-replica/espejo/internal/portal"
	"github.com/espejo-replica/espejo/reservaciones/internal/operator"
	"github.com/espejo-replica/espejo/reservaciones/internal/store"
)

// moved is what `points move` did.
type moved struct {
	From    string `json:"from"`
	To      string `json:"to"`
	Points  int64  `json:"points"`
	Balance int64  `json:"balance"`
}

// move gives one member's whole balance to another. Later refunds of the first one's sales follow it.
func move(ctx context.Context, db *database.DB, from, to, reason string) (done moved, err error) {
	err = db.Write(ctx, func(tx *database.Tx) error {
		giver, err := findGiver(tx, from)
		if err != nil {
			return err
		}
		heir, err := store.FindMember(tx, to)
		switch {
		case errors.Is(err, store.ErrNotFound):
			return fmt.Errorf("the portal has no member with the number %q to take the points", to)
		case err != nil:
			return err
		case heir.ID == giver.ID:
			return errors.New("FROM and TO are the same member")
		}
		done = moved{From: giver.Number, To: heir.Number}
		if done.Points, err = lockBalance(tx, giver.ID); err != nil {
			return err
		}
		if done.Balance, err = lockBalance(tx, heir.ID); err != nil {
			return err
		}
		var last entry
		if err := tx.Order("tx DESC").Limit(1).Find(&last, "idMembresia = ?", giver.ID).Error; err != nil || last.ID == 0 || last.Heir != nil {
			return err // there is nothing that has not been moved
		}
		done.Balance += done.Points
		if _, err := (entry{Kind: moveKind, Heir: &heir.ID, Reason: &reason, MemberID: giver.ID, MemberNumber: giver.Number, Points: -done.Points}).appendTo(tx); err != nil {
			return err
		}
		_, err = entry{Kind: moveKind, Reason: &reason, MemberID: heir.ID, MemberNumber: heir.Number, Points: done.Points}.appendTo(tx)
		return err
	})
	return done, err
}

// findGiver takes a member who is gone by the number that the ledger has, before one who has that number now.
func findGiver(tx *database.Tx, number string) (store.Member, error) {
	var gone entry
	err := tx.Order("tx DESC").Limit(1).
		Find(&gone, "membresiaNo = ? AND NOT EXISTS (SELECT 1 FROM wd_membresia m WHERE m.idMembresia = espejo_puntos.idMembresia)", number).Error
	if err != nil {
		return store.Member{}, fmt.Errorf("read the ledger: %w", err)
	}
	present, err := store.FindMember(tx, number)
	switch absent := errors.Is(err, store.ErrNotFound); {
	case gone.ID != 0 && (absent || gone.Heir == nil):
		return store.Member{ID: gone.MemberID, Number: gone.MemberNumber}, nil
	case absent:
		return present, fmt.Errorf("neither the portal nor the ledger has a member with the number %q: `espejo doctor` lists the points whose member is gone", number)
	}
	return present, err
}

func moveCommand(env *cli.Env, needs portal.Needs) *cobra.Command {
	var reason string
	command := &cobra.Command{
		Use:     "move FROM TO --reason TEXT",
		Short:   "Give all of one member's points to another, after a merge",
		Long:    "FROM and TO are members' numbers. FROM may be gone from the portal. Running it twice changes nothing more.",
		Example: `  espejo points move 1007 1002 --reason "membresía duplicada"`,
		Args:    cobra.ExactArgs(2),
		RunE: func(command *cobra.Command, args []string) error {
			reason, err := operator.Reason(reason)
			if err != nil {
				return cli.Usagef("--reason: %w", err)
			}
			return portal.Use(command.Context(), env, needs, func(db *database.DB, _ *portal.Schema) error {
				done, err := move(command.Context(), db, args[0], args[1], reason)
				if err != nil {
					return err
				}
				if cli.WantsJSON(command) {
					return cli.PrintJSON(command.OutOrStdout(), done)
				}
				command.Printf("%d points went from member %s to %s, who now has %d.\n", done.Points, cli.Printable(done.From), cli.Printable(done.To), done.Balance)
				return nil
			})
		},
	}
	command.Flags().StringVar(&reason, "reason", "", "why; this `text` stays in the ledger")
	return cli.WithJSON(command)
}
