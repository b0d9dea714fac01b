package peer

import (
	"errors"
	"net/http"
	"net/http/httptest"
	"strconv"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/gin-gonic/gin"
	"github.com/prometheus/client_golang/prometheus"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.uber.org/zap"

	"github.com/espejo-replica/espejo/internal/httpx"
	"github.com/espejo-replica/espejo/internal/incident"
	"github.com/espejo-replica/espejo/internal/settings"
)

var (
	secrets = []settings.Secret{"newer", "older"}
	sample  = Request{
		Method: http.MethodPost, Path: "/eco/7%2F ñ", Query: "ids=1;2&x=%zz", Body: []byte("{}"),
		Integration: "abc", IdempotencyKey: "key-0001",
	}
)

// service answers 409 on POST /eco/:id, and keeps the last call that it served.
func service() (http.Handler, *atomic.Pointer[Request]) {
	last := new(atomic.Pointer[Request])
	router := httpx.NewObserver("prueba", zap.NewNop(), prometheus.NewRegistry(), incident.NewQueue(zap.NewNop(), nil)).NewRouter(false)
	router.Use(Config{Secrets: secrets}.Admit)
	router.POST("/eco/:id", func(c *gin.Context) {
		last.Store(From(c.Request.Context()))
		httpx.WriteRaw(c, http.StatusConflict, "eco", []byte(`{"a":1}`))
	})
	return router, last
}

func serve(t *testing.T, handler http.Handler) string {
	server := httptest.NewServer(handler)
	t.Cleanup(server.Close)
	return server.URL
}

func at(url string, secret settings.Secret) *Peer {
	return NewDirectory(Config{Secrets: []settings.Secret{secret}, Monitor: url})[Monitor]
}

func TestACallArrivesTheSameInProcessAndUnderEitherSecret(t *testing.T) {
	handler, last := service()
	together, url := NewDirectory(Config{}), serve(t, handler)
	together.Host(Monitor, handler)
	for _, p := range []*Peer{together[Monitor], at(url, "newer"), at(url+"/", "older")} {
		reply, err := p.Do(t.Context(), sample)
		require.NoError(t, err)
		assert.Equal(t, Response{Status: http.StatusConflict, Motivo: "eco", Body: []byte(`{"a":1}`)}, reply)
		assert.Equal(t, &sample, last.Swap(nil))
	}
}

func TestTheSignatureCoversEveryPartOfACall(t *testing.T) {
	handler, _ := service()
	status := func(change func(*http.Request), body string) int {
		call := Request{Method: http.MethodPost, Path: "/eco/7", Body: []byte("{}"), Integration: "abc", IdempotencyKey: "key-0001"}
		r, w := httptest.NewRequest(call.Method, call.Path, strings.NewReader(body)), httptest.NewRecorder()
		sign(r.Header, &call, "newer")
		change(r)
		handler.ServeHTTP(w, r)
		return w.Code
	}
	require.Equal(t, http.StatusConflict, status(func(*http.Request) {}, "{}"))
	assert.Equal(t, http.StatusUnauthorized, status(func(*http.Request) {}, "[]"))
	assert.Equal(t, http.StatusUnauthorized, status(func(r *http.Request) { r.Header.Set(bodyHeader, bodyHash([]byte("[]"))) }, "[]"))
	for part, change := range map[string]func(*http.Request){
		"method":      func(r *http.Request) { r.Method = http.MethodPut },
		"path":        func(r *http.Request) { r.URL.Path = "/eco/8" },
		"query":       func(r *http.Request) { r.URL.RawQuery = "a=1" },
		"integration": func(r *http.Request) { r.Header.Set(integrationHeader, "abd") },
		"key":         func(r *http.Request) { r.Header.Del(keyHeader) },
		"time":        func(r *http.Request) { r.Header.Set(timeHeader, "0"+r.Header.Get(timeHeader)) },
		"length":      func(r *http.Request) { r.ContentLength = 1 << 40 },
		"age": func(r *http.Request) {
			r.Header.Set(timeHeader, strconv.FormatInt(time.Now().Add(-6*time.Minute).Unix(), 10))
			r.Header.Set(signatureHeader, digest("newer", r.Method, r.URL.Path, "", r.Header))
		},
	} {
		assert.Equal(t, http.StatusUnauthorized, status(change, "{}"), part)
	}
}

