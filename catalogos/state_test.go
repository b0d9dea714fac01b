package catalogos_test

import (
	"database/sql"
	"encoding/json"
	"fmt"
	"net/http"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/espejo-replica/espejo/canonicalizer"
	"github.com/espejo-replica/espejo/catalogos/internal/sample"
	"github.com/espejo-replica/espejo/catalogos/internal/snapshot"
	"github.com/espejo-replica/espejo/internal/dbtest"
	"github.com/espejo-replica/espejo/internal/portal"
)

func TestStateBeforeAndAfterTheFirstApply(t *testing.T) {
	parsed, err := canonicalizer.Parse(base.JSON())
	require.NoError(t, err)
	expect := func(rows *canonicalizer.Snapshot, seal string) string {
		counts := map[string]int{}
		for _, table := range snapshot.Tables {
			counts[table.Name] = rows.Len(table.Name)
		}
		live, err := json.Marshal(map[string]any{"hashVivo": rows.Hash(), "hashesPorCatalogo": rows.Hashes(), "conteos": counts})
		require.NoError(t, err)
		return `{"ventana":{"anioDesde":2027},"ausentes":{"tipoHabitacion":[],"paquete":[],"extra":[]},
			"fueraDeVentana":{"tipoHabitacionPrecio":0,"tipoHabitacionPaquete":0,"extraPrecio":0},` + seal + "," + string(live[1:])
	}
	before := expect(parsed.Filter(func(canonicalizer.Row) bool { return false }),
		`"hash":null,"aplicadoEn":null,"ultimoResumen":null,"versiones":{"tipohabitacion":0,"paquete":0,"extra":0}`)
	after := expect(parsed, fmt.Sprintf(`"hash":%q,"aplicadoEn":"2027-06-01T09:30:00-06:00","versiones":{"tipohabitacion":5,"paquete":5,"extra":5},
		"ultimoResumen":{"insertados":261,"actualizados":0,"apagados":0,"borrados":0}`, base.Hash()))
	dbtest.Each(t, func(t *testing.T, db *dbtest.Database) {
		c := start(t, db, nil)
		assert.JSONEq(t, before, string(c.call(http.MethodGet, routes+"estado", nil, nil).Body))
		c.applies(base, summary{Insertados: realRows})
		assert.JSONEq(t, after, string(c.call(http.MethodGet, routes+"estado", nil, nil).Body))
	})
}

func TestAHeaderThatASnapshotLacksIsSwitchedOffAndIsNoDrift(t *testing.T) {
	// Room type 10 is Inactivo already: absent too, but not written.
	fewer := base.Without("idTipoHabitacion", 1).Without("idTipoHabitacion", 10).Without("idPaquete", 12).Without("idExtra", 1)
	prices := 22 + 187 + 8
	for _, table := range snapshot.Prices {
		prices -= len(fewer.Rows(table.Name))
	}
	eachSealed(t, func(t *testing.T, c *channel) {
		c.applies(fewer, summary{Apagados: 3, Borrados: prices})
		assert.Equal(t, "Inactivo|Eliminado|Eliminado", c.db.Row(t, `SELECT tipoHabitacionEstado, paqueteEstado, extraEstado
			FROM rsv_tipohabitacion, rsv_paquete, rsv_extras WHERE idTipoHabitacion = 1 AND idPaquete = 12 AND idExtra = 1`))
		s := c.state()
		assert.Equal(t, map[string][]int{"tipoHabitacion": {1, 10}, "paquete": {12}, "extra": {1}}, s.Ausentes)
		assert.Equal(t, 11, s.Conteos["tipoHabitacion"])

		c.db.Exec(t, "UPDATE rsv_extras SET extraEstado = 'Activo' WHERE idExtra = 1")
		s = c.state()
		assert.NotEqual(t, s.Hash, s.HashVivo, "switching it on again is drift")
		assert.Empty(t, s.Ausentes["extra"])

		c.applies(base, summary{Actualizados: 2, Insertados: prices})
		assert.Empty(t, c.state().Ausentes["tipoHabitacion"])
	})
}

