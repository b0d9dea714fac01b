package database_test

import (
	"fmt"
	"sync"
	"testing"
	"testing/fstest"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/espejo-replica/espejo/internal/database"
	"github.com/espejo-replica/espejo/internal/dbtest"
)

// migrations makes a module with one version for each statement.
func migrations(module string, statements ...string) database.Migrations {
	files := fstest.MapFS{}
	for i, statement := range statements {
		for _, dialect := range []string{"mysql", "sqlite"} {
			files[fmt.Sprintf("migrations/%s/%05d_step.sql", dialect, 1+i)] = &fstest.MapFile{Data: []byte("-- +goose Up\n" + statement + ";\n")}
		}
	}
	return database.Migrations{Module: module, Files: files}
}

const (
	createRuns = "CREATE TABLE espejo_runs (n int)"
	addRun     = "INSERT INTO espejo_runs VALUES (1)"
)

func TestCopiesThatStartAtOnceMigrateOnce(t *testing.T) {
	each(t, func(t *testing.T, db *dbtest.Database) {
		var copies sync.WaitGroup
		for i := range 8 {
			pool, module := open(t, db.Config, database.Pool{}), migrations("one", createRuns, addRun)
			if i%2 == 1 {
				module = migrations("other", "UPDATE counter SET n = n + 1")
			}
			copies.Go(func() { assert.NoError(t, pool.Prepare(t.Context(), module)) })
		}
		copies.Wait()
		assert.Equal(t, "1|2", db.Row(t, "SELECT (SELECT COUNT(*) FROM espejo_runs), SUM(n) FROM counter"))
	})
}

func TestAFailedMigrationIsTriedAgainAndAnOlderProgramStillStarts(t *testing.T) {
	each(t, func(t *testing.T, db *dbtest.Database) {
		assert.ErrorContains(t, db.Prepare(t.Context(), migrations("one", createRuns, "INSERT INTO absent VALUES (1)")), "migrate one")
		require.NoError(t, db.Prepare(t.Context(), migrations("one", createRuns, addRun)))
		require.NoError(t, db.Prepare(t.Context(), migrations("one", createRuns)))
		assert.Equal(t, "1", db.Row(t, "SELECT COUNT(*) FROM espejo_runs"))
	})
}

func TestWithoutLeaveToMigrateNothingIsCreated(t *testing.T) {
	each(t, func(t *testing.T, db *dbtest.Database) {
		config, module := db.Config, migrations("one", createRuns)
		config.Migrate = false
		wary := open(t, config, database.Pool{})
		err := wary.Prepare(t.Context(), module)
		assert.ErrorAs(t, err, new(database.SchemaError))
		assert.ErrorContains(t, err, "DB_MIGRAR is false: run the migrate command")
		tables, err := db.Tables(t.Context())
		require.NoError(t, err)
		assert.Equal(t, []string{"counter"}, tables)

		require.NoError(t, db.Prepare(t.Context(), module))
		assert.NoError(t, wary.Prepare(t.Context(), module))
		assert.ErrorAs(t, wary.Prepare(t.Context(), migrations("one", createRuns, addRun)), new(database.SchemaError))
	})
}
