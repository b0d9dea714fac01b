package gateway_test

import (
	"context"
	"database/sql/driver"
	"errors"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/gin-gonic/gin"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.uber.org/zap"

	"github.com/espejo-replica/espejo/gateway"
	"github.com/espejo-replica/espejo/internal/app"
	"github.com/espejo-replica/espejo/internal/app/apptest"
	"github.com/espejo-replica/espejo/internal/dbtest"
	"github.com/espejo-replica/espejo/internal/httpx"
	"github.com/espejo-replica/espejo/internal/incident"
	"github.com/espejo-replica/espejo/internal/peer"
	"github.com/espejo-replica/espejo/internal/settings"
)

var channelRoutes = []string{pendientes, veredicto, entrante, estado, aplicar, comparar, sello}

func TestEachRouteReachesItsOwnService(t *testing.T) {
	d := start(t, nil, channel(peer.Monitor, nil), channel(peer.Catalogos, nil), channel(peer.Reservaciones, nil))
	for path, service := range map[string]string{
		pendientes: "reservaciones", veredicto: "reservaciones", entrante: "reservaciones", estado: "reservaciones",
		aplicar: "catalogos", comparar: "catalogos", sello: "catalogos", incidencias: "monitor",
	} {
		r := to(path).signed()
		assert.Equal(t, echoed{Service: service, Path: path, BodyHash: hash(r.body)}, d.send(t, r).passed(t))
	}
}

func TestARouteThatIsOffDoesNotExist(t *testing.T) {
	for setting, off := range map[string][]string{
		"REPLICACION_INVERSA_HABILITADA": {entrante, estado}, "REPLICACION_CATALOGOS_HABILITADA": {aplicar, comparar, sello},
	} {
		d := together(t, env{setting: ""})
		for _, path := range channelRoutes {
			if reply := d.send(t, to(path).signed()); slices.Contains(off, path) {
				reply.is(t, 404, "no_encontrado")
			} else {
				reply.passed(t)
			}
		}
	}
}

func TestOnlyTheListedPathsAreRoutes(t *testing.T) {
	d := together(t)
	for _, target := range []string{
		entrante + "/", "/" + entrante, strings.ToUpper(entrante), "/reservaciones/replicacion%2Fentrante",
		"/reservaciones/catalogo/../replicacion/entrante", "/interno/estado", incident.IntakePath, "/metrics", "/api/v10/ping",
	} {
		for _, method := range []string{"GET", "POST"} {
			d.send(t, request{method: method, target: target}.signed()).is(t, 404, "no_encontrado")
		}
	}
	d.send(t, request{method: "OPTIONS", target: "*"}).is(t, 404, "no_encontrado")
}

func TestTheChecksRunInTheManualsOrder(t *testing.T) {
	d := together(t, env{"GATEWAY_PROXIES": "127.0.0.1", "SINCRONIZACION_RATE_LIMIT": "1"})
	d.send(t, to(estado).signed()).passed(t)

	unsigned := to(entrante)
	zipped := unsigned.with("Content-Encoding", "identity", "gzip")
	large := zipped.holding(strings.Repeat(" ", mib+1))
	stranger := large.with("X-Forwarded-For", "198.51.100.9")
	put, elsewhere := stranger, stranger
	put.method, elsewhere.target = "PUT", entrante+"s"

	d.send(t, elsewhere).is(t, 404, "no_encontrado")
	d.send(t, put).is(t, 405, "metodo_no_permitido")
	assert.Equal(t, "198.51.100.9", d.send(t, stranger).is(t, 403, "ip_no_permitida").Context["ip"])
	assert.Equal(t, float64(mib), d.send(t, large).is(t, 413, "cuerpo_excedido").Context["limite"])
	d.send(t, large.chunked()).is(t, 413, "cuerpo_excedido")
	assert.Equal(t, "gzip", d.send(t, zipped).is(t, 415, "codificacion_no_admitida").Context["codificacion"])
	d.send(t, zipped.chunked()).is(t, 415, "codificacion_no_admitida")
	assert.Zero(t, d.Raised(incident.BadSignature), "none of these came as far as the signature")
	d.send(t, unsigned).is(t, 401, "firma_invalida")
	d.send(t, unsigned.signed()).is(t, 503, "limite_excedido")

	d.send(t, request{method: "GET", target: "/healthz"}.with("X-Forwarded-For", "198.51.100.9")).is(t, 200, "")
}

