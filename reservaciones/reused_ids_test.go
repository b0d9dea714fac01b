package reservaciones_test

import (
	"crypto/rand"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/espejo-replica/espejo/internal/envelope"
	"github.com/espejo-replica/espejo/internal/incident"
)

// emptyPortal deletes every reservation, and starts the ids again.
func (c *club) emptyPortal() {
	for _, table := range []string{"rsv_replicacion", "rsv_reservacionhabitacion", "rsv_reservacion"} {
		c.db.Exec(c.t, "DELETE FROM "+table)
		if c.db.SQLite() {
			c.db.Exec(c.t, "DELETE FROM sqlite_sequence WHERE name = ?", table)
		} else {
			c.db.Exec(c.t, "ALTER TABLE "+table+" AUTO_INCREMENT = 1")
		}
	}
}

func TestASaleWhoseIDIsNowAnothersGivesNoAccessToIt(t *testing.T) {
	eachClub(t, func(t *testing.T, c *club) {
		ofMember := func(number string) doc { return paidOnline.with(doc{"membresiaNo": number}) }
		for name, each := range map[string]struct {
			sold doc
			then string
		}{
			"same member, stay and mark": {ofMember("1002"), "INSERT INTO rsv_replicacion (idReservacion, replicacionFechaAlta) VALUES (1, '2099-01-01 00:00:00')"},
			"another member, no mark":    {ofMember("1001"), "UPDATE rsv_reservacion SET idReservacionPrivado = 7"},
			"another stay, no mark":      {ofMember("1002").with(doc{"llegada": "2027-12-29"}), "SELECT 1"},
			"a hold, and a mark":         {onHold.with(doc{"membresiaNo": "1002"}), "INSERT INTO rsv_replicacion (idReservacion) VALUES (1)"},
			"a sale of the first version": {ofMember("1002"), `DELETE FROM espejo_seguimiento;
				INSERT INTO rsv_replicacion (idReservacion, replicacionFechaAlta) VALUES (1, '2030-01-01 00:00:00');
				UPDATE espejo_intenciones SET fecha = '2020-01-01 00:00:00'`},
		} {
			key := rand.Text()
			c.emptyPortal()
			require.Equal(t, 1, c.ok(c.call("reservaciones", key, each.sold)).Datos.IDReservacion, name)
			c.emptyPortal()
			c.phpSale(1, 1, "2027-12-30", "2028-01-02", "Pendiente", "Activo")
			c.db.Script(t, each.then)

			for _, r := range []reply{c.read(1), c.cancel(1), c.report(1, "ch_1", "1", "CONFIRMADO"), c.askAbout(1, rand.Text(), doc{"tipo": "CANCELAR"})} {
				require.ErrorIs(t, r.Error, envelope.ErrNoBooking, name)
			}
			require.ErrorIs(t, c.call("reservaciones", key, each.sold).Error, envelope.ErrInconsistent, name)
			assert.Empty(t, c.listed("membresiaNo=1002"), name)
			assert.Equal(t, "GUARDADO Pendiente", c.clubsSite().read(1).standing(), name)
		}
	})
}

func TestANewSaleTakesAUsedIDWithoutItsKeysOrItsMoney(t *testing.T) {
	eachClub(t, func(t *testing.T, c *club) {
		c.ok(c.call("reservaciones", "llave-uno", paidOnline))
		c.ok(c.pay(1, "llave-pago", total, "CONFIRMADO"))
		c.emptyPortal()
		fresh := c.ok(c.book(paidOnline.with(doc{"membresiaNo": "1002"})))
		assert.Equal(t, []any{1, "GUARDADO/PENDIENTE Pendiente", "0.00"}, []any{fresh.Datos.IDReservacion, fresh.standing(), fresh.Datos.Pagado})

		assert.Regexp(t, "membresía 1001. Fue borrada.*ch_llave-pago, de 3100.55", c.AwaitReport(t, incident.NeedsPerson, "1").Message)
		c.refuses(envelope.ErrInconsistent, func() reply { return c.call("reservaciones", "llave-uno", paidOnline) })
		c.refuses(envelope.ErrInconsistent, func() reply { return c.pay(1, "llave-pago", total, "CONFIRMADO") })
	})
}

func TestASaleOutlivesAMoveAndThePurgeOfItsMark(t *testing.T) {
	eachClub(t, func(t *testing.T, c *club) {
		moved, purged := c.booked(order()), c.booked(order())
		c.verdict(purged, "OK")
		c.db.Script(t, `UPDATE rsv_reservacion SET idMembresia = 2 WHERE idReservacion = 1; DELETE FROM rsv_replicacion WHERE idReservacion = 2;
			UPDATE rsv_reservacion SET reservacionFechaLlegada = '2027-12-31'`)
		c.ok(c.read(moved))
		c.ok(c.read(purged))
	})
}
