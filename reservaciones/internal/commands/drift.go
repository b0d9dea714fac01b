package commands

import (
	"strconv"

	"github.com/spf13/cobra"

	"github.com/espejo-replica/espejo/internal/cli"
	"github.com/espejo-replica/espejo/internal/database"
	"github.com/espejo-replica/espejo/reservaciones/internal/drift"
	"github.com/espejo-replica/espejo/reservaciones/internal/operator"
)

func driftCommand(env Env) *cobra.Command {
	return cli.WithJSON(&cobra.Command{
		Use:   "drift",
		Short: "List the reservations that were edited in the portal's database",
		Long: "Compares every reservation that the front desk masters with what Espejo wrote, and exits 1 if any differs.\n" +
			"It names the fields that the history still has. The front desk's next snapshot mends each one.",
		Example: "  espejo reservations drift",
		Args:    cobra.NoArgs,
		RunE: env.asOperator(func(command *cobra.Command, by operator.Operator) error {
			drifted, err := drift.Sweep{Reads: by.DB, Writes: by.DB}.Run(command.Context(), drift.Ever)
			findings := make([]drift.Finding, len(drifted))
			for i := 0; i < len(drifted) && err == nil; i++ {
				err = by.DB.Snapshot(command.Context(), func(tx *database.Tx) (err error) {
					findings[i], err = drift.Explain(tx, drifted[i].Pointer)
					return err
				})
			}
			if err == nil {
				err = printDrift(command, findings)
			}
			if err == nil && len(findings) > 0 {
				return cli.ErrFinding
			}
			return err
		}),
	})
}

func printDrift(command *cobra.Command, findings []drift.Finding) error {
	if cli.WantsJSON(command) {
		return cli.PrintJSON(command.OutOrStdout(), findings)
	}
	if len(findings) == 0 {
		command.Println("Every reservation is as Espejo left it.")
		return nil
	}
	rows := [][]string{{"PRIVATE ID", "FIELD", "FRONT DESK", "PORTAL"}}
	for _, f := range findings {
		pointer := strconv.Itoa(int(f.Pointer))
		if f.ID == nil {
			rows = append(rows, []string{pointer, "(deleted)", "", ""})
		} else if len(f.Changes) == 0 {
			rows = append(rows, []string{pointer, "(edited; the history cannot say where)", "", ""})
		}
		for _, change := range f.Changes {
			rows = append(rows, []string{pointer, change.Field, orDash(change.Before), orDash(change.After)})
		}
	}
	return cli.PrintTable(command.OutOrStdout(), rows)
}

func forgetCommand(env Env) *cobra.Command {
	return &cobra.Command{
		Use:     "forget",
		Short:   "Accept that past stays were deleted from the portal",
		Long:    "Ends the drift of every deleted reservation whose stay is over. Run it after archiving old reservations.",
		Example: "  espejo reservations forget",
		Args:    cobra.NoArgs,
		RunE: env.asOperator(func(command *cobra.Command, by operator.Operator) error {
			forgotten, err := drift.ForgetDeleted(command.Context(), by.DB, by.History.Now())
			if err == nil {
				command.Printf("Deleted reservations forgotten: %d\n", forgotten)
			}
			return err
		}),
	}
}