func TestABodyMayReachItsLimitButNotPassIt(t *testing.T) {
	d := together(t)
	for path, limit := range map[string]int{veredicto: mib, entrante: mib, comparar: 32 * mib} {
		body := strings.Repeat("x", limit+1)
		largest, tooLarge := to(path).holding(body[1:]).signed(), to(path).holding(body).signed()
		assert.Equal(t, hash(body[1:]), d.send(t, largest).passed(t).BodyHash)
		assert.Equal(t, hash(body[1:]), d.send(t, largest.chunked()).passed(t).BodyHash)
		d.send(t, tooLarge.chunked()).is(t, 413, "cuerpo_excedido")
		d.send(t, tooLarge.holding("").with("Content-Length", strconv.Itoa(limit+1))).is(t, 413, "cuerpo_excedido")
	}
}

func TestWhatTheHeadersSettleIsRefusedBeforeTheBodyComes(t *testing.T) {
	d := together(t)
	for _, r := range []request{
		to(aplicar), to(aplicar).signedAs("cuerpo", secret, -time.Hour), to(veredicto).signedAs("path", "another", 0),
	} {
		d.send(t, r.with("Content-Length", "100000")).is(t, 401, "firma_invalida")
	}
}

func TestABodyThatStopsMidwayGetsAStatusThatIsRetried(t *testing.T) {
	d := together(t)
	cut := func(r request) reply {
		conn := d.begin(t, r)
		require.NoError(t, conn.CloseWrite())
		return finish(t, conn)
	}
	cut(to(entrante).signed().with("Content-Length", "900")).is(t, 503, "interno")
	cut(to(veredicto).signed().with("Content-Length", "900")).is(t, 503, "interno")
	cut(to(entrante).signed().with("Transfer-Encoding", "chunked").holding("2\r\n{}\r\n")).is(t, 503, "interno")
	cut(to(aplicar).signed().with("Content-Length", "900")).is(t, 409, "contencion")
	assert.Zero(t, d.Raised(incident.BadSignature)+d.Raised(incident.Unexpected))
}

func TestARouteTakesItsOwnModeOrTheFullScheme(t *testing.T) {
	usual, strict := together(t), together(t, env{"REPLICACION_FIRMA_ESTRICTA": "true"})
	for _, path := range channelRoutes {
		for _, scheme := range []string{"path", "cuerpo", "full"} {
			r := to(path).signedAs(scheme, secret, 0)
			assert.Equal(t, scheme == "full" || scheme == r.mode(), usual.send(t, r).status == 200, "%s, %s", path, scheme)
			assert.Equal(t, scheme == "full", strict.send(t, r).status == 200, "strict: %s, %s", path, scheme)
		}
	}
}

func TestEachSchemeCoversItsOwnLines(t *testing.T) {
	d := together(t)
	retarget := func(r request, target string) request { r.target = target; return r }
	d.send(t, to(veredicto).signed().holding("{ }")).passed(t)
	d.send(t, retarget(to(estado+"?ids=1").signed(), estado+"?ids=2")).passed(t)
	d.send(t, retarget(to(estado).signed(), "http://portal"+estado)).passed(t)
	for _, forged := range []request{
		retarget(to(estado).signed(), pendientes),
		retarget(to(comparar).signed(), aplicar),
		to(entrante).signed().holding("{ }"),
		to(veredicto).signedAs("full", secret, 0).holding("{ }"),
		retarget(to(estado+"?ids=1").signedAs("full", secret, 0), estado+"?ids=%31"),
	} {
		d.send(t, forged).is(t, 401, "firma_invalida")
	}
}

func TestEveryListedSecretSignsInEitherCase(t *testing.T) {
	d := together(t, env{"REPLICACION_SECRETO": "a-newer-secret-than-that, " + secret})
	for _, each := range []string{"a-newer-secret-than-that", secret} {
		r := to(entrante).signedAs("full", each, 0)
		d.send(t, r).passed(t)
		d.send(t, r.with("X-Signature", strings.ToUpper(r.header.Get("X-Signature")))).passed(t)
	}
	d.send(t, to(entrante).signedAs("full", "", 0)).is(t, 401, "firma_invalida")
}

func TestTextsAndHeaderNamesAreSettings(t *testing.T) {
	d := together(t, env{
		"REPLICACION_FIRMA_CABECERA": "X-Firma", "REPLICACION_FIRMA_CABECERA_TIEMPO": "X-Hora",
		"REPLICACION_FIRMA_PLANTILLA_PATH": "{path}|{body}|{timestamp}", "REPLICACION_FIRMA_PLANTILLA_CUERPO": `{timestamp}\n{body}`,
	})
	now := strconv.FormatInt(time.Now().Unix(), 10)
	for path, text := range map[string]string{veredicto: veredicto + "|{}|" + now, entrante: now + "\n{}"} {
		r := to(path).with("X-Hora", now).with("X-Firma", mac(secret, text))
		d.send(t, r).passed(t)
		d.send(t, r.holding("{ }")).is(t, 401, "firma_invalida")
		d.send(t, to(path).signed()).is(t, 401, "firma_invalida")
	}
}

