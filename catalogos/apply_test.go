package catalogos_test

import (
	"encoding/json"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/espejo-replica/espejo/catalogos/internal/sample"
	"github.com/espejo-replica/espejo/internal/dbtest"
	"github.com/espejo-replica/espejo/internal/incident"
	"github.com/espejo-replica/espejo/internal/portal"
)

func TestARefusalWritesNothingAndOnlyAplicarRaisesIt(t *testing.T) {
	eachSealed(t, func(t *testing.T, c *channel) {
		stale := mixed.Set(sample.Changes{"hash": base.Hash()}) // the sealed hash is no way past the checks
		c.writesNothing("comparar", stale, 422, "hash_no_coincide")
		assert.Empty(t, c.causes())
		c.writesNothing("aplicar", stale, 422, "hash_no_coincide")
		assert.Contains(t, c.AwaitReport(t, incident.CatalogueChannel, "catalogo").Context["detalle"], mixed.Hash())
		c.writesNothing("aplicar", mixed.Edit(sample.Changes{sample.Extras + "1.idExtra": 0}), 422, "contrato")
		assert.Equal(t, []string{"hash_no_coincide", "contrato"}, c.causes())
	})
}

func TestTheSealedHashWritesNothingWhateverItsCounters(t *testing.T) {
	eachSealed(t, func(t *testing.T, c *channel) {
		for _, body := range []sample.Body{base, base.Version(1), base.Version(9), with(base, "forzar")} {
			assert.Equal(t, base.Hash(), c.writesNothing("aplicar", body, 200, "sin_cambios").Data.Hash)
		}
		assert.Empty(t, c.causes())
	})
}

func TestAnOlderSnapshotIsALateRetryForTenMinutesAndThenARestore(t *testing.T) {
	eachSealed(t, func(t *testing.T, c *channel) {
		c.applies(renamed, summary{Actualizados: 1})
		c.clock.Advance(10 * time.Minute)
		for _, counter := range []string{"tipohabitacion", "paquete", "extra"} {
			late := base.Version(9).Set(sample.Changes{"versiones." + counter: 5})
			assert.Equal(t, renamed.Hash(), c.writesNothing("aplicar", late, 200, "version_anterior").Data.Hash)
		}
		assert.Empty(t, c.causes())
		c.clock.Advance(time.Second)
		c.writesNothing("aplicar", base, 200, "version_anterior")
		assert.Equal(t, []string{"version_anterior"}, c.causes())

		c.applies(with(base, "forzar"), summary{Actualizados: 1})
		c.applies(renamed.Version(5), summary{Actualizados: 1}) // equal counters are not behind
		assert.Len(t, c.causes(), 1)
	})
}

func TestLowerCountersWithAForgottenHashAreAReset(t *testing.T) {
	dbtest.Each(t, func(t *testing.T, db *dbtest.Database) {
		c := sealed(t, db, map[string]string{"REPLICACION_CATALOGOS_HISTORIAL": "2"})
		third := renamed.Version(7).Edit(sample.Changes{sample.Extras + "0.extraAlias": "Cuna"})
		c.applies(renamed, summary{Actualizados: 1})
		c.applies(third, summary{Actualizados: 1})
		c.applies(with(third, "reparar"), summary{})
		assert.JSONEq(t, fmt.Sprintf("[%q,%q]", third.Hash(), renamed.Hash()), db.Row(t, "SELECT catalogoReplicacionEstadoHistorial FROM "+portal.Seal))
		c.applies(base, summary{Actualizados: 1})
		assert.Equal(t, []string{"version_reinicio"}, c.causes())
		assert.Equal(t, 5, c.state().Versiones["extra"])
	})
}

func TestAResetIsRaisedEvenIfTheReplyToItsCommitIsLost(t *testing.T) {
	t.Parallel()
	relay := dbtest.MySQL(t).Relayed(t)
	c, restored := sealed(t, relay.Database, nil), renamed.Version(1)
	mend := relay.LoseCommits()
	require.Equal(t, 503, c.post("aplicar", restored).Code)
	mend()
	c.writesNothing("aplicar", restored, 200, "sin_cambios")
	assert.Equal(t, []string{"version_reinicio"}, c.causes())
}

func TestWhatCannotBeReadInTheSealCountsAsEmpty(t *testing.T) {
	eachSealed(t, func(t *testing.T, c *channel) {
		c.applies(renamed, summary{Actualizados: 1})
		c.db.Exec(t, "UPDATE "+portal.Seal+` SET catalogoReplicacionEstadoVersiones = ?, catalogoReplicacionEstadoResumen = '[]'`, `{"paquete": "8"}`)
		c.writesNothing("aplicar", base, 200, "version_anterior")
		c.db.Exec(t, "UPDATE "+portal.Seal+" SET catalogoReplicacionEstadoHistorial = ?", fmt.Sprintf("[%q, {}]", base.Hash()))
		c.applies(base, summary{Actualizados: 1})
	})
}

