package gateway_test

import (
	"context"
	"errors"
	"net/http"
	"net/http/httptest"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/gin-gonic/gin"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/espejo-replica/espejo/internal/app"
	"github.com/espejo-replica/espejo/internal/app/apptest"
	"github.com/espejo-replica/espejo/internal/dbtest"
	"github.com/espejo-replica/espejo/internal/envelope"
	"github.com/espejo-replica/espejo/internal/httpx"
	"github.com/espejo-replica/espejo/internal/peer"
)

const (
	site        = "https://club.example.com"
	allowOrigin = "Access-Control-Allow-Origin"
	everyScope  = "--scopes=catalogo,reservaciones,pagos,tx"
)

var apiOn = env{"API_HABILITADA": "true"}

// call is a well-formed request, such as call(key, "GET ping").
func call(key madeKey, route string) request {
	method, path, _ := strings.Cut(route, " ")
	r := request{method: method, target: "/api/v1/" + path}.with("Authorization", "Bearer "+key.Key)
	if method == http.MethodPost {
		return r.holding("{}").with("Idempotency-Key", "key-0001")
	}
	return r
}

// refused checks a member API reply.
func (r reply) refused(t *testing.T, status int, code string) reply {
	t.Helper()
	assert.Equal(t, []any{status, "api", code}, []any{r.status, r.Error.Domain, r.Error.Code}, r.text)
	return r
}

func TestTheAPIIsOffByDefault(t *testing.T) {
	d := together(t)
	for _, route := range []string{"GET ping", "POST tx", "OPTIONS catalogo", "GET nada"} {
		d.send(t, call(madeKey{}, route)).refused(t, 404, "API_NO_HABILITADA")
	}
}

func TestEachAPIRouteNeedsItsScope(t *testing.T) {
	db := dbtest.SQLite(t)
	d := together(t, apiOn, db.Settings)
	for _, held := range []string{"catalogo", "reservaciones", "pagos", "tx", "socios"} {
		key := newKey(t, db, "sitio", "--scopes", held)
		for route, needed := range map[string]string{
			"GET catalogo": "catalogo", "GET disponibilidad": "catalogo", "POST cotizaciones": "catalogo",
			"POST reservaciones": "reservaciones", "GET reservaciones/7": "reservaciones", "POST reservaciones/7/cancelar": "reservaciones",
			"POST reservaciones/7/pago": "pagos", "POST tx": "tx", "POST fan/resolve": "tx", "GET ping": held,
			"GET calendario": "catalogo", "GET reservaciones": "reservaciones", "POST reservaciones/7/solicitudes": "reservaciones",
			"GET eventos": "reservaciones", "GET puntos": "socios", "POST tx/devolucion": "tx", "POST tx/canje": "tx", "POST reservaciones/7/reembolsos": "pagos",
		} {
			if r := call(key, route); needed == held {
				assert.Equal(t, r.target, d.send(t, r).passed(t).Path)
			} else {
				d.send(t, r).refused(t, 403, "SCOPE_FALTANTE")
			}
		}
	}
}

