package catalogos

import (
	"os/user"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/espejo-replica/espejo/canonicalizer"
	"github.com/espejo-replica/espejo/catalogos/internal/history"
	"github.com/espejo-replica/espejo/catalogos/internal/mirror"
	"github.com/espejo-replica/espejo/internal/cli"
	"github.com/espejo-replica/espejo/internal/database"
	"github.com/espejo-replica/espejo/internal/portal"
)

func commands(env *cli.Env) []*cobra.Command {
	group := &cobra.Command{
		Use: "catalog", Short: "Send, compare and repair the catalogues, and list their changes", Example: "  espejo catalog drift",
	}
	group.AddCommand(historyCommand(env), driftCommand(env), repairCommand(env))
	return []*cobra.Command{group}
}

// onPortal makes a RunE of work that needs the database and the portal's time.
func onPortal(env *cli.Env, work func(*cobra.Command, *database.DB, time.Time) error) func(*cobra.Command, []string) error {
	return portal.RunE(env, needs, func(command *cobra.Command, _ []string, db *database.DB) error {
		calendar, err := env.Calendar()
		if err != nil {
			return err
		}
		return work(command, db, calendar.Now())
	})
}

func driftCommand(env *cli.Env) *cobra.Command {
	return cli.WithJSON(&cobra.Command{
		Use:   "drift",
		Short: "List the portal's rows that differ from the sealed catalogue",
		Long: "Compares the portal's catalogues with Espejo's copy of the sealed ones, and needs nothing of the front desk.\n" +
			"Each change goes from the portal's value to the sealed one. The exit code is 1 if a row differs.",
		Example: "  espejo catalog drift",
		Args:    cobra.NoArgs,
		RunE: onPortal(env, func(command *cobra.Command, db *database.DB, now time.Time) error {
			rows, err := mirror.Drift(command.Context(), db, now)
			if err == nil {
				err = printRows(command, rows, "`espejo catalog repair` puts these rows back: %d\n")
			}
			if err == nil && len(rows) > 0 {
				return cli.ErrFinding
			}
			return err
		}),
	})
}

func repairCommand(env *cli.Env) *cobra.Command {
	var dryRun bool
	command := &cobra.Command{
		Use:   "repair",
		Short: "Put back the portal's rows that differ from the sealed catalogue",
		Long: "Writes back the rows that `catalog drift` lists, in one transaction, and records what it found in the history.\n" +
			"It refuses unless Espejo's copy is the sealed catalogue, since PHP may have sealed newer rates.",
		Example: "  espejo catalog repair --dry-run",
		Args:    cobra.NoArgs,
		RunE: onPortal(env, func(command *cobra.Command, db *database.DB, now time.Time) (err error) {
			var rows []history.Difference
			total := "Rows put back: %d\n"
			if dryRun {
				total = "Rows that would be put back: %d\n"
				rows, err = mirror.Drift(command.Context(), db, now)
			} else {
				rows, err = mirror.Repair(command.Context(), db, now, shellUser())
			}
			if err != nil {
				return err
			}
			return printRows(command, rows, total)
		}),
	}
	command.Flags().BoolVar(&dryRun, "dry-run", false, "list the rows, and change nothing")
	return cli.WithJSON(command)
}

func shellUser() string {
	account, err := user.Current()
	if err != nil { // a container's user may have no name
		return ""
	}
	return account.Username
}

var rowHeader = []string{"LIST", "KEY", "ACTION", "CHANGE"}

func printRows(command *cobra.Command, rows []history.Difference, total string) error {
	err := cli.PrintList(command, rows, "No row differs from the sealed catalogue.", rowHeader, rowCells)
	if err == nil && len(rows) > 0 && !cli.WantsJSON(command) {
		command.Printf(total, len(rows))
	}
	return err
}

func rowCells(row history.Difference) []string {
	key, changed := row.Fields()
	var ids, changes []string
	for _, field := range key {
		ids = append(ids, shortName(row, field)+"="+field.After.String())
	}
	for _, field := range changed {
		changes = append(changes, shortName(row, field)+": "+orNone(field.Before)+" -> "+orNone(field.After))
	}
	return []string{row.Catalogue, strings.Join(ids, " "), string(row.Action), strings.Join(changes, "; ")}
}

// shortName leaves out the list's name, which the line has already.
func shortName(row history.Difference, field history.Field) string {
	return strings.TrimPrefix(field.Name, row.Catalogue)
}

func orNone(value canonicalizer.Value) string {
	if value.IsNull() {
		return "(none)"
	}
	return value.String()
}
