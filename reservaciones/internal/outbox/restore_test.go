package outbox_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/espejo-replica/espejo/internal/dbtest"
	"github.com/espejo-replica/espejo/internal/incident"
	"github.com/espejo-replica/espejo/internal/peer"
	"github.com/espejo-replica/espejo/reservaciones/internal/outbox"
	"github.com/espejo-replica/espejo/reservaciones/internal/replicatest"
)

const wentBack = "E14 reservaciones retroceso"

// backUp copies the tables that a poll and a sale write, and returns what puts them back, counters included.
func backUp(t *testing.T, db *dbtest.Database) (restore func()) {
	t.Helper()
	var save, empty, fill string
	for _, table := range []string{
		"espejo_vistos", "rsv_reservacion", "rsv_replicacion", "rsv_reservacionhabitacion", "rsv_reservacionhabitacionpaquete", "rsv_reservacionhabitacionextra",
	} {
		reset := "ALTER TABLE %s AUTO_INCREMENT = 1;"
		if db.SQLite() {
			reset = "DELETE FROM sqlite_sequence WHERE name = '%s';"
		}
		save += fmt.Sprintf("CREATE TABLE respaldo_%s AS SELECT * FROM %[1]s;", table)
		empty = "DELETE FROM " + table + ";" + fmt.Sprintf(reset, table) + empty
		fill += fmt.Sprintf("INSERT INTO %s SELECT * FROM respaldo_%[1]s;", table)
	}
	db.Script(t, save)
	return func() { db.Script(t, empty+fill) }
}

// sell stores a booking as PHP does, under the next ids, and returns them as "mark|reservation".
func sell(t *testing.T, db *dbtest.Database) string {
	t.Helper()
	db.Script(t, `INSERT INTO rsv_reservacion (idMembresia, reservacionEstado, reservacionTipo, reservacionFechaLlegada, reservacionFechaSalida,
			reservacionImporte, reservacionNoHabitaciones) VALUES (5, 'Pendiente', 'Socio', '2027-05-01', '2027-05-02', 1, 1);
		INSERT INTO rsv_replicacion (idReservacion) SELECT MAX(idReservacion) FROM rsv_reservacion`)
	return db.Row(t, "SELECT MAX(idReplicacion), MAX(idReservacion) FROM rsv_replicacion")
}

// watched is a bare outbox that has opened its file. look is one round of its watch.
type watched struct {
	bare
	look func()
}

func startWatched(t *testing.T, db *dbtest.Database, folder string) watched {
	t.Helper()
	b := startBare(t, db)
	watch := &outbox.RestoreWatch{Outbox: b.box}
	require.NoError(t, watch.Start(t.Context(), folder))
	return watched{b, func() { require.NoError(t, watch.Check(t.Context())) }}
}

// eachBackedUp gives test a backup with booking 1 handed out and booking 2 open. The desk has since had 2, 3 and 4.
func eachBackedUp(t *testing.T, test func(t *testing.T, w watched, restore func())) {
	t.Helper()
	t.Parallel()
	dbtest.Each(t, func(t *testing.T, db *dbtest.Database) {
		w := startWatched(t, replicatest.Seed(t, db), db.Settings[dbtest.StateFolder])
		w.Book("Pendiente", 0, 1)
		require.Len(t, offered(t, w.Get("pendientes")), 1)
		w.Book("Pendiente", 0, 2)
		restore := backUp(t, db)
		w.Book("Pendiente", 0, 3, 4)
		require.Len(t, offered(t, w.Get("pendientes")), 3)
		test(t, w, restore)
	})
}

func TestARestoreIsFoundBeforeTheServiceIsReady(t *testing.T) {
	eachBackedUp(t, func(t *testing.T, w watched, restore func()) {
		restore()
		require.Equal(t, "103|203", sell(t, w.DB))
		p := replicatest.Start(t, w.DB, nil)
		assert.Equal(t, []string{wentBack, "E5 103 id_reutilizado"}, p.NewIncidents())
		assert.Contains(t, p.AwaitReport(t, incident.PortalWentBack, peer.Reservaciones).Message, "hasta la reservación 204 (marca 104)")
		assert.Equal(t, "Error|Pendiente|Portal|NULL", p.Standing(3))
		assert.Equal(t, "3|3", p.DB.Row(t, "SELECT (SELECT COUNT(*) FROM rsv_reservacion), (SELECT COUNT(*) FROM rsv_replicacion)"))
		assert.Equal(t, "105|205", sell(t, p.DB))

		assert.Contains(t, p.Run(1, "outbox retry 103"), "discard mark 103")
		p.Expect("422 replicacion_desconocida", veredicto, booking(3).Verdict("OK"))
		assert.Equal(t, []string{"102#1", "105#1"}, offered(t, p.Get("pendientes")))
		p.Expect("200", veredicto, booking(2).Verdict("OK"))
		assert.Empty(t, startWatched(t, p.DB, p.DB.Settings[dbtest.StateFolder]).NewIncidents(), "it is told once")
	})
}

