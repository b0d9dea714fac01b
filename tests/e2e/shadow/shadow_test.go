// Package shadow tests `espejo shadow`. An Espejo stands in for the PHP portal, and is made to differ where a test needs it.
package shadow

import (
	"encoding/json"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/espejo-replica/espejo/internal/dbtest"
	"github.com/espejo-replica/espejo/tests/rig"
)

func TestMain(m *testing.M) { rig.Main(m) }

type counts struct{ Seen, Agreed, Differed, Unjudged int }

type finding struct {
	Route, Kind, Detail string
	Count               int
	Remedy              []string
}

type report struct {
	Routes   map[string]counts
	Unseen   []string
	Findings []finding
}

// shadow is the command, under an account that can only read.
type shadow struct {
	rig.Client
	process *rig.Process
}

func startPortal(t *testing.T, settings ...rig.Settings) *rig.Deployment {
	t.Helper()
	t.Parallel()
	return rig.Start(t, rig.Together, dbtest.MySQL(t).WithPortal(t), settings...)
}

func startShadow(t *testing.T, db *dbtest.Database, upstream string, settings ...rig.Settings) shadow {
	t.Helper()
	if db.Server().HasAccounts() {
		db = db.As(t, "SELECT")
	}
	process := rig.NewProcess(t, rig.Espejo, rig.Defaults().With(db.Settings).With(settings...))
	process.Args = []string{"shadow", "--json", "--upstream", upstream}
	process.Start(t)
	return shadow{rig.Client{URL: process.URL(), Secret: rig.Secret}, process}
}

func (s shadow) stop(t *testing.T) report {
	t.Helper()
	s.process.Signal(syscall.SIGTERM)
	return s.report(t)
}

// report waits for the exit, and checks its code.
func (s shadow) report(t *testing.T) (r report) {
	t.Helper()
	code := s.process.Wait(t)
	_, printed, _ := strings.Cut(s.process.Log(t), "\n{\n") // after the log's lines
	printed, nothingJudged := strings.CutSuffix(printed, "espejo: no exchange was judged, so nothing is known\n")
	require.NoError(t, json.Unmarshal([]byte("{"+printed), &r))
	judged := 0
	for _, route := range r.Routes {
		judged += route.Seen - route.Unjudged
	}
	require.Equal(t, judged == 0, nothingJudged)
	require.Equal(t, len(r.Findings) > 0 || nothingJudged, code == 1, "exit code %d", code)
	return r
}

// altering stands before a portal, and replaces texts in the requests that reach it and in its replies.
func altering(t *testing.T, portal *rig.Deployment, inRequest, inReply *strings.Replacer) string {
	t.Helper()
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		body, err := io.ReadAll(r.Body)
		assert.NoError(t, err)
		reply, err := rig.Try(portal.Signed(t, r.Method, r.RequestURI, inRequest.Replace(string(body))))
		assert.NoError(t, err)
		w.WriteHeader(reply.Status)
		_, _ = inReply.WriteString(w, reply.Body)
	}))
	t.Cleanup(server.Close)
	return server.URL
}

var untouched = strings.NewReplacer()

// everyRoute makes one call of each route, none of which changes what an earlier one is judged by.
func everyRoute(t *testing.T, portal *rig.Deployment, s shadow) {
	t.Helper()
	s.Post(t, rig.Aplicar, rig.Catalogue(t)).Require(t, http.StatusOK)
	s.Get(t, rig.CatalogueEstado).Require(t, http.StatusOK)
	s.Post(t, rig.Entrante, rig.Reservation(t).Set("reservacion.reservacionNotas", "dato privado")).Require(t, http.StatusOK)
	s.Get(t, rig.Estado+"?ids=500123,7").Require(t, http.StatusOK)
	portal.Book(t, portal.Key(t, "sitio"), "una-reserva", rig.Booking(t).Delete("importeEsperado").Set("notas", "dato privado")).Require(t, http.StatusOK)
	s.Post(t, rig.Veredicto, rig.Verdict(s.Get(t, rig.Pendientes+"?wait=5"), 0, 500200)).Require(t, http.StatusOK)
}

