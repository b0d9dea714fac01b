package commands

import (
	"cmp"
	"errors"
	"fmt"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"github.com/espejo-replica/espejo/internal/cli"
	"github.com/espejo-replica/espejo/reservaciones/internal/operator"
	"github.com/espejo-replica/espejo/reservaciones/internal/rules"
)

func rulesCommand(env Env) *cobra.Command {
	group := &cobra.Command{Use: "rules", Short: "Decide what sells online", Example: "  espejo rules list"}
	group.AddCommand(addRuleCommand(env), listRulesCommand(env), removeRuleCommand(env))
	return group
}

func addRuleCommand(env Env) *cobra.Command {
	var (
		scope    rules.Scope
		limits   rules.Limits
		weekdays string
		opens    int
	)
	numbers := []struct {
		name, usage string
		value       *int
	}{
		{"room-type", "the idTipoHabitacion that it covers; all, if left out", &scope.RoomType},
		{"min-nights", "the shortest stay", &limits.MinNights}, {"max-nights", "the longest stay", &limits.MaxNights},
		{"max-guests", "the most adults and children in one room", &limits.MaxGuests},
		{"rooms-per-member", "the most rooms that one member may have on a night", &limits.RoomsPerMember},
		{"keep", "the rooms of each type that are kept for reception", &limits.Keep},
	}
	command := &cobra.Command{
		Use:     "add",
		Short:   "Add a rule, which binds every online stay that has one of its nights",
		Example: "  espejo rules add --closed --from 2027-12-24 --to 2027-12-31\n  espejo rules add --room-type 1 --weekdays fri,sat --min-nights 2",
		Args:    cobra.NoArgs,
		RunE: env.asOperator(func(command *cobra.Command, by operator.Operator) (err error) {
			for _, number := range numbers {
				if command.Flags().Changed(number.name) && *number.value < 1 {
					return cli.Usagef("--%s must be 1 or more", number.name)
				}
			}
			if scope.Weekdays, err = rules.ParseWeekdays(weekdays); err != nil {
				return cli.Usagef("--weekdays: %w", err)
			}
			if command.Flags().Changed("opens-days") {
				limits.OpensDays = &opens
			}
			added, err := rules.Add(command.Context(), by, scope, limits)
			if flaw, flawed := errors.AsType[rules.FlawError](err); flawed && flaw != rules.ErrNoRoomType {
				return cli.Usagef("%w", err)
			} else if err != nil {
				return err
			} else if cli.WantsJSON(command) {
				return cli.PrintJSON(command.OutOrStdout(), added)
			}
			command.Printf("Rule %d is in force: %s.\n", added.ID, describeLimits(added.Limits))
			return nil
		}),
	}
	flags := command.Flags()
	for _, number := range numbers {
		flags.IntVar(number.value, number.name, 0, number.usage)
	}
	flags.StringVar(&scope.From, "from", "", "the `date` of its first night")
	flags.StringVar(&scope.To, "to", "", "the `date` of its last night")
	flags.StringVar(&weekdays, "weekdays", "", "only the nights of these `days`, such as fri,sat")
	flags.BoolVar(&limits.Closed, "closed", false, "sell nothing")
	flags.IntVar(&opens, "opens-days", 0, "sell a night only from this many days before it")
	return cli.WithJSON(command)
}

func describeLimits(l rules.Limits) string {
	var said []string
	say := func(holds bool, format string, args ...any) {
		if holds {
			said = append(said, fmt.Sprintf(format, args...))
		}
	}
	say(l.Closed, "closed")
	say(l.MinNights > 0, "min-nights %d", l.MinNights)
	say(l.MaxNights > 0, "max-nights %d", l.MaxNights)
	say(l.MaxGuests > 0, "max-guests %d", l.MaxGuests)
	say(l.OpensDays != nil, "opens-days %s", orDash(l.OpensDays))
	say(l.RoomsPerMember > 0, "rooms-per-member %d", l.RoomsPerMember)
	say(l.Keep > 0, "keep %d", l.Keep)
	return strings.Join(said, ", ")
}

func listRulesCommand(env Env) *cobra.Command {
	var all bool
	command := &cobra.Command{
		Use:     "list",
		Short:   "List the rules, with who added each",
		Example: "  espejo rules list --all",
		Args:    cobra.NoArgs,
		RunE: env.asOperator(func(command *cobra.Command, by operator.Operator) error {
			found, err := rules.List(by.DB.Read(command.Context()), all)
			if err != nil {
				return err
			}
			header := []string{"RULE", "ROOM TYPE", "FROM", "TO", "WEEKDAYS", "SAYS", "ADDED", "REMOVED"}
			return cli.PrintList(command, found, "There are no rules.", header, func(r rules.Rule) []string {
				roomType := "all"
				if r.RoomType != 0 {
					roomType = strconv.Itoa(r.RoomType)
				}
				return []string{
					strconv.Itoa(r.ID), roomType, cmp.Or(r.From, "-"), cmp.Or(r.To, "-"), cmp.Or(strings.Join(r.Weekdays.Names(), ","), "all"),
					describeLimits(r.Limits), r.AddedAt + " " + r.AddedBy, cmp.Or(strings.TrimSpace(r.RemovedAt+" "+r.RemovedBy), "-"),
				}
			})
		}),
	}
	command.Flags().BoolVar(&all, "all", false, "list the removed ones too")
	return cli.WithJSON(command)
}

func removeRuleCommand(env Env) *cobra.Command {
	var id int
	return &cobra.Command{
		Use:     "remove ID",
		Short:   "End a rule",
		Example: "  espejo rules remove 3",
		Args:    idArgument(&id, 1),
		RunE: env.asOperator(func(command *cobra.Command, by operator.Operator) error {
			err := rules.Remove(command.Context(), by, id)
			if err == nil {
				command.Printf("Rule %d is removed.\n", id)
			}
			return err
		}),
	}
}
