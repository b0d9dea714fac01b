package reservaciones_test

import (
	"crypto/rand"
	"fmt"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/espejo-replica/espejo/internal/dbtest"
	"github.com/espejo-replica/espejo/internal/envelope"
	"github.com/espejo-replica/espejo/internal/incident"
)

func (c *club) giveBack(id int, kind, reference, payment, amount string) reply {
	return c.call(fmt.Sprint("reservaciones/", id, "/reembolsos"), rand.Text(),
		doc{"referencia": reference, "pago": fmt.Sprint(payment, "-", id), "importe": amount, "tipo": kind})
}

// books is "progreso.pago pagado saldo porDevolver". It also checks that the reply, the list and the incidents agree.
func (c *club) books(id int) string {
	c.t.Helper()
	r := c.read(id)
	var listed, open bool
	for _, line := range c.accounts("list") {
		listed = listed || strings.HasPrefix(line, fmt.Sprint(id, " "))
	}
	for _, report := range c.Open(incident.NeedsPerson) {
		open = open || report.Context["idReservacion"] == fmt.Sprint(id) && report.Context["pago"] != ""
	}
	assert.Equal(c.t, []bool{r.RequiereRevision, r.RequiereRevision}, []bool{listed, open})
	return strings.Join([]string{r.Progreso.Pago, r.Datos.Pagado, r.Datos.Saldo.String(), r.Datos.PorDevolver}, " ")
}

func (c *club) record(id int, flag, amount string) (code int, output string) {
	return runAt(c.t, c.db, c.clock, "", "payments", "record", fmt.Sprint(id), flag, amount, "--reason", "en efectivo")
}

const paidUp = "CONFIRMADO " + total + " 0.00 0.00"

func TestAWrongPaymentCountsUntilItIsGivenBack(t *testing.T) {
	eachClub(t, func(t *testing.T, c *club) {
		id := c.booked(onHold)
		require.ErrorIs(t, c.report(id, "a", "600", "CONFIRMADO").Error, envelope.ErrWrongPayment)
		assert.Equal(t, "EN_REVISION 600.00 2500.55 0.00", c.books(id))
		c.report(id, "b", total, "CONFIRMADO")
		assert.Equal(t, []string{"EN_REVISION 3700.55 0.00 600.00", "Pendiente|Pendiente"}, []string{c.books(id), c.states(id)})
		assert.Equal(t, []string{"1 pago_no_aplicado"}, c.reviews())

		assert.True(t, c.refuses(envelope.ErrForbidden, func() reply { return c.giveBack(id, "REEMBOLSO", "r", "a", "600.01") }).RequiereRevision)
		assert.False(t, c.ok(c.giveBack(id, "REEMBOLSO", "r", "a", "600")).Datos.Duplicado)
		again := c.ok(c.giveBack(id, "REEMBOLSO", "r", "a", "600")).Datos
		assert.Equal(t, []any{true, paidUp}, []any{again.Duplicado, c.books(id)})
		assert.Equal(t, "[{PAGO a-1 600.00 2027-12-20T21:00:00-06:00} {PAGO b-1 3100.55 2027-12-20T21:00:00-06:00} {REEMBOLSO r 600.00 2027-12-20T21:00:00-06:00}]",
			fmt.Sprint(again.Pagos))
		c.refuses(envelope.ErrKeyReused, func() reply { return c.giveBack(id, "REEMBOLSO", "r", "b", "1") })
	})
}

func TestARepeatedReportGetsItsFirstStatus(t *testing.T) {
	eachClub(t, func(t *testing.T, c *club) {
		id := c.booked(paidOnline)
		for range 2 {
			require.ErrorIs(t, c.pay(id, "corto-01", "600", "CONFIRMADO").Error, envelope.ErrWrongPayment)
		}
		c.ok(c.report(id, "a", "2500.55", "CONFIRMADO"))
		assert.True(t, c.ok(c.report(id, "a", "2500.55", "CONFIRMADO")).Datos.Duplicado)
		assert.Equal(t, paidUp, c.books(id))
		for range 2 {
			second := c.report(id, "b", total, "CONFIRMADO")
			require.ErrorIs(t, second.Error, envelope.ErrForbidden)
			assert.True(t, second.RequiereRevision)
		}
		assert.Equal(t, 3, count(t, c.db, "espejo_pagos"))
	})
}

