package doctor

import (
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/espejo-replica/espejo/internal/dbtest"
	"github.com/espejo-replica/espejo/tests/rig"
)

func migrated(t *testing.T, db *dbtest.Database) *dbtest.Database {
	t.Helper()
	rig.Command{Settings: rig.Defaults().With(db.WithPortal(t).Settings)}.Run(t, "migrate").OK(t)
	return db
}

// mend runs every statement that the findings print, and requires that nothing is left to find.
func mend(t *testing.T, db *dbtest.Database, found findings) {
	t.Helper()
	for _, each := range found {
		for _, line := range each.Remedy {
			if strings.HasSuffix(line, ";") {
				db.Script(t, line)
			}
		}
	}
	assert.Empty(t, examine(t, db.Settings).of(schemaCheck).at(warning, failed))
}

func TestAnEmptyDatabaseStaysEmpty(t *testing.T) {
	t.Parallel()
	dbtest.Each(t, func(t *testing.T, db *dbtest.Database) {
		examine(t, db.Settings).one(t, warning, "no rsv_* table")
		found := examine(t, rig.Settings{"DB_MIGRAR": "false"}.With(db.Settings))
		found.one(t, failed, "no rsv_* table")
		assert.Equal(t, []string{"espejo migrate"}, found.one(t, failed, "are missing or old").Remedy)
		tables, err := db.Tables(t.Context())
		require.NoError(t, err)
		assert.Empty(t, tables)
	})
}

func TestASQLiteFileIsNotCreated(t *testing.T) {
	t.Parallel()
	file := filepath.Join(t.TempDir(), "portal.db")
	examine(t, rig.Settings{"DB_CONNECTION": "sqlite", "DB_DATABASE": file}).one(t, warning, "does not exist yet")
	assert.NoFileExists(t, file)
	examine(t, rig.Settings{"DB_CONNECTION": "sqlite", "DB_DATABASE": file + "/portal.db"}).one(t, failed, "the folder of DB_DATABASE")
}

func TestAMissingColumnAndSealComeWithTheirStatements(t *testing.T) {
	t.Parallel()
	dbtest.Each(t, func(t *testing.T, db *dbtest.Database) {
		assert.Empty(t, examine(t, migrated(t, db).Settings).of(schemaCheck).at(warning, failed))
		db.Script(t, "ALTER TABLE rsv_reservacion DROP COLUMN reservacionHashReplica; DELETE FROM rsv_catalogoreplicacionestado")
		found := examine(t, db.Settings).of(schemaCheck)
		found.one(t, failed, "column rsv_reservacion.reservacionHashReplica is missing")
		found.one(t, warning, "lacks row 1")
		mend(t, db, found)
	})
}

func TestAMissingTableFailsOnlyIfItsChannelIsOn(t *testing.T) {
	t.Parallel()
	dbtest.Each(t, func(t *testing.T, db *dbtest.Database) {
		db.WithPortal(t).Script(t, "DROP TABLE rsv_catalogoreplicacionestado")
		const message = "table rsv_catalogoreplicacionestado is missing"
		assert.Equal(t, []string{"espejo migrate --portal"}, examine(t, db.Settings).one(t, failed, message).Remedy)
		examine(t, rig.Settings{"REPLICACION_CATALOGOS_HABILITADA": "false"}.With(db.Settings)).one(t, warning, message)
	})
}

func TestAMissingIndexComesWithItsStatement(t *testing.T) {
	t.Parallel()
	dbtest.Each(t, func(t *testing.T, db *dbtest.Database) {
		migrated(t, db)
		if db.SQLite() {
			db.Script(t, "CREATE TABLE bare AS SELECT * FROM rsv_reservacion; DROP TABLE rsv_reservacion; ALTER TABLE bare RENAME TO rsv_reservacion")
		} else {
			db.Script(t, "ALTER TABLE rsv_reservacion ADD INDEX plain (idReservacionPrivado), DROP INDEX "+db.Row(t, `SELECT INDEX_NAME
				FROM information_schema.STATISTICS WHERE TABLE_SCHEMA = DATABASE() AND TABLE_NAME = 'rsv_reservacion' AND COLUMN_NAME = 'idReservacionPrivado'`))
		}
		found := examine(t, db.Settings).of(schemaCheck)
		found.one(t, failed, "rsv_reservacion has no unique index on (idReservacionPrivado)")
		mend(t, db, found)
	})
}

