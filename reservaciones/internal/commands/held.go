package commands

import (
	"errors"
	"fmt"
	"strconv"
	"strings"
	"time"

	"github.com/go-json-experiment/json/jsontext"
	"github.com/spf13/cobra"

	"github.com/espejo-replica/espejo/internal/cli"
	"github.com/espejo-replica/espejo/internal/httpx"
	"github.com/espejo-replica/espejo/reservaciones/internal/held"
	"github.com/espejo-replica/espejo/reservaciones/internal/inbound"
	"github.com/espejo-replica/espejo/reservaciones/internal/payload"
	"github.com/espejo-replica/espejo/reservaciones/internal/store"
)

const notHeld = "nothing is held under this id: give an idReservacionPrivado from `espejo held list`"

func heldCommand(env Env) *cobra.Command {
	group := &cobra.Command{
		Use:   "held",
		Short: "See, apply or drop the front desk's snapshots that were refused",
		Long: "Espejo holds the newest refused snapshot of a reservation, and applies it by itself once the cause is mended.\n" +
			"After 30 days it waits for a person. ID is the front desk's id (idReservacionPrivado).",
		Example: "  espejo held list",
	}
	group.AddCommand(heldListCommand(env), heldShowCommand(env), heldRetryCommand(env), heldDiscardCommand(env))
	return group
}

var heldHeader = []string{"ID", "FOLIO", "MEMBER", "VERSION", "MOTIVO", "SINCE", "APPLIES"}

func heldRow(s held.Summary) []string {
	folio, applies := "-", "by itself"
	if s.Folio != nil {
		folio = strconv.FormatInt(*s.Folio, 10)
	}
	if s.Expired {
		applies = "only by retry"
	}
	return []string{strconv.Itoa(s.Pointer), folio, s.Member, strconv.Itoa(s.Version), s.Motivo, s.Since.Format(time.DateTime), applies}
}

func heldListCommand(env Env) *cobra.Command {
	return cli.WithJSON(&cobra.Command{
		Use:     "list",
		Short:   "List the held snapshots, oldest first",
		Example: "  espejo held list",
		Args:    cobra.NoArgs,
		RunE: env.onChannel(func(command *cobra.Command, _ []string, operator inbound.Operator) error {
			listed, err := held.List(operator.DB.Read(command.Context()), operator.Clock.Now())
			if err != nil {
				return err
			}
			return cli.PrintList(command, listed, "No snapshot is held.", heldHeader, heldRow)
		}),
	})
}

func heldShowCommand(env Env) *cobra.Command {
	var pointer int
	return cli.WithJSON(&cobra.Command{
		Use:     "show ID",
		Short:   "Print a held snapshot, and why it is held",
		Example: "  espejo held show 500123",
		Args:    idArgument(&pointer, 1),
		RunE: env.onChannel(func(command *cobra.Command, _ []string, operator inbound.Operator) error {
			s, err := held.Read(operator.DB.Read(command.Context()), store.Pointer(pointer))
			if errors.Is(err, held.ErrGone) {
				return fmt.Errorf("%d: %s", pointer, notHeld)
			}
			if err != nil {
				return err
			}
			return printHeld(command, s.Summary(operator.Clock.Now()), s.Body)
		}),
	})
}

func printHeld(command *cobra.Command, summary held.Summary, body jsontext.Value) error {
	if cli.WantsJSON(command) {
		return cli.PrintJSON(command.OutOrStdout(), struct {
			held.Summary
			Body jsontext.Value `json:"cuerpo"`
		}{summary, body})
	}
	if err := errors.Join(body.Indent(jsontext.WithIndent("  ")), cli.PrintTable(command.OutOrStdout(), [][]string{heldHeader, heldRow(summary)})); err != nil {
		return err
	}
	command.Printf("\n%s\n\n", cli.Printable(summary.Message))
	for line := range strings.SplitSeq(string(body), "\n") {
		command.Println(cli.Printable(line))
	}
	return nil
}

var retried = map[inbound.Retried]string{
	inbound.Applied:       "applied",
	inbound.AppliedBefore: "nothing is held, and its last held snapshot was applied",
	inbound.Obsolete:      "dropped, since the portal has this version or a later one",
}

func heldRetryCommand(env Env) *cobra.Command {
	command := onEachHeld(env, func(command *cobra.Command, operator inbound.Operator, pointer store.Pointer) (string, error) {
		end, err := operator.Retry(command.Context(), pointer)
		return retried[end], err
	})
	command.Use, command.Short, command.Example = "retry ID...", "Apply held snapshots now, however old", "  espejo held retry 500123 500124"
	command.Long = "Each passes the checks of entrante. If one is still refused, it stays held and the exit code is 1."
	return command
}

func heldDiscardCommand(env Env) *cobra.Command {
	command := onEachHeld(env, func(command *cobra.Command, operator inbound.Operator, pointer store.Pointer) (string, error) {
		return "discarded", operator.Discard(command.Context(), pointer)
	})
	command.Use, command.Short, command.Example = "discard ID...", "Drop held snapshots, so that they are never applied", "  espejo held discard 500123"
	command.Long = "The portal stays without that change until the front desk sends the reservation again. Its incident is resolved."
	return command
}

// onEachHeld is a command that tells how it went with each id. One that fails keeps no other from its turn.
func onEachHeld(env Env, act func(*cobra.Command, inbound.Operator, store.Pointer) (done string, err error)) *cobra.Command {
	var pointers []store.Pointer
	return &cobra.Command{
		Args: cobra.MatchAll(cobra.MinimumNArgs(1), func(_ *cobra.Command, args []string) error {
			for _, arg := range args {
				id, err := parseID(arg)
				if err != nil {
					return err
				}
				pointers = append(pointers, store.Pointer(id))
			}
			return nil
		}),
		RunE: env.onChannel(func(command *cobra.Command, _ []string, operator inbound.Operator) (finding error) {
			for _, pointer := range pointers {
				said, err := act(command, operator, pointer)
				if refusal, refused := errors.AsType[httpx.Refusal](err); refused {
					said = "still held, for " + refusal.Motivo + ": " + payload.Explain(refusal)
				} else if errors.Is(err, held.ErrGone) {
					said = notHeld
				} else if err != nil {
					return fmt.Errorf("stopped at %d: %w", pointer, err)
				}
				if command.Printf("%d: %s\n", pointer, cli.Printable(said)); err != nil {
					finding = cli.ErrFinding
				}
			}
			return finding
		}),
	}
}