func (r report) details() (details []string) {
	for _, each := range r.Findings {
		details = append(details, each.Route+" "+each.Kind+": "+each.Detail)
	}
	return details
}

func TestAPortalThatDoesTheSameAgreesOnEveryRoute(t *testing.T) {
	portal := startPortal(t)
	s := startShadow(t, portal.DB, portal.URL)
	everyRoute(t, portal, s)
	r := s.stop(t)
	assert.Empty(t, r.details())
	assert.Empty(t, r.Unseen)
	require.Len(t, r.Routes, 6)
	for route, got := range r.Routes {
		assert.Equal(t, counts{Seen: 1, Agreed: 1}, got, route)
	}
}

func TestEachDifferenceInAReplyIsNamed(t *testing.T) {
	portal := startPortal(t)
	s := startShadow(t, portal.DB, altering(t, portal, untouched, strings.NewReplacer(
		`"aplicado":true`, `"aplicado":1`, `"anioDesde":`, `"anioDesde":1`, `"idReservacionPortal":1}`, `"idReservacionPortal":1,"aviso":null}`,
		`"reservacionMaestro":"Privado"`, `"reservacionMaestro":"privado"`, `"reservacionHabitacionNoAdultos":2`, `"reservacionHabitacionNoAdultos":3`,
		`"replicacionEstado":"Replicado"`, `"estado":"Replicado"`)))
	everyRoute(t, portal, s)
	assert.Equal(t, []string{
		"catalogo/aplicar reply: aplicado is a number in PHP's reply, and a boolean in Espejo's",
		"catalogo/estado reply: ventana.anioDesde has another value in PHP's reply than in Espejo's",
		"replicacion/entrante reply: PHP's reply has data.aviso, and Espejo's does not (first in idReservacionPrivado 500123)",
		"replicacion/estado reply: data.items[].reservacionMaestro has another value in PHP's reply than in Espejo's (first in idReservacionPrivado 500123)",
		"replicacion/pendientes reply: data.items[].habitaciones[].reservacionHabitacionNoAdultos has another value in PHP's reply than in Espejo's (first in idReplicacion 1)",
		"replicacion/veredicto reply: PHP's reply has data.estado, and Espejo's does not (first in idReplicacion 1)",
	}, s.stop(t).details())
}

func TestEachDifferenceInTheRowsIsNamedWithoutItsValue(t *testing.T) {
	portal := startPortal(t)
	portal.DB.Script(t, "CREATE TRIGGER dearer BEFORE INSERT ON rsv_extraprecio FOR EACH ROW SET NEW.extraPrecioImporte = 999")
	s := startShadow(t, portal.DB, altering(t, portal, strings.NewReplacer("dato privado", "otro dato", `"reservacionNoRemoto":70412`, `"reservacionNoRemoto":1`), untouched))
	everyRoute(t, portal, s)
	details := s.stop(t).details()
	require.Len(t, details, 3, details)
	assert.Contains(t, details[0], "catalogo/aplicar rows: PHP left extraPrecio.extraPrecioImporte otherwise")
	assert.Equal(t, []string{
		"replicacion/entrante rows: PHP left reservacionNotas otherwise than Espejo would (first in idReservacionPrivado 500123)",
		"replicacion/veredicto rows: PHP left reservacionNoPrivado otherwise than Espejo would (first in idReplicacion 1)",
	}, details[1:])
	assert.NotContains(t, s.process.Log(t), "dato")
}