func TestACallIsNotDeliveredOnlyWhenThatIsCertain(t *testing.T) {
	handler, _ := service()
	url, closed := serve(t, handler), httptest.NewServer(handler)
	closed.Close()
	stranger := func(handler http.HandlerFunc) *Peer { return at(serve(t, handler), "newer") }
	for name, each := range map[string]struct {
		peer    *Peer
		certain bool
	}{
		"no URL":         {at("", "newer"), true},
		"down":           {at(closed.URL, "newer"), true},
		"no TLS":         {at(strings.Replace(url, "http", "https", 1), "newer"), true},
		"another secret": {at(url, "another"), true},
		"no such route":  {stranger(http.NotFound), true},
		"lost midway":    {stranger(func(http.ResponseWriter, *http.Request) { panic(http.ErrAbortHandler) }), false},
		"reply cut":      {stranger(func(w http.ResponseWriter, _ *http.Request) { w.Header().Set("Content-Length", "9") }), false},
		"a proxy's page": {stranger(func(w http.ResponseWriter, _ *http.Request) { http.Error(w, "<h1>", http.StatusBadGateway) }), false},
		"a proxy's JSON": {stranger(func(w http.ResponseWriter, _ *http.Request) { http.Error(w, "{}", http.StatusTooManyRequests) }), false},
		"a redirect":     {stranger(func(w http.ResponseWriter, r *http.Request) { http.Redirect(w, r, url, http.StatusFound) }), false},
	} {
		_, err := each.peer.Do(t.Context(), sample)
		require.Error(t, err, name)
		assert.Equal(t, each.certain, errors.Is(err, ErrNotDelivered), "%s: %v", name, err)
	}
}

func TestAWriteThatIsLostOnAReusedConnectionIsNotSentAgain(t *testing.T) {
	handler, _ := service()
	var calls atomic.Int32
	p := at(serve(t, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if calls.Add(1) > 1 {
			panic(http.ErrAbortHandler)
		}
		handler.ServeHTTP(w, r)
	})), "newer")
	_, err := p.Do(t.Context(), sample)
	require.NoError(t, err)
	_, err = p.Do(t.Context(), sample)
	require.Error(t, err)
	assert.NotErrorIs(t, err, ErrNotDelivered)
	assert.EqualValues(t, 2, calls.Load())
}

func TestAReplyWrittenInPartsArrivesWholeInProcess(t *testing.T) {
	first := []byte("uno, and room to spare")
	peers := NewDirectory(Config{})
	peers.Host(Monitor, http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		_, _ = w.Write(first[:3])
		_, _ = w.Write([]byte(" dos"))
	}))
	reply, err := peers[Monitor].Do(t.Context(), sample)
	require.NoError(t, err)
	assert.Equal(t, "uno dos", string(reply.Body))
	assert.Equal(t, "uno, and room to spare", string(first))
}

func TestACallerCountsOnlyIfItWasSignedForThatCall(t *testing.T) {
	config, caller := Config{Secrets: []settings.Secret{"newer"}}, Caller{Name: "Peña\n", AllMembers: true}
	signed, other := http.Header{}, http.Header{}
	sign(signed, &Request{Path: "/a", Caller: caller}, "newer")
	sign(other, &Request{Path: "/b"}, "newer")
	assert.Equal(t, caller, config.callerOf(signed))
	for _, name := range []string{callerHeader, callerSignatureHeader} {
		other.Set(name, signed.Get(name))
		assert.Zero(t, config.callerOf(other))
	}
}
