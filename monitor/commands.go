package monitor

import (
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/espejo-replica/espejo/internal/cli"
	"github.com/espejo-replica/espejo/internal/database"
	"github.com/espejo-replica/espejo/internal/incident"
	"github.com/espejo-replica/espejo/internal/portal"
	"github.com/espejo-replica/espejo/monitor/internal/incidents"
)

// Commands gives the commands on the service's own data.
func Commands(env *cli.Env) []*cobra.Command {
	group := &cobra.Command{
		Use: "incidents", Short: "See and answer what needs a person", Example: "  espejo incidents list",
	}
	group.AddCommand(listCommand(env), ackCommand(env), resolveCommand(env), silenceCommand(env), testMailCommand(env))
	return []*cobra.Command{group}
}

func withStore(ctx context.Context, env *cli.Env, work func(*incidents.Store) error) error {
	calendar, err := env.Calendar()
	if err != nil {
		return err
	}
	return portal.Use(ctx, env, needs, func(db *database.DB, _ *portal.Schema) error {
		return work(incidents.NewStore(db, calendar, incidents.Timing{}))
	})
}

func bindFilter(command *cobra.Command, filter *incidents.Filter) {
	command.Flags().StringVar((*string)(&filter.Code), "code", "", "the incidents of this `code`, such as R4")
	command.Flags().StringVar(&filter.Subject, "subject", "", "only those of this `subject`")
}

func listCommand(env *cli.Env) *cobra.Command {
	var filter incidents.Filter
	command := &cobra.Command{
		Use:     "list",
		Short:   "List the unresolved incidents, oldest first",
		Example: "  espejo incidents list\n  espejo incidents list --all --code R4 --json",
		Args:    cobra.NoArgs,
		RunE: func(command *cobra.Command, _ []string) error {
			return withStore(command.Context(), env, func(store *incidents.Store) error { return printIncidents(command, store, filter) })
		},
	}
	bindFilter(command, &filter)
	command.Flags().BoolVar(&filter.All, "all", false, "also the resolved")
	command.Flags().Bool("json", false, "print JSON, with each whole message and its context")
	return command
}

func printIncidents(command *cobra.Command, store *incidents.Store, filter incidents.Filter) error {
	found, err := store.List(command.Context(), filter)
	if err != nil {
		return err
	}
	header := []string{"ID", "CODE", "STATE", "TIMES", "LAST", "SUBJECT", "CAUSE", "MESSAGE"}
	return cli.PrintList(command, found, "No incidents.", header, func(each incidents.Incident) []string {
		return []string{
			strconv.FormatInt(each.ID, 10), string(each.Code), string(each.State), strconv.FormatInt(each.Times, 10),
			each.LastAt.Format(time.DateTime), incident.Cut(each.Subject, 40), incident.Cut(each.Cause, 40), incident.Cut(each.Message, 120),
		}
	})
}

type change func(*incidents.Store, context.Context, incidents.Filter) (int, error)

func ackCommand(env *cli.Env) *cobra.Command {
	return changeCommand(env, "acknowledged", (*incidents.Store).Acknowledge, &cobra.Command{
		Use:     "ack ID...",
		Short:   "Say that someone is on an incident, which stops its reminders",
		Example: "  espejo incidents ack 41\n  espejo incidents ack --code R4 --dry-run",
	})
}

func resolveCommand(env *cli.Env) *cobra.Command {
	return changeCommand(env, "resolved", (*incidents.Store).Resolve, &cobra.Command{
		Use:     "resolve ID...",
		Short:   "Close an incident; if it happens again it is a new one",
		Example: "  espejo incidents resolve 41 42\n  espejo incidents resolve --code E12",
	})
}

