package e2e

import (
	"io"
	"net/http"
	"net/http/cookiejar"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/espejo-replica/espejo/internal/database"
	"github.com/espejo-replica/espejo/internal/dbtest"
	"github.com/espejo-replica/espejo/tests/rig"
)

// watched is a deployment whose health a test follows on /readyz, in the mail and on the console.
type watched struct {
	*rig.Deployment
	mailbox *rig.Mailbox
	console string
	browser *http.Client
}

func startWatched(t *testing.T, layout rig.Layout, db *dbtest.Database) watched {
	t.Helper()
	jar, err := cookiejar.New(nil)
	require.NoError(t, err)
	w := watched{mailbox: rig.NewMailbox(t), browser: &http.Client{Jar: jar}}
	w.Deployment = rig.New(t, layout, db, w.mailbox.Settings())
	monitor := w.Process(rig.Monitor).Settings
	monitor["ADMIN_ADDR"], monitor["ADMIN_PASSWORD"] = rig.FreeAddr(t), "a-console-password"
	w.console = "http://" + monitor["ADMIN_ADDR"]
	w.Start(t)
	w.Post(t, rig.Aplicar, rig.Catalogue(t)).Require(t, http.StatusOK)
	entered, err := w.browser.PostForm(w.console+"/entrar", url.Values{"clave": {monitor["ADMIN_PASSWORD"]}})
	require.NoError(t, err)
	require.NoError(t, entered.Body.Close())
	return w
}

func (w watched) ready(status int) func() bool {
	return rig.Answers(w.Process(rig.Reservaciones).URL()+"/readyz", status)
}

func (w watched) red(t *testing.T) bool {
	t.Helper()
	reply, err := w.browser.Get(w.console)
	require.NoError(t, err)
	defer reply.Body.Close()
	page, err := io.ReadAll(reply.Body)
	require.NoError(t, err)
	return strings.Contains(string(page), "La replicación tiene fallas")
}

func (w watched) tells(t *testing.T, cause string) {
	t.Helper()
	recovers(t, "/readyz is 503", w.ready(http.StatusServiceUnavailable))
	assert.True(t, w.red(t), "the console is red")
	began := time.Now()
	w.mailbox.Await(t, `\] E10 `, cause)
	t.Logf("mailed %.1f s later", time.Since(began).Seconds())
}

func (w watched) heals(t *testing.T) {
	t.Helper()
	recovers(t, "/readyz is 200", w.ready(http.StatusOK))
	rig.Await(t, "the console to leave red", func() bool { return !w.red(t) })
	w.mailbox.Await(t, `Resuelto: E10 `)
}

func eachWatched(t *testing.T, options dbtest.Options, test func(t *testing.T, w watched, root *dbtest.Database)) {
	dbtest.Slow(t)
	t.Parallel()
	options.Accounts = true
	rig.Each(t, func(t *testing.T, layout rig.Layout) {
		root := options.OwnServer(t).Database(t).WithPortal(t)
		test(t, startWatched(t, layout, root.As(t, dbtest.ManualGrant)), root)
	})
}

func TestAReadOnlyServerIsToldWithNoTraffic(t *testing.T) {
	eachWatched(t, dbtest.Options{}, func(t *testing.T, w watched, root *dbtest.Database) {
		root.Script(t, "SET GLOBAL read_only = 1")
		w.tells(t, "es de solo lectura")
		w.Get(t, rig.Estado+"?ids=1").Require(t, http.StatusOK)
		root.Script(t, "SET GLOBAL read_only = 0")
		w.heals(t)
	})
}

// One refused write is enough, and the fault stays told for as long as it lasts.
func TestAPrivilegeThatOnlyTheWorkNeedsIsTold(t *testing.T) {
	eachWatched(t, dbtest.Options{}, func(t *testing.T, w watched, root *dbtest.Database) {
		account, schema := w.DB.Config.Username, root.Config.Database
		var grants []string
		for _, table := range root.Rows(t, `SHOW TABLES LIKE 'espejo\_%'`) {
			grants = append(grants, "GRANT INSERT ON "+table+" TO "+account)
		}
		root.Script(t, strings.Join(grants, ";")+"; REVOKE INSERT ON "+schema+".* FROM "+account)
		w.Restart(t, nil) // an open connection keeps its privileges on the database
		require.GreaterOrEqual(t, w.Post(t, rig.Entrante, rig.Reservation(t)).Status, http.StatusInternalServerError)
		w.tells(t, "no tiene los permisos")
		root.Script(t, "GRANT INSERT ON "+schema+".* TO "+account)
		w.heals(t)
	})
}