func TestADeletedSealIsMadeAgain(t *testing.T) {
	eachSealed(t, func(t *testing.T, c *channel) {
		c.db.Exec(t, "DELETE FROM "+portal.Seal)
		before := c.db.Dump(t, sixTables...)
		assert.Empty(t, c.state().Hash)
		c.applies(base, summary{})
		assert.Equal(t, before, c.db.Dump(t, sixTables...))
	})
}

func TestOnlyRowsThatDifferInsideTheWindowAreWritten(t *testing.T) {
	eachSealed(t, func(t *testing.T, c *channel) {
		c.db.Script(t, `UPDATE rsv_tipohabitacion SET tipoHabitacionPrecioSocio = 11;
			UPDATE rsv_extras SET extraAlias = ' Cama extra', extraPrecioSocio = 12 WHERE idExtra = 1;
			INSERT INTO rsv_tipohabitacionprecio VALUES (901, 1, 'Socio', NULL, 1), (902, 1, 'Socio', 2026, 2)`)
		before := c.db.Dump(t, sixTables...)
		c.applies(mixed, mixedRows)
		written := slices.DeleteFunc(c.db.Dump(t, sixTables...), func(row string) bool { return slices.Contains(before, row) })
		require.Len(t, written, 3)
		assert.Equal(t, "1|Villa nueva|14|Hotel 1|1|Activo|11|NULL", written[0])
		assert.Equal(t, "1|1|Invitado|2027|1.5", written[1], "the price keeps its synthetic key")
		assert.Len(t, c.db.Dump(t, sixTables...), len(before))
		assert.Equal(t, map[string]int{"tipoHabitacionPrecio": 2, "tipoHabitacionPaquete": 0, "extraPrecio": 0}, c.state().FueraDeVentana)
	})
}

func TestUglyValuesAreStoredInCanonicalForm(t *testing.T) {
	eachSealed(t, func(t *testing.T, c *channel) {
		const alias = `'?@a \ "ñ" 😀; --`
		c.applies(base.Edit(sample.Changes{
			sample.Packages + "0": map[string]any{
				"idPaquete": "1", "paqueteAlias": " " + alias + "\n", "paqueteFechaInicio": "2027-03-01 00:00:00", "paqueteFechaFin": "0000-00-00",
				"paqueteDiaInicio": 5, "paqueteDiasMinimo": "", "paqueteDiasMaximo": "0", "paqueteEstado": "Activo ", "residuo": []int{1},
			},
			sample.ExtraPrices + "0.extraPrecioImporte": 1.005,
			sample.ExtraPrices + "1.extraPrecioImporte": "9999999999999.99",
		}), summary{Actualizados: 3})
		assert.Equal(t, "1|"+alias+"|2027-03-01|NULL|5|NULL|NULL|0|NULL|Activo", c.db.Row(t, "SELECT * FROM rsv_paquete WHERE idPaquete = 1"))
		assert.Equal(t, "1.01", c.db.Row(t, "SELECT extraPrecioImporte FROM rsv_extraprecio WHERE idExtraPrecio = 1"))
	})
}

func TestComparingTellsWhatARepairThenWrites(t *testing.T) {
	eachSealed(t, func(t *testing.T, c *channel) {
		c.db.Script(t, `UPDATE rsv_extras SET extraAlias = 'CAMA EXTRA' WHERE idExtra = 1;
			INSERT INTO rsv_extras (idExtra, extraAlias, extraEstado) VALUES (3, 'Cuna', 'Activo'), (4, 'Moto', 'Inactivo');
			UPDATE rsv_extraprecio SET extraPrecioAnioAplicacion = 2040, extraPrecioImporte = 5 WHERE idExtraPrecio = 1`)
		c.writesNothing("aplicar", with(base, "forzar"), 200, "sin_cambios")
		found := c.writesNothing("comparar", base.Version(1), 200, "").Data
		differences, err := json.Marshal(found.Diferencias)
		require.NoError(t, err)
		const price = `{"idExtra":1,"extraPrecioTipo":"Invitado","extraPrecioAnioAplicacion":`
		assert.JSONEq(t, `[
			{"catalogo":"extra","llave":{"idExtra":3},"accion":"apagar",
			 "antes":{"idExtra":3,"extraAlias":"Cuna","extraEstado":"Activo"},"despues":{"idExtra":3,"extraAlias":"Cuna","extraEstado":"Eliminado"}},
			{"catalogo":"extra","llave":{"idExtra":1},"accion":"actualizar",
			 "antes":{"idExtra":1,"extraAlias":"CAMA EXTRA","extraEstado":"Activo"},"despues":{"idExtra":1,"extraAlias":"Cama extra","extraEstado":"Activo"}},
			{"catalogo":"extraPrecio","llave":`+price+`2040},"accion":"borrar","antes":`+price+`2040,"extraPrecioImporte":"5.00"},"despues":null},
			{"catalogo":"extraPrecio","llave":`+price+`2027},"accion":"insertar","antes":null,"despues":`+price+`2027,"extraPrecioImporte":"580.00"}}
		]`, string(differences))
		assert.Equal(t, summary{1, 1, 1, 1}, found.Resumen)
		c.applies(with(base.Version(1), "reparar"), found.Resumen)
		assert.Equal(t, []string{"Eliminado", "Inactivo"}, c.db.Rows(t, "SELECT extraEstado FROM rsv_extras WHERE idExtra > 2 ORDER BY idExtra"))
		assert.NotContains(t, c.causes(), "version_reinicio")
	})
}

