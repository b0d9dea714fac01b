// Package report prints the summary that the monitor mails each week, for any number of days.
package report

import (
	"context"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/espejo-replica/espejo/internal/app"
	"github.com/espejo-replica/espejo/internal/cli"
	"github.com/espejo-replica/espejo/internal/database"
	"github.com/espejo-replica/espejo/internal/portal"
	"github.com/espejo-replica/espejo/internal/summary"
)

// Command returns `report`, for an installation of these services.
func Command(env *cli.Env, services ...app.Service) *cobra.Command {
	var days int
	command := &cobra.Command{
		Use:     "report",
		Short:   "Sum up the last days: reservations, payments, prices, incidents and what still waits",
		Long:    "Prints what the weekly summary says, in Spanish, for today and the days before it. It reads the database, so no service needs to run.",
		Example: "  espejo report --days 7",
		Args:    cobra.NoArgs,
		RunE: func(command *cobra.Command, _ []string) error {
			if days < 1 || days > summary.MostDays {
				return cli.Usagef("--days must be from 1 to %d", summary.MostDays)
			}
			report, err := read(command.Context(), env, services, days)
			if err != nil {
				return err
			}
			if cli.WantsJSON(command) {
				return cli.PrintJSON(command.OutOrStdout(), report)
			}
			command.Print(report.Text())
			return nil
		},
	}
	command.Flags().IntVar(&days, "days", 7, "how many days to cover, today included")
	return cli.WithJSON(command)
}

func read(ctx context.Context, env *cli.Env, services []app.Service, days int) (summary.Report, error) {
	calendar, err := env.Calendar()
	if err != nil {
		return summary.Report{}, err
	}
	now := calendar.Now()
	report := summary.Ending(now, days)
	for _, service := range app.Enabled(env.Source, services) {
		if service.Summarize == nil {
			continue
		}
		if err := portal.Use(ctx, env, service.Needs, func(db *database.DB, _ *portal.Schema) error {
			return service.Summarize(db.Read(ctx), now, &report)
		}); err != nil {
			return report, fmt.Errorf("%s: %w", service.Name, err)
		}
	}
	return report, nil
}
