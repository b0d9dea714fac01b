package httpx_test

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"strconv"
	"testing"

	"github.com/gin-gonic/gin"
	"github.com/prometheus/client_golang/prometheus"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.uber.org/zap"
	"go.uber.org/zap/zaptest/observer"

	"github.com/espejo-replica/espejo/internal/httpx"
	"github.com/espejo-replica/espejo/internal/incident"
)

type service struct {
	*gin.Engine
	logs    *observer.ObservedLogs
	metrics *prometheus.Registry
}

// serving returns a service whose one route, GET /a/:id, runs handler.
func serving(public bool, handler gin.HandlerFunc) service {
	core, logs := observer.New(zap.InfoLevel)
	log, metrics := zap.New(core), prometheus.NewRegistry()
	s := service{httpx.NewObserver("prueba", log, metrics, incident.NewQueue(log, nil)).NewRouter(public), logs, metrics}
	s.GET("/a/:id", handler)
	return s
}

func (s service) call(ctx context.Context, method, target, id string) *httptest.ResponseRecorder {
	r, w := httptest.NewRequestWithContext(ctx, method, target, nil), httptest.NewRecorder()
	r.Header.Set(httpx.RequestIDHeader, id)
	s.ServeHTTP(w, r)
	return w
}

func ok(c *gin.Context) { httpx.OK("", "Bien.", "Caba\xf1a").Write(c) }

func TestAReplyHasTheManualsShapeEvenWithBytesThatAreNoUTF8(t *testing.T) {
	w := serving(true, ok).call(t.Context(), "GET", "/a/1", "")
	assert.JSONEq(t, `{"success":true,"code":200,"motivo":null,"message":"Bien.","data":"Caba\ufffda"}`, w.Body.String())
	assert.Equal(t, "application/json", w.Header().Get("Content-Type"))
	assert.Equal(t, strconv.Itoa(w.Body.Len()), w.Header().Get("Content-Length"))
}

func TestEachKindOfErrorGetsItsReplyAndOnlyTheUnexpectedRaiseE11(t *testing.T) {
	fail := func(err error) gin.HandlerFunc { return func(c *gin.Context) { httpx.Fail(c, err) } }
	var fields httpx.FieldErrors
	fields.Add("habitaciones.0", "Falta.")
	private := errors.New("a private detail")
	for name, each := range map[string]struct {
		handler     gin.HandlerFunc
		status, e11 int
		holds       string
	}{
		"wrapped refusal": {fail(fmt.Errorf("step: %w", httpx.ErrSignature.With([]int{7}))), 401, 0, `"contexto":[7]`},
		"bare refusal":    {fail(httpx.ErrSignature), 401, 0, `"contexto":{}`},
		"bad fields":      {fail(fields.Err()), 422, 0, `"errors":{"habitaciones.0":["Falta."]}`},
		"transient":       {fail(context.DeadlineExceeded), 503, 0, `"motivo":"interno"`},
		"unexpected":      {fail(private), 500, 1, `"motivo":"interno"`},
		"panic":           {func(*gin.Context) { panic(private) }, 500, 1, `"motivo":"interno"`},
		"unencodable":     {func(c *gin.Context) { httpx.OK("", "", make(chan int)).Write(c) }, 500, 1, `"motivo":"interno"`},
		"outage":          {func(c *gin.Context) { httpx.Outage(c, private); httpx.Fail(c, httpx.ErrUnavailable) }, 503, 0, `"success":false`},
	} {
		t.Run(name, func(t *testing.T) {
			s := serving(true, each.handler)
			w := s.call(t.Context(), "GET", "/a/1", "")
			assert.Equal(t, each.status, w.Code)
			assert.Contains(t, w.Body.String(), each.holds)
			assert.NotContains(t, w.Body.String(), "private")
			assert.Equal(t, each.e11, s.logs.FilterMessage("incident").Len())
			lines := s.logs.FilterMessage("request").All()
			require.Len(t, lines, 1)
			assert.Equal(t, w.Header().Get(httpx.RequestIDHeader), lines[0].ContextMap()["id"])
			assert.Equal(t, each.status >= 500, lines[0].ContextMap()["error"] != nil)
		})
	}
}

func TestAFaultAfterTheCallerLeftRaisesNothing(t *testing.T) {
	gone, leave := context.WithCancel(t.Context())
	leave()
	s := serving(true, func(c *gin.Context) { httpx.Fail(c, errors.New("interrupted")) })
	s.call(gone, "GET", "/a/1", "")
	assert.Zero(t, s.logs.FilterMessage("incident").Len())
}

func TestOnlyAServiceBehindTheGatewayKeepsTheRequestIDItIsSent(t *testing.T) {
	const id = "0123456789abcdef"
	given := func(public bool, sent string) string {
		return serving(public, ok).call(t.Context(), "GET", "/a/1", sent).Header().Get(httpx.RequestIDHeader)
	}
	assert.Equal(t, id, given(false, id))
	assert.NotEqual(t, id, given(true, id))
	assert.Regexp(t, "^[0-9a-f]{16}$", given(false, "<script>"))
}

func TestNothingRedirectsAndNoCallersTextBecomesALabel(t *testing.T) {
	s := serving(true, ok)
	for target, status := range map[string]int{"/a/1": 200, "/a/2": 200, "/a/1/": 404, "/A/1": 404, "/a%2F1": 404} {
		assert.Equal(t, status, s.call(t.Context(), "GET", target, "").Code, target)
	}
	assert.Equal(t, http.StatusMethodNotAllowed, s.call(t.Context(), "PUT", "/a/1", "").Code)

	families, err := s.metrics.Gather()
	require.NoError(t, err)
	counted := map[string]float64{}
	for _, metric := range families[1].GetMetric() {
		labels := metric.GetLabel()
		counted[labels[1].GetValue()+" "+labels[2].GetValue()+" "+labels[0].GetValue()] = metric.GetCounter().GetValue()
	}
	assert.Equal(t, map[string]float64{"/a/:id 200 ": 2, "unknown 404 no_encontrado": 3, "unknown 405 metodo_no_permitido": 1}, counted)
}

func TestFieldErrorsNameTheFirstHundredFields(t *testing.T) {
	var fields httpx.FieldErrors
	require.NoError(t, fields.Err())
	for i := range 101 {
		fields.Add(strconv.Itoa(i), "Falta.")
	}
	fields.Add("0", "Sobra.")
	assert.Len(t, fields, 100)
	assert.Equal(t, []string{"Falta.", "Sobra."}, fields["0"])
	assert.ErrorIs(t, fields.Err(), httpx.ErrContract)
}
