package members

import (
	"errors"
	"fmt"
	"io"
	"os"
	"strings"

	"github.com/spf13/cobra"

	"github.com/espejo-replica/espejo/internal/cli"
	"github.com/espejo-replica/espejo/internal/database"
	"github.com/espejo-replica/espejo/internal/portal"
	"github.com/espejo-replica/espejo/internal/textfile"
)

// Command gives the group members.
func Command(env *cli.Env, needs portal.Needs) *cobra.Command {
	run := importer{env: env, needs: needs}
	load := &cobra.Command{
		Use:   "import FILE",
		Short: "Add or update members from a spreadsheet's CSV, all or nothing",
		Long: "Reads the columns membresiaNo and, if the file has them, nombre, correo and estado.\n" +
			"It removes nobody, and an empty cell leaves the stored value as it is. FILE may be - for standard input.",
		Example: "  espejo members import socios.csv --dry-run\n  espejo members import socios.csv --encoding windows-1252",
		Args:    cobra.ExactArgs(1),
		RunE:    func(command *cobra.Command, args []string) error { return run.report(command, args[0]) },
	}
	load.Flags().BoolVar(&run.dryRun, "dry-run", false, "check the file and count what would change, but write nothing")
	load.Flags().BoolVar(&run.asJSON, "json", false, "print JSON")
	group := &cobra.Command{Use: "members", Short: "Load the club's members", Example: "  espejo members import socios.csv"}
	group.AddCommand(load)
	return group
}

type importer struct {
	env            *cli.Env
	needs          portal.Needs
	dryRun, asJSON bool
}

type outcome struct {
	Summary
	DryRun   bool      `json:"dryRun"`
	Columns  []string  `json:"columns"`
	Ignored  []string  `json:"ignored,omitempty"`
	Problems RowsError `json:"problems"`
}

func (i importer) report(command *cobra.Command, path string) error {
	result, err := i.load(command, path)
	if i.asJSON && (err == nil || errors.As(err, &result.Problems)) {
		return errors.Join(cli.PrintJSON(command.OutOrStdout(), result), err)
	}
	if err != nil {
		return err
	}
	heading := "Imported"
	if i.dryRun {
		heading = "Dry run, nothing written"
	}
	var ignored string
	if result.Ignored != nil {
		ignored = " Columns ignored: " + cli.Printable(strings.Join(result.Ignored, ", ")) + "."
	}
	_, err = fmt.Fprintf(command.OutOrStdout(), "%s: %d added, %d updated, %d unchanged. Columns read: %s.%s\n",
		heading, result.Added, result.Updated, result.Unchanged, strings.Join(result.Columns, ", "), ignored)
	return err
}

func (i importer) load(command *cobra.Command, path string) (outcome, error) {
	result := outcome{DryRun: i.dryRun}
	source := io.NopCloser(command.InOrStdin())
	if path != "-" {
		var err error
		if source, err = os.Open(path); err != nil {
			return result, err
		}
	}
	defer source.Close()
	err := portal.Use(command.Context(), i.env, i.needs, func(db *database.DB, schema *portal.Schema) error {
		file, err := Read(textfile.NewReader(source, i.env.Encoding), schema.Limits())
		if err == nil {
			result.Columns, result.Ignored = file.Columns, file.Ignored
			result.Summary, err = Import(command.Context(), db, file.Entries, i.dryRun)
		}
		if err != nil {
			result = outcome{DryRun: i.dryRun}
			return fmt.Errorf("%s: %w", path, err)
		}
		return nil
	})
	return result, err
}
