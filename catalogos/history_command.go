package catalogos

import (
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/espejo-replica/espejo/catalogos/internal/history"
	"github.com/espejo-replica/espejo/catalogos/internal/snapshot"
	"github.com/espejo-replica/espejo/internal/cli"
	"github.com/espejo-replica/espejo/internal/database"
)

// tableRows is how many entries a person is shown unasked.
const tableRows = 200

// idFlags name the filter of each of snapshot.Headers.
var idFlags = []string{"room-type", "package", "extra"}

type historyFlags struct {
	list, since, until string
	ids                [3]int
	limit              int
}

func historyCommand(env *cli.Env) *cobra.Command {
	var given historyFlags
	command := &cobra.Command{
		Use:   "history",
		Short: "List the rows that each apply and repair wrote, newest first",
		Long: "Lists each row that the front desk or a repair changed in the last three years, with its values before and after.\n" +
			"The table has the newest 200 rows and --json has them all, unless --limit says otherwise.",
		Example: "  espejo catalog history\n  espejo catalog history --room-type 3 --since 2027-01-01",
		Args:    cobra.NoArgs,
		RunE: onPortal(env, func(command *cobra.Command, db *database.DB, now time.Time) error {
			filter, err := given.filter(command, now.Location())
			if err != nil {
				return err
			}
			entries, more, err := history.List(command.Context(), db, filter, now.Location())
			if err != nil {
				return err
			}
			err = cli.PrintList(command, entries, "No change is on record.", append([]string{"DATE", "ORIGIN"}, rowHeader...), entryCells)
			if more && !command.Flags().Changed("limit") {
				command.PrintErrln("There are older rows: --limit 0 lists them all.")
			}
			return err
		}),
	}
	flags := command.Flags()
	flags.StringVar(&given.list, "list", "", "only the rows of this `list`, such as extraPrecio")
	for i, name := range idFlags {
		flags.IntVar(&given.ids[i], name, 0, "only the "+strings.ReplaceAll(name, "-", " ")+" with this `id`, and its prices")
	}
	flags.StringVar(&given.since, "since", "", "only from this `date` on, as 2027-01-31")
	flags.StringVar(&given.until, "until", "", "only up to the end of this `date`")
	flags.IntVar(&given.limit, "limit", 0, "at most this many `rows`; 0 is all")
	return cli.WithJSON(command)
}

func (f historyFlags) filter(command *cobra.Command, zone *time.Location) (filter history.Filter, err error) {
	filter = history.Filter{Catalogue: f.list, Limit: f.limit, IDs: map[string]int{}}
	if f.limit < 0 {
		return filter, cli.Usagef("--limit must be 0 or more")
	}
	if !command.Flags().Changed("limit") && !cli.WantsJSON(command) {
		filter.Limit = tableRows
	}
	if f.list != "" && snapshot.Named(f.list) == nil {
		var names []string
		for _, t := range snapshot.Tables {
			names = append(names, t.Name)
		}
		return filter, cli.Usagef("--list must be one of %s, not %q", strings.Join(names, ", "), f.list)
	}
	for i, name := range idFlags {
		if command.Flags().Changed(name) {
			filter.IDs[snapshot.Headers[i].ID] = f.ids[i]
		}
	}
	if filter.Since, err = startOfDay("--since", f.since, 0, zone); err == nil {
		filter.Until, err = startOfDay("--until", f.until, 1, zone)
	}
	return filter, err
}

// startOfDay gives the first instant of the day that comes some days after date, or zero for no date.
func startOfDay(flag, date string, days int, zone *time.Location) (time.Time, error) {
	if date == "" {
		return time.Time{}, nil
	}
	day, err := time.Parse(time.DateOnly, date)
	if err != nil {
		return day, cli.Usagef("%s must be a date such as 2027-01-31, not %q", flag, date)
	}
	day = day.AddDate(0, 0, days)
	start := time.Date(day.Year(), day.Month(), day.Day(), 0, 0, 0, 0, zone)
	if start.Day() != day.Day() { // summer time skipped midnight
		_, start = start.ZoneBounds()
	}
	return start, nil
}

func entryCells(entry history.Entry) []string {
	origin := strings.TrimSpace(string(entry.Origin) + " " + entry.Operator)
	return append([]string{entry.At.Format(time.DateTime), origin}, rowCells(entry.Difference)...)
}