func TestAPollFindsARestoreBeforeItOffersAnything(t *testing.T) {
	eachBackedUp(t, func(t *testing.T, w watched, restore func()) {
		restore()
		sell(t, w.DB)
		assert.Equal(t, []string{"102#1"}, offered(t, w.Get("pendientes")))
		assert.Equal(t, []string{wentBack, "E5 103 id_reutilizado"}, w.NewIncidents())

		w.DB.Exec(t, "UPDATE rsv_replicacion SET replicacionEstado = 'Pendiente' WHERE idReplicacion = 103")
		assert.Empty(t, offered(t, w.Get("pendientes")), "nor when it is queued by hand")
		assert.Equal(t, "Error|Pendiente|Portal|NULL", w.Standing(3))
	})
}

func TestALateVerdictDoesNotConfirmTheBookingThatTookItsIds(t *testing.T) {
	eachBackedUp(t, func(t *testing.T, w watched, restore func()) {
		restore()
		sell(t, w.DB)
		assert.Equal(t, "422 replicacion_desconocida", w.Post(veredicto, booking(3).Verdict("OK")).Outcome())
		assert.Equal(t, "Error|Pendiente|Portal|NULL", w.Standing(3))
		assert.Equal(t, 1, w.Raised(incident.PortalWentBack))
	})
}

func TestTheWatchFindsEachRestoreWithNoTrafficAndOutlastsADumpThatIsStillLoading(t *testing.T) {
	eachBackedUp(t, func(t *testing.T, w watched, restore func()) {
		for range 2 {
			restore()
			w.look()
			w.look()
			assert.Equal(t, []string{wentBack}, w.NewIncidents())
		}
		w.DB.Script(t, "DELETE FROM respaldo_espejo_vistos; INSERT INTO respaldo_espejo_vistos SELECT * FROM espejo_vistos")
		restore() // the portal's tables come last
		w.look()
		assert.Equal(t, "105|205", sell(t, w.DB))
		assert.Empty(t, w.NewIncidents())
	})
}

func TestEitherIdIsEnoughButAHoldOfTheBackupIsStillOffered(t *testing.T) {
	eachBackedUp(t, func(t *testing.T, w watched, restore func()) {
		restore()
		w.Book("Pendiente", 0, 3, 4, 5)
		w.DB.Script(t, `UPDATE rsv_replicacion SET idReplicacion = idReplicacion + 10 WHERE idReplicacion IN (103, 104);
			UPDATE rsv_replicacion SET idReplicacion = 103 WHERE idReplicacion = 105;
			INSERT INTO espejo_intenciones (integracion, llave, huella, fecha) VALUES ('sitio', 'apartada', '', '2020-01-01 00:00:00');
			INSERT INTO espejo_ventas (idReservacion, idReplicacion, integracion, llave) VALUES (204, 114, 'sitio', 'apartada')`)
		assert.Equal(t, []string{"102#1", "114#1"}, offered(t, w.Get("pendientes")))
		assert.ElementsMatch(t, []string{wentBack, "E5 103 id_reutilizado", "E5 113 id_reutilizado"}, w.NewIncidents())
	})
}

func TestAPortalThatRefusesTheSkipStillOffersNoUsedId(t *testing.T) {
	eachBackedUp(t, func(t *testing.T, w watched, restore func()) {
		restore()
		rule := "FOR EACH ROW IF NEW.reservacionEstado = 'Cancelado' THEN SIGNAL SQLSTATE '45000' SET MESSAGE_TEXT = 'no'; END IF"
		if w.DB.SQLite() {
			rule = "WHEN NEW.reservacionEstado = 'Cancelado' BEGIN SELECT RAISE(ABORT, 'no'); END"
		}
		w.DB.Script(t, "CREATE TRIGGER regla BEFORE INSERT ON rsv_reservacion "+rule)
		assert.Equal(t, []string{"102#1"}, offered(t, w.Get("pendientes")))
		assert.Equal(t, []string{"E14 reservaciones ids_sin_adelantar", wentBack}, w.NewIncidents())
		require.Equal(t, "103|203", sell(t, w.DB))
		assert.Empty(t, offered(t, w.Get("pendientes")))
	})
}

