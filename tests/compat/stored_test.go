package compat

import (
	"encoding/json"
	"net/http"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/espejo-replica/espejo/internal/database"
	"github.com/espejo-replica/espejo/internal/dbtest"
	"github.com/espejo-replica/espejo/tests/rig"
)

// callers is what those who used a stored database still hold.
type callers struct {
	Key, Revoked, Suspended rig.Key
	Booking                 rig.Doc
	CatalogueHash           string
}

// The files of a format's folder.
const (
	sqliteFile = "espejo.sqlite"
	mysqlFile  = "mysql.sql"
)

func callersFile(folder string, db *dbtest.Database) string {
	return filepath.Join(folder, db.Config.Connection+"-callers.json")
}

func TestWhatWasStoredOpensWhole(t *testing.T) {
	t.Parallel()
	folders, err := filepath.Glob("testdata/format-*")
	require.NoError(t, err)
	require.NotEmpty(t, folders)
	for _, folder := range folders {
		t.Run(filepath.Base(folder), func(t *testing.T) {
			dbtest.Each(t, func(t *testing.T, db *dbtest.Database) {
				held := load(t, folder, db)
				d := opensWhole(t, db, held)
				if filepath.Base(folder) == "format-1" {
					assert.Regexp(t, "La membresía 9999 no existe.*envíela otra vez", db.Row(t, "SELECT mensaje FROM espejo_incidencias WHERE sujeto = '700' AND resueltaEn = 0"), "its snapshot was not held")
				} else {
					checkSecondFormat(t, d, held)
				}
			})
		})
	}
}

// opensWhole starts today's code on what fillFirstFormat left.
func opensWhole(t *testing.T, db *dbtest.Database, held callers) *rig.Deployment {
	t.Helper()
	mailbox := rig.NewMailbox(t)
	d := rig.New(t, rig.Together, db, mailbox.Settings(), rig.Settings{"HISTORIAL_DIAS": "36500"}) // however old the sample grows
	before := storedRows(t, db)

	d.Run(t, "migrate").OK(t)
	for query, rows := range before {
		assert.ElementsMatch(t, rows, db.Rows(t, query), query)
	}
	d.Start(t)
	checkReplication(t, d, held)
	checkSales(t, d, held)
	assert.Equal(t, "reconocida", d.AwaitIncident(t, "R9", "600").State)
	mailbox.Await(t, "R4", "9999") // the mail that was still unsent
	return d
}

func load(t *testing.T, folder string, db *dbtest.Database) (held callers) {
	t.Helper()
	if db.SQLite() {
		require.NoError(t, db.Close())
		copyFile(t, filepath.Join(folder, sqliteFile), db.Config.Database)
		var err error
		db.DB, err = database.Open(db.Config, database.Pool{})
		require.NoError(t, err)
		t.Cleanup(func() { require.NoError(t, db.Close()) })
	} else {
		db.Script(t, page(t, filepath.Join("tests/compat", folder, mysqlFile)))
	}
	text, err := os.ReadFile(callersFile(folder, db))
	require.NoError(t, err)
	require.NoError(t, json.Unmarshal(text, &held))
	return held
}

// keepsNoData matches the tables of versions, and those that have a row only for a moment.
var keepsNoData = regexp.MustCompile(`^sqlite_|_migraciones$|_pulso$|_reportes$|_descartes$|^espejo_portal_creacion$|^espejo_esquema_turno$`)

// rewritten has the columns that a migration drops or rewrites. What they meant needs a check of its own.
var rewritten = map[string][]string{
	"espejo_incidencias":     {"firma", "causa", "mensaje"},
	"espejo_retenidas_notas": {"porResolver"},
	"espejo_ventas":          {"pago"},
	"espejo_seguimiento":     {"heredada", "cubierto", "aviso", "pagoAvisado", "plazo", "revisarEn"},
	"espejo_solicitudes":     {"vigilada"},
}

