package console_test

import (
	"net/http"
	"testing"
	"time"

	"github.com/chromedp/chromedp"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/espejo-replica/espejo/tests/rig"
)

// leaveOneOfEach leaves a thing in each queue, and another booking that the front desk has yet to collect.
func (c club) leaveOneOfEach(t *testing.T) {
	t.Helper()
	c.deskSends(t, http.StatusOK, 500001, 1, "1002")
	c.deskSends(t, http.StatusUnprocessableEntity, 500001, 2, "1003")
	c.deskSends(t, http.StatusUnprocessableEntity, 500002, 1, "4040")
	stuck := c.book(t, "a")
	c.Post(t, rig.Veredicto, rig.Verdict(c.Get(t, rig.Pendientes), 0, 1).Set("estado", "ERROR").Set("mensaje", "Tarifa no vigente")).Require(t, http.StatusOK)
	c.tell(t, stuck, "pago", rig.Doc{"referencia": "ch_1", "importe": "9000.00", "estado": "CONFIRMADO"})
	c.tell(t, stuck, "solicitudes", rig.Doc{"tipo": "CAMBIAR", "llegada": rig.Day("03-19"), "salida": rig.Day("03-21")}).Require(t, http.StatusOK)
	c.tell(t, c.book(t, "b"), "pago", rig.Doc{"referencia": "ch_2", "importe": "9270.00", "estado": "CONFIRMADO"}).Require(t, http.StatusOK)
}

const oneOfEachWaits = `Sigue en espera
* Reservaciones del portal que recepción aún no contesta: 1
* Reservaciones del portal en error: 1
* Reservaciones de recepción retenidas: 1
* Reservaciones de recepción que llegaron con otro socio: 1
* Solicitudes de socios: 1
* Pagos en revisión: 1
`

func TestTheReportAndTheWeeklyMailTellWhatHappenedAndWhatWaits(t *testing.T) {
	t.Parallel()
	c := startClub(t, rig.Apart)
	const week = 7 * 24 * time.Hour
	// The first catalogue, with its four prices, came in the week that the mail sums up, which changes on Monday at 08:00.
	c.DB.Exec(t, "UPDATE espejo_catalogos_historial SET fecha = fecha - ?", (week + 8*time.Hour).Microseconds())
	assert.Contains(t, c.Run(t, "report").OK(t), "Sigue en espera\n* Nada.\n")

	c.Post(t, rig.Aplicar, rig.Catalogue(t).Set("versiones.tipohabitacion", 5).Set("catalogos.tipoHabitacionPrecio.0.tipoHabitacionPrecioImporte", "3750.00").
		Set("catalogos.tipoHabitacion.0.tipoHabitacionCantidad", 6).Rehash(t)).Require(t, http.StatusOK)
	c.leaveOneOfEach(t)
	c.AwaitIncident(t, "R4", "500002")
	report := c.Run(t, "report", "--days", "7").OK(t)
	for _, line := range []string{
		"* Llegaron de recepción: 1 (y cambios: 0)\n* Hechas en el portal: 2 (confirmadas: 0; rechazadas por falta de cupo: 0)\n",
		"* Pagos en línea confirmados: 2, por $18,270.00\n", "* Precios nuevos, cambiados o retirados: 1\n", "* R4 · El socio no existe en el portal: 1\n", oneOfEachWaits,
	} {
		assert.Contains(t, report, line)
	}
	longer, err := rig.ParseDoc([]byte(c.Run(t, "report", "--days", "10", "--json").OK(t)))
	require.NoError(t, err)
	assert.Equal(t, "5", longer.Text("tarifas.cambios"))
	assert.Equal(t, 10, longer.Len("reservaciones.dias"))

	const manager = "gerencia@example.com"
	first := c.Process(rig.Monitor)
	first.Terminate(t)
	first.Settings["RESUMEN_CORREOS"] = manager
	second := rig.NewProcess(t, rig.Monitor, nil)
	second.Settings = first.Settings.With(second.Settings, rig.Settings{"ADMIN_ADDR": ""})
	first.Launch(t)
	second.Launch(t)
	mail := c.mailbox.Await(t, "Resumen del")
	assert.Equal(t, manager, mail.To)
	assert.Contains(t, mail.Text, "* Precios nuevos, cambiados o retirados: 4\n")
	assert.Contains(t, mail.Text, oneOfEachWaits)
	assert.NotContains(t, mail.Text, "Sin datos")

	second.AwaitOK(t, "/readyz")
	first.Restart(t, nil)
	rig.Await(t, "the mail queue to empty", func() bool { return c.DB.Row(t, "SELECT COUNT(*) FROM espejo_avisos") == "0" })
	require.Zero(t, first.Terminate(t)+second.Terminate(t))
	summaries := c.DB.Rows(t, "SELECT id FROM espejo_avisos WHERE destino = ?", manager)
	for _, each := range c.mailbox.Mails() {
		if each.To == manager {
			summaries = append(summaries, each.Subject)
		}
	}
	assert.Len(t, summaries, 1, "sent or queued")
}

func TestEstadoIsNotGreenWhileSomethingWaitsThoughItsIncidentWasResolved(t *testing.T) {
	t.Parallel()
	c := startClub(t, rig.Together)
	c.leaveOneOfEach(t)
	c.AwaitIncident(t, "R4", "500002")
	b := c.browse(t).signIn(adminPassword, "")
	b.visit("/incidencias")
	b.do(chromedp.Click(b.find("summary")))
	b.follow("[value=resolver]")
	for reason, list := range map[string]string{
		"1 reservación de recepción sigue sin aplicarse.": "retenidas", "1 reservación llegó con otro socio.": "otro-socio", "1 reservación quedó en error.": "marcas",
		"1 solicitud de un socio espera respuesta.": "solicitudes", "1 pago está en revisión.": "pagos",
	} {
		b.visit("/")
		require.Equal(t, "La replicación funciona, pero hay algo que atender", b.text("h1"))
		link := "#veredicto [href='/atender/" + list + "']"
		require.Equal(t, reason, b.text(link))
		b.follow(link)
		require.Equal(t, "1 pendiente", b.text("#cuenta"), list)
	}
}