// changeCommand makes command apply a change to the incidents that its ids or its flags name.
func changeCommand(env *cli.Env, done string, apply change, command *cobra.Command) *cobra.Command {
	var (
		filter incidents.Filter
		dryRun bool
	)
	bindFilter(command, &filter)
	command.Flags().BoolVar(&dryRun, "dry-run", false, "list the incidents and change nothing")
	command.RunE = func(command *cobra.Command, args []string) (err error) {
		if filter.IDs, err = parseIDs(args); err != nil {
			return err
		}
		if (len(args) == 0) == (filter.Code == "") || filter.Code == "" && filter.Subject != "" {
			return cli.Usagef("name the incidents either by id or with --code, which --subject narrows")
		}
		ctx := command.Context()
		return withStore(ctx, env, func(store *incidents.Store) error {
			if err := requireUnresolved(ctx, store, filter.IDs); err != nil {
				return err
			}
			if dryRun {
				return printIncidents(command, store, filter)
			}
			count, err := apply(store, ctx, filter)
			if err == nil {
				command.Printf("Incidents %s: %d\n", done, count)
			}
			return err
		})
	}
	return command
}

func parseIDs(args []string) ([]int64, error) {
	var ids []int64
	for _, arg := range args {
		id, err := strconv.ParseInt(strings.TrimPrefix(arg, "#"), 10, 64)
		if err != nil {
			return nil, cli.Usagef("%q is not an incident's id: `incidents list` shows the ids, and --code takes a code", arg)
		}
		ids = append(ids, id)
	}
	return ids, nil
}

// requireUnresolved refuses all the ids if one is wrong, which is likely a slip of the hand.
func requireUnresolved(ctx context.Context, store *incidents.Store, ids []int64) error {
	if len(ids) == 0 {
		return nil
	}
	found, err := store.List(ctx, incidents.Filter{IDs: ids, All: true})
	if err != nil {
		return err
	}
	for _, id := range ids {
		switch i := slices.IndexFunc(found, func(each incidents.Incident) bool { return each.ID == id }); {
		case i < 0:
			return fmt.Errorf("there is no incident %d, and nothing was changed: `incidents list` shows the ids", id)
		case found[i].State == incidents.Resolved:
			return fmt.Errorf("incident %d is already resolved, and nothing was changed", id)
		}
	}
	return nil
}

func silenceCommand(env *cli.Env) *cobra.Command {
	var span time.Duration
	silence := func(store *incidents.Store, ctx context.Context, filter incidents.Filter) (int, error) {
		if filter.Code != "" {
			return store.SilenceCode(ctx, filter.Code, filter.Subject, span)
		}
		return store.Silence(ctx, filter, span)
	}
	command := changeCommand(env, "whose silence changed", silence, &cobra.Command{
		Use:   "silence [ID...]",
		Short: "Hold back an incident's mail for a while",
		Long: "Holds back mail for a while; what is unresolved and untold by then is mailed. With --code the silence\n" +
			"also covers incidents yet to come. It never shortens a longer silence: lift that first, with --for 0,\n" +
			"which lifts only the silence of that id, that code, or that code and subject.\n" +
			"With no id and no flag, it lists the codes that are silenced.",
		Example: "  espejo incidents silence 41 --for 8h\n" +
			"  espejo incidents silence --code E10 --subject catalogos --for 30m\n" +
			"  espejo incidents silence --code E10 --subject catalogos --for 0",
	})
	command.Flags().DurationVar(&span, "for", 24*time.Hour, "how long, such as 30m or 72h; 0 lifts a silence")
	command.Flags().Bool("json", false, "list the silenced codes as JSON")
	run := command.RunE
	command.RunE = func(command *cobra.Command, args []string) error {
		if span < 0 {
			return cli.Usagef("--for cannot be negative")
		}
		if len(args) > 0 || slices.ContainsFunc([]string{"code", "subject", "for"}, command.Flags().Changed) {
			return run(command, args)
		}
		return withStore(command.Context(), env, func(store *incidents.Store) error { return printRules(command, store) })
	}
	return command
}

func printRules(command *cobra.Command, store *incidents.Store) error {
	rules, err := store.Rules(command.Context())
	if err != nil {
		return err
	}
	return cli.PrintList(command, rules, "No code is silenced. To silence something, give an incident's id or --code.",
		[]string{"CODE", "SUBJECT", "UNTIL"},
		func(rule incidents.Rule) []string {
			return []string{string(rule.Code), rule.Subject, rule.Until.Format(time.DateTime)}
		})
}
