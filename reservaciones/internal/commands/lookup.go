package commands

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/espejo-replica/espejo/internal/cli"
	"github.com/espejo-replica/espejo/internal/database"
	"github.com/espejo-replica/espejo/reservaciones/internal/backoffice"
	"github.com/espejo-replica/espejo/reservaciones/internal/store"
)

var numberingNames = map[backoffice.Numbering]string{
	backoffice.Folio: "folio", backoffice.Private: "private id", backoffice.Portal: "portal id", backoffice.Mark: "mark",
}

func showReservationCommand(env Env) *cobra.Command {
	var number int
	command := &cobra.Command{
		Use:   "show NUMBER",
		Short: "Show a reservation and its history",
		Long: "Prints a reservation with its detail, payments, mark, held snapshot, requests and history.\n" +
			"NUMBER is tried as a folio, a private id, a portal id and a mark, unless a flag says which it is.\n" +
			"If it names no reservation, or several, the exit code is 1.",
		Example: "  espejo reservations show 70412\n  espejo reservations show --private 500123 --json",
		Args:    idArgument(&number, 1),
		RunE: env.onDatabase(func(command *cobra.Command, _ []string, db *database.DB) error {
			now, err := env.Calendar()
			if err != nil {
				return err
			}
			numberings := chosenNumberings(command)
			found, err := backoffice.Find(command.Context(), db, now.Now(), number, numberings...)
			switch {
			case err != nil:
				return err
			case len(found) == 0:
				return fmt.Errorf("no reservation has the %s %d", nameNumberings(numberings, " or "), number)
			case len(found) > 1:
				return printMatches(command, number, found)
			case cli.WantsJSON(command):
				return cli.PrintJSON(command.OutOrStdout(), found[0])
			}
			return printDossier(command.OutOrStdout(), found[0])
		}),
	}
	var flags []string
	for _, numbering := range backoffice.Numberings {
		command.Flags().Bool(string(numbering), false, "NUMBER is a "+numberingNames[numbering])
		flags = append(flags, string(numbering))
	}
	command.MarkFlagsMutuallyExclusive(flags...)
	return cli.WithJSON(command)
}

func chosenNumberings(command *cobra.Command) []backoffice.Numbering {
	for _, numbering := range backoffice.Numberings {
		if chosen, _ := command.Flags().GetBool(string(numbering)); chosen {
			return []backoffice.Numbering{numbering}
		}
	}
	return backoffice.Numberings
}

func nameNumberings(numberings []backoffice.Numbering, separator string) string {
	names := make([]string, len(numberings))
	for i, numbering := range numberings {
		names[i] = numberingNames[numbering]
	}
	return strings.Join(names, separator)
}

var summaryHeader = []string{"FOLIO", "PRIVATE ID", "PORTAL ID", "MEMBER", "STATE", "ARRIVAL", "DEPARTURE", "TOTAL"}

func summaryRow(s backoffice.Summary) []string {
	return []string{orDash(s.Folio), orDash(s.Pointer), orDash(s.ID), orDash(s.Member), orDash(s.State), orDash(s.Arrival), orDash(s.Departure), orDash(s.Amount)}
}

func printMatches(command *cobra.Command, number int, found []backoffice.Dossier) error {
	type match struct {
		backoffice.Summary
		FoundAs []backoffice.Numbering `json:"coincide"`
	}
	matches := make([]match, len(found))
	for i, d := range found {
		matches[i] = match{d.Summary, d.FoundAs}
	}
	err := cli.PrintList(command, matches, "", append([]string{strconv.Itoa(number) + " IS ITS"}, summaryHeader...), func(m match) []string {
		return append([]string{nameNumberings(m.FoundAs, ", ")}, summaryRow(m.Summary)...)
	})
	if err != nil {
		return err
	}
	if cli.WantsJSON(command) {
		return cli.ErrFinding
	}
	return fmt.Errorf("%d names %d reservations: pick one with --folio, --private, --portal or --mark", number, len(found))
}

var reservationStates = []string{store.Pending, store.Reserved, store.Cancelled, store.Rejected}

func listReservationsCommand(env Env) *cobra.Command {
	var filter backoffice.Filter
	command := &cobra.Command{
		Use:     "list",
		Short:   "List the portal's reservations, latest arrival first",
		Example: "  espejo reservations list --member 1001 --from 2027-03-01 --to 2027-03-31 --state Reservado",
		Args:    cobra.MatchAll(cobra.NoArgs, func(*cobra.Command, []string) error { return checkFilter(&filter) }),
		RunE: env.onDatabase(func(command *cobra.Command, _ []string, db *database.DB) error {
			found, more, err := backoffice.List(command.Context(), db, filter)
			if err != nil {
				return err
			}
			if more {
				defer command.PrintErrf("These are the first %d. Narrow the search, or give --limit 0 for all.\n", filter.Limit)
			}
			return cli.PrintList(command, found, "No reservation matches.", summaryHeader, summaryRow)
		}),
	}
	command.Flags().StringVar(&filter.Member, "member", "", "only those of this member `number`")
	command.Flags().StringVar(&filter.From, "from", "", "only stays that end on this `date` or later")
	command.Flags().StringVar(&filter.To, "to", "", "only stays that begin on this `date` or earlier")
	command.Flags().StringVar(&filter.State, "state", "", "only those in this `state`: "+strings.Join(reservationStates, ", "))
	command.Flags().IntVar(&filter.Limit, "limit", 1000, "list this many at most; 0 lists all")
	return cli.WithJSON(command)
}

// checkFilter also spells the state as the portal does.
func checkFilter(filter *backoffice.Filter) error {
	for _, date := range []string{filter.From, filter.To} {
		if _, err := time.Parse(time.DateOnly, date); date != "" && err != nil {
			return cli.Usagef("%q is not a date: write it like 2027-03-12", date)
		}
	}
	state := slices.IndexFunc(reservationStates, func(state string) bool { return strings.EqualFold(state, filter.State) })
	switch {
	case filter.To != "" && filter.To < filter.From:
		return cli.Usagef("--to is before --from")
	case filter.Limit < 0:
		return cli.Usagef("--limit must be 0 or more")
	case state >= 0:
		filter.State = reservationStates[state]
	case filter.State != "":
		return cli.Usagef("%q is not a state: give one of %s", filter.State, strings.Join(reservationStates, ", "))
	}
	return nil
}
