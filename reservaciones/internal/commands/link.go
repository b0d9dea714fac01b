package commands

import (
	"fmt"
	"io"
	"os"

	"github.com/spf13/cobra"

	"github.com/espejo-replica/espejo/internal/cli"
	"github.com/espejo-replica/espejo/internal/textfile"
	"github.com/espejo-replica/espejo/reservaciones/internal/desklist"
	"github.com/espejo-replica/espejo/reservaciones/internal/inbound"
	"github.com/espejo-replica/espejo/reservaciones/internal/store"
)

type linker struct {
	env             Env
	link            inbound.Link
	list            string
	dates           textfile.DateOrder
	replace, dryRun bool
}

func linkCommand(env Env) *cobra.Command {
	l := linker{env: env}
	command := &cobra.Command{
		Use:   "link {PORTAL_ID PRIVATE_ID | --list FILE}",
		Short: "Give the front desk's id to a reservation that lacks it, so that it gets no twin",
		Long: `Makes the front desk the master of the reservation at version 0. Have the front desk send it afterwards.
It refuses a private id that is in use, a reservation with a pointer or an open mark, and a hold.

FILE (- is standard input) is the front desk's list, as CSV with the columns id, member, arrival and departure.
The pairs whose member and dates are unique on both sides are linked. The exit code is 1 if any is left in doubt.`,
		Example: "  espejo reservations link 4821 500123\n  espejo reservations link --list reservaciones.csv --dry-run\n" +
			"  espejo reservations link 4821 500123 --replace",
		Args: l.readArguments,
		RunE: env.onChannel(func(command *cobra.Command, _ []string, operator inbound.Operator) error {
			if l.list != "" {
				return l.linkList(command, operator)
			}
			return l.linkOne(command, operator)
		}),
	}
	command.Flags().StringVar(&l.list, "list", "", "link by the front desk's list in `FILE`")
	command.Flags().Var(&l.dates, "dates", "dmy or mdy, for a list whose dates could be either")
	command.Flags().BoolVar(&l.replace, "replace", false, "cancel the twin that a snapshot has already created under PRIVATE_ID")
	command.Flags().BoolVar(&l.dryRun, "dry-run", false, "check and list, and change nothing")
	return cli.WithJSON(command)
}

func (l *linker) readArguments(_ *cobra.Command, args []string) (err error) {
	switch {
	case l.list != "" && len(args) == 0 && !l.replace:
		return nil
	case l.list != "":
		return cli.Usagef("--list takes no ids and no --replace: a twin is replaced one at a time")
	case len(args) != 2:
		return cli.Usagef("give the portal's id and the front desk's, or --list FILE")
	}
	if l.link.ID, err = parseID(args[0]); err != nil {
		return err
	}
	pointer, err := parseID(args[1])
	l.link.Pointer = store.Pointer(pointer)
	return err
}

func (l *linker) linkOne(command *cobra.Command, operator inbound.Operator) error {
	linked, err := operator.Link(command.Context(), l.link, l.replace, l.dryRun)
	if err != nil {
		return err
	}
	if cli.WantsJSON(command) {
		return cli.PrintJSON(command.OutOrStdout(), struct {
			inbound.Link
			Twin int `json:"gemelaCancelada,omitzero"`
		}{l.link, linked.Twin})
	}
	was, verb := linked.Was, "is"
	if l.dryRun {
		verb = "would be"
	}
	command.Printf("Reservation %d (member %s, %s to %s, %s) %s linked to the private id %d.\n",
		was.ID, cli.Printable(was.MemberNumber), was.Arrival, was.Departure, was.State, verb, l.link.Pointer)
	if linked.Twin != 0 {
		command.Printf("Its twin, reservation %d, %s cancelled.\n", linked.Twin, verb)
	}
	if !l.dryRun {
		command.Println("Have the front desk send it again: until then, the portal shows it as it was.")
	}
	return nil
}

func (l *linker) linkList(command *cobra.Command, operator inbound.Operator) error {
	rows, err := l.readList(command)
	if err != nil {
		return fmt.Errorf("nothing was linked: %w", err)
	}
	result, err := operator.LinkList(command.Context(), rows, l.dryRun)
	if err != nil {
		return err
	}
	if cli.WantsJSON(command) {
		err = cli.PrintJSON(command.OutOrStdout(), result)
	} else {
		printPairing(command, result, l.dryRun)
	}
	if err == nil && len(result.Doubts) > 0 {
		return cli.ErrFinding
	}
	return err
}

func (l *linker) readList(command *cobra.Command) (rows []desklist.Row, err error) {
	source := io.NopCloser(command.InOrStdin())
	if l.list != "-" {
		if source, err = os.Open(l.list); err != nil {
			return nil, err
		}
	}
	defer source.Close()
	if rows, err = desklist.Read(textfile.NewReader(source, l.env.Encoding), l.dates); err != nil {
		return nil, fmt.Errorf("%s: %w", l.list, err)
	}
	return rows, nil
}

func printPairing(command *cobra.Command, result inbound.Pairing, dryRun bool) {
	command.Printf("Reservations %s: %d\n", tense(dryRun, "linked"), len(result.Linked))
	for _, link := range result.Linked {
		command.Printf("  portal id %d, private id %d\n", link.ID, link.Pointer)
	}
	command.Printf("Linked before: %d\n", result.Known)
	command.Printf("With no reservation of that member and dates to link: %d\n", len(result.Missing))
	if len(result.Doubts) > 0 {
		command.Printf("In doubt: %d. Settle each before the front desk sends it:\n", len(result.Doubts))
	}
	for _, doubt := range result.Doubts {
		command.Printf("  private id %d: %s\n", doubt.Pointer, doubt.Reason)
	}
	if len(result.Linked) > 0 && !dryRun {
		command.Println("Have the front desk send the linked ones: until then, the portal shows them as they were.")
	}
}
