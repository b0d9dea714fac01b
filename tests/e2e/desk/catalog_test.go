package desk

import (
	"fmt"
	"os"
	"strings"
	"testing"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/espejo-replica/espejo/internal/dbtest"
	"github.com/espejo-replica/espejo/tests/rig"
)

const extraPrice = "catalogos.extraPrecio.0.extraPrecioImporte"

var catalogueTables = []string{
	"rsv_tipohabitacion", "rsv_paquete", "rsv_extras", "rsv_tipohabitacionprecio", "rsv_tipohabitacionpaquete", "rsv_extraprecio",
}

func source(t *testing.T) rig.Doc {
	t.Helper()
	return rig.Doc{"catalogos": rig.Catalogue(t).Get("catalogos")}
}

func send(t *testing.T, d *rig.Deployment, snapshot any, flags ...string) rig.Result {
	t.Helper()
	return d.Run(t, append([]string{"catalog", "send", save(t, snapshot)}, flags...)...)
}

func TestCountersKeepRisingAcrossRuns(t *testing.T) {
	t.Parallel()
	dbtest.Each(t, func(t *testing.T, db *dbtest.Database) {
		d := start(t, db)
		for _, step := range []struct{ price, applied, counters string }{
			{"290", "true", "1 1 1"}, {"290", "false", "1 1 1"}, {"300", "true", "1 1 2"}, {"290", "true", "1 1 3"},
		} {
			result := doc(t, send(t, d, source(t).Set(extraPrice, step.price), "--json").OK(t))
			seal := d.Get(t, rig.CatalogueEstado).Require(t, 200)
			assert.Equal(t, step.applied, result.Text("aplicado"))
			assert.Equal(t, seal.Text("hashVivo"), result.Text("hash"))
			assert.Equal(t, step.counters, seal.Text("versiones.tipohabitacion")+" "+seal.Text("versiones.paquete")+" "+seal.Text("versiones.extra"))
		}
	})
}

func TestVerifyShowsDriftAndRepairMendsExactlyThat(t *testing.T) {
	t.Parallel()
	dbtest.Each(t, func(t *testing.T, db *dbtest.Database) {
		d, file := start(t, db), save(t, source(t))
		d.Run(t, "catalog", "send", file).OK(t)
		clean := db.Dump(t, catalogueTables...)
		db.Exec(t, "UPDATE rsv_extraprecio SET extraPrecioImporte = 1")
		db.Exec(t, "UPDATE rsv_paquete SET paqueteAlias = ?, paqueteDiasMaximo = 9", "\x1b[2J")
		db.Exec(t, "INSERT INTO rsv_extraprecio VALUES (99, 1, 'Invitado', ?, 5)", rig.Year)

		found := d.Run(t, "catalog", "verify", file)
		require.Equal(t, 1, found.Code, found)
		for _, line := range []string{
			fmt.Sprintf(`update extraPrecio 1 / Socio / %d extraPrecioImporte 1.00 290.00`, rig.Year),
			fmt.Sprintf(`delete extraPrecio 1 / Invitado / %d extraPrecioImporte 5.00 (no row)`, rig.Year),
			`update paquete 12 paqueteAlias "\x1b[2J" Primavera paqueteDiasMaximo 9 null`,
		} {
			assert.Contains(t, strings.Join(strings.Fields(found.Stdout), " "), line)
		}
		assert.Equal(t, 3, doc(t, d.Run(t, "catalog", "verify", "--json", file).Stdout).Len("diferencias"))
		assert.Contains(t, d.Run(t, "catalog", "send", file).OK(t), "--repair")
		assert.Contains(t, d.Run(t, "catalog", "send", "--dry-run", file).OK(t), "Nothing would be written")
		assert.Contains(t, d.Run(t, "catalog", "send", "--dry-run", "--repair", file).OK(t), "2 to update")

		assert.Contains(t, d.Run(t, "catalog", "send", "--repair", file).OK(t), "0 inserted, 2 updated, 0 switched off, 1 deleted")
		assert.Equal(t, clean, db.Dump(t, catalogueTables...))
		d.Run(t, "catalog", "verify", file).OK(t)
	})
}