func TestCopiesThatHandOutIdsInAnyOrderRaiseNoAlarm(t *testing.T) {
	t.Parallel()
	dbtest.Each(t, func(t *testing.T, db *dbtest.Database) {
		replicatest.Seed(t, db)
		copies := []watched{startWatched(t, db, t.TempDir()), startWatched(t, db, t.TempDir())}
		for _, wave := range [][]booking{{11, 13, 15, 17, 19, 21}, {2, 4, 6, 12, 20, 22}} {
			copies[0].Book("Pendiente", 0, wave...)
			var polling sync.WaitGroup
			for _, w := range copies {
				polling.Go(func() {
					for len(offered(t, w.Get("pendientes?limit=1"))) > 0 {
						w.look()
					}
				})
			}
			polling.Wait()
		}
		assert.Equal(t, "Procesando|12", db.Row(t, "SELECT replicacionEstado, COUNT(*) FROM rsv_replicacion GROUP BY 1"))
		assert.Equal(t, "222|122", db.Row(t, "SELECT idReservacion, idReplicacion FROM espejo_vistos"))
		assert.Empty(t, append(copies[0].NewIncidents(), copies[1].NewIncidents()...))
	})
}

func TestAPollWhoseCommitIsInDoubtRaisesNoAlarm(t *testing.T) {
	t.Parallel()
	db := replicatest.Seed(t, dbtest.MySQL(t))
	relay := db.Relayed(t)
	w := startWatched(t, relay.Database, t.TempDir())
	restore := backUp(t, db)
	w.Book("Pendiente", 0, 1)
	mend := relay.LoseCommits()
	require.Equal(t, 503, w.Get("pendientes").Code)
	mend()
	restore() // as if the commit had not been stored
	w.look()
	w.look()
	assert.Empty(t, w.NewIncidents())
}

func TestAFileThatCannotBeUsedStopsNoPoll(t *testing.T) {
	t.Parallel()
	db, folder := replicatest.Seed(t, dbtest.SQLite(t)), filepath.Join(t.TempDir(), "estado")
	require.NoError(t, os.WriteFile(folder, nil, 0o600))
	p := replicatest.Start(t, db, map[string]string{dbtest.StateFolder: folder})
	p.Book("Pendiente", 0, 1)
	assert.Len(t, offered(t, p.Get("pendientes")), 1)
	require.NoError(t, p.Stop())

	require.NoError(t, os.Remove(folder))
	for _, text := range []string{"", "{", `{"idReservacion": 900, "fecha": "ayer"}`} {
		files, _ := filepath.Glob(filepath.Join(folder, "espejo.sqlite-*.json"))
		for _, file := range files {
			require.NoError(t, os.WriteFile(file, []byte(text), 0o600))
		}
		p := replicatest.Start(t, db, map[string]string{dbtest.StateFolder: folder + ":/otra"})
		require.NoError(t, p.Stop())
		assert.Equal(t, min(len(text), 1), p.Logs.FilterMessageSnippet("cannot read the state file").Len(), strconv.Quote(text))
		assert.Empty(t, p.NewIncidents())
	}
}

func TestTheSkipWorksThroughViewsAndSurvivesACrashOfTheServer(t *testing.T) {
	dbtest.Slow(t)
	t.Parallel()
	server := dbtest.OwnServer(t)
	tables, views := replicatest.Seed(t, server.Database(t)), server.Database(t)
	for _, table := range tables.Rows(t, "SHOW TABLES") {
		views.Script(t, fmt.Sprintf("CREATE VIEW %s AS SELECT * FROM %s.%[1]s", table, tables.Config.Database))
	}
	w := startWatched(t, views, t.TempDir())
	sell(t, tables)
	require.Len(t, offered(t, w.Get("pendientes")), 1)
	views.Script(t, "TRUNCATE espejo_vistos")
	tables.Script(t, "SET foreign_key_checks = 0; TRUNCATE rsv_replicacion; TRUNCATE rsv_reservacion")
	w.look()
	w.look()
	require.Equal(t, []string{wentBack}, w.NewIncidents())
	require.NoError(t, server.Restart())
	assert.Equal(t, "2|2", sell(t, tables))
}
