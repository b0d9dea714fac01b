package app

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/spf13/cobra"

	"github.com/espejo-replica/espejo/internal/cli"
	"github.com/espejo-replica/espejo/internal/database"
	"github.com/espejo-replica/espejo/internal/portal"
)

func migrateCommand(program string, env *cli.Env, services []Service) *cobra.Command {
	var createPortal bool
	command := &cobra.Command{
		Use:     "migrate",
		Short:   "Bring Espejo's own tables up to date",
		Long:    "Brings the espejo_* tables up to date, whatever DB_MIGRAR says. It never alters a table of the portal.",
		Example: "  " + program + " migrate",
		Args:    cobra.NoArgs,
		RunE: func(command *cobra.Command, _ []string) error {
			config, err := cli.Config[database.Config](env)
			if err != nil {
				return err
			}
			config.Migrate = true
			db, err := database.Open(config, database.Pool{Patient: true})
			if err != nil {
				return err
			}
			defer db.Close()
			if createPortal {
				if err := portal.CreateMissing(command.Context(), db); err != nil {
					return err
				}
			}
			enabled := Enabled(env.Source, services)
			for _, service := range services {
				inUse := slices.ContainsFunc(enabled, func(other Service) bool { return other.Name == service.Name })
				if failure := migrate(command.Context(), db, service, inUse); failure != nil {
					err = errors.Join(err, fmt.Errorf("%s: %w", service.Name, failure))
					continue
				}
				command.Printf("%s: up to date\n", service.Name)
			}
			return err
		},
	}
	command.Flags().BoolVar(&createPortal, "portal", false, "also create the portal's tables that are missing")
	return command
}

// migrate does not ask for the portal tables of a channel that is switched off.
func migrate(ctx context.Context, db *database.DB, service Service, inUse bool) error {
	if !inUse {
		return db.Prepare(ctx, service.Needs.Migrations)
	}
	return portal.NewSchema(db, service.Needs).Prepare(ctx)
}
