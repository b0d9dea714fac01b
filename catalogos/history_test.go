package catalogos_test

import (
	"encoding/json"
	"fmt"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/espejo-replica/espejo/catalogos"
	"github.com/espejo-replica/espejo/catalogos/internal/history"
	"github.com/espejo-replica/espejo/catalogos/internal/sample"
	"github.com/espejo-replica/espejo/internal/app"
	"github.com/espejo-replica/espejo/internal/cli"
	"github.com/espejo-replica/espejo/internal/dbtest"
	"github.com/espejo-replica/espejo/internal/incident"
	"github.com/espejo-replica/espejo/internal/settings"
)

// try runs `espejo catalog`, and returns its exit code and all that it printed.
func (c *channel) try(line string) (int, string) {
	var printed strings.Builder
	root := app.NewProgram("espejo", "", &cli.Env{Source: settings.Source{c.db.Settings}, Clock: c.clock}, catalogos.Service())
	root.SetOut(&printed)
	root.SetErr(&printed)
	code := cli.Run(c.t.Context(), root, strings.Fields("catalog "+line))
	return code, printed.String()
}

func (c *channel) run(code int, line string) string {
	c.t.Helper()
	got, printed := c.try(line)
	require.Equal(c.t, code, got, printed)
	return printed
}

type entry struct {
	Fecha, Origen, Hash string
	row
}

type row struct {
	Catalogo, Accion      string
	Llave, Antes, Despues map[string]any
}

func (c *channel) list(code int, line string) (entries []entry) {
	c.t.Helper()
	require.NoError(c.t, json.Unmarshal([]byte(c.run(code, line+" --json")), &entries))
	return entries
}

func rowsOf(entries []entry) (rows []row) {
	for _, each := range entries {
		rows = append(rows, each.row)
	}
	return rows
}

// compared gives the rows that comparar lists.
func (c *channel) compared(body sample.Body) []row {
	c.t.Helper()
	differences := c.post("comparar", body).Data.Diferencias
	rows := make([]row, len(differences))
	for i, difference := range differences {
		require.NoError(c.t, json.Unmarshal(difference, &rows[i]))
	}
	return rows
}

func TestTheHistoryHasWhatCompararForetoldNewestFirst(t *testing.T) {
	t.Parallel()
	eachSealed(t, func(t *testing.T, c *channel) {
		next := mixed.Without("idExtra", 1).Edit(sample.Changes{sample.Packages + "0.paqueteAlias": "Peña \"🎂\"\r\n\\ <b>"})
		foretold := c.compared(next)
		c.clock.Advance(24 * time.Hour)
		require.Equal(t, http.StatusOK, c.post("aplicar", next).Code)
		c.writesNothing("aplicar", next, http.StatusOK, "sin_cambios")

		entries := c.list(0, "history")
		require.Len(t, entries, realRows+len(foretold))
		assert.ElementsMatch(t, foretold, rowsOf(entries[:len(foretold)]))
		assert.Equal(t, entry{"2027-06-02T09:30:00-06:00", "recepcion", next.Hash(), entries[0].row}, entries[0])
		assert.Empty(t, c.list(0, "drift"))

		for filter, count := range map[string]int{
			"--since 2027-06-02": len(foretold), "--until 2027-06-01": realRows, "--limit 3": 3, "--list extra": 3, "--list extra --extra 1": 2, "--extra 99": 0,
		} {
			assert.Len(t, c.list(0, "history "+filter), count, filter)
		}
		table := c.run(0, "history")
		assert.Regexp(t, `2027-06-02 09:30:00 +recepcion +extra +idExtra=1 +apagar +Estado: Activo -> Eliminado`, table)
		assert.Contains(t, table, "--limit 0 lists them all")
		assert.NotContains(t, table, "\r")
		for _, wrong := range []string{"--list precios", "--since ayer", "--limit -1"} {
			assert.Contains(t, c.run(2, "history "+wrong), strings.Fields(wrong)[0])
		}
	})
}

func TestTheHistoryIsKeptThreeYears(t *testing.T) {
	t.Parallel()
	eachSealed(t, func(t *testing.T, c *channel) {
		c.clock.Advance(time.Second)
		c.applies(renamed, summary{Actualizados: 1})
		require.NoError(t, history.Prune(t.Context(), c.db.DB, c.clock.Now().AddDate(3, 0, 0)))
		assert.Len(t, c.list(0, "history"), 1)
	})
}

func TestDriftIsNamedAndRepairedFromTheKeptCopy(t *testing.T) {
	t.Parallel()
	eachSealed(t, func(t *testing.T, c *channel) {
		c.db.Script(t, tamper+`; DELETE FROM rsv_tipohabitacionprecio WHERE idTipoHabitacionPrecio = 1;
			INSERT INTO rsv_extras (idExtra, extraAlias, extraEstado) VALUES (50, 'Intruso', 'Activo'), (51, 'Apagado', 'Inactivo');
			INSERT INTO rsv_extraprecio (idExtra, extraPrecioTipo, extraPrecioAnioAplicacion, extraPrecioImporte)
			VALUES (1, 'Socio', 2040, 7), (1, 'Socio', 2020, 8)`)
		want, before := c.compared(base), c.dump()
		require.Len(t, want, 4)
		assert.Equal(t, want, rowsOf(c.list(1, "drift")))
		assert.Equal(t, want, rowsOf(c.list(0, "repair --dry-run")))
		assert.Equal(t, before, c.dump())

		message := start(t, c.db, nil).AwaitReport(t, incident.CatalogueChannel, "catalogo").Message
		amount := base.Rows("extraPrecio")[0].(map[string]any)["extraPrecioImporte"]
		assert.Contains(t, message, fmt.Sprintf(`extraPrecioImporte es "1.00" en el portal y debe ser %q`, amount))
		assert.Contains(t, message, `sobra en el portal, con extraPrecioImporte "7.00"`)
		assert.Contains(t, message, "«espejo catalog repair»")

		seal := c.db.Dump(t, "rsv_catalogoreplicacionestado")
		assert.Contains(t, c.run(0, "repair"), "Rows put back: 4")
		c.holds(base)
		assert.Equal(t, seal, c.db.Dump(t, "rsv_catalogoreplicacionestado"))
		assert.Equal(t, 1, c.state().FueraDeVentana["extraPrecio"])
		assert.Empty(t, c.list(0, "repair"))
		recorded := c.list(0, "history --limit 5")
		assert.ElementsMatch(t, want, rowsOf(recorded[:4]))
		assert.Equal(t, []string{"reparacion", "recepcion"}, []string{recorded[3].Origen, recorded[4].Origen})
	})
}

