package console_test

import (
	"io"
	"net/http"
	"net/url"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/espejo-replica/espejo/internal/app/apptest"
	"github.com/espejo-replica/espejo/internal/dbtest"
	"github.com/espejo-replica/espejo/internal/incident"
	"github.com/espejo-replica/espejo/monitor/internal/incidents"
)

type answer struct {
	status         int
	body, location string
	session        string
}

// ask makes a GET, or a POST if there is a form, and follows no redirect.
func (s *site) ask(t *testing.T, session, path, form string) answer {
	t.Helper()
	method := http.MethodPost
	if form == "" {
		method = http.MethodGet
	}
	request, err := http.NewRequestWithContext(t.Context(), method, s.url+path, strings.NewReader(form))
	require.NoError(t, err)
	request.Close = true
	request.Header = http.Header{"Content-Type": {"application/x-www-form-urlencoded"}, "Cookie": {session}}
	reply, err := http.DefaultTransport.RoundTrip(request)
	require.NoError(t, err)
	defer reply.Body.Close()
	body, err := io.ReadAll(reply.Body)
	require.NoError(t, err)
	session, _, _ = strings.Cut(reply.Header.Get("Set-Cookie"), ";")
	return answer{reply.StatusCode, string(body), reply.Header.Get("Location"), session}
}

func (s *site) login(t *testing.T, password, next string) answer {
	t.Helper()
	return s.ask(t, "", "/entrar", url.Values{"clave": {password}, "destino": {next}}.Encode())
}

func TestNothingIsSeenOrChangedWithoutASession(t *testing.T) {
	t.Parallel()
	s := newSite(t, dbtest.SQLite(t), nil)
	s.report(t, 0, noRooms)
	other := newSite(t, dbtest.SQLite(t), map[string]string{"ADMIN_PASSWORD": "la anterior"})
	expired := s.login(t, password, "").session
	s.clock.Advance(12*time.Hour - time.Second)
	require.Equal(t, http.StatusOK, s.ask(t, expired, "/", "").status)
	s.clock.Advance(time.Second)
	other.clock.Set(s.clock.Now())

	for _, session := range []string{"", expired, strings.Replace(expired, ".", ".A", 1), other.login(t, "la anterior", "").session} {
		for _, request := range [][2]string{
			{"/"}, {"/incidencias"}, {"/incidencias/1"}, {"/otra"},
			{"/incidencias/1", "accion=resolver"}, {"/incidencias", "accion=resolver&hasta=1"}, {"/silencios", "codigo=E4"},
		} {
			reply := s.ask(t, session, request[0], request[1])
			require.Equal(t, http.StatusUnauthorized, reply.status, request)
			require.NotContains(t, reply.body, noRooms.Subject)
		}
	}
	require.Equal(t, map[incidents.State]int{incidents.Open: 1}, s.states(t))
}

func TestWithoutAPasswordOnlyMetricsAreServed(t *testing.T) {
	t.Parallel()
	s := newSite(t, dbtest.SQLite(t), map[string]string{"ADMIN_PASSWORD": ""})
	for _, reply := range []answer{s.ask(t, "", "/", ""), s.login(t, "", "")} {
		require.Equal(t, http.StatusForbidden, reply.status)
		require.Contains(t, reply.body, "ADMIN_PASSWORD")
	}
	require.Equal(t, http.StatusOK, s.ask(t, "", "/metrics", "").status)
}

func TestWrongPasswordsAreSlowed(t *testing.T) {
	t.Parallel()
	s := newSite(t, dbtest.SQLite(t), nil)
	session := s.login(t, password, "").session
	for range 10 {
		require.Equal(t, http.StatusUnauthorized, s.login(t, "otra", "").status)
	}
	require.Equal(t, http.StatusTooManyRequests, s.login(t, password, "").status)
	require.Equal(t, http.StatusOK, s.ask(t, session, "/", "").status)
	s.clock.Advance(5 * time.Second)
	require.Equal(t, http.StatusSeeOther, s.login(t, password, "").status)
}

func TestALoginLeadsOnlyToTheConsole(t *testing.T) {
	t.Parallel()
	s := newSite(t, dbtest.SQLite(t), nil)
	for next, want := range map[string]string{
		"/incidencias?codigo=R4": "/incidencias?codigo=R4", "https://example.com/incidencias/7": "/incidencias/7",
		"//example.com": "/", `/\example.com`: "/", `/incidencias/../\example.com`: "/", "%": "/",
	} {
		require.Equal(t, want, s.login(t, password, next).location, next)
	}
}