func TestMoreRowsThanABatch(t *testing.T) {
	large := base.Times(17) // past 1 MiB once padded, and 500 packages
	large["origen"] = strings.Repeat(" ", 1<<20)
	dearer := large.Set(nil)
	for _, row := range dearer.Rows("tipoHabitacionPaquete") {
		row.(map[string]any)["tipoHabitacionPaqueteImporte"] = 7
	}
	for _, row := range dearer.Rows("paquete") {
		row.(map[string]any)["paqueteBloqueo"] = "x"
		row.(map[string]any)["paqueteEstado"] = "Activo"
	}
	dearer = dearer.Edit(nil)
	eachSealed(t, func(t *testing.T, c *channel) {
		found := c.post("comparar", large).Data
		assert.Equal(t, summary{Insertados: 16 * realRows}, found.Resumen)
		assert.Len(t, found.Diferencias, 1000)
		c.applies(large, found.Resumen)
		c.applies(dearer, summary{Actualizados: 17 * (187 + 31)})
		assert.Equal(t, 16*(22+187+8), c.post("aplicar", base).Data.Resumen.Borrados)
		c.holds(base)
	})
}

func TestHotelsComeFromTheSettingWhereTheColumnIsNoEnum(t *testing.T) {
	dbtest.Each(t, func(t *testing.T, db *dbtest.Database) {
		c := start(t, db, map[string]string{"REPLICACION_CATALOGOS_HOTELES": "Hotel 1, Hotel 2, Anexo"})
		c.writesNothing("aplicar", base.Edit(sample.Changes{sample.RoomTypes + "0.tipoHabitacionHotel": "Hotel 3"}), 422, "enum_desconocido")
		c.applies(base.Edit(sample.Changes{sample.RoomTypes + "0.tipoHabitacionHotel": "Anexo"}), summary{Insertados: realRows})
	})
}

func TestLimitsComeFromTheLiveColumns(t *testing.T) {
	db := dbtest.MySQL(t).WithPortal(t)
	db.Script(t, `ALTER TABLE rsv_tipohabitacion MODIFY tipoHabitacionHotel enum('Hotel 1','Hotel 2','V') NOT NULL;
		ALTER TABLE rsv_extras MODIFY extraAlias varchar(60) CHARSET latin1 NOT NULL;
		ALTER TABLE rsv_paquete MODIFY paqueteAlias varchar(50) COLLATE utf8mb4_spanish_ci NOT NULL;
		ALTER TABLE rsv_extraprecio MODIFY extraPrecioImporte decimal(6,2) NOT NULL`)
	c := start(t, db, map[string]string{"REPLICACION_CATALOGOS_HOTELES": "Anexo"})
	c.writesNothing("aplicar", base.Edit(sample.Changes{sample.RoomTypes + "0.tipoHabitacionHotel": "Anexo"}), 422, "enum_desconocido")
	c.writesNothing("aplicar", base.Edit(sample.Changes{sample.ExtraPrices + "0.extraPrecioImporte": 10000}), 422, "contrato")
	c.applies(base.Edit(sample.Changes{
		sample.RoomTypes + "0.tipoHabitacionHotel": "V", sample.Extras + "0.extraAlias": strings.Repeat("ñ", 60),
	}), summary{Insertados: realRows})
}

func TestALostDatabaseIs503UntilItIsBack(t *testing.T) {
	server := dbtest.OwnServer(t)
	c := sealed(t, server.Database(t), nil)
	server.Kill()
	for _, route := range []string{"aplicar", "comparar"} {
		r := c.post(route, mixed)
		assert.Equal(t, []any{503, "interno"}, []any{r.Code, r.Motivo})
	}
	assert.Equal(t, 503, c.call(http.MethodGet, routes+"estado", nil, nil).Status)
	require.NoError(t, server.Start())
	c.applies(mixed, mixedRows)
	assert.Empty(t, c.causes())
}
