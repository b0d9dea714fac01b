package console_test

import (
	"fmt"
	"net/http"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/espejo-replica/espejo/tests/rig"
)

const (
	searchBox  = "[name=q]"
	confirming = ".pregunta button"
	outcome    = "[role=status]"
	// markup is what a member might write, and must stay text.
	markup = `<b>"Por trabajo"</b> & <script>document.title=1</script>`
)

// club is a site with a catalogue, a member with accents and the key of a members' site.
type club struct {
	*site
	key rig.Key
}

func startClub(t *testing.T, layout rig.Layout) club {
	t.Helper()
	s := startSite(t, layout)
	s.sendCatalogue(t)
	s.DB.Exec(t, "UPDATE wd_membresia SET membresiaNombre = 'María José Peña Núñez' WHERE membresiaNo = '1001'")
	return club{s, s.Key(t, "sitio")}
}

func (c club) deskSends(t *testing.T, status, pointer, version int, member string) {
	t.Helper()
	body := rig.Reservation(t).Set("idReservacionPrivado", pointer).Set("replicaVersion", version).Set("reservacionHashReplica", fmt.Sprintf("%064x", version))
	c.Post(t, rig.Entrante, body.Set("reservacion.reservacionNo", pointer-420000).Set("reservacion.membresiaNo", member)).Require(t, status)
}

// book gives the portal id of a booking that is paid online.
func (c club) book(t *testing.T, key string) string {
	t.Helper()
	return c.Book(t, c.key, "carrito-"+key, rig.Booking(t).Set("pagoEnLinea", true)).Require(t, http.StatusOK).Text("datos.idReservacion")
}

func (c club) tell(t *testing.T, id, route string, body rig.Doc) rig.Reply {
	t.Helper()
	return c.API(t, c.key, http.MethodPost, "reservaciones/"+id+"/"+route, body, "Idempotency-Key", "intento-"+route+"-"+id+body.Text("referencia"))
}

func (c club) stateOf(t *testing.T, id string) string {
	t.Helper()
	return c.DB.Row(t, "SELECT reservacionEstado FROM rsv_reservacion WHERE idReservacion = ?", id)
}

// actionsBy lists what the history has of an actor.
func (c club) actionsBy(t *testing.T, name string) []string {
	t.Helper()
	return c.DB.Rows(t, "SELECT motivo FROM espejo_historial WHERE motivo <> '' AND actor = ? ORDER BY id", "operador:"+name)
}

func (b browser) searchFor(text string) {
	b.t.Helper()
	b.visit("/reservaciones")
	b.fill(searchBox, text)
	require.Equal(b.t, http.StatusOK, b.press(".buscador button"))
}

// decide opens an action that asks first, and confirms it with a double click.
func (b browser) decide(task, action, effect, reason string) string {
	b.t.Helper()
	require.Equal(b.t, http.StatusOK, b.press(task+" a[href*='/"+action+"?']"))
	assert.Contains(b.t, b.text("#efectos"), effect)
	if reason != "" {
		b.fill("[name=motivo]", reason)
	}
	b.fits("pregunta-" + action)
	require.Equal(b.t, http.StatusOK, b.followTwice(confirming), b.text("main"))
	return b.text(outcome)
}

