package console_test

import (
	"fmt"
	"net/http"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/espejo-replica/espejo/tests/rig"
)

// bookAndAnswer makes a booking in the portal, and gives it the front desk's verdict after an edit.
func (s *site) bookAndAnswer(t *testing.T, key rig.Key, n int, edit func(rig.Doc)) {
	t.Helper()
	s.Book(t, key, fmt.Sprintf("reservacion-de-prueba-%d", n), rig.Booking(t)).Require(t, http.StatusOK)
	verdict := rig.Verdict(s.Get(t, rig.Pendientes+"?wait=0").Require(t, http.StatusOK), 0, 700000+n)
	edit(verdict.Set("reservacionNoRemoto", 80000+n))
	s.Post(t, rig.Veredicto, verdict).Require(t, http.StatusOK)
}

func TestTheFirstScreenWithTheServicesApart(t *testing.T) {
	t.Parallel()
	s := startSite(t, rig.Apart)
	b := s.browse(t).signIn(adminPassword, "Luis")
	require.Equal(t, "La replicación no está completa", b.text("h1"))
	require.Equal(t, []string{"El sistema privado nunca ha venido a recoger reservaciones.", "Aún no ha llegado ningún catálogo de tarifas."}, b.texts("#veredicto li"))
	b.fits("new")

	s.sendCatalogue(t)
	key := s.Key(t, "sitio")
	s.Post(t, rig.Entrante, rig.Reservation(t)).Require(t, http.StatusOK)
	s.bookAndAnswer(t, key, 1, func(rig.Doc) {})
	b.await("/", "La replicación está sana")
	require.Equal(t, "gateway en marcha reservaciones en marcha catalogos en marcha monitor en marcha", b.text("#servicios dl"))
	require.Equal(t, "7 días 1 0 1", b.text("#trafico tfoot"))
	require.Regexp(t, `^Confirmadas 1 Rechazadas 0 La mitad se confirma en \d+ s o menos`, b.text("#respuesta dl"))
	require.Equal(t, "rgb(223, 246, 232)", evaluate[string](b, "getComputedStyle(veredicto).backgroundColor"), "the style sheet applies")
	b.fits("healthy")

	require.Zero(t, b.count("script"), "nothing takes the keyboard's focus")
	b.press("#seguir")
	require.Equal(t, 1, b.count("script"))
	b.press("#pausar")
	require.Equal(t, "/", b.address())

	s.bookAndAnswer(t, key, 2, func(verdict rig.Doc) {
		verdict.Set("estado", "ERROR").Set("mensaje", "Tarifa no vigente").Delete("mapeo")
	})
	s.Post(t, rig.Entrante, rig.Reservation(t).Set("idReservacionPrivado", 500124).Set("reservacion.reservacionNo", 70413).Set("reservacion.membresiaNo", "4417")).Require(t, http.StatusUnprocessableEntity)
	stuck := s.AwaitIncident(t, "E5", "")
	s.AwaitIncident(t, "R4", "500124")
	b.visit("/")
	b.fits("console")
	b.press("header [href='/incidencias']")
	require.Regexp(t, `^Folio \d+ · Socio 4417$`, b.text(".reservacion"))
	b.fits("incidents")
	b.visit(fmt.Sprint("/incidencias/", stuck.ID))
	require.Regexp(t, `^Id del portal \d+ · .+ · socio 1001$`, b.text(".reservacion"))
	b.fits("detail")
	b.follow("[value=resolver]")
	require.Equal(t, http.StatusOK, b.press(".reservacion"))

	b.visit("/")
	for _, link := range evaluate[[]string](b, "[...document.querySelectorAll('main a:not([href^=\"#\"])')].map(a => a.pathname + a.search)") {
		require.Less(t, b.aside(http.MethodGet, link, "", b.cookie()), http.StatusBadRequest, link)
	}
	b.press("#salida a.alarma")
	require.Contains(t, b.text("main"), "Tarifa no vigente", "the mark of a resolved E5 is one click away")

	s.Process(rig.Reservaciones).Restart(t, rig.Settings{"REPLICACION_INVERSA_HABILITADA": "false"})
	b.await("/", "Las reservaciones de recepción no llegan al portal")

	s.Process(rig.Reservaciones).Kill()
	b.visit("/")
	require.Equal(t, "La replicación tiene fallas", b.text("h1"))
	require.Contains(t, b.text("#servicios"), "reservaciones no atiende Causa: no responde catalogos en marcha")
	require.Equal(t, "El servicio reservaciones no responde. Intente de nuevo en un momento.", b.text("#trafico p"))
	b.fits("faults")
	require.Equal(t, http.StatusOK, b.visit("/incidencias?codigo=R4"))
	require.Contains(t, b.text("[role=alert]"), "El servicio reservaciones no contestó")
	require.Contains(t, b.text(".reservacion"), "Socio 4417")
}
