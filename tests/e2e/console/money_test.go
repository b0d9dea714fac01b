package console_test

import (
	"net/http"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/espejo-replica/espejo/tests/rig"
)

// enterAmount opens an action of the account that takes an amount, and gives the status of what follows.
func (b browser) enterAmount(action, amount string) int {
	b.t.Helper()
	b.press("#pagos a[href*='/" + action + "?']")
	b.fill("[name=importe]", amount)
	b.fits("importe")
	return b.press(confirming)
}

func TestTheCashierKeepsABookingsAccount(t *testing.T) {
	t.Parallel()
	c := startClub(t, rig.Together)
	id := c.book(t, "a")
	page := "/reservaciones/portal/" + id
	pay := func(reference, amount string) {
		c.tell(t, id, "pago", rig.Doc{"referencia": reference, "importe": amount, "estado": "CONFIRMADO"})
	}
	pay("ch_1", "3000.00")

	b := c.browse(t).signIn(receptionPassword, "Ana")
	b.visit(page)
	assert.Equal(t, "Pagado $3,000.00 Falta pagar $6,270.00 Por devolver $0.00", b.text("#pagos dl"))
	assert.Contains(t, b.text("#pagos .acciones"), "Se atiende con la contraseña de caja")
	assert.Equal(t, http.StatusForbidden, b.aside(http.MethodPost, "/atender/cuentas/"+id+"/cobro", "", b.cookie()))

	b.signIn(cashierPassword, "Eva").resize(phone)
	assert.Equal(t, http.StatusForbidden, b.aside(http.MethodPost, "/atender/marcas/1/descartar", "", b.cookie()))
	b.visit("/atender")
	assert.Contains(t, b.decide("#pagos-"+id, "anticipo", "paga después los $6,270.00", "Acordado"), "Cuentan $3,000.00")

	b.visit(page)
	assert.Contains(t, b.text("#situacion"), "Pagó un anticipo de $3,000.00, y faltan $6,270.00.")
	b.enterAmount("cobro", "mil")
	assert.Contains(t, b.text("main"), "Escriba un importe mayor que cero")

	b.visit(page)
	require.Equal(t, http.StatusOK, b.enterAmount("cobro", "1,270.00"))
	assert.Contains(t, b.text(".pregunta dl"), "Pagado $3,000.00 → $4,270.00 Falta pagar $6,270.00 → $5,000.00")
	b.fits("pregunta-cobro")
	pay("ch_2", "6270.00")
	b.fill("[name=motivo]", "Efectivo")
	assert.Equal(t, http.StatusConflict, b.follow(confirming), "an entry has arrived since")

	b.visit(page)
	b.enterAmount("devolucion", "270")
	b.fill("[name=motivo]", strings.Repeat("ñ", 501))
	b.follow(confirming)
	assert.Contains(t, b.text("main"), "500 caracteres")
	b.visit(page)
	b.enterAmount("devolucion", "270")
	b.fill("[name=motivo]", strings.Repeat("ñ", 500))
	require.Equal(t, http.StatusOK, b.followTwice(confirming))
	assert.Equal(t, "Pagado $9,000.00 Falta pagar $270.00 Por devolver $0.00", b.text("#pagos dl"))
	assert.Equal(t, []string{"Pago en línea ch_1", "Aceptado como anticipo", "Pago en línea ch_2", "Devolución fuera del sitio"}, b.texts("#pagos .partida b"))
	b.fits("cuenta")
}

func TestABookingThatEndsSaysWhatBecomesOfItsMoney(t *testing.T) {
	t.Parallel()
	c := startClub(t, rig.Together)
	rejected, stopped := c.book(t, "a"), c.book(t, "b")
	for _, id := range []string{rejected, stopped} {
		c.tell(t, id, "pago", rig.Doc{"referencia": "ch_" + id, "importe": "9270.00", "estado": "CONFIRMADO"}).Require(t, http.StatusOK)
	}
	b := c.browse(t).signIn(adminPassword, "Luis")
	b.visit("/reservaciones/portal/" + stopped)
	assert.Contains(t, b.text("#situacion"), "El sistema de recepción nunca ha venido a recoger reservaciones.")
	assert.Contains(t, b.text("#consejo"), "no debe reservar de nuevo")
	b.fits("sin-sondeo")

	pending := c.Get(t, rig.Pendientes)
	for i, verdict := range []string{"SIN_CUPO", "ERROR"} {
		c.Post(t, rig.Veredicto, rig.Verdict(pending, i, 1).Set("estado", verdict).Set("mensaje", "No")).Require(t, http.StatusOK)
	}
	b.searchFor("1001")
	assert.Equal(t, []string{"En error", "Rechazada"}, b.texts(".resultado .ficha"))
	b.visit("/reservaciones/portal/" + rejected)
	assert.Contains(t, b.text("#consejo"), "El club tiene $9,270.00 suyos")

	b.visit("/atender/marcas")
	b.follow("a[href*='/descartar?']")
	assert.Contains(t, b.text(".pregunta"), "del 12 al 15 de marzo")
	assert.Contains(t, b.text("#efectos"), "El socio ya pagó $9,270.00")
}