func TestOnlyAReferenceUnderReviewCanBeCorrected(t *testing.T) {
	eachClub(t, func(t *testing.T, c *club) {
		id := c.booked(paidOnline)
		c.report(id, "a", "31.00", "CONFIRMADO")
		c.ok(c.report(id, "a", total, "CONFIRMADO"))
		c.refuses(envelope.ErrForbidden, func() reply { return c.report(id, "a", "1.00", "CONFIRMADO") })
		require.ErrorIs(t, c.report(id, "a", total, "RECHAZADO").Error, envelope.ErrForbidden)
		assert.Equal(t, []any{paidUp, 3}, []any{c.books(id), count(t, c.db, "espejo_pagos")})
		open := c.Open(incident.NeedsPerson)
		require.Len(t, open, 1)
		assert.Equal(t, []any{"pago_contradictorio: a-1", int64(2)}, []any{open[0].Cause, open[0].Occurrences})
	})
}

func TestOneChargePaysOneBookingOfItsIntegration(t *testing.T) {
	eachClub(t, func(t *testing.T, c *club) {
		ids := []int{c.booked(paidOnline), c.booked(paidOnline)}
		charge := doc{"referencia": "ch_1", "importe": total, "estado": "CONFIRMADO"}
		replies := atOnce(2, func(i int) reply { return c.call(fmt.Sprint("reservaciones/", ids[i], "/pago"), rand.Text(), charge) })
		assert.ElementsMatch(t, []string{"", "CONFLICTO_INTENCION"}, []string{replies[0].Error.Code, replies[1].Error.Code})
		assert.Equal(t, []int{1, 1}, []int{count(t, c.db, "espejo_pagos"), c.Raised(incident.NeedsPerson)})

		agency := c.as("agencia")
		agency.ok(agency.call(fmt.Sprint("reservaciones/", agency.booked(paidOnline), "/pago"), rand.Text(), charge))
	})
}

func TestAChargebackOnAStayThatTheDeskHasIsTold(t *testing.T) {
	eachClub(t, func(t *testing.T, c *club) {
		id := c.booked(paidOnline)
		c.ok(c.report(id, "a", total, "CONFIRMADO"))
		c.verdict(id, "OK")
		c.ok(c.giveBack(id, "CONTRACARGO", "r", "a", total))
		assert.Equal(t, []any{"EN_REVISION 0.00 " + total + " 0.00", []string{"1 pago_devuelto"}}, []any{c.books(id), c.reviews()})

		code, output := c.record(id, "--refunded", "0.01")
		assert.Equal(t, []any{1, true}, []any{code, strings.Contains(output, "it holds 0.00")})
		code, output = c.record(id, "--paid", "3,100.55")
		require.Zero(t, code, output)
		assert.Equal(t, paidUp, c.books(id))
	})
}

func TestACancellationFeeIsAnAdjustment(t *testing.T) {
	eachClub(t, func(t *testing.T, c *club) {
		id := c.booked(paidOnline)
		c.ok(c.report(id, "a", total, "CONFIRMADO"))
		assert.Equal(t, "GUARDADO/EN_REVISION Cancelado!", c.cancel(id).standing())
		c.ok(c.giveBack(id, "REEMBOLSO", "r", "a", "3000"))
		assert.Equal(t, "EN_REVISION 100.55 0.00 100.55", c.books(id))
		c.settle(id)
		assert.Equal(t, "CONFIRMADO 100.55 0.00 0.00", c.books(id))
		assert.NotContains(t, c.read(id).Body, "hablado con el socio")

		c.report(id, "b", "50", "CONFIRMADO")
		assert.Equal(t, "EN_REVISION 150.55 0.00 50.00", c.books(id), "nobody has seen this one")
	})
}

