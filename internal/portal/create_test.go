package portal_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/espejo-replica/espejo/internal/database"
	"github.com/espejo-replica/espejo/internal/dbtest"
	"github.com/espejo-replica/espejo/internal/portal"
)

const leftBehind = "CREATE TABLE espejo_portal_en_curso (id int PRIMARY KEY);"

func TestTheManualsGrantIsEnoughToCreate(t *testing.T) {
	dbtest.Slow(t)
	t.Parallel()
	server := dbtest.Options{Accounts: true}.OwnServer(t)

	empty := server.Database(t).As(t, dbtest.ManualGrant)
	require.NoError(t, prepare(t, empty))
	assert.ElementsMatch(t, everyTable, tables(t, empty))

	live := server.Database(t).WithPortal(t).As(t, dbtest.ManualGrant)
	live.Script(t, "DROP TABLE "+portal.Marks)
	require.NoError(t, portal.CreateMissing(t.Context(), live.DB))
	require.NoError(t, prepare(t, live))

	live.Script(t, leftBehind)
	assert.NoError(t, prepare(t, live))
	assert.NoError(t, prepare(t, live.As(t, "SELECT")), "there is nothing to create")
}

func TestACreationThatFailsMidwayIsFinishedOnce(t *testing.T) {
	t.Parallel()
	db := dbtest.MySQL(t)
	// A foreign key's name is the whole database's, so this stops the creation at its last table.
	db.Script(t, `CREATE TABLE a (id int PRIMARY KEY);
		CREATE TABLE b (id int, CONSTRAINT rsv_replicacion_ibfk_1 FOREIGN KEY (id) REFERENCES a (id))`)
	if prepare(t, db) == nil {
		t.Skip("this server names foreign keys for each table apart")
	}
	require.Contains(t, tables(t, db), portal.Reservations)
	db.Script(t, "DROP TABLE b, a")
	require.NoError(t, prepare(t, db))
	assert.ElementsMatch(t, everyTable, tables(t, db))
	assert.Equal(t, "1", db.Row(t, "SELECT idCatalogoReplicacionEstado FROM "+portal.Seal))

	db.Script(t, "DROP TABLE "+portal.Marks)
	assert.ErrorContains(t, prepare(t, db), "lacks table rsv_replicacion")
}

func TestAnOldMarkerDoesNotHideALostTable(t *testing.T) {
	t.Parallel()
	dbtest.Each(t, func(t *testing.T, db *dbtest.Database) {
		db.WithPortal(t).Script(t, leftBehind+"INSERT INTO rsv_extras (extraAlias, extraEstado) VALUES ('Cuna', 'Activo'); DROP TABLE "+portal.Marks)
		assert.ErrorContains(t, prepare(t, db), "lacks table rsv_replicacion")
	})
}

func TestNoPortalIsCreatedBesideOneWithAPrefix(t *testing.T) {
	t.Parallel()
	dbtest.Each(t, func(t *testing.T, db *dbtest.Database) {
		db.Script(t, "CREATE TABLE club_rsv_reservacion (id int)")
		for _, err := range []error{prepare(t, db), portal.CreateMissing(t.Context(), db.DB)} {
			assert.ErrorAs(t, err, new(database.SchemaError))
			assert.ErrorContains(t, err, `prefix "club_"`)
			assert.ErrorContains(t, err, "CREATE VIEW rsv_reservacion AS SELECT * FROM club_rsv_reservacion")
		}
		assert.Equal(t, []string{"club_rsv_reservacion"}, tables(t, db))
	})
}

func TestAStartWithNothingToCreateTakesNoLock(t *testing.T) {
	t.Parallel()
	dbtest.Each(t, func(t *testing.T, db *dbtest.Database) {
		require.NoError(t, prepare(t, db))
		assert.NoError(t, db.Exclusively(t.Context(), func() error { return prepare(t, db) }))
	})
}