func TestABadOrStaleSignatureRaisesE12(t *testing.T) {
	d := together(t)
	stale := d.send(t, to(estado).signedAs("path", secret, -time.Hour)).is(t, 401, "firma_invalida")
	assert.InDelta(t, time.Now().Unix(), stale.Context["horaServidor"], apptest.Patience.Seconds())
	report := d.AwaitReport(t, incident.BadSignature, "gateway")
	assert.Equal(t, "firma_caducada", report.Cause)
	assert.Equal(t, "127.0.0.1", report.Context["ip"])

	assert.Empty(t, d.send(t, to(entrante).signedAs("cuerpo", "another", 0)).is(t, 401, "firma_invalida").Context)
	assert.Equal(t, 2, d.Raised(incident.BadSignature))
}

func TestOnlySignedRequestsSpendTheOneBudget(t *testing.T) {
	d := together(t, env{"SINCRONIZACION_RATE_LIMIT": "2"})
	for range 5 {
		d.send(t, to(estado)).is(t, 401, "firma_invalida")
	}
	d.send(t, to(estado).signed()).passed(t)
	d.send(t, to(aplicar).signed()).passed(t)
	assert.NotEmpty(t, d.send(t, to(pendientes).signed()).is(t, 429, "limite_excedido").header.Get("Retry-After"))
	assert.NotEmpty(t, d.send(t, to(veredicto).signed()).is(t, 503, "limite_excedido").header.Get("Retry-After"))
}

func TestForwardingKeepsTheQueryAndDropsIdentityHeaders(t *testing.T) {
	const query = "ids=1;2&x=%zz+ñ#y"
	r := to(estado+"?"+query).signedAs("full", secret, 0).with("X-Espejo-Integracion", "someone").
		with("X-Espejo-Llave", "key-0001").with("Idempotency-Key", "key-0001").with("Connection", "X-Espejo-Firma")
	for _, d := range []door{together(t), start(t, []env{apart(t, channel(peer.Reservaciones, nil))})} {
		assert.Equal(t, echoed{Service: "reservaciones", Path: estado, Query: query, BodyHash: hash("")}, d.send(t, r).passed(t))
	}
}

func TestAChannelThatCannotServeAsksForARetry(t *testing.T) {
	nowhere, err := dbtest.FreeAddr()
	require.NoError(t, err)
	for name, where := range map[string]env{
		"not configured": {},
		"down":           {"CATALOGOS_URL": "http://" + nowhere},
		"another secret": apart(t, channel(peer.Catalogos, nil), env{"GATEWAY_SECRETO_INTERNO": "another"}),
		"no such route":  apart(t, apptest.Stub(peer.Catalogos, func() {})),
	} {
		t.Run(name, func(t *testing.T) {
			d := start(t, []env{where}, channel(peer.Reservaciones, nil))
			d.send(t, to(aplicar).signed()).is(t, 409, "contencion")
			d.send(t, to(comparar).signed()).is(t, 503, "interno")
			d.send(t, to(sello).signed()).is(t, 503, "interno")
			d.send(t, to(entrante).signed()).passed(t)
		})
	}
}

func TestAChannelsOwnRefusalPassesUnchanged(t *testing.T) {
	d := start(t, nil, channel(peer.Catalogos, func(c *gin.Context) { httpx.Fail(c, driver.ErrBadConn) }))
	d.send(t, to(aplicar).signed()).is(t, 503, "interno")
}

func TestAChannelThatIsStartingSparesTheSendersBreaker(t *testing.T) {
	starting := apptest.Stub(peer.Catalogos, func(ready *app.Readiness, routes app.Routes) {
		ready.Prepare(func(context.Context) error { return errors.New("still migrating") })
		routes.Any("/reservaciones/*rest", func(*gin.Context) {})
	})
	for _, d := range []door{
		start(t, []env{apart(t, starting)}),
		{apptest.Start(t, settings.Source{defaults}, nil, starting, gateway.Service())},
	} {
		d.send(t, to(aplicar).signed()).is(t, 409, "contencion")
		d.send(t, to(comparar).signed()).is(t, 503, "interno")
	}
}