func TestReceptionFindsAReservationAndAnswersItsMember(t *testing.T) {
	t.Parallel()
	c := startClub(t, rig.Together)
	id := c.book(t, "a")
	c.tell(t, id, "pago", rig.Doc{"referencia": "ch_3PqL8x", "importe": "9270.00", "estado": "CONFIRMADO"}).Require(t, http.StatusOK)
	c.Post(t, rig.Veredicto, rig.Verdict(c.Get(t, rig.Pendientes), 0, 500123)).Require(t, http.StatusOK)
	room := rig.Doc(rig.Reservation(t).Get("habitaciones.0").(map[string]any))
	room.Set("reservacionHabitacionFechaSalida", rig.Day("03-16 12:00:00")).Set("reservacionHabitacionNoMenores", 0).Set("reservacionHabitacionImporte", 8400).
		Set("paquetes.0.idReservacionHabitacionPaquetePrivado", 600001).Set("paquetes.0.importeHabitacionPaquete", 8400).
		Set("extras.0.idReservacionHabitacionExtraPrivado", 600001).Set("idReservacionHabitacionPrivado", 600001)
	c.Post(t, rig.Entrante, rig.Reservation(t).Set("habitaciones.0", room).Set("reservacion.reservacionFechaSalida", rig.Day("03-16")).
		Set("reservacion.reservacionImporte", 9270).Set("reservacion.beneficiarioNombreCompleto", nil)).Require(t, http.StatusOK)
	c.deskSends(t, http.StatusUnprocessableEntity, 500200, 1, "4040")
	for pointer := 500201; pointer <= 500226; pointer++ {
		c.deskSends(t, http.StatusOK, pointer, 1, "1002")
	}
	b := c.browse(t).signIn(receptionPassword, "Ana")

	b.searchFor("70412")
	assert.Equal(t, "Folio 70412 Reservada", b.text("h1"))
	assert.Equal(t, []string{
		"Recepción cambió la salida del 15 al 16 de marzo", "Recepción la confirmó con el folio 70412", "Recepción la recogió para revisarla",
		"Pago en línea de $9,270.00: confirmado", "Se reservó en línea, desde «sitio»",
	}, b.texts("#historia h3"))
	assert.Contains(t, b.text("#habitaciones"), "Cabaña doble")
	assert.Contains(t, b.text("#pagos"), "ch_3PqL8x")
	b.fits("reservacion")

	b.resize(phone)
	for _, typed := range []string{"PEÑA", "nunez maria", "1001", fmt.Sprint("16/03/", rig.Year)} {
		b.searchFor(typed)
		assert.Equal(t, []string{"Folio 70412"}, b.texts(".resultado b"), typed)
	}
	b.searchFor("80200")
	assert.Contains(t, b.text("#situacion"), "No llegó al portal El socio no la ve. Recepción la envió, pero no se aplicó: el socio no existe en el portal.")
	assert.Equal(t, "Se atiende con la contraseña de sistemas.", b.text("#tareas .acciones"))
	b.fits("rehusada")
	b.searchFor(fmt.Sprint("12 de marzo de ", rig.Year))
	assert.Equal(t, "27 resultados", b.text("#cuenta"))
	b.press("[rel=next]")
	b.fits("resultados")
	b.follow(".resultado")
	b.follow(".titulo a")
	assert.Equal(t, 2, b.count(".resultado"), "the way back is to the same page")
	assert.Equal(t, http.StatusNotFound, b.visit("/reservaciones/folio/1"))

	c.tell(t, id, "solicitudes", rig.Doc{"tipo": "CANCELAR", "notas": markup}).Require(t, http.StatusOK)
	b.visit("/atender")
	assert.Equal(t, []string{"Solicitudes de socios"}, b.texts("main h2"))
	assert.Contains(t, b.text(".tarea"), markup)
	assert.Equal(t, "La solicitud quedó denegada.", b.decide(".tarea", "denegar", "el socio ve el motivo", "Ya pasó el plazo"))
	assert.Equal(t, "Ninguna solicitud por atender", b.text("h1"))
	assert.Equal(t, []string{"Ya pasó el plazo"}, c.actionsBy(t, "Ana (recepción)"))
	assert.Equal(t, "Ya pasó el plazo", c.API(t, c.key, http.MethodGet, "reservaciones/"+id, nil).Text("datos.solicitud.motivo"))

	c.DB.Exec(t, "UPDATE rsv_extraprecio SET extraPrecioImporte = 29")
	b.visit("/tarifas")
	assert.Contains(t, b.text("#deriva"), "Se repara con la contraseña de sistemas.")
	for _, path := range []string{"/tarifas/reparar", "/atender/retenidas/500200/descartar", "/atender/marcas/1/descartar", "/atender/pagos/1/pagada", "/atender/otro-socio/1/mover"} {
		assert.Equal(t, http.StatusForbidden, b.aside(http.MethodPost, path, "", b.cookie()), path)
	}
}

