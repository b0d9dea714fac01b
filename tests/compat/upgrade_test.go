package compat

import (
	"fmt"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/espejo-replica/espejo/internal/dbtest"
	"github.com/espejo-replica/espejo/tests/rig"
)

// onReleased runs test on each kind of database, with the released version serving.
func onReleased(t *testing.T, test func(t *testing.T, c club)) {
	t.Helper()
	dbtest.Slow(t)
	t.Parallel()
	dbtest.Each(t, func(t *testing.T, db *dbtest.Database) {
		d := rig.New(t, rig.Together, db.WithPortal(t), consoleSettings(t))
		d.Install(rig.Released)
		test(t, openClub(t, d))
	})
}

func TestOlderBookingsGoOnAfterAnUpgrade(t *testing.T) {
	onReleased(t, func(t *testing.T, c club) {
		paid, unpaid, doubtful, corrected, short := c.book(t), c.book(t), c.book(t), c.book(t), c.book(t)
		c.pay(t, paid, total, "INCIERTO").Require(t, http.StatusOK)
		c.pay(t, paid, total, "CONFIRMADO").Require(t, http.StatusOK)
		c.pay(t, doubtful, total, "INCIERTO").Require(t, http.StatusOK)
		c.pay(t, corrected, "100.00", "CONFIRMADO").Require(t, http.StatusConflict)
		c.pay(t, corrected, total, "CONFIRMADO").Require(t, http.StatusOK)
		c.pay(t, short, "100.00", "CONFIRMADO").Require(t, http.StatusConflict)
		c.confirm(t, paid, unpaid, doubtful, corrected, short)
		regretted, named := c.book(t), c.bookAs(t, rig.Booking(t).Set("beneficiario", "Un campo que se ignoraba"))
		c.pay(t, regretted, total, "CONFIRMADO").Require(t, http.StatusOK)

		c.switchTo(t, rig.Today)

		for id, want := range map[string]string{
			paid: "Reservado 9270.00 CONFIRMADO", unpaid: "Reservado 0.00 PENDIENTE", doubtful: "Reservado 0.00 INCIERTO",
			corrected: "Reservado 9270.00 CONFIRMADO", short: "Reservado 0.00 EN_REVISION",
			regretted: "Pendiente 9270.00 CONFIRMADO", named: "Pendiente 0.00 ",
		} {
			assert.Equal(t, want, standing(c.get(t, "reservaciones/"+id)), id)
			assert.Equal(t, "true "+id, texts(c.send(t, c.orders[id]), "datos.duplicado", "datos.idReservacion"))
		}
		listed := c.get(t, "reservaciones?membresiaNo=1001").Doc
		assert.Equal(t, []string{named, regretted, short, corrected, doubtful, unpaid, paid}, column(listed, "datos.reservaciones", "idReservacion"))
		assert.Equal(t, []string{"0.00", total, "0.00", total, "0.00", "0.00", total}, column(listed, "datos.reservaciones", "pagado"))
		assert.Equal(t, "true 9270.00", texts(c.pay(t, paid, total, "CONFIRMADO"), "datos.duplicado", "datos.pagado"))
		assert.Equal(t, "CONFLICTO_INTENCION", c.send(t, c.orders[paid].Set("notas", "Otra cosa")).Text("error.codigo"))

		for _, id := range []string{unpaid, doubtful, short} {
			assert.Equal(t, "Reservado 9270.00 CONFIRMADO", standing(c.pay(t, id, total, "CONFIRMADO")), id)
		}
		assert.Equal(t, "Cancelado 9270.00 CONFIRMADO", standing(c.cancel(t, regretted)))
		c.confirm(t, named)

		assert.Empty(t, c.story(t, paid))
		assert.Equal(t, []string{"pago"}, c.story(t, unpaid))
		assert.Equal(t, []string{"cancelada"}, c.story(t, regretted))
		assert.Equal(t, []string{"entregada", "veredicto"}, c.story(t, named))
		assert.Equal(t, []string{unpaid, doubtful, short, regretted, named, named}, column(c.get(t, "eventos?wait=0").Doc, "datos.eventos", "idReservacion"))
	})
}

func standing(booking rig.Reply) string {
	return texts(booking, "datos.estado", "datos.pagado", "progreso.pago")
}

