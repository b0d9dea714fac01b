package gateway_test

import (
	"bufio"
	"crypto/hmac"
	"crypto/sha256"
	"fmt"
	"io"
	"maps"
	"net"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/gin-gonic/gin"
	"github.com/go-json-experiment/json"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/espejo-replica/espejo/gateway"
	"github.com/espejo-replica/espejo/internal/app"
	"github.com/espejo-replica/espejo/internal/app/apptest"
	"github.com/espejo-replica/espejo/internal/dbtest"
	"github.com/espejo-replica/espejo/internal/httpx"
	"github.com/espejo-replica/espejo/internal/peer"
	"github.com/espejo-replica/espejo/internal/settings"
)

func TestMain(m *testing.M) { dbtest.Main(m) }

const (
	secret = "the-desk-and-the-gateway-share-this"
	mib    = 1 << 20

	pendientes  = "/reservaciones/replicacion/pendientes"
	veredicto   = "/reservaciones/replicacion/veredicto"
	entrante    = "/reservaciones/replicacion/entrante"
	estado      = "/reservaciones/replicacion/estado"
	aplicar     = "/reservaciones/catalogo/aplicar"
	comparar    = "/reservaciones/catalogo/comparar"
	sello       = "/reservaciones/catalogo/estado"
	incidencias = "/reservaciones/monitor/incidencias"
)

type env = map[string]string

var defaults = env{
	"REPLICACION_SECRETO": secret, "REPLICACION_IPS": "127.0.0.1",
	"REPLICACION_INVERSA_HABILITADA": "true", "REPLICACION_CATALOGOS_HABILITADA": "true",
}

// echoed is what a stand-in service was sent.
type echoed struct {
	Service, Path, Query, Integration, Key, BodyHash string
	Caller                                           peer.Caller
}

// channel is a service whose every route under the public prefixes runs handler, or else echoes.
func channel(name string, handler gin.HandlerFunc) app.Service {
	if handler == nil {
		handler = func(c *gin.Context) {
			call := peer.From(c.Request.Context())
			httpx.OK("", "", echoed{name, call.Path, call.Query, call.Integration, call.IdempotencyKey, hash(string(call.Body)), call.Caller}).Write(c)
		}
	}
	return apptest.Stub(name, func(routes app.Routes) {
		routes.Any("/reservaciones/*rest", handler)
		routes.Any("/api/*rest", handler)
	})
}

// door is a running gateway.
type door struct{ *apptest.App }

// together runs the gateway with echoing channels in its own process.
func together(t *testing.T, layers ...env) door {
	return start(t, layers, channel(peer.Catalogos, nil), channel(peer.Reservaciones, nil))
}

func start(t testing.TB, layers []env, others ...app.Service) door {
	t.Helper()
	return door{apptest.Start(t, append(settings.Source(layers), defaults), nil, append(others, gateway.Service())...).AwaitReady(t)}
}

// apart runs one service in a process of its own, and returns the setting that reaches it.
func apart(t testing.TB, service app.Service, layers ...env) env {
	a := apptest.Start(t, layers, nil, service)
	return env{strings.ToUpper(service.Name) + "_URL": "http://" + a.Addr()}
}

// request is sent byte for byte as it stands, with a Content-Length unless it has its own framing.
type request struct {
	method, target, body string
	header               http.Header
}

func hash(text string) string { return fmt.Sprintf("%x", sha256.Sum256([]byte(text))) }

func mac(secret, text string) string {
	h := hmac.New(sha256.New, []byte(secret))
	h.Write([]byte(text))
	return fmt.Sprintf("%x", h.Sum(nil))
}

// to is an unsigned request, with the method and the least body that its route takes.
func to(target string) request {
	if path, _, _ := strings.Cut(target, "?"); slices.Contains([]string{pendientes, estado, sello}, path) {
		return request{method: http.MethodGet, target: target}
	}
	return request{method: http.MethodPost, target: target, body: "{}"}
}