func TestABodyThatOnlyPHPAcceptsIsCountedAndLoggedOnce(t *testing.T) {
	portal := startPortal(t)
	portal.Post(t, rig.Aplicar, rig.Catalogue(t)).Require(t, http.StatusOK)
	s := startShadow(t, portal.DB, altering(t, portal, strings.NewReplacer(`"dos"`, "2"), untouched))
	for id := range 3 {
		s.Post(t, rig.Entrante, rig.Reservation(t).Set("idReservacionPrivado", id+1).Set("habitaciones.0.reservacionHabitacionNoAdultos", "dos")).Require(t, http.StatusOK)
	}
	s.Post(t, rig.Entrante, "{}").Require(t, http.StatusUnprocessableEntity)
	r := s.stop(t)
	require.Equal(t, []string{
		"replicacion/entrante request: PHP accepted it, and Espejo would refuse habitaciones[].reservacionHabitacionNoAdultos (first in idReservacionPrivado 1)",
	}, r.details())
	assert.Equal(t, 3, r.Findings[0].Count)
	assert.Equal(t, counts{Seen: 4, Agreed: 1, Differed: 3}, r.Routes["replicacion/entrante"])
	assert.Equal(t, 1, strings.Count(s.process.Log(t), `"msg":"finding"`))
	assert.Len(t, r.Unseen, 5)
}

func TestTheSettingsThatWouldAdmitTheSenderAreFound(t *testing.T) {
	portal := startPortal(t)
	s := startShadow(t, portal.DB, portal.URL, rig.Settings{"REPLICACION_FIRMA_CABECERA": "X-Firma", "REPLICACION_IPS": "192.0.2.1"})
	s.Get(t, rig.Estado+"?ids=1").Require(t, http.StatusOK)
	rig.Client{URL: s.URL, Secret: "a stranger's"}.Get(t, rig.Estado+"?ids=1").Require(t, http.StatusUnauthorized)
	r := s.stop(t)
	require.Len(t, r.Findings, 2, r.details())
	assert.Equal(t, []string{"add 127.0.0.1 to REPLICACION_IPS"}, r.Findings[0].Remedy)
	assert.Equal(t, []string{"REPLICACION_FIRMA_CABECERA=X-Signature"}, r.Findings[1].Remedy)
	assert.Equal(t, counts{Seen: 2, Differed: 1, Unjudged: 1}, r.Routes["replicacion/estado"])
}

func TestAVersionThatWasOvertakenIsUnjudged(t *testing.T) {
	portal := startPortal(t)
	portal.Post(t, rig.Aplicar, rig.Catalogue(t)).Require(t, http.StatusOK)
	s := startShadow(t, portal.DB, altering(t, portal, strings.NewReplacer(`"replicaVersion":3`, `"replicaVersion":4`), untouched))
	s.Post(t, rig.Entrante, rig.Reservation(t)).Require(t, http.StatusOK)
	assert.Equal(t, counts{Seen: 1, Unjudged: 1}, s.stop(t).Routes["replicacion/entrante"])
}

func TestALongPollPassesAndIsFinishedAtAStop(t *testing.T) {
	t.Parallel()
	waiting, booked := make(chan struct{}), make(chan struct{})
	php := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		close(waiting)
		select {
		case <-booked:
			_, _ = io.WriteString(w, `{"data":{"items":[]}}`)
		case <-r.Context().Done():
		}
	}))
	t.Cleanup(php.Close)
	s := startShadow(t, dbtest.MySQL(t).WithPortal(t), php.URL)
	request, polled := s.Signed(t, http.MethodGet, rig.Pendientes+"?wait=30", nil), make(chan rig.Reply, 1)
	go func() {
		reply, err := rig.Try(request)
		assert.NoError(t, err)
		polled <- reply
	}()
	<-waiting
	s.process.Signal(syscall.SIGTERM)
	rig.Await(t, "the listener to close", func() bool { return !rig.Answers(s.URL+"/healthz", http.StatusOK)() })
	close(booked)
	assert.JSONEq(t, `{"data":{"items":[]}}`, (<-polled).Body)
	assert.Equal(t, counts{Seen: 1, Agreed: 1}, s.report(t).Routes["replicacion/pendientes"])
}

