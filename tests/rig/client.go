package rig

import (
	"bytes"
	"encoding/json"
	"io"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/espejo-replica/espejo/gateway/client/signature"
)

// The signed routes.
const (
	Pendientes      = "/reservaciones/replicacion/pendientes"
	Veredicto       = "/reservaciones/replicacion/veredicto"
	Entrante        = "/reservaciones/replicacion/entrante"
	Estado          = "/reservaciones/replicacion/estado"
	Aplicar         = "/reservaciones/catalogo/aplicar"
	Comparar        = "/reservaciones/catalogo/comparar"
	CatalogueEstado = "/reservaciones/catalogo/estado"
	Incidencias     = "/reservaciones/monitor/incidencias"
)

// HTTP makes every call of every Client. A TestMain may wrap its Transport to watch them all.
var HTTP = &http.Client{
	Timeout: Patience,
	// No connection is kept, since a restarted process would leave it dead under the next POST.
	Transport:     &http.Transport{DisableKeepAlives: true},
	CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
}

// Client calls a gateway. A body is nil, a string or []byte sent as it is, or a value sent as JSON.
// Copy it to call with another Secret or URL.
type Client struct {
	URL    string
	Secret string
}

// Get makes a signed GET. The target may have a query.
func (c Client) Get(t testing.TB, target string) Reply {
	t.Helper()
	return Send(t, c.Signed(t, http.MethodGet, target, nil))
}

// Post makes a signed POST.
func (c Client) Post(t testing.TB, target string, body any) Reply {
	t.Helper()
	return Send(t, c.Signed(t, http.MethodPost, target, body))
}

// API calls a member API route, such as "reservaciones/7". Headers come as name, value, name, value.
func (c Client) API(t testing.TB, key Key, method, route string, body any, headers ...string) Reply {
	t.Helper()
	request := c.Request(t, method, "/api/v1/"+route, body)
	if key.Key != "" {
		request.Header.Set("Authorization", "Bearer "+key.Key)
	}
	for i := 0; i < len(headers); i += 2 {
		request.Header.Set(headers[i], headers[i+1])
	}
	return Send(t, request)
}

// Book posts a booking under an Idempotency-Key.
func (c Client) Book(t testing.TB, key Key, idempotencyKey string, body any) Reply {
	t.Helper()
	return c.API(t, key, http.MethodPost, "reservaciones", body, "Idempotency-Key", idempotencyKey)
}

// Request builds an unsigned request.
func (c Client) Request(t testing.TB, method, target string, body any) *http.Request {
	t.Helper()
	request, err := http.NewRequestWithContext(t.Context(), method, c.URL+target, bytes.NewReader(Encode(t, body)))
	require.NoError(t, err)
	if body != nil {
		request.Header.Set("Content-Type", "application/json")
	}
	return request
}

// Signed builds a request signed as the PHP sender signs it: in the route's own mode.
func (c Client) Signed(t testing.TB, method, target string, body any) *http.Request {
	t.Helper()
	scheme, err := signature.New(signature.Config{})
	require.NoError(t, err)
	path, query, _ := strings.Cut(target, "?")
	mode := signature.Body
	if method == http.MethodGet || path == Veredicto {
		mode = signature.Path
	}
	request := c.Request(t, method, target, body)
	scheme.Sign(request.Header, mode, c.Secret, time.Now(), &signature.Request{Method: method, Path: path, Query: query, Body: Encode(t, body)})
	return request
}

// Encode returns the bytes that a Client sends for body.
func Encode(t testing.TB, body any) []byte {
	t.Helper()
	switch body := body.(type) {
	case nil:
		return nil
	case []byte:
		return body
	case string:
		return []byte(body)
	}
	encoded, err := json.Marshal(body)
	require.NoError(t, err)
	return encoded
}

// Reply is a whole response. Its Doc is the body, if that is a JSON object.
type Reply struct {
	Doc
	Status int
	Header http.Header
	Body   string
}

// Send is Try, and fails the test if no reply comes.
func Send(t testing.TB, request *http.Request) Reply {
	t.Helper()
	reply, err := Try(request)
	require.NoError(t, err)
	return reply
}

// Try makes a request. Use it in other goroutines than the test's, or where the call may be cut.
func Try(request *http.Request) (Reply, error) {
	response, err := HTTP.Do(request)
	if err != nil {
		return Reply{}, err
	}
	defer response.Body.Close()
	body, err := io.ReadAll(response.Body)
	doc, _ := ParseDoc(body) // metrics and pages are not JSON
	return Reply{Doc: doc, Status: response.StatusCode, Header: response.Header, Body: string(body)}, err
}

// Require fails the test unless the reply has that status.
func (r Reply) Require(t testing.TB, status int) Reply {
	t.Helper()
	require.Equal(t, status, r.Status, r.Body)
	return r
}