func TestBadRequestsChangeNothing(t *testing.T) {
	dbtest.Each(t, func(t *testing.T, db *dbtest.Database) {
		s := newSite(t, db, nil)
		s.report(t, 0, noRooms)
		session := s.login(t, password, "").session
		for request, want := range map[[2]string]int{
			{"/otra"}: 404, {"/incidencias/2"}: 404, {"/incidencias/uno"}: 404, {"/incidencias/2", "accion=resolver"}: 404,
			{"/incidencias?estado=rara"}: 400, {"/incidencias?pagina=-1"}: 200, {"/incidencias?pagina=99999999999999999999"}: 303,
			{"/incidencias?texto=%ff%00%27&codigo=%ff%27"}: 200, {"/?periodo=1a"}: 200,
			{"/incidencias/1", "accion=borrar"}: 400, {"/incidencias/1", "accion=silenciar&duracion=-1h"}: 400,
			{"/incidencias/1", "accion=silenciar&duracion=721h"}: 400, {"/silencios", "sujeto=1"}: 400,
			{"/incidencias", "accion=resolver"}: 400, {"/incidencias", "accion=resolver&hasta=0"}: 400,
			{"/incidencias/1", "accion=resolver&x=" + strings.Repeat("x", 20_000)}: 400,
		} {
			require.Equal(t, want, s.ask(t, session, request[0], request[1]).status, request)
		}
		require.Equal(t, map[incidents.State]int{incidents.Open: 1}, s.states(t))
	})
}

var verdictParts = regexp.MustCompile(`<(?:h1|li)>([^<]*)`)

func (s *site) verdict(t *testing.T) string {
	t.Helper()
	var parts []string
	for _, match := range verdictParts.FindAllStringSubmatch(s.ask(t, s.login(t, password, "").session, "/", "").body, -1) {
		parts = append(parts, match[1])
	}
	return strings.Join(parts, "|")
}

func TestTheVerdict(t *testing.T) {
	const well, caution, fault = "La replicación está sana", "La replicación funciona, pero hay algo que atender|", "La replicación tiene fallas|"
	dbtest.Each(t, func(t *testing.T, db *dbtest.Database) {
		s := newSite(t, db, nil)
		for _, each := range []struct {
			change func(*world)
			want   string
		}{
			{func(w *world) { w.outbox.LastPoll, w.outbox.OldestSeconds = start.Add(-599*time.Second), 599 }, well},
			{func(w *world) { *w = world{} }, well},
			{func(w *world) { w.outbox.LastPoll = start.Add(-10 * time.Minute) }, fault + "El sistema privado no recoge reservaciones desde hace 10 min."},
			{func(w *world) { w.outbox.OldestSeconds = 600 }, fault + "Una reservación espera al sistema privado desde hace 10 min."},
			{func(w *world) { w.outbox.Stuck = 2 }, caution + "2 reservaciones quedaron en error."},
			{func(w *world) { w.catalogue.Drifted = true }, fault + "Las tarifas del portal se cambiaron por fuera de la replicación."},
		} {
			s.set(each.change)
			require.Equal(t, each.want, s.verdict(t))
		}
		s.set(func(*world) {})
		s.report(t, 0, noRooms)
		require.Equal(t, caution+"Hay 1 incidencia abierta.", s.verdict(t))
		_, err := s.store.Acknowledge(t.Context(), incidents.Filter{})
		require.NoError(t, err)
		require.Equal(t, well, s.verdict(t))
	})
}

func TestTheFirstScreenTellsWhyNobodyHears(t *testing.T) {
	t.Parallel()
	unset := newSite(t, dbtest.SQLite(t), map[string]string{"MONITOR_CORREO_CARPETA": ""})
	require.Contains(t, unset.verdict(t), "Nadie recibe los avisos")

	failing := newSite(t, dbtest.SQLite(t), map[string]string{"MONITOR_CORREO_CARPETA": "console_test.go", "REPLICACION_MONITOREO_ESPERA": "0"})
	failing.report(t, 0, incident.Report{Code: "R1", Subject: "1"})
	require.Eventually(t, func() bool { return strings.Contains(failing.verdict(t), "no se han podido enviar") }, apptest.Patience, 100*time.Millisecond)
	require.Contains(t, failing.ask(t, failing.login(t, password, "").session, "/", "").body, "MONITOR_CORREO_CARPETA")
}

func TestTheFirstScreenOutlivesTheDatabase(t *testing.T) {
	t.Parallel()
	s := newSite(t, dbtest.SQLite(t), nil)
	s.db.Exec(t, "DROP TABLE espejo_incidencias")
	require.Equal(t, "La replicación tiene fallas|El servicio monitor no puede atender.", s.verdict(t))
	require.Equal(t, http.StatusServiceUnavailable, s.ask(t, s.login(t, password, "").session, "/incidencias", "").status)
}