// storedRows maps a query for each table's present columns to its rows.
func storedRows(t *testing.T, db *dbtest.Database) map[string][]string {
	t.Helper()
	tables, err := db.Tables(t.Context())
	require.NoError(t, err)
	columnsOf := "SELECT COLUMN_NAME FROM information_schema.COLUMNS WHERE TABLE_SCHEMA = DATABASE() AND TABLE_NAME = ?"
	if db.SQLite() {
		columnsOf = "SELECT name FROM pragma_table_info(?)"
	}
	rows := map[string][]string{}
	for _, table := range slices.DeleteFunc(tables, keepsNoData.MatchString) {
		columns := slices.DeleteFunc(db.Rows(t, columnsOf, table), func(column string) bool { return slices.Contains(rewritten[table], column) })
		query := "SELECT " + strings.Join(columns, ", ") + " FROM " + table
		rows[query] = db.Rows(t, query)
		assert.NotEmpty(t, rows[query], "the sample must have a row in %s", table)
	}
	return rows
}

func checkReplication(t *testing.T, d *rig.Deployment, held callers) {
	t.Helper()
	catalogue := d.Get(t, rig.CatalogueEstado).Require(t, http.StatusOK)
	assert.Equal(t, held.CatalogueHash, catalogue.Text("hash"))
	assert.Equal(t, held.CatalogueHash, catalogue.Text("hashVivo"), "a retired extra must not look like drift")

	states := d.Get(t, rig.Estado+"?ids=500123,500200").Require(t, http.StatusOK)
	assert.Equal(t, "3", states.Text("data.items.0.reservacionVersionReplica"))
	assert.Equal(t, "Privado", states.Text("data.items.1.reservacionMaestro"))
	assert.Equal(t, "version_obsoleta", d.Post(t, rig.Entrante, rig.Reservation(t)).Text("motivo"))

	pending := d.Get(t, rig.Pendientes).Require(t, http.StatusOK)
	require.Equal(t, 1, pending.Len("data.items"))
	assert.Equal(t, "3", pending.Text("data.items.0.idReservacion"))
	assert.Equal(t, notes, pending.Text("data.items.0.reservacion.reservacionNotas"))
}

func checkSales(t *testing.T, d *rig.Deployment, held callers) {
	t.Helper()
	repeat := d.Book(t, held.Key, paidBooking, held.Booking).Require(t, http.StatusOK)
	assert.Equal(t, "true 2 9270.00 CONFIRMADO CONFIRMADO",
		texts(repeat, "datos.duplicado", "datos.idReservacion", "datos.importe", "progreso.principal", "progreso.pago"))
	assert.Equal(t, "true 9270.00 0.00 0.00 cobro-1",
		texts(pay(t, d, held.Key), "datos.duplicado", "datos.pagado", "datos.saldo", "datos.porDevolver", "datos.pagos.0.referencia"))
	till := d.API(t, held.Key, http.MethodPost, "tx", tillSale).Require(t, http.StatusOK)
	assert.Equal(t, "true 1200", texts(till, "data.duplicado", "data.saldo"))
	assert.Equal(t, "CREDENCIAL_REVOCADA", d.API(t, held.Revoked, http.MethodGet, "ping", nil).Text("error.codigo"))
	assert.Equal(t, "PLAN_SIN_API", d.API(t, held.Suspended, http.MethodGet, "ping", nil).Text("error.codigo"))
}

func checkSecondFormat(t *testing.T, d *rig.Deployment, held callers) {
	t.Helper()
	assert.Equal(t, "true ABIERTA", texts(askToCancel(t, d, held.Key, "2"), "datos.duplicado", "datos.solicitud.estado"))
	assert.Equal(t, "true 1200", texts(d.API(t, held.Key, http.MethodPost, "tx/devolucion", wholeRefund), "data.duplicado", "data.saldo"))
	assert.Contains(t, d.Run(t, "held", "show", "700").OK(t), "9999")
	d.Run(t, "catalog", "drift").OK(t)
}

// texts joins some values of a reply with spaces.
func texts(reply rig.Reply, paths ...string) string {
	values := make([]string, len(paths))
	for i, path := range paths {
		values[i] = reply.Text(path)
	}
	return strings.Join(values, " ")
}
