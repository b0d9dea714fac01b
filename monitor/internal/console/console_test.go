package console_test

import (
	"html"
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

// all gives the first group of each match in a page, as a person reads it.
func (a answer) all(pattern string) (found []string) {
	for _, match := range regexp.MustCompile(pattern).FindAllStringSubmatch(a.body, -1) {
		found = append(found, html.UnescapeString(match[1]))
	}
	return found
}

// form is what a page's first form sends when a button is pressed.
func (a answer) form(button string) string {
	form := button + "&envio=" + a.all(`name="envio" value="(\w+)"`)[0]
	return strings.Join(append([]string{form}, a.all(`name="vistas" value="([^"]*)"`)...), "&vistas=")
}

// told follows an action's redirect, and gives what the next page says of it.
func (s *site) told(t *testing.T, session string, posted answer) string {
	t.Helper()
	require.Equal(t, http.StatusSeeOther, posted.status, posted.body)
	return strings.Join(s.ask(t, session, posted.location, "").all(`role="status">([^<]*)`), "|")
}

func TestNothingIsSeenOrChangedWithoutASession(t *testing.T) {
	t.Parallel()
	s := newSite(t, dbtest.SQLite(t), nil)
	s.report(t, 0, noRooms)
	other := newSite(t, dbtest.SQLite(t), map[string]string{"ADMIN_PASSWORD": "la clave anterior"})
	expired := s.login(t, password, "").session
	s.clock.Advance(12*time.Hour - time.Second)
	require.Equal(t, http.StatusOK, s.ask(t, expired, "/", "").status)
	s.clock.Advance(time.Second)
	other.clock.Set(s.clock.Now())

	for _, session := range []string{"", expired, strings.Replace(expired, ".", ".A", 1), other.login(t, "la anterior", "").session} {
		for _, request := range [][2]string{
			{"/"}, {"/incidencias"}, {"/incidencias/1"}, {"/otra"},
			{"/incidencias/1", "accion=resolver"}, {"/incidencias", "accion=resolver&vistas=1-1"}, {"/silencios", "codigo=E4"},
		} {
			reply := s.ask(t, session, request[0], request[1])
			require.Equal(t, http.StatusUnauthorized, reply.status, request)
			require.NotContains(t, reply.body, noRooms.Subject)
		}
	}
	require.Equal(t, map[incidents.State]int{incidents.Open: 1}, s.states(t))
}

func TestReceptionCannotSeeOrAnswerIncidents(t *testing.T) {
	t.Parallel()
	s := newSite(t, dbtest.SQLite(t), nil)
	s.report(t, 0, noRooms)
	session := s.login(t, receptionPassword, "").session
	require.Equal(t, "/reservaciones", s.ask(t, session, "/", "").location)
	for _, request := range [][2]string{
		{"/incidencias"}, {"/incidencias/1"},
		{"/incidencias/1", "accion=resolver"}, {"/incidencias", "accion=silenciar&duracion=1h&vistas=1-1"}, {"/silencios", "codigo=E4"},
	} {
		require.Equal(t, http.StatusForbidden, s.ask(t, session, request[0], request[1]).status, request)
	}
	require.Equal(t, map[incidents.State]int{incidents.Open: 1}, s.states(t))

	withoutIt := newSite(t, s.db, map[string]string{"RECEPCION_PASSWORD": ""})
	require.Equal(t, http.StatusUnauthorized, withoutIt.ask(t, session, "/", "").status)
	require.Equal(t, http.StatusUnauthorized, withoutIt.login(t, "", "").status)
}

func TestSalirEndsThatSessionOnEveryCopy(t *testing.T) {
	dbtest.Each(t, func(t *testing.T, db *dbtest.Database) {
		one, other := newSite(t, db, nil), newSite(t, db, nil)
		leaving, staying := one.login(t, password, "").session, one.login(t, password, "").session
		require.Equal(t, http.StatusOK, other.ask(t, leaving, "/incidencias", "").status)
		for range 2 {
			require.Equal(t, http.StatusSeeOther, one.ask(t, leaving, "/salir", "x=").status)
		}
		require.Equal(t, http.StatusUnauthorized, other.ask(t, leaving, "/", "").status)
		require.Equal(t, http.StatusOK, other.ask(t, staying, "/", "").status)
	})
}

func TestWithoutItsTablesTheConsoleShowsOnlyTheFirstScreen(t *testing.T) {
	t.Parallel()
	s := newSite(t, dbtest.SQLite(t), nil)
	s.db.Exec(t, "ALTER TABLE espejo_consola_salidas RENAME TO apartada")
	session := s.login(t, password, "").session
	require.Equal(t, http.StatusOK, s.ask(t, session, "/", "").status)
	require.Equal(t, http.StatusServiceUnavailable, s.ask(t, session, "/incidencias", "").status, "the session may have ended elsewhere")
	require.Contains(t, s.ask(t, session, "/salir", "x=").body, "Lo anotará en cuanto pueda")
	require.Equal(t, http.StatusUnauthorized, s.ask(t, session, "/", "").status)

	s.db.Exec(t, "ALTER TABLE apartada RENAME TO espejo_consola_salidas")
	require.Eventually(t, func() bool { return s.db.Row(t, "SELECT COUNT(*) FROM espejo_consola_salidas") == "1" }, apptest.Patience, 50*time.Millisecond)
}

func TestWithoutAPasswordOnlyMetricsAreServed(t *testing.T) {
	t.Parallel()
	s := newSite(t, dbtest.SQLite(t), map[string]string{"ADMIN_PASSWORD": "", "RECEPCION_PASSWORD": ""})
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
			{"/incidencias?estado=rara"}: 400, {"/incidencias?pagina=-1"}: 200, {"/incidencias?pagina=99999999999999999999"}: 200,
			{"/incidencias?texto=%ff%00%27&codigo=%ff%27"}: 200, {"/?periodo=1a"}: 200,
			{"/incidencias/1", "accion=borrar"}: 400, {"/incidencias/1", "accion=silenciar&duracion=-1h"}: 400,
			{"/incidencias/1", "accion=silenciar&duracion=721h"}: 400, {"/silencios", "sujeto=1"}: 400,
			{"/incidencias", "accion=resolver"}: 400, {"/incidencias", "accion=resolver&vistas=1-0"}: 400,
			{"/incidencias", "accion=resolver&vistas=1-2"}: 400, {"/incidencias", "accion=resolver&vistas=9223372036854775807-1"}: 400,
			{"/incidencias?hecho=%ff%00&volver=%25"}:                                200,
			{"/incidencias/1", "accion=resolver&x=" + strings.Repeat("x", 300_000)}: 400,
		} {
			require.Equal(t, want, s.ask(t, session, request[0], request[1]).status, request)
		}
		require.Equal(t, map[incidents.State]int{incidents.Open: 1}, s.states(t))
	})
}