func TestTheAPIsChecksRunInOrder(t *testing.T) {
	db := dbtest.SQLite(t)
	revoked, suspended := newKey(t, db, "pausada"), newKey(t, db, "pausada")
	run(t, db, 0, "keys", "revoke", revoked.ID)
	run(t, db, 0, "integrations", "suspend", "pausada")
	narrow, public := newKey(t, db, "sitio"), newKey(t, db, "sitio", "--public", "--origin", site)
	wide := newKey(t, db, "sitio", everyScope)
	d := together(t, apiOn, db.Settings, env{"API_RATE_LIMIT": "3"})
	worst := func(key madeKey) request { return call(key, "POST reservaciones").with("Idempotency-Key").holding("{") }

	d.send(t, call(madeKey{}, "GET habitaciones")).refused(t, 404, "NO_ENCONTRADO")
	d.send(t, call(madeKey{}, "DELETE reservaciones/7")).refused(t, 404, "NO_ENCONTRADO")
	for _, header := range [][]string{nil, {"Bearer"}, {"Basic " + wide.Key}} {
		reply := d.send(t, worst(wide).with("Authorization", header...)).refused(t, 401, "CREDENCIAL_FALTANTE")
		assert.Equal(t, "Bearer", reply.header.Get("WWW-Authenticate"))
	}
	d.send(t, worst(madeKey{Key: strings.ToUpper(wide.Key)}).with("Origin", site)).refused(t, 401, "CREDENCIAL_INVALIDA")
	d.send(t, worst(revoked).with("Origin", site)).refused(t, 401, "CREDENCIAL_REVOCADA")
	d.send(t, worst(suspended).with("Origin", site)).refused(t, 403, "PLAN_SIN_API")
	d.send(t, worst(narrow).with("Origin", "null")).refused(t, 403, "CLAVE_SECRETA_EN_NAVEGADOR")
	d.send(t, worst(public)).refused(t, 403, "ORIGEN_NO_PERMITIDO")
	d.send(t, worst(narrow)).refused(t, 403, "SCOPE_FALTANTE")
	// Only these three have come far enough to spend the integration's budget.
	d.send(t, worst(wide)).refused(t, 400, "IDEMPOTENCY_KEY_FALTANTE")
	d.send(t, worst(wide).with("Idempotency-Key", "corta")).refused(t, 400, "IDEMPOTENCY_KEY_INVALIDA")
	d.send(t, worst(wide).with("Idempotency-Key", "key-0001")).refused(t, 400, "ENTRADA_INVALIDA")
	assert.NotEmpty(t, d.send(t, call(narrow, "GET ping")).refused(t, 429, "LIMITE_USO").header.Get("Retry-After"))
	d.send(t, call(newKey(t, db, "otra"), "GET ping")).passed(t)
}

func TestTheEngineLearnsTheIntegrationAndTheIntentFromTheGatewayAlone(t *testing.T) {
	db := dbtest.SQLite(t)
	d := start(t, []env{apiOn, db.Settings, apart(t, channel(peer.Reservaciones, nil))})
	key, rotated, stranger := newKey(t, db, "sitio", everyScope), newKey(t, db, "sitio"), newKey(t, db, "Sitio")

	first := d.send(t, call(key, "POST reservaciones/7/pago").with("X-Espejo-Integracion", "someone")).passed(t)
	assert.Regexp(t, "^[0-9a-f]{32}$", first.Integration)
	assert.Equal(t, "key-0001", first.Key)
	assert.Equal(t, first.Integration, d.send(t, call(rotated, "GET ping").with("Authorization", "bearer  "+rotated.Key)).passed(t).Integration)
	assert.NotEqual(t, first.Integration, d.send(t, call(stranger, "GET ping")).passed(t).Integration)
	assert.Empty(t, d.send(t, call(key, "POST tx").with("Idempotency-Key", "?")).passed(t).Key)
	assert.Equal(t, "/api/v1/reservaciones/7%2Fpago", d.send(t, call(key, "GET reservaciones/7%2Fpago")).passed(t).Path)
}

func TestTheEngineLearnsWhatKindOfKeyCalls(t *testing.T) {
	db := dbtest.SQLite(t)
	d := start(t, []env{apiOn, db.Settings, apart(t, channel(peer.Reservaciones, nil))})
	club, partner := newKey(t, db, "sitio", "--scopes=reservaciones,socios"), newKey(t, db, "sitio", everyScope)
	public := newKey(t, db, "sitio", "--public", "--origin", site)

	assert.Equal(t, peer.Caller{Name: "sitio", AllMembers: true}, d.send(t, call(club, "GET reservaciones")).passed(t).Caller)
	assert.Equal(t, peer.Caller{Name: "sitio"}, d.send(t, call(partner, "GET reservaciones")).passed(t).Caller)
	assert.Equal(t, peer.Caller{Name: "sitio", Public: true}, d.send(t, call(public, "GET calendario").with("Origin", site)).passed(t).Caller)
}