func TestAJudgeThatWaitsForTheDatabaseFailsNoRequest(t *testing.T) {
	dbtest.Slow(t)
	t.Parallel()
	php := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { _, _ = io.WriteString(w, "{}") }))
	t.Cleanup(php.Close)
	silent, err := new(net.ListenConfig).Listen(t.Context(), "tcp", "127.0.0.1:0") // connects, and never greets
	require.NoError(t, err)
	_, port, _ := net.SplitHostPort(silent.Addr().String())
	s := startShadow(t, dbtest.MySQL(t), php.URL, rig.Settings{"DB_PORT": port})
	const moreThanTheQueueHolds = 4200
	for range moreThanTheQueueHolds {
		s.Get(t, rig.CatalogueEstado).Require(t, http.StatusOK)
	}
	require.NoError(t, silent.Close())
	assert.Equal(t, counts{Seen: moreThanTheQueueHolds, Unjudged: moreThanTheQueueHolds}, s.stop(t).Routes["catalogo/estado"])
}

func TestItNeedsNoTableOfEspejosAndMakesNone(t *testing.T) {
	t.Parallel()
	db := dbtest.MySQL(t).WithPortal(t)
	php := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		_, _ = io.WriteString(w, map[string]string{rig.Pendientes: `{"data":{"items":[]}}`, rig.CatalogueEstado: `{"hash":null}`}[r.URL.Path])
	}))
	defer php.Close()
	s := startShadow(t, db, php.URL)
	s.Get(t, rig.Pendientes)
	s.Get(t, rig.CatalogueEstado)
	r := s.stop(t)
	assert.Equal(t, 2, r.Routes["replicacion/pendientes"].Agreed+r.Routes["catalogo/estado"].Agreed)
	assert.Empty(t, db.Rows(t, `SHOW TABLES LIKE 'espejo%'`))
}

func TestItCreatesNoSQLiteFile(t *testing.T) {
	t.Parallel()
	file := filepath.Join(t.TempDir(), "absent.db")
	settings := rig.Defaults().With(rig.Settings{"DB_CONNECTION": "sqlite", "DB_DATABASE": file})
	result := rig.Command{Settings: settings}.Run(t, "shadow", "--upstream", "http://"+rig.FreeAddr(t))
	assert.Equal(t, 2, result.Code)
	assert.Contains(t, result.Stderr, "DB_DATABASE must be the PHP portal's")
	assert.NoFileExists(t, file)
}

func TestABodyThatCannotBeReadIsGivenNoID(t *testing.T) {
	t.Parallel()
	php := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) { _, _ = io.Copy(io.Discard, r.Body) }))
	t.Cleanup(php.Close)
	s := startShadow(t, dbtest.MySQL(t).WithPortal(t), php.URL)
	s.Post(t, rig.Entrante, "id=1")
	s.Post(t, rig.Veredicto, "id=1")
	assert.Equal(t, []string{
		"replicacion/entrante request: PHP accepted it, and Espejo would refuse cuerpo",
		"replicacion/veredicto request: PHP accepted it, and Espejo would refuse cuerpo",
	}, s.stop(t).details())
}

func TestTrafficPassesUnchangedWhileTheDatabaseIsDown(t *testing.T) {
	t.Parallel()
	php := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("X-Seen", strings.Join([]string{r.Host, r.RequestURI, r.Header.Get("X-Forwarded-For"), r.Header.Get("Accept-Encoding")}, " "))
		body, _ := io.ReadAll(r.Body)
		_, _ = w.Write(body)
	}))
	defer php.Close()
	_, nowhere, _ := net.SplitHostPort(rig.FreeAddr(t))
	s := startShadow(t, dbtest.MySQL(t), php.URL, rig.Settings{"DB_PORT": nowhere})
	for _, target := range []string{rig.Entrante + "?a=1;b", "/socios/a%2Fb"} {
		request := s.Signed(t, http.MethodPost, target, `{"a": "\u00f1"}`)
		request.Host, request.Header["X-Forwarded-For"], request.Header["Accept-Encoding"] = "club.example.com", []string{"192.0.2.7"}, []string{"br"}
		reply := rig.Send(t, request).Require(t, http.StatusOK)
		assert.Equal(t, "club.example.com "+target+" 192.0.2.7 br", reply.Header.Get("X-Seen"))
		assert.Equal(t, `{"a": "\u00f1"}`, reply.Body)
	}
	assert.Equal(t, counts{Seen: 1, Unjudged: 1}, s.stop(t).Routes["replicacion/entrante"])
}
