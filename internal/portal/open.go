package portal

import (
	"context"

	"github.com/spf13/cobra"

	"github.com/espejo-replica/espejo/internal/cli"
	"github.com/espejo-replica/espejo/internal/database"
)

// Use lends a command its database, prepared as the service would prepare it.
func Use(ctx context.Context, env *cli.Env, needs Needs, work func(*database.DB, *Schema) error) error {
	config, err := cli.Config[database.Config](env)
	if err != nil {
		return err
	}
	db, err := database.Open(config, database.Pool{Patient: true})
	if err != nil {
		return err
	}
	defer db.Close()
	schema := NewSchema(db, needs)
	if schema.Clock, err = env.Calendar(); err != nil {
		return err
	}
	schema.Guide(db)
	if err := schema.Prepare(ctx); err != nil {
		return err
	}
	return work(db, schema)
}

// RunE makes a command's RunE of work that needs the database.
func RunE(env *cli.Env, needs Needs, work func(*cobra.Command, []string, *database.DB) error) func(*cobra.Command, []string) error {
	return func(command *cobra.Command, args []string) error {
		return Use(command.Context(), env, needs, func(db *database.DB, _ *Schema) error { return work(command, args, db) })
	}
}
