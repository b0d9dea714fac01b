package reservaciones_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.uber.org/zap"

	"github.com/espejo-replica/espejo/internal/dbtest"
	"github.com/espejo-replica/espejo/internal/envelope"
	"github.com/espejo-replica/espejo/internal/incident"
	"github.com/espejo-replica/espejo/internal/peer"
)

func TestAFaultMidwayStoresNothingAndShowsNothingInternal(t *testing.T) {
	eachClub(t, func(t *testing.T, c *club) {
		trigger := "CREATE TRIGGER averia BEFORE INSERT ON espejo_ventas FOR EACH ROW SIGNAL SQLSTATE 'HY000' SET MYSQL_ERRNO = 1105, MESSAGE_TEXT = 'disco_roto'"
		if c.db.SQLite() {
			trigger = "CREATE TRIGGER averia BEFORE INSERT ON espejo_ventas BEGIN SELECT 1 FROM disco_roto; END"
		}
		c.db.Script(t, trigger)
		r := c.refuses(envelope.ErrTechnical, func() reply { return c.call("reservaciones", "llave-uno", order()) })
		assert.Equal(t, "NO_GUARDADO", r.Progreso.Principal)
		assert.NotRegexp(t, "disco_roto|espejo_", r.Body)
		logged := c.Logs.FilterField(zap.String("id", r.Error.Reference)).All()
		require.Len(t, logged, 1)
		assert.Contains(t, logged[0].ContextMap()["error"], "disco_roto")

		c.db.Script(t, "DROP TRIGGER averia")
		assert.False(t, c.ok(c.call("reservaciones", "llave-uno", order())).Datos.Duplicado)
	})
}

func TestALockThatLastsIsRetryableAndHoldsUpNoRead(t *testing.T) {
	dbtest.Slow(t)
	eachClub(t, func(t *testing.T, c *club) {
		c.ok(c.call("reservaciones", "llave-uno", order()))
		c.ok(c.sell("T-1", "1001", 5))
		releaseRooms := c.db.Hold(t, "UPDATE rsv_tipohabitacion SET tipoHabitacionOrden = 'C' WHERE idTipoHabitacion = 1")
		releasePoints := func() {}
		if !c.db.SQLite() { // there the first holds the whole file
			releasePoints = c.db.Hold(t, "UPDATE espejo_saldos SET saldo = saldo")
		}
		calls := []func() reply{
			func() reply { return c.call("reservaciones", "llave-dos", order()) },
			func() reply { return c.sell("T-2", "1001", 5) },
			func() reply { return c.call("reservaciones", "llave-uno", order()) },
			func() reply { return c.sell("T-1", "1001", 5) },
			func() reply { return c.quote(order()) },
			func() reply { return c.read(1) },
		}
		replies := atOnce(len(calls), func(i int) reply { return calls[i]() })
		require.ErrorIs(t, replies[0].Error, envelope.ErrBusy)
		require.ErrorIs(t, replies[1].Error, envelope.ErrTechnical, "a till retries no 409")
		for _, r := range replies[2:] {
			c.ok(r)
		}
		releaseRooms()
		releasePoints()
		assert.False(t, c.ok(calls[0]()).Datos.Duplicado)
		assert.Equal(t, 10, c.ok(calls[1]()).Data.Saldo)
	})
}

// relayedClub is a club whose database can lose a reply.
func relayedClub(t *testing.T) (*club, *dbtest.Relay) {
	t.Helper()
	t.Parallel()
	relay := withCatalogue(t, dbtest.MySQL(t)).Relayed(t)
	return start(t, relay.Database, nil), relay
}

func TestALostCommitIsAnUnknownFateThatTheRetrySettles(t *testing.T) {
	c, relay := relayedClub(t)
	mend := relay.LoseCommits()
	lost := c.call("reservaciones", "llave-uno", order())
	mend()
	require.ErrorIs(t, lost.Error, envelope.ErrUnknownFate)
	assert.Equal(t, []any{"DESCONOCIDO", true}, []any{lost.Progreso.Principal, lost.Error.Retryable})
	assert.True(t, c.ok(c.call("reservaciones", "llave-uno", order())).Datos.Duplicado)
	assert.Equal(t, []int{1, 1}, []int{count(t, c.db, "rsv_reservacion"), count(t, c.db, "rsv_replicacion")})
}

func TestABookingThatCannotBeReadBackIsSaidToBeSaved(t *testing.T) {
	c, relay := relayedClub(t)
	relay.LoseReplyTo("AS genuine")
	unread := c.book(order())
	require.ErrorIs(t, unread.Error, envelope.ErrSavedUnread)
	assert.Equal(t, "GUARDADO", unread.Progreso.Principal)
	assert.Equal(t, "GUARDADO Pendiente", c.ok(c.read(unread.Error.Booking)).standing())
}