// extras is a catalogue whose extras have ids from first to last, with a price each for the first priced of them.
func extras(t *testing.T, first, last, priced int) rig.Doc {
	t.Helper()
	headers, prices := []rig.Doc{}, []rig.Doc{}
	for id := first; id <= last; id++ {
		headers = append(headers, rig.Doc{"idExtra": id, "extraAlias": "Extra", "extraEstado": "Activo"})
		if len(prices) < priced {
			prices = append(prices, rig.Doc{"idExtra": id, "extraPrecioTipo": "Socio", "extraPrecioAnioAplicacion": rig.Year, "extraPrecioImporte": 1})
		}
	}
	return source(t).Set("catalogos.extra", headers).Set("catalogos.extraPrecio", prices)
}

func TestATruncatedSourceRetiresNothing(t *testing.T) {
	t.Parallel()
	d := start(t, dbtest.SQLite(t))
	send(t, d, extras(t, 1, 10, 10)).OK(t)
	before := d.DB.Dump(t, catalogueTables...)

	whole := rig.Encode(t, extras(t, 1, 10, 10))
	for want, snapshot := range map[string]any{
		"6 of the 10 rows of extra,":               extras(t, 1, 4, 4),
		"6 of the 10 rows of extraPrecio,":         extras(t, 1, 10, 4),
		"10 of the 10 rows of extra,":              extras(t, 11, 20, 10),
		"1 of the 1 rows of tipoHabitacionPaquete": extras(t, 1, 10, 10).Set("catalogos.tipoHabitacionPaquete", []rig.Doc{}),
		"catalogos.extra is missing":               extras(t, 1, 10, 10).Delete("catalogos.extra"),
		"line 1":                                   whole[:len(whole)/2],
		"read the source":                          "",
	} {
		requireFault(t, send(t, d, snapshot, "--force", "--repair"), 1, want)
	}
	requireFault(t, send(t, d, extras(t, 1, 4, 4), "--dry-run"), 1, "--allow-retire")
	assert.Equal(t, before, d.DB.Dump(t, catalogueTables...))
}

func TestRetiringMoreThanHalfNeedsAFlag(t *testing.T) {
	t.Parallel()
	d := start(t, dbtest.SQLite(t))
	send(t, d, extras(t, 1, 10, 10)).OK(t)

	assert.Contains(t, send(t, d, extras(t, 1, 5, 5)).OK(t), "5 switched off")
	// Those already off are no longer part of the list.
	requireFault(t, send(t, d, extras(t, 1, 2, 2)), 1, "3 of the 5 rows")
	assert.Contains(t, send(t, d, extras(t, 1, 0, 0), "--allow-retire").OK(t), "5 switched off")
}

func TestTheGuardPastAThousandDifferences(t *testing.T) {
	t.Parallel()
	d := start(t, dbtest.SQLite(t))
	send(t, d, extras(t, 1, 3000, 3000)).OK(t)

	// The new headers fill the portal's list of differences, and hide the prices that would go.
	hidden := extras(t, 1, 4500, 1400)
	requireFault(t, send(t, d, hidden), 1, "rows of extraPrecio", "--allow-retire")
	assert.Contains(t, d.Run(t, "catalog", "verify", save(t, hidden)).Stdout, "and 2100 more rows")
	assert.Contains(t, send(t, d, extras(t, 1, 3000, 1600)).OK(t), "1400 deleted")
}

func TestABadSourceIsNamed(t *testing.T) {
	t.Parallel()
	d := start(t, dbtest.SQLite(t))
	requireFault(t, send(t, d, source(t).Set(extraPrice, "1,290.00").Set("catalogos.paquete.0.idPaquete", "x")), 1, extraPrice, "paquete.0.idPaquete")
	requireFault(t, send(t, d, source(t).Set("catalogos.extra.0.extraEstado", "activo")), 1, "enum_desconocido", "extraEstado")
	d.AwaitIncident(t, "R18", "catalogo")
}

