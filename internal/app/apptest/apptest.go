// Package apptest runs services inside a test, beside a stand-in monitor that records what they report.
package apptest

import (
	"io"
	"net/http"
	"slices"
	"sync"
	"testing"
	"time"

	"github.com/gin-gonic/gin"
	"github.com/go-json-experiment/json"
	"github.com/stretchr/testify/require"
	"go.uber.org/fx"
	"go.uber.org/zap"
	"go.uber.org/zap/zaptest/observer"

	"github.com/espejo-replica/espejo/internal/app"
	"github.com/espejo-replica/espejo/internal/clock"
	"github.com/espejo-replica/espejo/internal/httpx"
	"github.com/espejo-replica/espejo/internal/incident"
	"github.com/espejo-replica/espejo/internal/peer"
	"github.com/espejo-replica/espejo/internal/settings"
)

// Patience is how long a test waits for something that must happen, on a loaded machine too.
const Patience = 60 * time.Second

// Secret is the GATEWAY_SECRETO_INTERNO of every process that Start runs.
const Secret = "an-internal-secret-for-tests-0123456789"

// App is a process that lives as long as its test.
type App struct {
	*app.Process
	Logs *observer.ObservedLogs

	mu     sync.Mutex
	events []incident.Event
}

// Start runs services on free loopback ports. A nil clock is the system's. Unless the monitor is
// among the services, a stand-in takes the incidents.
func Start(t testing.TB, source settings.Source, now clock.Clock, services ...app.Service) *App {
	t.Helper()
	core, logs := observer.New(zap.InfoLevel)
	a := &App{Logs: logs}
	defaults := map[string]string{"HTTP_ADDR": "127.0.0.1:0", "ADMIN_ADDR": "127.0.0.1:0", "GATEWAY_SECRETO_INTERNO": Secret}
	for _, service := range services {
		defaults[service.Switch] = "true"
	}
	if !slices.ContainsFunc(services, func(s app.Service) bool { return s.Name == peer.Monitor }) {
		services = append([]app.Service{Stub(peer.Monitor, a.record)}, services...)
	}
	var err error
	a.Process, err = app.Start(t.Context(), app.Options{
		Services: services, Settings: append(slices.Clip(source), defaults), Log: zap.New(core), Clock: now,
	})
	require.NoError(t, err)
	t.Cleanup(func() {
		require.NoError(t, a.Stop())
		for _, entry := range logs.FilterLevelExact(zap.ErrorLevel).All() {
			t.Log(entry.Message, entry.ContextMap())
		}
	})
	return a
}

// Stub is a service with no settings. Its whole behaviour is set up by wire, a function for fx.Invoke.
func Stub[Function any](name string, wire Function) app.Service {
	return app.Service{Name: name, Wiring: app.Wire(func(struct{}) fx.Option { return fx.Invoke(wire) })}
}

// AwaitReady waits until /readyz answers 200.
func (a *App) AwaitReady(t testing.TB) *App {
	t.Helper()
	require.Eventually(t, func() bool {
		status, _ := get("http://" + a.Addr() + "/readyz")
		return status == http.StatusOK
	}, Patience, 10*time.Millisecond, "the services did not become ready")
	return a
}

// Metrics returns the text of /metrics.
func (a *App) Metrics(t testing.TB) string {
	t.Helper()
	status, text := get("http://" + a.AdminAddr() + "/metrics")
	require.Equal(t, http.StatusOK, status, text)
	return text
}

func get(url string) (status int, text string) {
	client := http.Client{Transport: &http.Transport{DisableKeepAlives: true}}
	reply, err := client.Get(url)
	if err != nil {
		return 0, err.Error()
	}
	defer reply.Body.Close()
	body, err := io.ReadAll(reply.Body)
	if err != nil {
		return 0, err.Error()
	}
	return reply.StatusCode, string(body)
}

func (a *App) record(routes app.Routes) {
	routes.POST(incident.IntakePath, httpx.Handle(func(c *gin.Context) (httpx.Reply[struct{}], error) {
		var batch incident.Batch
		err := json.Unmarshal(peer.From(c.Request.Context()).Body, &batch)
		a.mu.Lock()
		defer a.mu.Unlock()
		a.events = append(a.events, batch.Events...)
		return httpx.OK("", "", struct{}{}), err
	}))
}

// Raised counts the reports of a code so far. A report is logged before its request is answered,
// so this also proves that there was none.
func (a *App) Raised(code incident.Code) int {
	return a.Logs.FilterMessage("incident").FilterField(zap.String("codigo", string(code))).Len()
}

// AwaitReport waits for the stand-in monitor to get a report, and returns the latest that matches.
func (a *App) AwaitReport(t testing.TB, code incident.Code, subject string) incident.Report {
	t.Helper()
	return *a.await(t, func(e incident.Event) bool {
		return e.Report != nil && e.Report.Code == code && e.Report.Subject == subject
	}).Report
}

// AwaitClearance waits for the stand-in monitor to get a clearance.
func (a *App) AwaitClearance(t testing.TB, code incident.Code, subject string) {
	t.Helper()
	a.await(t, func(e incident.Event) bool {
		return e.Clear != nil && slices.Contains(e.Clear.Codes, code) && e.Clear.Subject == subject
	})
}

func (a *App) await(t testing.TB, matches func(incident.Event) bool) (found incident.Event) {
	t.Helper()
	require.Eventually(t, func() bool {
		a.mu.Lock()
		defer a.mu.Unlock()
		for _, found = range slices.Backward(a.events) {
			if matches(found) {
				return true
			}
		}
		return false
	}, Patience, 10*time.Millisecond, "the monitor was not told")
	return found
}
