package portal

import (
	"context"
	"errors"

	"github.com/espejo-replica/espejo/internal/cli"
	"github.com/espejo-replica/espejo/internal/database"
)

// Open gives a command its database, prepared as the service would prepare it. The caller closes it.
func Open(ctx context.Context, env *cli.Env, needs Needs) (*database.DB, *Schema, error) {
	config, err := cli.Config[database.Config](env)
	if err != nil {
		return nil, nil, err
	}
	db, err := database.Open(config, database.Pool{Patient: true})
	if err != nil {
		return nil, nil, err
	}
	schema := NewSchema(db, needs)
	if err := schema.Prepare(ctx); err != nil {
		return nil, nil, errors.Join(err, db.Close())
	}
	return db, schema, nil
}