func (r request) with(name string, values ...string) request {
	header := http.Header{}
	maps.Copy(header, r.header)
	header[name], r.header = values, header
	return r
}

func (r request) holding(body string) request { r.body = body; return r }

func (r request) chunked() request {
	return r.with("Transfer-Encoding", "chunked").holding(fmt.Sprintf("%x\r\n%s\r\n0\r\n\r\n", len(r.body), r.body))
}

func (r request) mode() string {
	if slices.Contains([]string{entrante, aplicar, comparar, incidencias}, r.target) {
		return "cuerpo"
	}
	return "path"
}

func (r request) signed() request { return r.signedAs(r.mode(), secret, 0) }

// signedAs spells out the texts of docs/gateway.md, so that the test does not lean on the signer under test.
func (r request) signedAs(scheme, secret string, ahead time.Duration) request {
	now := strconv.FormatInt(time.Now().Add(ahead).Unix(), 10)
	path, query, _ := strings.Cut(r.target, "?")
	value := mac(secret, strings.Join(map[string][]string{
		"path":   {now, r.method, path},
		"cuerpo": {now, r.method, path, hash(r.body)},
		"full":   {"v2", now, r.method, path, query, hash(r.body)},
	}[scheme], "\n"))
	if scheme == "full" {
		value = "v2=" + value
	}
	return r.with("X-Timestamp", now).with("X-Signature", value)
}

// reply holds either shape of answer.
type reply struct {
	status int
	header http.Header
	text   string

	Success  bool           `json:"success"`
	Code     int            `json:"code"`
	Motivo   string         `json:"motivo"`
	Data     echoed         `json:"data"`
	Context  map[string]any `json:"contexto"`
	Progress struct {
		Main string `json:"principal"`
	} `json:"progreso"`
	Error struct {
		Domain    string `json:"dominio"`
		Code      string `json:"codigo"`
		Recovery  string `json:"recuperacion"`
		Reference string `json:"referenciaDiagnostico"`
	} `json:"error"`
}

// begin sends a request, and leaves the connection open for its reply.
func (d door) begin(t *testing.T, r request) *net.TCPConn {
	t.Helper()
	conn, err := net.Dial("tcp", d.Addr())
	require.NoError(t, err)
	t.Cleanup(func() { conn.Close() })
	require.NoError(t, conn.SetDeadline(time.Now().Add(apptest.Patience)))
	if r.header["Transfer-Encoding"] == nil && r.header["Content-Length"] == nil {
		r = r.with("Content-Length", strconv.Itoa(len(r.body)))
	}
	var head strings.Builder
	require.NoError(t, r.header.Write(&head))
	_, err = fmt.Fprintf(conn, "%s %s HTTP/1.1\r\nHost: portal\r\n%s\r\n%s", r.method, r.target, head.String(), r.body)
	require.NoError(t, err)
	return conn.(*net.TCPConn)
}

func finish(t *testing.T, conn net.Conn) (r reply) {
	t.Helper()
	defer conn.Close()
	response, err := http.ReadResponse(bufio.NewReader(conn), nil)
	require.NoError(t, err)
	defer response.Body.Close()
	body, err := io.ReadAll(response.Body)
	require.NoError(t, err)
	if response.StatusCode != http.StatusNoContent {
		assert.Equal(t, "application/json", response.Header.Get("Content-Type"))
		require.NoError(t, json.Unmarshal(body, &r), string(body))
	}
	r.status, r.header, r.text = response.StatusCode, response.Header, string(body)
	return r
}

func (d door) send(t *testing.T, r request) reply {
	t.Helper()
	return finish(t, d.begin(t, r))
}

// is checks a replication reply.
func (r reply) is(t *testing.T, status int, motivo string) reply {
	t.Helper()
	assert.Equal(t, []any{status, status, status < 300, motivo}, []any{r.status, r.Code, r.Success, r.Motivo}, r.text)
	return r
}

func (r reply) passed(t *testing.T) echoed {
	t.Helper()
	return r.is(t, http.StatusOK, "").Data
}