// InnoDB may abort when its own files fill up, so the server's "table is full" comes from a MEMORY table behind
// two triggers. As on a full disk, a small row of the pulse still fits.
func TestAFullDiskIsTold(t *testing.T) {
	eachWatched(t, dbtest.Options{}, func(t *testing.T, w watched, root *dbtest.Database) {
		root.Script(t, "SET max_heap_table_size = 16384; CREATE TABLE ballast (filler char(255)) ENGINE=MEMORY")
		for root.WriteOnce(t.Context(), func(tx *database.Tx) error { return tx.Exec("INSERT INTO ballast VALUES ('')").Error }) == nil {
			continue
		}
		root.Script(t, `CREATE TRIGGER work BEFORE INSERT ON rsv_reservacion FOR EACH ROW INSERT INTO ballast VALUES ('');
			CREATE TRIGGER pulse BEFORE INSERT ON espejo_reservaciones_pulso FOR EACH ROW INSERT INTO ballast SELECT '' FROM DUAL WHERE NEW.relleno <> ''`)

		require.GreaterOrEqual(t, w.Post(t, rig.Entrante, rig.Reservation(t)).Status, http.StatusInternalServerError)
		w.tells(t, "no tiene espacio en disco")
		root.Script(t, "DELETE FROM ballast")
		w.heals(t)
	})
}

func TestALockedSQLiteFileIsTold(t *testing.T) {
	dbtest.Slow(t)
	t.Parallel()
	db := dbtest.SQLite(t).WithPortal(t)
	w := startWatched(t, rig.Together, db)
	commit := db.Hold(t, "UPDATE wd_membresia SET membresiaNombre = 'x'")
	w.tells(t, "está bloqueada")
	commit()
	w.heals(t)
}

func TestWaitingForARowIsNoFault(t *testing.T) {
	dbtest.Slow(t)
	t.Parallel()
	db := dbtest.MySQL(t).WithPortal(t)
	w := startWatched(t, rig.Together, db)
	w.Post(t, rig.Entrante, rig.Reservation(t)).Require(t, http.StatusOK)
	db.Hold(t, "SELECT 1 FROM rsv_reservacion FOR UPDATE")
	// Three times the pool: it stays full for three lock waits, which is longer than a fault takes to show.
	var burst sync.WaitGroup
	for version := range 21 {
		request := w.Signed(t, http.MethodPost, rig.Entrante, rig.Reservation(t).Set("replicaVersion", 10+version))
		burst.Go(func() {
			reply, err := rig.Try(request)
			assert.NoError(t, err)
			assert.Equal(t, http.StatusServiceUnavailable, reply.Status)
			assert.True(t, w.ready(http.StatusOK)(), "/readyz")
		})
	}
	burst.Wait()
	assert.Empty(t, w.Incidents(t))
}

func TestEachServiceOfTheExampleFileIsMissed(t *testing.T) {
	dbtest.Slow(t)
	t.Parallel()
	example, err := os.ReadFile(filepath.Join(rig.Root(t), "deploy/espejo.env.example"))
	require.NoError(t, err)
	for _, service := range []string{rig.Gateway, rig.Reservaciones, rig.Catalogos} {
		t.Run(service, func(t *testing.T) {
			t.Parallel()
			w := startWatched(t, rig.Apart, dbtest.SQLite(t))
			unlisted := rig.Settings{}
			for _, address := range []string{"ESPEJO_URL", "RESERVACIONES_URL", "CATALOGOS_URL", "MONITOR_URL"} {
				if !strings.Contains(string(example), "\n#"+address+"=") {
					unlisted[address] = ""
				}
			}
			w.Restart(t, unlisted)
			rig.Await(t, "every check-in", func() bool { return len(w.DB.Rows(t, "SELECT DISTINCT servicio FROM espejo_presencia")) == 3 })
			require.False(t, w.red(t))
			w.Process(service).Terminate(t)
			w.mailbox.Await(t, "E10", service)
			require.True(t, w.red(t))
			w.Start(t)
			w.mailbox.Await(t, "Resuelto: .*E10")
		})
	}
}

func TestARouteThatKeepsFailingIsToldThoughEveryServiceIsReady(t *testing.T) {
	dbtest.Slow(t)
	t.Parallel()
	w := startWatched(t, rig.Apart, dbtest.SQLite(t))
	gateway := w.Process(rig.Gateway)
	right := gateway.Settings["RESERVACIONES_URL"]
	gateway.Restart(t, rig.Settings{"RESERVACIONES_URL": "http://" + rig.FreeAddr(t)})
	w.Process(rig.Catalogos).Restart(t, rig.Settings{"MONITOR_URL": ""})
	rig.Await(t, "the route's E10", func() bool {
		w.Get(t, rig.Pendientes).Require(t, http.StatusServiceUnavailable)
		return len(w.DB.Rows(t, "SELECT id FROM espejo_incidencias WHERE causa = ?", "ruta: "+rig.Pendientes)) == 1
	})
	require.True(t, w.red(t))
	w.mailbox.Await(t, "E10", "connection refused")
	w.mailbox.Await(t, "E10", "MONITOR_URL")

	gateway.Restart(t, rig.Settings{"RESERVACIONES_URL": right})
	w.Process(rig.Catalogos).Restart(t, rig.Settings{"MONITOR_URL": w.Settings["MONITOR_URL"]})
	rig.Await(t, "both to be resolved", func() bool { return len(w.DB.Rows(t, "SELECT id FROM espejo_incidencias WHERE resueltaEn = 0")) == 0 })
}
