// Package apptest runs services inside a test, beside a stand-in monitor that records what they report.
package apptest

import (
	"io"
	"net/http"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"go.uber.org/fx"
	"go.uber.org/zap"
	"go.uber.org/zap/zaptest/observer"

	"github.com/espejo-replica/espejo/internal/app"
	"github.com/espejo-replica/espejo/internal/clock"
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

	monitor standIn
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
		services = append([]app.Service{Stub(peer.Monitor, a.monitor.mount)}, services...)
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