func TestABadDSNIsNamedButNotShown(t *testing.T) {
	t.Parallel()
	d := start(t, dbtest.SQLite(t))
	for _, args := range [][]string{{"mysql"}, {"root:hunter2@tcp(db)/club"}} {
		result := run(t, d, rig.Settings{"PRIVADO_DSN": "root:hunter2@db/club"}, append([]string{"catalog", "send"}, args...)...)
		requireFault(t, result, 2, "PRIVADO_DSN")
		assert.NotContains(t, result.Stderr, "hunter2")
	}
}

func TestASourceHoweverItWasSaved(t *testing.T) {
	t.Parallel()
	d := start(t, dbtest.SQLite(t))
	send(t, d, source(t)).OK(t)
	text, err := json.Marshal(source(t), jsontext.WithIndent("\t"))
	require.NoError(t, err)
	for _, saved := range savedOtherwise(t, string(text)) {
		d.Run(t, "catalog", "verify", save(t, saved)).OK(t)
	}
	latin := save(t, strings.Replace(string(text), "ñ", "\xf1", 1))
	requireFault(t, d.Run(t, "catalog", "verify", latin), 1, "--encoding windows-1252")
	d.Run(t, "catalog", "verify", "--encoding", "windows-1252", latin).OK(t)
}

// frontDesk is a database with prices of one year and the next, and the setting that reaches it.
func frontDesk(t *testing.T, year int) (*dbtest.Database, rig.Settings) {
	t.Helper()
	db := dbtest.MySQL(t).WithPortal(t)
	db.Exec(t, "INSERT INTO rsv_tipohabitacion VALUES (1, ' Cabaña ', 5, 'Hotel 1', '', 'Activo', 1, 2)")
	db.Exec(t, "INSERT INTO rsv_extras VALUES (1, 'Cama', NULL, NULL, 'Activo')")
	db.Exec(t, "INSERT /* a zero date */ IGNORE INTO rsv_paquete VALUES (12, 'Verano', '0000-00-00', NULL, NULL, NULL, 2, NULL, NULL, 'Activo')")
	db.Exec(t, `INSERT INTO rsv_tipohabitacionprecio VALUES (1, 1, 'Socio', ?, 1234567.10), (2, 1, 'Socio', ?, 200),
		(3, 1, 'Socio', NULL, 3), (4, 1, 'Socio', 2001, 4)`, year, year+1)
	return db, rig.AsFrontDesk(db)
}

const roomPrices = "SELECT CAST(tipoHabitacionPrecioImporte AS DECIMAL(18,2)) FROM rsv_tipohabitacionprecio ORDER BY tipoHabitacionPrecioAnioAplicacion"

func TestAMySQLSourceNamesATableThatIsMissing(t *testing.T) {
	t.Parallel()
	desk, dsn := frontDesk(t, rig.Year)
	d := start(t, dbtest.MySQL(t), dsn)
	desk.Exec(t, "RENAME TABLE rsv_extras TO adicionales")
	requireFault(t, d.Run(t, "catalog", "send", "mysql"), 1, "read rsv_extras")
}

func TestAMySQLSourceOfTablesAndViews(t *testing.T) {
	t.Parallel()
	desk, dsn := frontDesk(t, rig.Year)
	d := start(t, dbtest.MySQL(t), dsn)
	desk.Script(t, "RENAME TABLE rsv_extras TO adicionales; CREATE VIEW rsv_extras AS SELECT * FROM adicionales")

	assert.Contains(t, d.Run(t, "catalog", "send", "mysql").OK(t), "5 inserted")
	assert.Equal(t, []string{"1234567.10", "200.00"}, d.DB.Rows(t, roomPrices))
	assert.Equal(t, "Cabaña|NULL", d.DB.Row(t, "SELECT tipoHabitacionAlias, paqueteFechaInicio FROM rsv_tipohabitacion, rsv_paquete"))
	d.Run(t, "catalog", "verify", "mysql").OK(t)
}

