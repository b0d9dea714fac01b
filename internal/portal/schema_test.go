package portal_test

import (
	"slices"
	"strings"
	"sync"
	"testing"
	"testing/fstest"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/espejo-replica/espejo/internal/database"
	"github.com/espejo-replica/espejo/internal/dbtest"
	"github.com/espejo-replica/espejo/internal/portal"
)

func TestMain(m *testing.M) { dbtest.Main(m) }

var (
	migration = &fstest.MapFile{Data: []byte("-- +goose Up\nCREATE TABLE espejo_own (id int);\n")}
	needs     = portal.Needs{
		Tables: []string{
			portal.Members, portal.RoomTypes, portal.Packages, portal.Extras, portal.RoomPrices, portal.PackagePrices, portal.ExtraPrices,
			portal.Seal, portal.Reservations, portal.Rooms, portal.RoomPackages, portal.RoomExtras, portal.Marks,
		},
		Migrations: database.Migrations{Module: "test", Files: fstest.MapFS{"migrations/mysql/1_own.sql": migration, "migrations/sqlite/1_own.sql": migration}},
	}
	everyTable = append([]string{"espejo_own", "espejo_test_migraciones"}, needs.Tables...)
)

func prepare(t *testing.T, db *dbtest.Database) error {
	return portal.NewSchema(db.DB, needs).Prepare(t.Context())
}

func definitions(t *testing.T, db *dbtest.Database) (lines []string) {
	t.Helper()
	for _, table := range needs.Tables {
		lines = append(lines, strings.Split(db.Row(t, "SHOW CREATE TABLE "+table), "\n")...)
	}
	return lines
}

func TestCopiesThatStartAtOnceCreateOnePortal(t *testing.T) {
	t.Parallel()
	dbtest.Each(t, func(t *testing.T, db *dbtest.Database) {
		var copies sync.WaitGroup
		for range 4 {
			copies.Go(func() { assert.NoError(t, prepare(t, db)) })
		}
		copies.Wait()
		assert.ElementsMatch(t, everyTable, tables(t, db))
		assert.Equal(t, "1", db.Row(t, "SELECT idCatalogoReplicacionEstado FROM "+portal.Seal))
	})
}

func TestAnExistingPortalIsNotAltered(t *testing.T) {
	t.Parallel()
	db := dbtest.MySQL(t).WithPortal(t)
	before := append(definitions(t, db), db.Dump(t, needs.Tables...)...)
	require.NoError(t, prepare(t, db))
	require.NoError(t, portal.CreateMissing(t.Context(), db.DB))
	assert.Equal(t, before, append(definitions(t, db), db.Dump(t, needs.Tables...)...))
	assert.ElementsMatch(t, everyTable, tables(t, db))
}

// That is what makes going back to PHP possible from a database that Espejo created.
func TestEspejosTablesAreThePortalsButForTheHotel(t *testing.T) {
	t.Parallel()
	own, existing := dbtest.MySQL(t), dbtest.MySQL(t).WithPortal(t)
	require.NoError(t, prepare(t, own))
	existing.Script(t, "TRUNCATE wd_membresia")
	want := strings.Replace(strings.Join(definitions(t, existing), "\n"), "enum('Hotel 1','Hotel 2')", "varchar(50)", 1)
	assert.Equal(t, want, strings.Join(definitions(t, own), "\n"))
}

func TestACreationThatWasKilledIsFinished(t *testing.T) {
	t.Parallel()
	db := dbtest.MySQL(t).WithPortal(t)
	db.Script(t, "CREATE TABLE espejo_portal_en_curso (id int); DROP TABLE "+portal.Marks)
	require.NoError(t, prepare(t, db))
	assert.ElementsMatch(t, everyTable, tables(t, db))
}