func TestPublicKeysShareABudgetThatIsNotTheSecretKeys(t *testing.T) {
	db := dbtest.SQLite(t)
	d := together(t, apiOn, db.Settings, env{"API_RATE_LIMIT": "1"})
	visit := func() request {
		return call(newKey(t, db, "sitio", "--public", "--origin", site), "GET ping").with("Origin", site)
	}
	first, second, private := visit(), visit(), newKey(t, db, "sitio")
	d.send(t, first).passed(t)
	d.send(t, second).refused(t, 429, "LIMITE_USO")
	d.send(t, call(private, "GET ping")).passed(t)
}

func TestAStopAnswersAPollForEventsWithWhatTheEngineHasNow(t *testing.T) {
	db := dbtest.SQLite(t)
	waiting := make(chan struct{})
	engine := apart(t, channel(peer.Reservaciones, func(c *gin.Context) {
		if c.Query("wait") != "0" {
			close(waiting)
			<-c.Request.Context().Done()
		}
		httpx.OK("", "", echoed{Query: c.Request.URL.RawQuery}).Write(c)
	}))
	d := start(t, []env{apiOn, db.Settings, engine})
	poll := d.begin(t, call(newKey(t, db, "sitio", everyScope), "GET eventos?wait=25&despues=c7"))
	<-waiting
	require.NoError(t, d.Stop())
	assert.Equal(t, "despues=c7&wait=0", finish(t, poll).passed(t).Query)
}

func TestAnIntegrationMayHaveAHundredPollsOpen(t *testing.T) {
	db, waiting, release := dbtest.SQLite(t), make(chan struct{}), make(chan struct{})
	d := start(t, []env{apiOn, db.Settings}, channel(peer.Reservaciones, func(c *gin.Context) {
		if c.Query("wait") != "" {
			waiting <- struct{}{}
			<-release
		}
		httpx.OK("", "", echoed{}).Write(c)
	}))
	defer close(release)
	key := newKey(t, db, "sitio", everyScope)
	for range 100 {
		d.begin(t, call(key, "GET eventos?wait=25"))
		<-waiting
	}
	d.send(t, call(key, "GET eventos")).refused(t, 429, "LIMITE_USO")
	d.send(t, call(key, "GET catalogo")).passed(t)
	d.send(t, call(newKey(t, db, "agencia", everyScope), "GET eventos")).passed(t)
}

func TestIdempotencyKeysAndBodiesOnBothSidesOfTheirLimits(t *testing.T) {
	db := dbtest.SQLite(t)
	d, key := together(t, apiOn, db.Settings), newKey(t, db, "sitio", everyScope)
	book := call(key, "POST reservaciones")
	for _, good := range []string{"aZ0._:-9", strings.Repeat("a", 100)} {
		assert.Equal(t, good, d.send(t, book.with("Idempotency-Key", good)).passed(t).Key)
		assert.Equal(t, good, d.send(t, book.with("Idempotency-Key", `"`+good+`"`)).passed(t).Key)
	}
	for _, bad := range [][]string{
		{"1234567"}, {strings.Repeat("a", 101)}, {"con espacio"}, {"añoañoaño"}, {"key-0001", "key-0002"},
		{`"123456"`}, {`""`}, {`"key-0001`}, {`key-0001"`}, {`""key-0001""`},
	} {
		d.send(t, book.with("Idempotency-Key", bad...)).refused(t, 400, "IDEMPOTENCY_KEY_INVALIDA")
	}

	largest := "{}" + strings.Repeat(" ", 64<<10-2)
	d.send(t, book.holding(largest)).passed(t)
	d.send(t, book.holding(largest).chunked()).passed(t)
	d.send(t, book.holding(largest+" ").chunked()).refused(t, 400, "ENTRADA_INVALIDA")
	for _, bad := range []string{largest + " ", "", "a=1", "{} x", "{\"n\":\"Caba\xf1a\"}", `{"a":1,"a":2}`, strings.Repeat("[", 60000)} {
		assert.Contains(t, d.send(t, book.holding(bad)).refused(t, 400, "ENTRADA_INVALIDA").text, `"campos":[`)
	}
	d.send(t, call(key, "POST reservaciones/7/cancelar").holding("")).passed(t)

	conn := d.begin(t, call(key, "POST tx").with("Content-Length", "900"))
	require.NoError(t, conn.CloseWrite())
	assert.Equal(t, "NO_GUARDADO", finish(t, conn).refused(t, 500, "ERROR_TECNICO").Progress.Main)
}