func TestAConnectionLostBeforeTheCommitStoresNothing(t *testing.T) {
	c, relay := relayedClub(t)
	relay.LoseReplyTo("INSERT INTO `espejo_ventas`")
	require.ErrorIs(t, c.call("reservaciones", "llave-uno", order()).Error, envelope.ErrTechnical)
	assert.False(t, c.ok(c.call("reservaciones", "llave-uno", order())).Datos.Duplicado)
	assert.Equal(t, []int{1, 1}, []int{count(t, c.db, "rsv_reservacion"), count(t, c.db, "rsv_replicacion")})
}

func TestAWrongPaymentWhoseCommitIsLostStillReachesAPerson(t *testing.T) {
	c, relay := relayedClub(t)
	id := c.booked(paidOnline)
	mend := relay.LoseCommits()
	require.ErrorIs(t, c.pay(id, "llave-pago", "1.00", "CONFIRMADO").Error, envelope.ErrUnknownFate)
	mend()
	require.ErrorIs(t, c.pay(id, "llave-pago", "1.00", "CONFIRMADO").Error, envelope.ErrWrongPayment)
	assert.Equal(t, "PAGO_NO_VERIFICADO", c.AwaitReport(t, incident.NeedsPerson, c.markOf(id)).Cause)
}

func TestACancellationWhoseCommitIsLostStillClearsItsIncident(t *testing.T) {
	c, relay := relayedClub(t)
	id := c.booked(order())
	c.verdict(id, "ERROR")
	mend := relay.LoseCommits()
	require.ErrorIs(t, c.cancel(id).Error, envelope.ErrUnknownFate)
	mend()
	c.AwaitClearance(t, incident.ErrorVerdict, c.markOf(id))
}

func TestATillSaleWhoseCommitIsLostIsCreditedOnce(t *testing.T) {
	c, relay := relayedClub(t)
	mend := relay.LoseCommits()
	require.ErrorIs(t, c.sell("T-1", "1001", 40).Error, envelope.ErrUnknownFate)
	mend()
	again := c.ok(c.sell("T-1", "1001", 40)).Data
	assert.Equal(t, []any{true, 40}, []any{again.Duplicado, again.Saldo})
}

func TestARuleOfThePortalsOwnIsNamedAndIsNoBusyAgenda(t *testing.T) {
	eachClub(t, func(t *testing.T, c *club) {
		c.db.Script(t, "CREATE UNIQUE INDEX uk_una_por_socio ON rsv_reservacion (idMembresia)")
		c.booked(order())
		assert.NotContains(t, c.refuses(envelope.ErrInconsistent, func() reply { return c.book(order()) }).Body, "uk_una")
		rule := "uk_una_por_socio"
		if c.db.SQLite() {
			rule = "rsv_reservacion.idMembresia"
		}
		assert.Contains(t, c.AwaitReport(t, incident.Unexpected, peer.Reservaciones).Message, rule)
		assert.Equal(t, 1, c.Raised(incident.Unexpected))
	})
}

func TestAPortalWithColumnsInCapitalsAndANarrowCharsetSells(t *testing.T) {
	t.Parallel()
	db := withCatalogue(t, dbtest.MySQL(t))
	db.Script(t, `ALTER TABLE rsv_reservacion CONVERT TO CHARACTER SET utf8mb3; ALTER TABLE wd_membresia RENAME COLUMN membresiaNo TO MEMBRESIANO;
		ALTER TABLE rsv_reservacion RENAME COLUMN reservacionEstado TO RESERVACIONESTADO, RENAME COLUMN reservacionImporte TO RESERVACIONIMPORTE,
		RENAME COLUMN reservacionFechaLlegada TO RESERVACIONFECHALLEGADA, RENAME COLUMN reservacionFechaSalida TO RESERVACIONFECHASALIDA,
		RENAME COLUMN reservacionNoPrivado TO RESERVACIONNOPRIVADO;
		ALTER TABLE rsv_replicacion RENAME COLUMN replicacionEstado TO REPLICACIONESTADO, RENAME COLUMN replicacionFechaAlta TO REPLICACIONFECHAALTA`)
	c := start(t, db, nil)
	id := c.booked(paidOnline.with(doc{"beneficiario": "Ana 🎂"}))
	c.verdict(id, "OK")
	paid := c.ok(c.pay(id, "llave-1", total, "CONFIRMADO"))
	assert.Equal(t, []any{"CONFIRMADO/CONFIRMADO Reservado", new(70001), new("Ana ?")}, []any{paid.standing(), paid.Datos.ReservacionNo, paid.Datos.Beneficiario})
	assert.Contains(t, c.AwaitReport(t, incident.LatePayment, "1").Message, "membresía 1001")
	assert.Equal(t, []int{id}, c.listed("membresiaNo=1001"))
}
