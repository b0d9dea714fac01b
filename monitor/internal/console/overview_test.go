package console_test

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/espejo-replica/espejo/internal/app/apptest"
	"github.com/espejo-replica/espejo/internal/dbtest"
	"github.com/espejo-replica/espejo/internal/incident"
	"github.com/espejo-replica/espejo/internal/summary"
	"github.com/espejo-replica/espejo/monitor/internal/incidents"
)

func (s *site) firstScreen(t *testing.T, query string) answer {
	t.Helper()
	return s.ask(t, s.login(t, password, "").session, "/"+query, "")
}

// verdict is the headline, and then each reason after its link.
func (s *site) verdict(t *testing.T) string {
	t.Helper()
	page := s.firstScreen(t, "")
	return strings.ReplaceAll(strings.Join(append(page.all(`<h1>([^<]*)`), page.all(`<li><a href="([^<]*)`)...), "|"), `">`, " ")
}

func TestTheVerdict(t *testing.T) {
	const (
		well, caution = "La replicación está sana", "La replicación funciona, pero hay algo que atender|"
		gap, fault    = "La replicación no está completa|", "La replicación tiene fallas|"
	)
	dbtest.Each(t, func(t *testing.T, db *dbtest.Database) {
		s := newSite(t, db, nil)
		for want, change := range map[string]func(*world){
			well: func(w *world) { w.outbox.LastPoll, w.outbox.OldestSeconds = start.Add(-599*time.Second), 599 },
			gap + "#salida El sistema privado nunca ha venido a recoger reservaciones.|#catalogos Aún no ha llegado ningún catálogo de tarifas.": func(w *world) {
				*w = world{}
			},
			gap + "#catalogos Las tarifas de recepción no llegan al portal: REPLICACION_CATALOGOS_HABILITADA está apagada.": func(w *world) {
				w.catalogosOff = true
			},
			gap + "#servicios Las reservaciones de recepción no llegan al portal: REPLICACION_INVERSA_HABILITADA está apagada.": func(w *world) {
				w.gatewayOff = []string{"REPLICACION_INVERSA_HABILITADA"}
			},
			fault + "#servicios El servicio catalogos no puede atender.":                                           func(w *world) { w.catalogosDown = errors.New("down") },
			fault + "#salida El sistema privado no recoge reservaciones desde hace 10 min.":                        func(w *world) { w.outbox.LastPoll = start.Add(-10 * time.Minute) },
			fault + "/atender/marcas Una reservación espera al sistema privado desde hace 10 min.":                 func(w *world) { w.outbox.OldestSeconds = 600 },
			fault + "/tarifas#deriva Las tarifas del portal se cambiaron por fuera de la replicación.":             func(w *world) { w.catalogue.Drifted = true },
			caution + "/atender/marcas 2 reservaciones quedaron en error.":                                         func(w *world) { w.outbox.Stuck = 2 },
			caution + "/atender/retenidas 55 reservaciones de recepción siguen sin aplicarse.":                     func(w *world) { w.traffic.Waiting.Held = 55 },
			caution + "/atender/otro-socio 1 reservación llegó con otro socio.":                                    func(w *world) { w.traffic.Waiting.OtherMember = 1 },
			caution + "#trafico No se pudo saber si hay reservaciones retenidas, solicitudes o pagos por atender.": func(w *world) { w.trafficFails = context.DeadlineExceeded },
			caution + "/atender/solicitudes 1 solicitud de un socio espera respuesta.":                             func(w *world) { w.traffic.Waiting.Requests = 1 },
			caution + "/atender/pagos 1 pago está en revisión.":                                                    func(w *world) { w.traffic.Waiting.Payments = 1 },
		} {
			s.set(change)
			require.Equal(t, want, s.verdict(t))
		}

		s.set(func(*world) {})
		s.report(t, 0, strangers(500000, 55)...)
		answered := func(_ int, err error) string {
			require.NoError(t, err)
			return s.verdict(t)
		}
		require.Equal(t, caution+"/incidencias?estado=abierta 55 incidencias están abiertas.", s.verdict(t))
		require.Equal(t, caution+"/incidencias?estado=reconocida 55 incidencias reconocidas siguen sin resolver.",
			answered(s.store.Acknowledge(t.Context(), incidents.Filter{})))
		require.Equal(t, caution+"/incidencias?estado=silenciada 55 incidencias silenciadas siguen sin resolver.",
			answered(s.store.Silence(t.Context(), incidents.Filter{}, time.Hour)))
		require.Equal(t, well, answered(s.store.Resolve(t.Context(), incidents.Filter{})))
	})
}