func TestAPageReadsRepliesAndRefusalsOnlyFromAListedOrigin(t *testing.T) {
	db := dbtest.SQLite(t)
	d := together(t, apiOn, db.Settings)
	const partner = "https://aliado.example.com"
	key := newKey(t, db, "sitio", "--public", "--origin", "HTTPS://Club.example.com:443/")
	newKey(t, db, "aliado", "--public", "--origin", partner)

	preflight := request{method: "OPTIONS", target: "/api/v1/cotizaciones"}
	asked := d.send(t, preflight.with("Origin", site))
	assert.Equal(t, http.StatusNoContent, asked.status)
	assert.Equal(t, site, asked.header.Get(allowOrigin))
	assert.Contains(t, asked.header.Get("Access-Control-Allow-Headers"), "Authorization, Content-Type")
	assert.Empty(t, d.send(t, preflight.with("Origin", site+".example.net")).refused(t, 403, "ORIGEN_NO_PERMITIDO").header.Get(allowOrigin))

	for status, r := range map[int]request{
		200: call(key, "GET catalogo"), 400: call(key, "POST cotizaciones").holding("{"),
		401: call(madeKey{Key: "pk_x"}, "GET catalogo"), 403: call(key, "POST tx"), 404: call(key, "GET nada"),
	} {
		reply := d.send(t, r.with("Origin", site))
		assert.Equal(t, []any{status, site, "Origin"}, []any{reply.status, reply.header.Get(allowOrigin), reply.header.Get("Vary")})
	}
	for _, origin := range []string{partner, "http://club.example.com", site + ":8443", "null", ""} {
		assert.Empty(t, d.send(t, call(key, "GET catalogo").with("Origin", origin)).refused(t, 403, "ORIGEN_NO_PERMITIDO").header.Get(allowOrigin))
	}
}

func TestRevokingAndSuspendingReachARunningGateway(t *testing.T) {
	dbtest.Each(t, func(t *testing.T, db *dbtest.Database) {
		d := together(t, apiOn, db.Settings)
		old, current, till := newKey(t, db, "sitio"), newKey(t, db, "sitio"), newKey(t, db, "caja")
		await := func(key madeKey, code string) {
			t.Helper()
			for deadline := time.Now().Add(apptest.Patience); d.send(t, call(key, "GET ping")).Error.Code != code; time.Sleep(50 * time.Millisecond) {
				require.True(t, time.Now().Before(deadline), "still no %q", code)
			}
		}
		d.send(t, call(old, "GET ping")).passed(t)
		run(t, db, 0, "keys", "revoke", old.ID)
		run(t, db, 0, "integrations", "suspend", "caja")
		await(old, "CREDENCIAL_REVOCADA")
		await(till, "PLAN_SIN_API")
		d.send(t, call(current, "GET ping")).passed(t)
		run(t, db, 0, "integrations", "resume", "caja")
		await(till, "")
	})
}

func TestALostKeyDatabaseIsATechnicalErrorOfTheAPIAlone(t *testing.T) {
	nowhere, err := dbtest.FreeAddr()
	require.NoError(t, err)
	_, port, _ := strings.Cut(nowhere, ":")
	for _, database := range []env{
		{"DB_CONNECTION": "sqlite", "DB_DATABASE": filepath.Join(t.TempDir(), "absent", "keys.db")},
		{"DB_CONNECTION": "mysql", "DB_PORT": port, "DB_DATABASE": "portal", "DB_USERNAME": "espejo"},
	} {
		d := together(t, apiOn, database) // which waits for /readyz
		reply := d.send(t, call(madeKey{Key: "sk_x"}, "POST tx")).refused(t, 500, "ERROR_TECNICO")
		assert.Equal(t, reply.header.Get("X-Request-Id"), reply.Error.Reference)
		assert.NotContains(t, reply.text, "database")
		d.send(t, to(entrante).signed()).passed(t)
	}
}