func TestNewYearInThePortalsZone(t *testing.T) {
	eachSealed(t, func(t *testing.T, c *channel) {
		before := c.state()
		c.clock.Set(time.Date(2027, time.December, 31, 23, 59, 59, 0, zone)) // 2028 already in UTC
		c.writesNothing("aplicar", base, 200, "sin_cambios")
		c.clock.Advance(time.Second)
		c.writesNothing("aplicar", base, 422, "ventana_invalida")
		assert.Equal(t, before, c.state())

		parsed, err := canonicalizer.Parse(base.JSON())
		require.NoError(t, err)
		rows := c.db.Dump(t, sixTables...)
		c.applies(base.Edit(sample.Changes{"ventana.anioDesde": 2028, "catalogos": json.RawMessage(parsed.Since(2028).JSON())}), summary{})
		assert.Equal(t, rows, c.db.Dump(t, sixTables...), "last year's prices stay")
		s := c.state()
		assert.Equal(t, []int{2028, 4, 4}, []int{s.Ventana.AnioDesde, s.Conteos["extraPrecio"], s.FueraDeVentana["extraPrecio"]})
	})
}

func TestBytesThatAreNotUTF8CanBeRepaired(t *testing.T) {
	c := sealed(t, dbtest.SQLite(t), nil)
	c.db.Exec(t, "UPDATE rsv_extras SET extraAlias = x'41f16f' WHERE idExtra = 1")
	assert.NotEqual(t, base.Hash(), c.state().HashVivo)
	c.applies(with(base, "reparar"), summary{Actualizados: 1})
}

// One statement reads every catalogue, so the type of one table's column bears on the others.
func TestNumbersAreReadBackWhateverTheirColumnsTypes(t *testing.T) {
	sent := base.Edit(sample.Changes{
		sample.ExtraPrices + "0.extraPrecioImporte":             "1234.56",
		sample.ExtraPrices + "1.extraPrecioImporte":             "0.07",
		sample.PackagePrices + "0.tipoHabitacionPaqueteImporte": "9999999999999.99",
	})
	for _, amount := range []string{"double(18,2)", "double", "float(8,2)", "decimal(6,2)", "decimal(12,4)"} {
		t.Run(amount, func(t *testing.T) {
			db := dbtest.MySQL(t).WithPortal(t)
			db.Script(t, "ALTER TABLE rsv_extraprecio MODIFY extraPrecioImporte "+amount+" NOT NULL, MODIFY extraPrecioAnioAplicacion smallint unsigned")
			c := start(t, db, nil)
			c.applies(sent, summary{Insertados: realRows})
			assert.Equal(t, sent.Hash(), c.state().HashVivo)
		})
	}
}

// The canonicalizer may require no driver, so its reading of real ones is tested here.
func TestFromSQLHashesWhatRealDriversGive(t *testing.T) {
	eachSealed(t, func(t *testing.T, c *channel) {
		tables := map[string]string{}
		for _, table := range snapshot.Tables {
			tables[table.Name] = table.SQLName
		}
		query := func(catalogue canonicalizer.Catalogue) (*sql.Rows, error) {
			return c.db.Read(t.Context()).Raw("SELECT * FROM " + tables[catalogue.Name] + " ORDER BY 1 DESC").Rows()
		}
		read, err := canonicalizer.FromSQL(canonicalizer.V2, query)
		require.NoError(t, err)
		assert.Equal(t, base.Hash(), read.Hash())

		tables["extraPrecio"] = portal.Extras
		_, err = canonicalizer.FromSQL(canonicalizer.V2, query)
		assert.ErrorContains(t, err, "read extraPrecio: column extraPrecioTipo is missing")
	})
}
