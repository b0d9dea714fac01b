package desk

import (
	"fmt"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/spf13/cobra"

	"github.com/espejo-replica/espejo/gateway/client/catalogos"
	"github.com/espejo-replica/espejo/internal/cli"
)

type sendFlags struct {
	options                          catalogos.Options
	allowRetire, watch, dryRun, json bool
	interval                         time.Duration
}

func sendCommand(env *cli.Env) *cobra.Command {
	flags := sendFlags{options: catalogos.Options{Origin: "espejo catalog send"}}
	command := &cobra.Command{
		Use:   "send SOURCE",
		Short: "Make the portal's catalogues equal to the front desk's",
		Long:  "Make the portal's catalogues, and its prices from this year on, equal to the front desk's.\n\n" + sourceHelp,
		Example: "  espejo catalog send catalog.json\n" +
			"  espejo catalog send mysql --watch",
		Args: cobra.ExactArgs(1),
		RunE: func(command *cobra.Command, args []string) error {
			if flags.interval <= 0 {
				return cli.Usagef("--interval must be above zero, such as 30s")
			}
			return withSender(command, env, args[0], func(sender *catalogos.Sender) error { return flags.run(command, sender) })
		},
	}
	command.Flags().BoolVar(&flags.options.Force, "force", false, "apply it even if the portal takes it for an earlier snapshot")
	command.Flags().BoolVar(&flags.options.Repair, "repair", false, "also mend rows that were changed behind the channel")
	command.Flags().BoolVar(&flags.allowRetire, "allow-retire", false, "let it switch off or delete more than half of a list")
	command.Flags().BoolVar(&flags.watch, "watch", false, "keep running, and send on each change and at New Year")
	command.Flags().DurationVar(&flags.interval, "interval", 5*time.Second, "how often --watch looks")
	command.Flags().BoolVar(&flags.dryRun, "dry-run", false, "list the rows that it would write, and write none")
	command.Flags().BoolVar(&flags.json, "json", false, "print JSON, one line for each send")
	command.MarkFlagsMutuallyExclusive("watch", "dry-run")
	return command
}

func (f sendFlags) run(command *cobra.Command, sender *catalogos.Sender) error {
	sender.Options, sender.AllowRetire = f.options, f.allowRetire
	switch {
	case f.dryRun:
		comparison, err := sender.Preview(command.Context())
		if err != nil {
			return err
		}
		return printComparison(command, comparison, f.json, "Nothing would be written.", "Nothing was written.")
	case f.watch:
		f.keepSending(command, sender)
		return nil
	default:
		result, err := sender.Send(command.Context())
		if err == nil {
			command.Println(f.describe(result))
		}
		return err
	}
}

func (f sendFlags) keepSending(command *cobra.Command, sender *catalogos.Sender) {
	var lastFault string
	sender.Watch(command.Context(), f.interval, func(result catalogos.Result, err error) {
		if err == nil {
			lastFault = ""
			command.Println(f.describe(result))
		} else if fault := ExplainSend(err).Error(); fault != lastFault {
			lastFault = fault
			command.PrintErrln("Still watching, after:", fault)
		}
	})
}

func (f sendFlags) describe(result catalogos.Result) string {
	switch {
	case f.json:
		line, _ := json.Marshal(result) // numbers, booleans and a hash
		return string(line)
	case result.Applied:
		return fmt.Sprintf("Applied %s, prices from %d: %s.", result.Hash, result.FromYear, summarize(result.Summary))
	case result.Drifted:
		return fmt.Sprintf("No change: the portal has %s sealed, but its rows were changed behind the channel.\n"+
			"`espejo catalog verify` lists them, and `espejo catalog send --repair` mends them.", result.Hash)
	default:
		return fmt.Sprintf("No change: the portal already has %s.", result.Hash)
	}
}

func summarize(s catalogos.Summary) string {
	return fmt.Sprintf("%d inserted, %d updated, %d switched off, %d deleted", s.Inserted, s.Updated, s.Retired, s.Deleted)
}

func compareCommand(env *cli.Env) *cobra.Command {
	command := &cobra.Command{
		Use:   "verify SOURCE",
		Short: "List the rows in which the portal's catalogues differ from the front desk's",
		Long: "List the rows in which the portal's catalogues differ from the front desk's, and exit 1 if there are any.\n" +
			"It changes nothing.\n\n" + sourceHelp,
		Example: "  espejo catalog verify catalog.json",
		Args:    cobra.ExactArgs(1),
		RunE: func(command *cobra.Command, args []string) error {
			return withSender(command, env, args[0], func(sender *catalogos.Sender) error {
				comparison, err := sender.Verify(command.Context())
				if err == nil {
					err = printComparison(command, comparison, cli.WantsJSON(command),
						"The portal's catalogues equal the source.", "`espejo catalog send --repair` writes exactly these.")
				}
				if err == nil && comparison.Summary.Total() > 0 {
					return cli.ErrFinding
				}
				return err
			})
		},
	}
	return cli.WithJSON(command)
}

func withSender(command *cobra.Command, env *cli.Env, sourceName string, work func(*catalogos.Sender) error) error {
	c, err := connect(command, env)
	if err != nil {
		return err
	}
	defer c.Close()
	calendar, err := env.Calendar()
	if err != nil {
		return err
	}
	source, release, err := openSource(command, env, sourceName)
	if err != nil {
		return err
	}
	defer release()
	return ExplainSend(work(&catalogos.Sender{Client: c, Source: source, Now: calendar.Now}))
}