func TestOlderPointsReservationsAndRatesGoOnAfterAnUpgrade(t *testing.T) {
	onReleased(t, func(t *testing.T, c club) {
		c.Post(t, rig.Entrante, rig.Reservation(t)).Require(t, http.StatusOK)
		sale := c.post(t, "tx", tillSale).Require(t, http.StatusOK)
		c.Run(t, "points", "adjust", sale.Text("data.tx"), "1200", "--reason", "Error de captura").OK(t)

		c.switchTo(t, rig.Today)

		assert.Equal(t, "OPERACION_NO_PERMITIDA", refund(t, c, "1200.01").Text("error.codigo"))
		assert.Equal(t, "-200 1000", texts(refund(t, c, "200"), "data.puntos_otorgados", "data.saldo"))
		statement := c.API(t, c.Key(t, "sitio", "--scopes", "socios"), http.MethodGet, "puntos?membresiaNo=1001", nil)
		assert.Equal(t, []string{"-200", "-300", "1500"}, column(statement.Doc, "datos.movimientos", "puntos"))

		c.Post(t, rig.Entrante, rig.Reservation(t).Set("replicaVersion", 4).Set("reservacionHashReplica", strings.Repeat("4", 64)).
			Set("reservacion.reservacionNotas", "Otra nota")).Require(t, http.StatusOK)
		assert.Equal(t, []string{"cambiada"}, c.story(t, "1"))

		requireCopyComesWith(t, c, rig.Catalogue(t))
		c.Post(t, rig.Aplicar, repriced(t, "3700.00")).Require(t, http.StatusOK)
		assert.Regexp(t, `(?s)3600\.00.*3700\.00`, c.Run(t, "catalog", "history").OK(t))
	})
}

func refund(t *testing.T, c club, amount string) rig.Reply {
	t.Helper()
	return c.post(t, "tx/devolucion", rig.Doc{"id_externo": "D-" + amount, "venta": "T-9001", "importe": amount})
}

// requireCopyComesWith checks that the catalogue that the released version sealed has no copy until it is sent again.
func requireCopyComesWith(t *testing.T, c club, sealed rig.Doc) {
	t.Helper()
	require.NotZero(t, c.Run(t, "catalog", "drift").Code)
	require.Equal(t, "sin_cambios", c.Post(t, rig.Aplicar, sealed).Text("motivo"))
	c.Run(t, "catalog", "drift").OK(t)
}

func TestAnUpgradeRaisesOnlyWhatStillNeedsAPerson(t *testing.T) {
	onReleased(t, func(t *testing.T, c club) {
		over, paid, short, atDesk, forgotten := c.book(t), c.book(t), c.book(t), c.bookAs(t, rig.Booking(t)), c.book(t)
		c.pay(t, paid, total, "CONFIRMADO").Require(t, http.StatusOK)
		c.pay(t, short, "100.00", "CONFIRMADO").Require(t, http.StatusConflict)
		raised := c.book(t)
		c.pay(t, raised, total, "CONFIRMADO").Require(t, http.StatusOK)
		c.confirm(t, over, paid, short, atDesk, forgotten, raised)
		c.DB.Exec(t, "UPDATE rsv_reservacion SET reservacionImporte = 12000 WHERE idReservacion = ?", raised)
		cancelled, refundable := c.book(t), c.book(t)
		c.pay(t, refundable, total, "CONFIRMADO").Require(t, http.StatusOK)
		c.cancel(t, cancelled).Require(t, http.StatusOK)
		c.cancel(t, refundable).Require(t, http.StatusOK)
		c.Post(t, rig.Entrante, ofUnknownMember(t))
		c.book(t) // unpaid, but only just made
		rig.Await(t, "the released version's incidents", func() bool { return len(c.alarms(t)) == 3 })
		before := c.alarms(t)
		c.Stop(t)
		for _, id := range []string{over, paid, atDesk, cancelled, refundable} {
			age(t, c.DB, id, 10)
		}
		age(t, c.DB, forgotten, 3) // its deadline is the last to have passed, so it is visited last
		c.DB.Exec(t, "UPDATE rsv_reservacion SET reservacionFechaLlegada = ?, reservacionFechaSalida = ? WHERE idReservacion IN (?, ?, ?)",
			daysAgo(6).Format(time.DateOnly), daysAgo(3).Format(time.DateOnly), over, paid, short)

		c.switchTo(t, rig.Today)

		for _, id := range []string{forgotten, raised} {
			c.AwaitIncident(t, "E7", c.DB.Row(t, "SELECT idReplicacion FROM rsv_replicacion WHERE idReservacion = ?", id))
		}
		dropped := enter(t, c.Settings).open(t, fmt.Sprint("/incidencias/", c.AwaitIncident(t, "R4", "700").ID))
		assert.Contains(t, dropped.Body, askForResend, "the released version kept no copy")
		c.Stop(t)
		assert.ElementsMatch(t, append(before, "E7 sin_pago 1", "E7 total_cambiado 1"), c.alarms(t))
	})
}