func TestColumnsAndTablesThatWouldSpoilDataComeWithTheirAlters(t *testing.T) {
	t.Parallel()
	db := migrated(t, dbtest.MySQL(t))
	db.Script(t, `ALTER TABLE rsv_reservacion MODIFY reservacionHashReplica char(32) NULL, MODIFY reservacionNotas text CHARACTER SET latin1;
		ALTER TABLE rsv_replicacion MODIFY replicacionEstado enum('Pendiente','Procesando','Replicado','Error','D''Otro') NOT NULL DEFAULT 'Pendiente';
		ALTER TABLE rsv_catalogoreplicacionestado ENGINE=MyISAM`)
	found := examine(t, db.Settings).of(schemaCheck)
	found.one(t, failed, "reservacionHashReplica holds 32 characters")
	found.one(t, warning, "reservacionNotas is latin1")
	found.one(t, failed, "rsv_catalogoreplicacionestado is MyISAM")
	assert.Contains(t, found.one(t, failed, "replicacionEstado does not admit SinCupo, Descartado").Remedy[0], "'D''Otro','SinCupo','Descartado')")
	mend(t, db, found)
}

func TestAColumnThatRefusesNullComesWithAnAlterThatKeepsItsType(t *testing.T) {
	t.Parallel()
	db := migrated(t, dbtest.MySQL(t))
	db.Script(t, `ALTER TABLE rsv_reservacionhabitacion MODIFY reservacionHabitacionNotas varchar(2000) NOT NULL;
		ALTER TABLE wd_membresia MODIFY membresiaCorreo varchar(150) NOT NULL`)
	found := examine(t, db.Settings).of(schemaCheck)
	assert.Equal(t, []string{"ALTER TABLE rsv_reservacionhabitacion MODIFY reservacionHabitacionNotas varchar(2000) NULL;"},
		found.one(t, failed, "reservacionHabitacionNotas is NOT NULL").Remedy)
	found.one(t, warning, "membresiaCorreo is NOT NULL")
	mend(t, db, found)
}

func TestAViewIsSaidToHideItsTable(t *testing.T) {
	t.Parallel()
	dbtest.Each(t, func(t *testing.T, db *dbtest.Database) {
		migrated(t, db).Script(t, "ALTER TABLE rsv_replicacion RENAME TO cola; CREATE VIEW rsv_replicacion AS SELECT * FROM cola")
		found := examine(t, db.Settings).of(schemaCheck)
		found.one(t, warning, "were not checked: rsv_replicacion")
		assert.Empty(t, found.at(failed))
	})
}

func TestTheServersVariablesAreRead(t *testing.T) {
	t.Parallel()
	db := dbtest.OwnServer(t).Database(t)
	inLima := rig.Settings{"APP_TIMEZONE": "America/Lima"}.With(db.Settings)
	db.Script(t, "SET GLOBAL time_zone = '-05:00'; SET GLOBAL binlog_format = 'ROW'")
	found := examine(t, inLima)
	found.one(t, passed, "time zone agree")
	found.one(t, passed, "binlog_format is ROW")
	assert.Empty(t, found.at(failed))

	db.Script(t, "SET GLOBAL time_zone = '+05:30'; SET GLOBAL binlog_format = 'STATEMENT'; SET GLOBAL read_only = 1")
	found = examine(t, inLima)
	assert.Regexp(t, `-05:00 \(America/Lima\).* \+05:30`, found.one(t, warning, "APP_TIMEZONE says").Message)
	assert.Contains(t, found.one(t, failed, "binlog_format is STATEMENT").Remedy, "SET GLOBAL binlog_format = 'ROW';")
	found.one(t, failed, "read_only")
}

func TestAColumnThatEspejoWouldLeaveEmptyFails(t *testing.T) {
	t.Parallel()
	db := migrated(t, dbtest.MySQL(t))
	db.Script(t, `ALTER TABLE rsv_reservacion ADD idUsuarioAlta int NOT NULL, ADD origen varchar(9) NOT NULL DEFAULT '',
			ADD alta timestamp NOT NULL DEFAULT CURRENT_TIMESTAMP, DROP beneficiarioNombreCompleto;
		ALTER TABLE rsv_extras MODIFY extraPrecioInvitado double(18,2) NOT NULL, DROP extraPrecioSocio;
		ALTER TABLE rsv_replicacion MODIFY idReplicacion int NOT NULL; ALTER TABLE wd_membresia ADD clave char(60) NOT NULL`)
	found := examine(t, db.Settings).of(schemaCheck)
	for _, column := range []string{"idUsuarioAlta", "extraPrecioInvitado", "idReplicacion"} {
		found.one(t, failed, column+" is NOT NULL and has no default")
	}
	found.one(t, warning, "wd_membresia.clave is NOT NULL")
	assert.Len(t, found.at(failed, warning), 4)
	mend(t, db, found)
}

