package commands

import (
	"github.com/spf13/cobra"

	"github.com/espejo-replica/espejo/internal/cli"
	"github.com/espejo-replica/espejo/reservaciones/internal/inbound"
)

func reservationsCommand(env Env) *cobra.Command {
	group := &cobra.Command{Use: "reservations", Short: "Check and mend replicated reservations", Example: "  espejo reservations handover --dry-run"}
	group.AddCommand(
		showReservationCommand(env), listReservationsCommand(env), driftCommand(env), forgetCommand(env),
		handoverCommand(env), rewindCommand(env), moveCommand(env), linkCommand(env), unlinkCommand(env),
	)
	return group
}

func handoverCommand(env Env) *cobra.Command {
	var dryRun bool
	command := &cobra.Command{
		Use:   "handover",
		Short: "Pass mastery of replicated reservations to the front desk",
		Long: "Makes the front desk the master of the reservations that it accepted while the reverse channel was off.\n" +
			"Those whose private id is unknown cannot be passed: they are listed, and the exit code is 1.",
		Example: "  espejo reservations handover --dry-run",
		Args:    cobra.NoArgs,
		RunE: env.onChannel(func(command *cobra.Command, _ []string, operator inbound.Operator) error {
			result, err := operator.HandOver(command.Context(), dryRun)
			if err != nil {
				return err
			}
			if cli.WantsJSON(command) {
				err = cli.PrintJSON(command.OutOrStdout(), result)
			} else {
				printHandover(command, result, dryRun)
			}
			if err == nil && len(result.WithoutPointer) > 0 {
				return cli.ErrFinding
			}
			return err
		}),
	}
	command.Flags().BoolVar(&dryRun, "dry-run", false, "count and list, and change nothing")
	return cli.WithJSON(command)
}

func printHandover(command *cobra.Command, result inbound.Handover, dryRun bool) {
	command.Printf("Reservations %s to the front desk: %d\n", tense(dryRun, "passed"), result.Passed)
	if len(result.WithoutPointer) == 0 {
		return
	}
	command.Println("These were replicated but have no private id, so a snapshot of one would make a twin.")
	command.Println("Give each its id with `espejo reservations link`:")
	for _, id := range result.WithoutPointer {
		command.Printf("  idReservacion %d\n", id)
	}
}

func tense(dryRun bool, done string) string {
	if dryRun {
		return "that would be " + done
	}
	return done
}

func rewindCommand(env Env) *cobra.Command {
	var dryRun bool
	command := &cobra.Command{
		Use:   "rewind",
		Short: "Forget the applied versions, after the front desk's database was restored",
		Long: "Sets version 0 and no hash on every reservation that the front desk masters, so that its next snapshot applies.\n" +
			"It drops every held snapshot too. Pause the sender first, and have it send everything again afterwards.",
		Example: "  espejo reservations rewind --dry-run",
		Args:    cobra.NoArgs,
		RunE: env.onChannel(func(command *cobra.Command, _ []string, operator inbound.Operator) error {
			result, err := operator.Rewind(command.Context(), dryRun)
			if err != nil {
				return err
			}
			if cli.WantsJSON(command) {
				return cli.PrintJSON(command.OutOrStdout(), result)
			}
			command.Printf("Reservations %s: %d\n", tense(dryRun, "rewound"), result.Rewound)
			if result.Dropped > 0 {
				command.Printf("Held snapshots %s: %d\n", tense(dryRun, "dropped"), result.Dropped)
			}
			return nil
		}),
	}
	command.Flags().BoolVar(&dryRun, "dry-run", false, "count, and change nothing")
	return cli.WithJSON(command)
}

func moveCommand(env Env) *cobra.Command {
	var pointer int
	return &cobra.Command{
		Use:   "move ID MEMBER",
		Short: "Give a reservation to another member",
		Long: "Answers incident E2 when the front desk really changed the reservation's member.\n" +
			"ID is the front desk's id (idReservacionPrivado), and MEMBER the new membresiaNo.",
		Example: "  espejo reservations move 500123 1002",
		Args:    idArgument(&pointer, 2),
		RunE: env.onChannel(func(command *cobra.Command, args []string, operator inbound.Operator) error {
			id, err := operator.Move(command.Context(), pointer, args[1])
			if err == nil {
				command.Printf("Reservation %d (portal id %d) now belongs to member %s. If a snapshot of it is held, Espejo applies it by itself.\n", pointer, id, cli.Printable(args[1]))
			}
			return err
		}),
	}
}

func unlinkCommand(env Env) *cobra.Command {
	var pointer int
	return &cobra.Command{
		Use:   "unlink ID",
		Short: "Free a private id that now names another reservation",
		Long: "Answers incident E2 when a restored front desk reused an id (idReservacionPrivado).\n" +
			"The portal's reservation is kept for its member, and the snapshot that is held under that id makes a new one.",
		Example: "  espejo reservations unlink 500123",
		Args:    idArgument(&pointer, 1),
		RunE: env.onChannel(func(command *cobra.Command, _ []string, operator inbound.Operator) error {
			id, err := operator.Unlink(command.Context(), pointer)
			if err == nil {
				command.Printf("Private id %d is free. If a snapshot is held under it, Espejo applies it by itself.\n"+
					"Only the portal now has its reservation %d, so tell the front desk of it.\n", pointer, id)
			}
			return err
		}),
	}
}