func daysAgo(days int) time.Time { return time.Now().AddDate(0, 0, -days) }

// age makes a booking some days older, give or take the database's time zone.
func age(t *testing.T, db *dbtest.Database, id string, days int) {
	t.Helper()
	then := daysAgo(days).Format(time.DateTime)
	db.Exec(t, "UPDATE rsv_replicacion SET replicacionFechaAlta = ? WHERE idReservacion = ?", then, id)
	db.Exec(t, "UPDATE espejo_intenciones SET fecha = ? WHERE llave IN (SELECT llave FROM espejo_ventas WHERE idReservacion = ?)", then, id)
}

func TestASummarySaysThatItMissesTheDaysBeforeAnUpgrade(t *testing.T) {
	onReleased(t, func(t *testing.T, c club) {
		const caveat = "no se cuenta lo que recepción envió antes"
		c.switchTo(t, rig.Today)
		assert.Equal(t, 2, strings.Count(c.Run(t, "report").OK(t), caveat), "of reservations and of rates")
		assert.Contains(t, enter(t, c.Settings).open(t, "/").Body, caveat)

		for _, service := range []string{rig.Reservaciones, rig.Catalogos} {
			c.DB.Exec(t, "UPDATE espejo_"+service+"_migraciones SET tstamp = ?", daysAgo(10).Format(time.DateTime))
		}
		assert.NotContains(t, c.Run(t, "report").OK(t), caveat)
		assert.NotContains(t, enter(t, c.Settings).open(t, "/").Body, caveat)
		assert.Equal(t, 2, strings.Count(c.Run(t, "report", "--days", "30").OK(t), caveat))
	})
}

func TestARollbackAndASecondUpgradeLoseNothing(t *testing.T) {
	onReleased(t, func(t *testing.T, c club) {
		c.switchTo(t, rig.Today)
		c.Post(t, rig.Aplicar, repriced(t, "3700.00")).Require(t, http.StatusOK)
		c.Post(t, rig.Entrante, rig.Reservation(t)).Require(t, http.StatusOK)
		paid, unpaid, paidHold := c.book(t), c.book(t), c.bookAs(t, hold(t))
		c.pay(t, paid, total, "CONFIRMADO").Require(t, http.StatusOK)
		c.pay(t, paidHold, total, "CONFIRMADO").Require(t, http.StatusOK)
		c.post(t, "tx", tillSale).Require(t, http.StatusOK)
		refund(t, c, "500").Require(t, http.StatusOK)
		c.key = c.Key(t, "sitio", "--scopes", "catalogo,reservaciones,pagos,tx,socios")

		c.switchTo(t, rig.Released)

		c.Run(t, "migrate").OK(t)
		assert.Equal(t, "version_obsoleta", c.Post(t, rig.Entrante, rig.Reservation(t)).Text("motivo"))
		assert.Equal(t, "true CONFIRMADO", texts(c.send(t, c.orders[paid]), "datos.duplicado", "progreso.pago"))
		assert.Equal(t, "true", c.pay(t, paid, total, "CONFIRMADO").Text("datos.duplicado"))
		assert.Equal(t, "true 1000", texts(c.post(t, "tx", tillSale), "data.duplicado", "data.saldo"))
		meanwhile := c.book(t)
		c.pay(t, unpaid, total, "CONFIRMADO").Require(t, http.StatusOK)
		c.confirm(t, paid, unpaid, paidHold, meanwhile)
		c.Post(t, rig.Aplicar, repriced(t, "3800.00")).Require(t, http.StatusOK)

		c.switchTo(t, rig.Today)

		for _, id := range []string{paid, unpaid, paidHold} {
			assert.Equal(t, "Reservado 9270.00 CONFIRMADO", standing(c.send(t, c.orders[id])), id)
		}
		assert.Equal(t, "Reservado 0.00 PENDIENTE", standing(c.send(t, c.orders[meanwhile])))
		assert.Equal(t, "true 1000", texts(refund(t, c, "500"), "data.duplicado", "data.saldo"))
		c.confirm(t, c.book(t))
		requireCopyComesWith(t, c, repriced(t, "3800.00"))
		c.Stop(t)
		assert.Empty(t, c.alarms(t))
	})
}
