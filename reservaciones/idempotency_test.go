package reservaciones_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/espejo-replica/espejo/internal/dbtest"
	"github.com/espejo-replica/espejo/internal/envelope"
	"github.com/espejo-replica/espejo/internal/incident"
)

func TestARepeatIsComparedByMeaningAndAnsweredBeforeAnyCheck(t *testing.T) {
	eachClub(t, func(t *testing.T, c *club) {
		first := c.ok(c.call("reservaciones", "llave-uno", order(room(doc{"cantidad": 3})).with(doc{"importeEsperado": "9301.65"})))
		require.False(t, first.Datos.Duplicado)
		c.verdict(first.Datos.IDReservacion, "OK")
		c.db.Script(t, "UPDATE wd_membresia SET membresiaEstado = 'Inactivo'; UPDATE rsv_tipohabitacion SET tipoHabitacionEstado = 'Inactivo'")
		c.clock.Advance(400 * 24 * time.Hour)

		before := c.db.Dump(t, salesTables...)
		again := c.ok(c.call("reservaciones", "llave-uno", `{ "salida": "2028-01-02", "llegada": "2027-12-30", "tipo": "Socio", "notas": null,
			"habitaciones": [{"adultos": 2.0, "cantidad": "3", "idTipoHabitacion": 1, "menores": 0, "extras": []}],
			"importeEsperado": 9301.650, "membresiaNo": 1001 }`))
		assert.True(t, again.Datos.Duplicado)
		assert.Equal(t, []any{1, "CONFIRMADO Reservado", new(70001)}, []any{again.Datos.IDReservacion, again.standing(), again.Datos.ReservacionNo})
		assert.Equal(t, before, c.db.Dump(t, salesTables...))
	})
}

func TestAKeyBelongsToOneRequestOfOneIntegration(t *testing.T) {
	eachClub(t, func(t *testing.T, c *club) {
		online := order(room(doc{"idTipoHabitacion": 2})).with(doc{"pagoEnLinea": true})
		c.refuses(envelope.ErrWrongTotal, func() reply { return c.call("reservaciones", "llave-uno", online.with(doc{"importeEsperado": 1})) })
		for id, r := range []reply{
			c.call("reservaciones", "llave-uno", online), c.call("reservaciones", "LLAVE-UNO", online), c.as("otra").call("reservaciones", "llave-uno", online),
		} {
			assert.Equal(t, []any{id + 1, false}, []any{c.ok(r).Datos.IDReservacion, r.Datos.Duplicado})
		}
		c.ok(c.pay(1, "llave-pago", "6000", "CONFIRMADO"))

		for _, reuse := range []func() reply{
			func() reply { return c.call("reservaciones", "llave-uno", online.with(doc{"notas": "otra"})) },
			func() reply { return c.call("reservaciones", "llave-uno", online.with(doc{"membresiaNo": "1002"})) },
			func() reply { return c.call("reservaciones", "llave-pago", online) },
			func() reply { return c.pay(1, "llave-uno", "6000", "CONFIRMADO") },
			func() reply { return c.pay(2, "llave-pago", "6000", "CONFIRMADO") },
		} {
			c.refuses(envelope.ErrKeyReused, reuse)
		}
		assert.Equal(t, "CONFLICTO_INTENCION", c.AwaitReport(t, incident.NeedsPerson, c.markOf(1)).Cause)
		assert.Equal(t, 5, c.Raised(incident.NeedsPerson))
	})
}

// Keys are kept for ever, so a request must hash tomorrow as it does today.
func TestFingerprintsNeverChange(t *testing.T) {
	t.Parallel()
	c := start(t, withCatalogue(t, dbtest.SQLite(t)), nil)
	c.ok(c.call("reservaciones", "llave-1", order(room(doc{"idPaquete": 12, "extras": []doc{{"idExtra": 1}}})).
		with(doc{"notas": "Año nuevo", "pagoEnLinea": true, "importeEsperado": "2775.05"})))
	c.ok(c.pay(1, "llave-2", "2775.05", "CONFIRMADO"))
	assert.Equal(t, []string{
		"c163c4093c21060e13c0c513b7c3458ce5b170c6135e38cce4429012a0b2a072",
		"1a1f2f6f319dc622fb89432333695280e877833dc5d55a273d975d235eef7c77",
	}, c.db.Rows(t, "SELECT huella FROM espejo_intenciones ORDER BY llave"))
}

func TestAKeyWhoseBookingIsGoneDoesNotBookAgain(t *testing.T) {
	eachClub(t, func(t *testing.T, c *club) {
		mark := c.markOf(c.ok(c.call("reservaciones", "llave-uno", order())).Datos.IDReservacion)
		c.db.Script(t, "DELETE FROM rsv_replicacion; DELETE FROM rsv_reservacionhabitacion; DELETE FROM rsv_reservacion")
		c.refuses(envelope.ErrInconsistent, func() reply { return c.call("reservaciones", "llave-uno", order()) })
		assert.Equal(t, "DATOS_INCONSISTENTES", c.AwaitReport(t, incident.NeedsPerson, mark).Cause)
	})
}