func TestSystemsMendsWhatWaitsWithTheServicesApart(t *testing.T) {
	t.Parallel()
	c := startClub(t, rig.Apart)
	for _, pointer := range []int{500001, 500002} {
		c.deskSends(t, http.StatusOK, pointer, 1, "1002")
		c.deskSends(t, http.StatusUnprocessableEntity, pointer, 2, "1003")
		c.deskSends(t, http.StatusUnprocessableEntity, pointer+10, 1, fmt.Sprint(pointer-496000))
	}
	retried, discarded := c.book(t, "a"), c.book(t, "b")
	pending := c.Get(t, rig.Pendientes)
	for i := range 2 {
		c.Post(t, rig.Veredicto, rig.Verdict(pending, i, 1).Set("estado", "ERROR").Set("mensaje", "La tarifa no existe en recepción")).Require(t, http.StatusOK)
	}
	c.tell(t, retried, "pago", rig.Doc{"referencia": "ch_1", "importe": "9000.00", "estado": "CONFIRMADO"})
	c.tell(t, discarded, "solicitudes", rig.Doc{"tipo": "CAMBIAR", "llegada": rig.Day("03-19"), "salida": rig.Day("03-21")}).Require(t, http.StatusOK)
	b := c.browse(t).signIn(adminPassword, "Luis")
	b.visit("/atender")
	assert.Equal(t, "8 asuntos por atender", b.text("h1"))
	b.fits("atender")

	t.Run("held snapshots", func(t *testing.T) {
		b := b.in(t)
		b.followTwice("#retenidas-500011 button")
		assert.Contains(t, b.text(outcome), "Sigue retenida")
		c.DB.Exec(t, "UPDATE espejo_retenidas SET recibida = 1 WHERE idReservacionPrivado = 500011") // too old to apply by itself
		c.DB.Exec(t, "INSERT INTO wd_membresia (membresiaNo) VALUES ('4001')")
		b.visit("/reservaciones/privado/500011")
		b.followTwice("#retenidas-500011 button")
		assert.Equal(t, "El envío se aplicó, y el socio ya lo ve.", b.text(outcome))
		assert.Equal(t, "Folio 80011 Reservada", b.text("h1"))
		b.visit("/atender/retenidas")
		assert.Equal(t, "El envío se descartó.", b.decide("#retenidas-500012", "descartar", "No se puede deshacer", ""))
		assert.Equal(t, "0 pendientes", b.text("#cuenta"))
	})
	t.Run("the two answers to E2, on a phone", func(t *testing.T) {
		b := b.in(t)
		b.resize(phone)
		defer b.resize(wide)
		b.visit("/atender")
		assert.Contains(t, b.decide("#otro-socio-500001", "mover", "El socio 1002 deja de verla", ""), "ya es del socio 1003")
		assert.Contains(t, b.decide("#otro-socio-500002", "desvincular", "El socio 1002 conserva la suya", ""), "Quedó desvinculada")
		b.await("/atender/otro-socio", "0 pendientes")
		assert.Equal(t, []string{"3|500001", "2|NULL", "3|500002"}, c.DB.Rows(t,
			"SELECT idMembresia, idReservacionPrivado FROM rsv_reservacion WHERE reservacionNoPrivado IN (80001, 80002) ORDER BY idReservacion"))
	})
	t.Run("payments and marks", func(t *testing.T) {
		b := b.in(t)
		b.visit("/reservaciones/portal/" + retried)
		b.fits("detenida")
		assert.Contains(t, b.decide("#pagos-"+retried, "pagada", "Ya no se le piden al socio los $270.00", "Descuento acordado"), "Cuentan $9,000.00")
		b.followTwice("#tareas button")
		assert.Contains(t, b.text("#situacion"), "Espera la respuesta de recepción")
		b.visit("/atender/marcas")
		b.follow("a[href*='/descartar?']")
		b.follow(".pregunta a")
		assert.Equal(t, "Pendiente", c.stateOf(t, discarded), "declining changes nothing")
		assert.Contains(t, b.decide(".tarea", "descartar", "La reservación se cancela", ""), "quedó cancelada")
		assert.Equal(t, "Cancelado", c.stateOf(t, discarded))
	})
	assert.Equal(t, []string{"held retry", "held discard", "reservations move", "reservations unlink", "Descuento acordado", "outbox retry", "outbox discard"},
		c.actionsBy(t, "Luis (sistemas)"), "each once")

	t.Run("the other ends of a payment's review, on a phone", func(t *testing.T) {
		b := b.in(t)
		b.resize(phone)
		defer b.resize(wide)
		c.DB.Exec(t, "UPDATE rsv_reservacion SET reservacionEstado = 'Cancelado' WHERE idReservacionPrivado = 500011") // frees a room
		id := c.book(t, "c")
		pending := c.Get(t, rig.Pendientes)
		require.Equal(t, id, pending.Text("data.items.1.idReservacion"), "after the one that was retried")
		c.Post(t, rig.Veredicto, rig.Verdict(pending, 1, 500300)).Require(t, http.StatusOK)
		c.tell(t, id, "pago", rig.Doc{"referencia": "ch_2", "importe": "100.00", "estado": "CONFIRMADO"})
		b.visit("/reservaciones/portal/" + id)
		assert.Equal(t, "Reservada, con un pago en revisión", b.text("#situacion.ojo h2"))
		assert.Contains(t, b.decide("#pagos-"+id, "no-pagada", "no cuenta", "Se devolvió"), "Cuentan $0.00")
		for _, reference := range []string{"ch_3", "ch_4"} {
			c.tell(t, id, "pago", rig.Doc{"referencia": reference, "importe": "9270.00", "estado": "CONFIRMADO"})
		}
		b.visit("/atender/pagos")
		b.fits("pagos")
		assert.Contains(t, b.decide("#pagos-"+id, "cerrar", "El club conserva $9,270.00", "Cargo"), "Cuentan $18,540.00")
	})
	t.Run("50,000 held snapshots are counted and paged", func(t *testing.T) {
		b := b.in(t)
		const digit = "(SELECT 0 n UNION SELECT 1 UNION SELECT 2 UNION SELECT 3 UNION SELECT 4 UNION SELECT 5 UNION SELECT 6 UNION SELECT 7 UNION SELECT 8 UNION SELECT 9)"
		c.DB.Exec(t, strings.ReplaceAll(`INSERT INTO espejo_retenidas (idReservacionPrivado, replicaVersion, membresiaNo, motivo, mensaje, espera, desde, recibida, turno, cuerpo)
			SELECT 600000 + a.n + 10*b.n + 100*c.n + 1000*d.n + 10000*e.n, 1, '4040', 'membresia_no_localizada', '', 'socio 4040', UNIX_TIMESTAMP(), UNIX_TIMESTAMP(), 1, '{}'
			FROM $ a, $ b, $ c, $ d, $ e WHERE e.n < 5`, "$", digit))
		b.visit("/atender")
		b.follow("#retenidas .paginas a")
		b.press("[rel=next]")
		assert.Equal(t, "50,000 pendientes", b.text("#cuenta"))
		b.decide("#retenidas-600020", "descartar", "Espejo borra este envío", "")
		assert.Equal(t, "2 de 2500", b.text(".paginas .tenue"))
		assert.Equal(t, "49,999 pendientes", b.text("#cuenta"))
	})
	t.Run("rates", func(t *testing.T) {
		b := b.in(t)
		c.Post(t, rig.Aplicar, rig.Catalogue(t).Set("versiones.tipohabitacion", 5).Set("catalogos.tipoHabitacionPrecio.0.tipoHabitacionPrecioImporte", "3750.00").Rehash(t)).Require(t, http.StatusOK)
		c.DB.Exec(t, "UPDATE rsv_tipohabitacionprecio SET tipoHabitacionPrecioImporte = 310 WHERE tipoHabitacionPrecioTipo = 'Socio'")
		b.visit("/tarifas")
		assert.Equal(t, []string{fmt.Sprint("Habitación Cabaña doble · Socio · ", rig.Year, " (precio) $310.00 $3,100.10")}, b.texts("#deriva tbody tr"))
		assert.Contains(t, b.text(".cambio"), "$3,600.00 → $3,750.00 Recepción")
		b.fits("tarifas")
		b.follow("#deriva .boton")
		c.DB.Exec(t, "DELETE FROM rsv_extraprecio")
		assert.Equal(t, http.StatusConflict, b.follow(confirming), "the drift is no longer the one that was shown")
		b.visit("/tarifas/deriva")
		b.fits("deriva")
		assert.Equal(t, "Hecho: 2 filas quedaron como en recepción.", b.decide("#deriva", "reparar", "2 filas del portal vuelven", ""))
		assert.Contains(t, b.text("#deriva"), "las mismas tarifas")
		assert.Contains(t, b.text("#precios"), "Cabaña doble Socio sin precio $3,100.10")
		b.follow("#cambios .paginas a")
		assert.Contains(t, b.text(".cambio"), "Reparación de Luis (sistemas)")
		b.fits("historial")
	})
	t.Run("a service is down", func(t *testing.T) {
		b := b.in(t)
		b.visit("/atender/retenidas")
		c.Process(rig.Reservaciones).Kill()
		b.follow(".tarea button")
		assert.Regexp(t, "No se hizo nada|No se sabe si", b.text("main"))
		for _, path := range []string{"/reservaciones?q=1001", "/reservaciones/portal/1", "/atender"} {
			b.visit(path)
			assert.Contains(t, b.text("main"), "El servicio reservaciones no responde", path)
		}
		b.fits("caido")
		b.visit("/tarifas")
		assert.Contains(t, b.text("#precios"), "$3,100.10")

		c.Process(rig.Reservaciones).Start(t)
		c.Process(rig.Catalogos).Kill()
		for _, path := range []string{"/tarifas", "/tarifas/historial", "/tarifas/deriva", "/tarifas/reparar"} {
			b.visit(path)
			assert.Contains(t, b.text("main"), "El servicio catalogos no responde", path)
		}
		b.await("/reservaciones?q=nunez", "María José Peña Núñez")
	})
}