func TestNoCodeVanishesFromTheFirstScreen(t *testing.T) {
	t.Parallel()
	s := newSite(t, dbtest.SQLite(t), nil)
	for i := range 23 {
		s.report(t, 0, incident.Report{Code: incident.Code(fmt.Sprint("X", i))})
	}
	page := s.firstScreen(t, "")
	require.Len(t, page.all(`href="/incidencias\?codigo=(\w+)`), 20)
	require.Contains(t, page.body, "Y 3 códigos más")
}

func TestEachCountOfTheTrafficLinksToItsList(t *testing.T) {
	t.Parallel()
	s := newSite(t, dbtest.SQLite(t), nil)
	s.set(func(w *world) {
		w.traffic = summary.Reservations{
			Days:      []summary.Day{{Date: "2027-03-11", Received: 4, Offered: 2}, {Date: "2027-03-12", Received: 1, Changed: 3}},
			Confirmed: 2, MedianSeconds: 4, LongestSeconds: 300,
		}
	})
	page := s.firstScreen(t, "")
	require.Equal(t, []string{"vie 12/03", "jue 11/03", "7 días"}, page.all(`scope="row">([^<]*)`))
	require.Equal(t, []string{
		`2027-03-12&hasta=2027-03-12&suceso=recibida">1`, `2027-03-12&hasta=2027-03-12&suceso=cambiada">3`,
		`2027-03-11&hasta=2027-03-11&suceso=recibida">4`, `2027-03-11&hasta=2027-03-11&suceso=ofrecida">2`,
		`2027-03-06&hasta=2027-03-12&suceso=recibida">5`, `2027-03-06&hasta=2027-03-12&suceso=cambiada">3`,
		`2027-03-06&hasta=2027-03-12&suceso=ofrecida">2`, `2027-03-06&hasta=2027-03-12&suceso=confirmada">2`,
	}, page.all(`href="/reservaciones\?dia=([^<]*)`))
	require.Equal(t, []string{"4 s o menos", "5 min"}, page.all(`(?:confirma en|tardó)</dt><dd>([^<]*)`))
}

func TestTheChartCountsIncidentsByHourAndByDay(t *testing.T) {
	t.Parallel()
	s := newSite(t, dbtest.SQLite(t), nil)
	s.ordinaryDay(t)
	page := s.firstScreen(t, "")
	require.Equal(t, []string{
		"18:00: 1 incidencia, 0 sin resolver", "21:00: 2 incidencias, 0 sin resolver", "08:00: 3 incidencias, 0 sin resolver",
		"09:00: 6 incidencias, 0 sin resolver", "10:00: 2 incidencias, 0 sin resolver", "14:00: 3 incidencias, 2 sin resolver",
		"15:00: 1 incidencia, 1 sin resolver", "16:00: 1 incidencia, 1 sin resolver",
	}, page.all(`<title>(\d\d:00: [1-9][^<]*)`))
	require.Equal(t, []string{"37.00%", "74.00%"}, page.all(`<rect class="resueltas"[^>]* height="([^"]*)`)[2:4], "three incidents, and six")
	require.Equal(t, []string{"3", "16"}, s.firstScreen(t, "?periodo=7d").all(`class="cifra"[^>]*>(\d+)`))
}

func TestTheFirstScreenTellsWhyNobodyHears(t *testing.T) {
	t.Parallel()
	unset := newSite(t, dbtest.SQLite(t), map[string]string{"MONITOR_CORREO_CARPETA": ""})
	require.Contains(t, unset.verdict(t), "Nadie recibe los avisos")

	failing := newSite(t, dbtest.SQLite(t), map[string]string{"MONITOR_CORREO_CARPETA": "console_test.go", "REPLICACION_MONITOREO_ESPERA": "0"})
	failing.report(t, 0, incident.Report{Code: "R1", Subject: "1"})
	require.Eventually(t, func() bool { return strings.Contains(failing.verdict(t), "no se han podido enviar") }, apptest.Patience, 100*time.Millisecond)
	require.Contains(t, failing.firstScreen(t, "").body, "No se pudo usar un archivo o una carpeta. Revise MONITOR_CORREO_CARPETA.")
}

func TestTheFirstScreenOutlivesTheDatabase(t *testing.T) {
	t.Parallel()
	s := newSite(t, dbtest.SQLite(t), nil)
	s.db.Exec(t, "DROP TABLE espejo_incidencias")
	require.Equal(t, "La replicación tiene fallas|#servicios El servicio monitor no puede atender.", s.verdict(t))
	require.Equal(t, http.StatusServiceUnavailable, s.ask(t, s.login(t, password, "").session, "/incidencias", "").status)
}