// holder is a channel whose polls last until they are cut.
func holder() (service app.Service, polling, cut chan struct{}) {
	polling, cut = make(chan struct{}), make(chan struct{})
	return channel(peer.Reservaciones, func(c *gin.Context) {
		close(polling)
		<-c.Request.Context().Done()
		close(cut)
	}), polling, cut
}

func TestAGatewayThatStopsEndsForwardedPollsWithAnEmptyList(t *testing.T) {
	service, polling, cut := holder()
	d := start(t, []env{apart(t, service)})
	conn := d.begin(t, to(pendientes+"?wait=30").signed())
	<-polling
	require.NoError(t, d.Stop())
	assert.Contains(t, finish(t, conn).is(t, http.StatusOK, "").text, `"data":{"items":[]}`)
	<-cut
}

func TestAPollerThatHangsUpIsCutAtTheChannelToo(t *testing.T) {
	service, polling, cut := holder()
	conn := start(t, []env{apart(t, service)}).begin(t, to(pendientes+"?wait=30").signed())
	<-polling
	require.NoError(t, conn.Close())
	select {
	case <-cut:
	case <-time.After(30 * time.Second): // less than the gateway's own time-out
		t.Fatal("the channel still holds the poll")
	}
}

func TestEveryBadSettingIsNamed(t *testing.T) {
	check := func(layer env) error {
		return app.CheckSettings(settings.Source{layer, defaults, {"GATEWAY_SECRETO_INTERNO": "x"}}, []app.Service{gateway.Service()})
	}
	require.NoError(t, check(nil), "no database is needed while the API is off")
	assert.ErrorContains(t, check(env{"API_HABILITADA": "true"}), "DB_CONNECTION")
	assert.ErrorContains(t, check(env{"REPLICACION_FIRMA_CABECERA": "x-timestamp"}), "must differ")
	bad := env{
		"REPLICACION_SECRETO": " , ", "REPLICACION_IPS": "", "GATEWAY_PROXIES": "10.0.0.0/40", "API_RATE_LIMIT": "-1",
		"REPLICACION_FIRMA_TOLERANCIA": "0", "REPLICACION_FIRMA_CABECERA": "X Firma", "REPLICACION_FIRMA_CABECERA_TIEMPO": "X:",
		"REPLICACION_FIRMA_PLANTILLA_PATH": "{path}", "REPLICACION_FIRMA_PLANTILLA_CUERPO": "{timestamp}",
	}
	for name := range bad {
		assert.ErrorContains(t, check(bad), name+" ")
	}
}

func TestTheLogHasTheCallersAddressOnlyFromATrustedProxy(t *testing.T) {
	for proxies, want := range map[string]string{"127.0.0.1": `^203\.0\.113\.7$`, "192.0.2.1": `^127\.0\.0\.1:\d+$`} {
		d := together(t, env{"GATEWAY_PROXIES": proxies})
		for _, r := range []request{to(entrante).signed(), call(madeKey{}, "GET ping"), to("/nada")} {
			d.send(t, r.with("X-Forwarded-For", "198.51.100.9, 203.0.113.7"))
		}
		require.NoError(t, d.Stop())
		lines := d.Logs.FilterMessage("request").FilterField(zap.String("service", "gateway")).All()
		require.Len(t, lines, 3)
		for _, line := range lines {
			assert.Regexp(t, want, line.ContextMap()["from"])
		}
	}
}

func TestOnlyASignedRequestThatIsTurnedAwayRaisesE12(t *testing.T) {
	elsewhere := together(t, env{"REPLICACION_IPS": "192.0.2.1"})
	for _, stranger := range []request{to(entrante), to(entrante).signedAs("cuerpo", "another", 0), to(entrante).holding(strings.Repeat("x", 64<<10)).signed()} {
		elsewhere.send(t, stranger).is(t, 403, "ip_no_permitida")
	}
	assert.Zero(t, elsewhere.Raised(incident.BadSignature))
	elsewhere.send(t, to(entrante).signed()).is(t, 403, "ip_no_permitida")
	assert.Equal(t, "ip_no_permitida", elsewhere.AwaitReport(t, incident.BadSignature, "127.0.0.1").Cause)

	off := together(t, env{"REPLICACION_INVERSA_HABILITADA": "false"})
	off.send(t, to(entrante).signedAs("cuerpo", "another", 0)).is(t, 404, "no_encontrado")
	assert.Zero(t, off.Raised(incident.BadSignature))
	off.send(t, to(entrante).signed()).is(t, 404, "no_encontrado")
	assert.Equal(t, "canal_apagado", off.AwaitReport(t, incident.BadSignature, "gateway").Cause)
}