func TestOnlyACopyOfTheSealedCatalogueIsUsed(t *testing.T) {
	t.Parallel()
	eachSealed(t, func(t *testing.T, c *channel) {
		refuses := func(why string) {
			t.Helper()
			before := c.dump()
			assert.Contains(t, c.run(1, "drift"), why)
			assert.Contains(t, c.run(1, "repair"), why)
			assert.Equal(t, before, c.dump())
		}
		c.db.Script(t, tamper+"; DELETE FROM espejo_catalogos_copia") // as the released version left it
		refuses("no copy")
		c.writesNothing("aplicar", base, http.StatusOK, "sin_cambios")
		assert.Len(t, c.list(0, "repair"), 1)

		// PHP seals newer rates, which retire an extra.
		newer := base.Without("idExtra", 1)
		c.db.Script(t, "UPDATE rsv_extras SET extraEstado = 'Eliminado' WHERE idExtra = 1; DELETE FROM rsv_extraprecio WHERE idExtra = 1;"+
			"UPDATE rsv_catalogoreplicacionestado SET catalogoReplicacionEstadoHash = '"+newer.Hash()+"'")
		refuses("may have sealed newer rates")
		assert.Equal(t, "sin_cambios", c.post("aplicar", newer).Motivo)
		assert.Empty(t, c.list(0, "drift"))
		c.holds(newer)

		c.db.Exec(t, "UPDATE espejo_catalogos_copia SET filas = '[]' WHERE parte = 1")
		refuses("damaged")
		c.applies(with(newer, "reparar"), summary{})
		assert.Empty(t, c.list(0, "drift"))
	})
}

func TestRepairReadsTheSealUnderItsLock(t *testing.T) {
	t.Parallel()
	c := sealed(t, dbtest.MySQL(t), nil)
	commit := c.db.Hold(t, "UPDATE rsv_catalogoreplicacionestado, rsv_extraprecio SET catalogoReplicacionEstadoHash = 'nuevo', extraPrecioImporte = 5")
	printed := make(chan string, 1)
	go func() {
		_, text := c.try("repair")
		printed <- text
	}()
	require.Eventually(t, func() bool { return c.db.Running(t, "%FOR UPDATE") > 0 }, time.Minute, 5*time.Millisecond)
	commit()
	assert.Contains(t, <-printed, "may have sealed newer rates")
	assert.Equal(t, "5.00", c.db.Row(t, "SELECT DISTINCT CAST(extraPrecioImporte AS DECIMAL(18,2)) FROM rsv_extraprecio"))
}

func TestARepairThatTheColumnsWouldSpoilWritesNothing(t *testing.T) {
	t.Parallel()
	c := sealed(t, dbtest.MySQL(t), nil)
	c.db.Script(t, "UPDATE rsv_extras SET extraAlias = 'x'; ALTER TABLE rsv_extras MODIFY extraAlias varchar(2) NOT NULL")
	before := c.dump()
	c.run(1, "repair")
	assert.Equal(t, before, c.dump())
}

func TestTheCopyFollowsACatalogueThatGrowsAndShrinksByItsParts(t *testing.T) {
	t.Parallel()
	eachSealed(t, func(t *testing.T, c *channel) {
		large := base.Times(4)
		for _, body := range []sample.Body{large, large.Edit(sample.Changes{sample.PackagePrices + "0.tipoHabitacionPaqueteImporte": 1})} {
			c.clock.Advance(time.Second)
			require.True(t, *c.post("aplicar", body).Aplicado)
			assert.Empty(t, c.list(0, "drift"))
		}
		assert.Equal(t, "2", c.db.Row(t, "SELECT COUNT(*) FROM espejo_catalogos_copia WHERE fecha = ?", c.clock.Now().UnixMicro()), "the hash, and one part")
		require.True(t, *c.post("aplicar", base).Aplicado)
		assert.Empty(t, c.list(0, "drift"))
	})
}

func TestACatalogueLargerThanAPacketIsKept(t *testing.T) {
	dbtest.Slow(t)
	t.Parallel()
	const times = 200
	c := start(t, dbtest.Options{Flags: []string{"--max-allowed-packet=1M"}}.OwnServer(t).Database(t).WithPortal(t), nil)
	c.applies(base.Times(times), summary{Insertados: times * realRows})
	require.Equal(t, "1", c.db.Row(t, "SELECT SUM(LENGTH(filas)) > 1 << 20 FROM espejo_catalogos_copia"))
	c.db.Exec(t, tamper)
	assert.Len(t, c.list(0, "repair"), 1)
	assert.Len(t, c.list(0, "history"), times*realRows+1)
}