func TestATableUnderAnotherNameIsFound(t *testing.T) {
	t.Parallel()
	db := migrated(t, dbtest.MySQL(t))
	db.Script(t, "RENAME TABLE rsv_reservacion TO RSV_Reservacion, rsv_catalogoreplicacionestado TO rsv_catalogoReplicacionEstado")
	found := examine(t, db.Settings)
	found.one(t, failed, "exists as RSV_Reservacion")
	found.one(t, failed, "exists as rsv_catalogoReplicacionEstado")
	assert.Len(t, found.at(failed), 2)
	mend(t, db, found.of(schemaCheck))

	db.Script(t, "CREATE TABLE club_rsv_reservacion (id int)")
	examine(t, db.Settings).one(t, warning, "DB_PREFIX=club_")
	db.Script(t, "RENAME TABLE rsv_reservacion TO otra")
	assert.Contains(t, examine(t, db.Settings).one(t, failed, `the prefix "club_"`).Remedy[0], "CREATE VIEW")
}

func TestUnknownUniqueIndexesAndDirtyRowsAreWarnedOf(t *testing.T) {
	t.Parallel()
	dbtest.Each(t, func(t *testing.T, db *dbtest.Database) {
		migrated(t, db).Script(t, `CREATE UNIQUE INDEX uk_alias ON rsv_extras (extraAlias);
			CREATE UNIQUE INDEX harmless ON rsv_reservacion (idMembresia, idReservacionPrivado);
			INSERT INTO wd_membresia (membresiaNo) VALUES (' 7'), ('8 ');
			INSERT INTO rsv_reservacion (idReservacion, idMembresia, reservacionEstado, reservacionTipo, reservacionFechaLlegada,
				reservacionFechaSalida, reservacionImporte, reservacionNoHabitaciones, reservacionMaestro) VALUES
				(1, 1, 'Pendiente', 'Socio', '2099-01-01', '2099-01-02', 1, 1, 'Portal'), (2, 1, 'Pendiente', 'Socio', '2099-01-01', '2099-01-02', 1, 1, 'Privado'),
				(3, 1, 'Pendiente', 'Socio', '2099-01-01', '2099-01-02', 1, 1, 'Portal'), (4, 1, 'Pendiente', 'Socio', '2020-01-01', '2020-01-02', 1, 1, 'Portal'),
				(5, 1, 'Pendiente', 'Socio', '2099-01-01', '2099-01-02', 1, 1, 'Portal');
			INSERT INTO rsv_replicacion (idReplicacion, idReservacion, replicacionEstado) VALUES (30, 3, 'Pendiente'), (40, 4, 'Error'), (41, 4, 'Procesando');
			DROP TABLE espejo_ventas; CREATE TABLE espejo_ventas (idReservacion int, idReplicacion int); INSERT INTO espejo_ventas VALUES (5, 0)`)
		found := examine(t, db.Settings)
		assert.Empty(t, found.at(failed))
		assert.Len(t, found.of(schemaCheck).at(warning), 1)
		found.one(t, warning, "the unique index uk_alias on (extraAlias)")
		assert.Regexp(t, `: " 7", "8 "$`, found.one(t, warning, "member numbers have spaces").Message)
		assert.Regexp(t, `: 1$`, found.one(t, warning, "pending bookings have no mark").Message)
		assert.Regexp(t, `: 41$`, found.one(t, warning, "stays that are over").Message)

		db.Script(t, found.one(t, passed, "the folio has no index").Remedy[0])
		_, output := run(t, db.Settings)
		assert.NotContains(t, output, "folio")
	})
}

func TestIDsNearTheirLimitAreWarnedOf(t *testing.T) {
	t.Parallel()
	db := migrated(t, dbtest.MySQL(t))
	db.Script(t, "ALTER TABLE rsv_replicacion AUTO_INCREMENT = 1700000000")
	examine(t, db.Settings).one(t, passed, "no id is near its limit")
	db.Script(t, "ALTER TABLE rsv_replicacion AUTO_INCREMENT = 1800000001")
	examine(t, db.Settings).one(t, warning, "rsv_replicacion.idReplicacion has used 1800000000 of the 2147483647")
}