func TestWhatIsMissingIsNamedAndNotCreated(t *testing.T) {
	t.Parallel()
	dbtest.Each(t, func(t *testing.T, db *dbtest.Database) {
		db.WithPortal(t).Script(t, "DROP TABLE rsv_replicacion; ALTER TABLE rsv_reservacion DROP COLUMN reservacionVersionReplica;"+
			"ALTER TABLE rsv_extras DROP COLUMN extraPrecioSocio; ALTER TABLE rsv_extras DROP COLUMN extraPrecioInvitado;"+
			"ALTER TABLE rsv_reservacion DROP COLUMN beneficiarioNombreCompleto")
		before := tables(t, db)
		err := prepare(t, db)
		assert.ErrorAs(t, err, new(database.SchemaError))
		assert.ErrorContains(t, err, "lacks column rsv_reservacion.reservacionVersionReplica, table rsv_replicacion:")
		assert.Equal(t, before, tables(t, db))

		_, gaps, err := portal.Inspect(t.Context(), db.DB, needs.Tables)
		require.NoError(t, err)
		db.Script(t, gaps[0].Remedy)
		require.NoError(t, portal.CreateMissing(t.Context(), db.DB))
		assert.NoError(t, prepare(t, db))
	})
}

func TestWithoutLeaveToMigrateAnEmptyDatabaseStaysEmpty(t *testing.T) {
	t.Parallel()
	dbtest.Each(t, func(t *testing.T, db *dbtest.Database) {
		config := db.Config
		config.Migrate = false
		wary, err := database.Open(config, database.Pool{})
		require.NoError(t, err)
		defer wary.Close()
		assert.ErrorContains(t, portal.NewSchema(wary, needs).Prepare(t.Context()), "lacks table wd_membresia")
		assert.Empty(t, tables(t, db))
	})
}

func TestLimitsFollowTheLiveColumnsThroughAView(t *testing.T) {
	t.Parallel()
	db := dbtest.MySQL(t).WithPortal(t)
	schema := portal.NewSchema(db.DB, needs)
	require.NoError(t, schema.Prepare(t.Context()))
	assert.Equal(t, 20, schema.Limits().Column(portal.Members, "membresiaNo").Width)

	db.Script(t, `DROP TABLE wd_membresia; CREATE TABLE socios (id int, numero varchar(8) NOT NULL, estado varchar(30));
		CREATE VIEW wd_membresia AS SELECT id idMembresia, numero MEMBRESIANO, '' membresiaNombre, '' membresiaCorreo, estado membresiaEstado FROM socios;
		ALTER TABLE rsv_tipohabitacion MODIFY tipoHabitacionHotel enum('Playa','Sierra') NOT NULL`)
	require.NoError(t, schema.Refresh(t.Context()))
	assert.Equal(t, 8, schema.Limits().Column(portal.Members, "membresiaNo").Width)
	assert.Equal(t, []string{"Activo", "Inactivo"}, schema.Limits().Column(portal.Members, "membresiaEstado").Enum, "a varchar takes only what PHP can read")
	assert.Equal(t, []string{"Playa", "Sierra"}, schema.Limits().Column(portal.RoomTypes, "tipoHabitacionHotel").Enum)
}

func TestTheServerStoresFittedTextUnchanged(t *testing.T) {
	t.Parallel()
	db := dbtest.MySQL(t).WithPortal(t)
	const text = "Peña € 🎂 Łódź 中"
	for charset, want := range map[string]string{
		"utf8mb4": text, "utf8mb3": "Peña € ? Łódź 中", "latin1": "Peña € ? ?ód? ?", "latin2": "Pe?a ? ? Łódź ?", "ascii": "Pe?a ? ? ??d? ?",
	} {
		db.Script(t, "UPDATE wd_membresia SET membresiaNombre = NULL; ALTER TABLE wd_membresia MODIFY membresiaNombre varchar(20) CHARACTER SET "+charset)
		limits, _, err := portal.Inspect(t.Context(), db.DB, []string{portal.Members})
		require.NoError(t, err)
		column := limits.Column(portal.Members, "membresiaNombre")
		db.Exec(t, "UPDATE wd_membresia SET membresiaNombre = ?", column.Fit(text))
		assert.Equal(t, []string{want, want}, []string{column.Fit(text), db.Row(t, "SELECT membresiaNombre FROM wd_membresia LIMIT 1")}, charset)
		assert.Equal(t, want == text, column.Holds(text), charset)
	}
}

func tables(t *testing.T, db *dbtest.Database) []string {
	t.Helper()
	names, err := db.Tables(t.Context())
	require.NoError(t, err)
	return slices.DeleteFunc(names, func(name string) bool {
		return name == database.SchemaLease || name == "sqlite_sequence" || strings.HasPrefix(name, "espejo_portal_")
	})
}