func TestAMySQLSourceNamesAValueThatIsMissing(t *testing.T) {
	t.Parallel()
	desk, dsn := frontDesk(t, rig.Year)
	d := start(t, dbtest.MySQL(t), dsn)
	desk.Exec(t, "DROP TABLE rsv_extraprecio")
	desk.Exec(t, "CREATE VIEW rsv_extraprecio AS SELECT 1 idExtra, 'Socio' extraPrecioTipo, 2150 extraPrecioAnioAplicacion, NULL extraPrecioImporte")
	requireFault(t, d.Run(t, "catalog", "send", "mysql"), 1, "extraPrecioImporte is missing")
}

func TestAMySQLSourceIsOneConsistentRead(t *testing.T) {
	t.Parallel()
	desk, dsn := frontDesk(t, rig.Year)
	d := start(t, dbtest.MySQL(t), dsn)
	// The read stops at the packages, between the room types and their prices, until the lock is let go.
	lock := "'" + desk.Config.Database + "'"
	desk.Exec(t, "RENAME TABLE rsv_paquete TO paquetes")
	desk.Exec(t, "CREATE VIEW rsv_paquete AS SELECT * FROM paquetes WHERE GET_LOCK("+lock+", 60) = 1")
	pool, err := desk.Read(t.Context()).DB.DB()
	require.NoError(t, err)
	holder, err := pool.Conn(t.Context())
	require.NoError(t, err)
	defer func() { _ = holder.Close() }()
	_, err = holder.ExecContext(t.Context(), "DO GET_LOCK("+lock+", 0)")
	require.NoError(t, err)

	sender := rig.NewProcess(t, rig.Espejo, d.Settings)
	sender.Args = []string{"catalog", "send", "mysql"}
	sender.Launch(t)
	rig.Await(t, "the read to reach the lock", func() bool {
		return desk.Row(t, "SELECT COUNT(*) FROM information_schema.processlist WHERE db = DATABASE() AND state = 'User lock'") == "1"
	})
	desk.Exec(t, "UPDATE rsv_tipohabitacionprecio SET tipoHabitacionPrecioImporte = 7")
	_, err = holder.ExecContext(t.Context(), "DO RELEASE_LOCK("+lock+")")
	require.NoError(t, err)

	require.Zero(t, sender.Wait(t))
	assert.Equal(t, []string{"1234567.10", "200.00"}, d.DB.Rows(t, roomPrices))
}

func TestWatchUndoesALateSnapshotAndOutlivesABrokenFile(t *testing.T) {
	t.Parallel()
	d, file := start(t, dbtest.SQLite(t)), save(t, source(t))
	watcher := rig.NewProcess(t, rig.Espejo, d.Settings)
	watcher.Args = []string{"catalog", "send", file, "--watch", "--repair", "--interval", "20ms"}
	watcher.Launch(t)
	awaitPrice := func(want string) {
		rig.Await(t, "the price "+want, func() bool {
			return len(d.DB.Rows(t, "SELECT 1 FROM rsv_extraprecio WHERE extraPrecioImporte = "+want)) == 1
		})
	}
	awaitPrice("290")

	d.Post(t, rig.Aplicar, rig.Catalogue(t).Set(extraPrice, "1").Rehash(t)).Require(t, 200)
	awaitPrice("290")
	d.DB.Exec(t, "UPDATE rsv_extraprecio SET extraPrecioImporte = 2")
	awaitPrice("290")

	require.NoError(t, os.WriteFile(file, []byte(`{"catalogos": {`), 0o600))
	rig.Await(t, "the fault", func() bool { return strings.Contains(watcher.Log(t), "Still watching") })
	require.NoError(t, os.WriteFile(file, rig.Encode(t, source(t).Set(extraPrice, "300")), 0o600))
	awaitPrice("300")
	assert.Zero(t, watcher.Terminate(t))
}