func TestMoneyForABookingThatIsPaidAtTheDeskIsToGiveBack(t *testing.T) {
	eachClub(t, func(t *testing.T, c *club) {
		id := c.booked(order())
		assert.NotContains(t, c.read(id).Body, "saldo")
		require.ErrorIs(t, c.report(id, "a", total, "CONFIRMADO").Error, envelope.ErrForbidden)
		assert.Equal(t, "EN_REVISION "+total+" 0.00 "+total, c.books(id))
		c.settle(id)
		assert.Equal(t, " "+total+" 0.00 0.00", c.books(id))
	})
}

func TestADepositSendsAHoldToTheDeskAndLeavesABalance(t *testing.T) {
	eachClub(t, func(t *testing.T, strict *club) {
		strict.refuses(envelope.ErrNotAllowed, func() reply { return strict.book(onHold.with(doc{"anticipo": "3000"})) })
		require.NoError(t, strict.Stop())
		c := start(t, strict.db, map[string]string{"API_ANTICIPO_MINIMO": "30"})
		for _, amount := range []string{"0", "930.16", "3100.56"} {
			c.refuses(envelope.ErrNotAllowed, func() reply { return c.book(onHold.with(doc{"anticipo": amount})) })
		}
		c.refuses(envelope.ErrInvalid, func() reply { return c.book(order().with(doc{"anticipo": "3000"})) })

		id := c.booked(onHold.with(doc{"anticipo": "930.17"}))
		c.ok(c.report(id, "a", "930.17", "CONFIRMADO"))
		assert.Contains(t, c.call("/reservaciones/replicacion/pendientes", "", nil).Body, `"pago":{"estado":"PENDIENTE","importe":930.17,"saldo":2170.38,`)
		c.clock.Advance(48 * time.Hour)
		assert.Equal(t, "PENDIENTE 930.17 2170.38 0.00", c.books(id))
		c.ok(c.report(id, "b", "2170.38", "CONFIRMADO"))
		assert.Equal(t, []any{paidUp, 1}, []any{c.books(id), c.Raised(incident.LatePayment)})
	})
}

func TestABookingTakesAtMost200Entries(t *testing.T) {
	dbtest.Slow(t)
	t.Parallel()
	c := start(t, withCatalogue(t, dbtest.SQLite(t)), nil)
	id := c.booked(paidOnline)
	for i := range 200 {
		c.ok(c.report(id, fmt.Sprint(i), total, "RECHAZADO"))
	}
	c.refuses(envelope.ErrForbidden, func() reply { return c.report(id, "a", total, "CONFIRMADO") })
	assert.Equal(t, []string{"1 demasiados_pagos"}, c.reviews())
	assert.Equal(t, http.StatusOK, c.report(id, "7", total, "RECHAZADO").Status)
}

func TestAMisspeltFieldIsRefusedUnlessMoneyHasMoved(t *testing.T) {
	eachClub(t, func(t *testing.T, c *club) {
		misspelt := order(room(doc{"ninos": 1, "extras": []doc{{"idExtra": 1, "dias": 2}}})).with(doc{"pagoEnlinea": true})
		want := map[string]string{"pagoEnlinea": "DESCONOCIDO", "habitaciones.0.ninos": "DESCONOCIDO", "habitaciones.0.extras.0.dias": "DESCONOCIDO"}
		assert.Equal(t, want, c.refuses(envelope.ErrInvalid, func() reply { return c.book(misspelt) }).badFields())
		assert.Equal(t, want, c.quote(misspelt).badFields())

		id := c.ok(c.call("reservaciones", "llave-uno", paidOnline)).Datos.IDReservacion
		assert.True(t, c.ok(c.call("reservaciones", "llave-uno", paidOnline.with(doc{"origen": "app"}))).Datos.Duplicado)
		asked := c.call(fmt.Sprint("reservaciones/", id, "/solicitudes"), rand.Text(), doc{"tipo": "CANCELAR", "nota": "x"})
		assert.Equal(t, map[string]string{"nota": "DESCONOCIDO"}, asked.badFields())
		c.ok(c.call(fmt.Sprint("reservaciones/", id, "/pago"), rand.Text(), doc{"referencia": "a", "importe": total, "estado": "CONFIRMADO", "tarjeta": 4242}))
	})
}
