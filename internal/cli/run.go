// Package cli holds what all of Espejo's commands share: settings, output and exit codes.
package cli

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/spf13/cobra"

	"github.com/espejo-replica/espejo/internal/settings"
)

// ErrFinding ends a command with exit code 1 and no further message: it has printed what it found.
var ErrFinding = errors.New("a check failed")

type usageError struct{ error }

// Usagef is an error in how a command was called: exit code 2.
func Usagef(format string, args ...any) error { return usageError{fmt.Errorf(format, args...)} }

// Add puts commands under parent. Groups that share a name become one.
func Add(parent *cobra.Command, commands ...*cobra.Command) {
	for _, command := range commands {
		siblings := parent.Commands()
		twin := slices.IndexFunc(siblings, func(c *cobra.Command) bool { return c.Name() == command.Name() })
		if twin < 0 {
			parent.AddCommand(command)
			continue
		}
		Add(siblings[twin], command.Commands()...)
	}
}

// Run executes root and returns the exit code: 0 when all is well, 1 on a finding or a refusal,
// 2 on wrong usage or bad settings.
func Run(ctx context.Context, root *cobra.Command, args []string) int {
	root.SilenceErrors, root.SilenceUsage = true, true
	root.SetArgs(args)
	var began bool
	watch(root, &began)

	command, err := root.ExecuteContextC(ctx)
	if err == nil {
		return 0
	}
	if !errors.Is(err, ErrFinding) {
		root.PrintErrf("%s: %v\n", root.Name(), err)
	}
	if !began || errors.As(err, new(usageError)) {
		root.PrintErrf("Run '%s --help' for usage.\n", command.CommandPath())
		return 2
	}
	if errors.As(err, new(*settings.Problems)) {
		return 2
	}
	return 1
}

// watch notes when a command's own work begins: any error before that is cobra's, about usage.
func watch(command *cobra.Command, began *bool) {
	if work := command.RunE; work != nil {
		command.RunE = func(c *cobra.Command, args []string) error {
			*began = true
			return work(c, args)
		}
	} else if command.HasParent() {
		// Left alone, a group answers a misspelt subcommand with its help and exit code 0.
		command.Args = cobra.NoArgs
		command.RunE = func(c *cobra.Command, _ []string) error {
			c.PrintErr(c.UsageString())
			return errors.New("name one of the commands above")
		}
	}
	for _, child := range command.Commands() {
		watch(child, began)
	}
}
