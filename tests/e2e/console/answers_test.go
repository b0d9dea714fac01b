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

func TestReceptionCanTellWhatBecameOfASnapshot(t *testing.T) {
	t.Parallel()
	c := startClub(t, rig.Together)
	tab := c.browse(t).signIn(adminPassword, "Luis")
	c.Post(t, rig.Entrante, rig.Reservation(t).Set("reservacion.beneficiarioNombreCompleto", "Rocío Ibáñez")).Require(t, http.StatusOK)
	const page = "/reservaciones/folio/70412"
	step := func(name string, test func(*testing.T, browser)) {
		t.Run(name, func(t *testing.T) { test(t, tab.in(t)) })
	}

	step("a search finds what people type", func(t *testing.T, b browser) {
		for _, typed := range []string{"ibañez", "socio Peña", "marzo 13", fmt.Sprint("marzo 13 ", rig.Year)} {
			b.searchFor(typed)
			assert.Equal(t, []string{"Folio 70412"}, b.texts(".resultado b"), typed)
		}
		b.searchFor("No. 70412")
		assert.Equal(t, "Folio 70412 Reservada", b.text("h1"))
		b.searchFor("hoy")
		assert.Contains(t, b.text("main"), "Llegan, están o salen el ")

		c.Post(t, rig.Entrante, rig.Reservation(t).Set("idReservacionPrivado", 500300).Set("reservacion.reservacionNo", 70500).
			Set("reservacion.reservacionEstado", "Otro")).Require(t, http.StatusUnprocessableEntity)
		b.await("/reservaciones?q=1001", "2 resultados")
		assert.Contains(t, b.text("main"), "Recepción la envió, y no se aplicó.", "refused, and not held")
	})

	step("a change and a stale version leave their trace", func(t *testing.T, b browser) {
		b.visit(page)
		assert.Contains(t, b.text("#situacion"), "Llegó así")
		c.Post(t, rig.Entrante, rig.Reservation(t).Set("replicaVersion", 90).Set("reservacionHashReplica", strings.Repeat("a", 64))).Require(t, http.StatusOK)
		c.Post(t, rig.Entrante, rig.Reservation(t).Set("replicaVersion", 90).Set("reservacionHashReplica", strings.Repeat("b", 64))).Require(t, http.StatusConflict)
		b.await(page, "una versión anterior con otros datos")
		assert.NotContains(t, b.text("#situacion"), "Llegó así")
	})

	step("an edit in the portal is shown with both values", func(t *testing.T, b browser) {
		c.DB.Exec(t, "UPDATE rsv_reservacion SET reservacionImporte = 92")
		c.Process(rig.Reservaciones).Restart(t, nil)
		b.await("/", "1 distinta")
		assert.Equal(t, 1, b.count("#veredicto.mal"))
		b.fits("enlace")
		b.press("#enlace a")
		assert.Contains(t, b.text(".tarea"), "$9,270.50 en recepción, y $92.00 en el portal")
		b.fits("editadas")
		c.Post(t, rig.Entrante, rig.Reservation(t).Set("replicaVersion", 91)).Require(t, http.StatusOK)
		b.await("/", "iguales")
	})

	step("a discarded snapshot is no news", func(t *testing.T, b browser) {
		c.deskSends(t, http.StatusUnprocessableEntity, 500400, 1, "4040")
		c.mailbox.Await(t, "", "4040")
		b.visit("/atender/retenidas")
		assert.Contains(t, b.text(".tarea"), "Dé de alta al socio 4040")
		b.decide(".tarea", "descartar", "Espejo borra este envío", "")
		b.await("/incidencias?codigo=R4&estado=resuelta", "1 incidencia")
		assert.Empty(t, c.DB.Row(t, "SELECT aviso FROM espejo_incidencias WHERE codigo = 'R4'"))
	})

	step("forty rooms are told in a few lines", func(t *testing.T, b browser) {
		withRooms := func(version, adults int) rig.Doc {
			var rooms []rig.Doc
			for id := range 40 {
				rooms = append(rooms, rig.Doc(rig.Reservation(t).Get("habitaciones.0").(map[string]any)).
					Set("idReservacionHabitacionPrivado", 700000+id).Set("reservacionHabitacionNoAdultos", adults).Set("paquetes", []rig.Doc{}).Set("extras", []rig.Doc{}))
			}
			return rig.Reservation(t).Set("idReservacionPrivado", 500500).Set("reservacion.reservacionNo", 70600).Set("habitaciones", rooms).
				Set("replicaVersion", version).Set("reservacionHashReplica", fmt.Sprintf("%064x", version))
		}
		c.Post(t, rig.Entrante, withRooms(1, 2)).Require(t, http.StatusOK)
		c.Post(t, rig.Entrante, withRooms(2, 3)).Require(t, http.StatusOK)
		b.visit("/reservaciones/folio/70600")
		assert.Contains(t, b.text("#historia"), "en las habitaciones 1 a 40 los adultos de 2 a 3")
		assert.Less(t, len(b.text("#historia")), 500)
		b.fits("cuarenta")
	})

	step("a phone can read the navigation, and keeps the names of the rates", func(t *testing.T, b browser) {
		b.resize(phone)
		b.visit("/tarifas")
		assert.GreaterOrEqual(t, evaluate[float64](b, "parseFloat(getComputedStyle(document.querySelector('header nav a')).fontSize)"), 14.0)
		assert.Equal(t, "sticky", evaluate[string](b, "getComputedStyle(document.querySelector('#precios tbody th')).position"))
	})

	step("the refresh survives a 502", func(t *testing.T, b browser) {
		b.visit("/?sola=1")
		// The script runs again with a timer that the test winds.
		evaluate[bool](b, `window.setInterval = tick => window.tick = tick; document.querySelector("h1").id = "old";
			document.body.append(Object.assign(document.createElement("script"), {src: "/assets/refresh.js"})); true`)
		rig.Await(t, "the script", func() bool { return evaluate[bool](b, "!!window.tick") })
		tick := func() {
			evaluate[bool](b, "window.ticked = false; tick().then(() => ticked = true); true")
			rig.Await(t, "a refresh", func() bool { return evaluate[bool](b, "ticked") })
		}
		c.Process(rig.Monitor).Kill()
		tick()
		require.Equal(t, 1, b.count("h1#old"))
		c.Process(rig.Monitor).Start(t)
		tick()
		assert.Equal(t, 1, b.count("#veredicto h1:not(#old)"))
	})
}
