package httpx

import (
	"context"
	"fmt"
	"math/rand/v2"
	"net/http"
	"regexp"
	"runtime/debug"
	"strconv"
	"strings"
	"time"

	"github.com/gin-gonic/gin"
	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/promauto"
	"go.uber.org/zap"

	"github.com/espejo-replica/espejo/internal/database"
	"github.com/espejo-replica/espejo/internal/incident"
	"github.com/espejo-replica/espejo/internal/status"
)

// Headers of every reply.
const (
	RequestIDHeader = "X-Request-Id"
	MotivoHeader    = "X-Espejo-Motivo"
)

func init() { gin.SetMode(gin.ReleaseMode) }

// Observer logs and measures one service's requests, and reports its unexpected faults.
type Observer struct {
	service   string
	log       *zap.Logger
	incidents incident.Reporter
	requests  *prometheus.CounterVec
	latency   *prometheus.HistogramVec
	streaks   streaks
}

// NewObserver registers the request metrics.
func NewObserver(service string, log *zap.Logger, metrics prometheus.Registerer, incidents incident.Reporter) *Observer {
	return &Observer{
		service: service, log: log, incidents: incidents, streaks: streaks{byRoute: map[string]streak{}},
		requests: promauto.With(metrics).NewCounterVec(prometheus.CounterOpts{
			Name: "espejo_requests_total", Help: "Requests answered, by route, status and motivo.",
		}, []string{"route", "status", "motivo"}),
		latency: promauto.With(metrics).NewHistogramVec(prometheus.HistogramOpts{
			Name: "espejo_request_duration_seconds", Help: "Time to answer a request, by route.",
			Buckets: []float64{.001, .0025, .005, .01, .025, .05, .1, .25, 1, 5, 30},
		}, []string{"route"}),
	}
}

// NewRouter returns an engine that answers only JSON and never redirects. A router behind the
// gateway keeps the request id that it is sent; the public one makes its own.
func (o *Observer) NewRouter(public bool) *gin.Engine {
	router := gin.New()
	router.RedirectTrailingSlash = false
	router.HandleMethodNotAllowed = true
	router.ForwardedByClientIP = false
	router.UseEscapedPath = true // or /a%2Fb would match /a/b
	router.Use(func(c *gin.Context) { o.observe(c, public) })
	router.NoRoute(func(c *gin.Context) { Fail(c, ErrNotFound) })
	router.NoMethod(func(c *gin.Context) { Fail(c, ErrMethod) })
	return router
}

// routine are the routes that services call every few seconds, and that the log leaves out while they succeed.
var routine = map[string]bool{status.Path: true, status.CheckInPath: true, incident.ComparePath: true, incident.IntakePath: true}

// exchange is what is known of one request to one service.
type exchange struct {
	id      string
	from    string
	motivo  string
	fault   error
	outage  bool // the fault is another party's, and foreseen
	callers bool // that party is the caller
}

type exchangeKey struct{}

func exchangeOf(c *gin.Context) *exchange {
	return c.Request.Context().Value(exchangeKey{}).(*exchange)
}

// RequestID returns the id under which the log tells of the request that ctx belongs to.
func RequestID(ctx context.Context) string {
	if current, ok := ctx.Value(exchangeKey{}).(*exchange); ok {
		return current.id
	}
	return ""
}

// CameFrom names the caller for the log, in place of the proxy that brought its request.
func CameFrom(c *gin.Context, address string) { exchangeOf(c).from = address }

// Fault records the error behind a 5xx. It goes to the log and, unless it is a transient
// fault of the database, raises E11.
func Fault(c *gin.Context, err error) { exchangeOf(c).fault = err }

// Outage is Fault for another service that was lost: it goes to the log, and raises nothing unless it lasts.
func Outage(c *gin.Context, err error) {
	current := exchangeOf(c)
	current.fault, current.outage = err, true
}

// CallersFault is Outage for what only this request brought about, such as a body that never came. It says nothing of the route.
func CallersFault(c *gin.Context, err error) {
	Outage(c, err)
	exchangeOf(c).callers = true
}

// Faults names the routes whose requests keep failing.
func (o *Observer) Faults() []status.Fault { return o.streaks.faults(time.Now()) }

// tooSlow is a wait after which a caller that hangs up has been failed, unless it asked to wait.
const tooSlow = 5 * time.Second

var requestIDShape = regexp.MustCompile(`^[0-9a-f]{16}$`)

func (o *Observer) observe(c *gin.Context, public bool) {
	began := time.Now()
	current := &exchange{id: RequestID(c.Request.Context()), from: c.Request.RemoteAddr}
	nested := current.id != "" // the gateway of this same process writes the request's line
	if !nested {
		if current.id = c.GetHeader(RequestIDHeader); public || !requestIDShape.MatchString(current.id) {
			current.id = fmt.Sprintf("%016x", rand.Uint64())
		}
		c.Header(RequestIDHeader, current.id)
	}
	c.Request = c.Request.WithContext(context.WithValue(c.Request.Context(), exchangeKey{}, current))
	runHandlers(c)

	route, code, took := c.FullPath(), c.Writer.Status(), time.Since(began)
	if route == "" {
		route = "unknown"
	}
	o.requests.WithLabelValues(route, strconv.Itoa(code), current.motivo).Inc()
	o.latency.WithLabelValues(route).Observe(took.Seconds())

	hungUp := c.Request.Context().Err() != nil && (took < tooSlow || c.Query("wait") != "")
	if current.fault != nil && !current.callers && !hungUp && !strings.HasPrefix(route, "/interno/") {
		o.streaks.failed(route, began, began.Add(took), current)
	} else if code < http.StatusMultipleChoices {
		o.streaks.succeeded(route)
	}

	level := zap.InfoLevel
	switch {
	case current.fault != nil && c.Request.Context().Err() == nil:
		level = zap.ErrorLevel
		o.reportFault(route, current)
	case nested || routine[route] && code < http.StatusMultipleChoices:
		return
	}
	o.log.Log(level, "request", zap.String("id", current.id), zap.String("method", c.Request.Method),
		zap.String("path", c.Request.URL.Path[:min(len(c.Request.URL.Path), 200)]), zap.Int("status", code),
		zap.String("motivo", current.motivo), zap.Duration("took", took), zap.String("from", current.from),
		zap.Error(current.fault))
}

func runHandlers(c *gin.Context) {
	defer func() {
		if cause := recover(); cause != nil {
			Fail(c, fmt.Errorf("panic: %v\n%s", cause, debug.Stack()))
		}
	}()
	c.Next()
}

func (o *Observer) reportFault(route string, current *exchange) {
	if current.outage || database.Transient(current.fault) {
		return
	}
	o.incidents.Report(incident.Report{
		Code: incident.Unexpected, Subject: o.service, Cause: route,
		Message: "Una solicitud terminó en un error inesperado. El detalle está en el registro, con el id " + current.id + ".",
		Context: map[string]string{"solicitud": current.id},
	})
}