func TestAnEngineThatFailsIsNeverSaidToHaveDoneMoreOrLessThanIsKnown(t *testing.T) {
	db := dbtest.SQLite(t)
	key := newKey(t, db, "sitio", everyScope)
	nowhere, err := dbtest.FreeAddr()
	require.NoError(t, err)
	server := func(handler http.HandlerFunc) env {
		s := httptest.NewServer(handler)
		t.Cleanup(s.Close)
		return env{"RESERVACIONES_URL": s.URL}
	}
	unprepared := apptest.Stub(peer.Reservaciones, func(ready *app.Readiness, routes app.Routes) {
		ready.Prepare(func(context.Context) error { return errors.New("the database is down") })
		routes.Any("/api/*rest", func(*gin.Context) {})
	})
	for name, each := range map[string]struct {
		engine env
		fate   string
	}{
		"down":           {env{"RESERVACIONES_URL": "http://" + nowhere}, "NO_GUARDADO"},
		"another secret": {apart(t, channel(peer.Reservaciones, nil), env{"GATEWAY_SECRETO_INTERNO": "another"}), "NO_GUARDADO"},
		"unprepared":     {apart(t, unprepared), "NO_GUARDADO"},
		"panics":         {apart(t, channel(peer.Reservaciones, func(*gin.Context) { panic("a private detail") })), "DESCONOCIDO"},
		"lost midway":    {server(func(http.ResponseWriter, *http.Request) { panic(http.ErrAbortHandler) }), "DESCONOCIDO"},
		"a proxy's page": {server(func(w http.ResponseWriter, _ *http.Request) {
			http.Error(w, "<h1>late</h1>", http.StatusGatewayTimeout)
		}), "DESCONOCIDO"},
		"a proxy's JSON": {server(func(w http.ResponseWriter, _ *http.Request) {
			http.Error(w, `{"error":"late"}`, http.StatusServiceUnavailable)
		}), "DESCONOCIDO"},
	} {
		t.Run(name, func(t *testing.T) {
			d := start(t, []env{apiOn, db.Settings, each.engine})
			recovery := map[string]string{"NO_GUARDADO": "REINTENTAR_MISMA_INTENCION", "DESCONOCIDO": "CONSULTAR_ESTADO"}
			for route, fate := range map[string]string{
				"POST reservaciones": each.fate, "POST reservaciones/7/cancelar": each.fate, "POST reservaciones/7/pago": each.fate,
				"POST tx": each.fate, "POST cotizaciones": "NO_GUARDADO", "GET reservaciones/7": "NO_GUARDADO",
				"POST tx/devolucion": each.fate, "POST reservaciones/7/solicitudes": each.fate, "GET eventos": "NO_GUARDADO",
			} {
				reply := d.send(t, call(key, route)).refused(t, 500, "ERROR_TECNICO")
				assert.Equal(t, []string{fate, recovery[fate]}, []string{reply.Progress.Main, reply.Error.Recovery}, route)
				assert.NotEmpty(t, reply.Error.Reference)
			}
		})
	}
}

func TestTheEnginesOwnRefusalPassesUnchanged(t *testing.T) {
	db := dbtest.SQLite(t)
	engine := apart(t, channel(peer.Reservaciones, func(c *gin.Context) { envelope.Fail(c, envelope.ErrNoBooking) }))
	reply := start(t, []env{apiOn, db.Settings, engine}).send(t, call(newKey(t, db, "sitio", everyScope), "POST reservaciones/7/pago"))
	assert.Equal(t, []any{404, "compras", "NO_ENCONTRADO"}, []any{reply.status, reply.Error.Domain, reply.Error.Code})
}
