package client_test

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/espejo-replica/espejo/gateway/client"
	"github.com/espejo-replica/espejo/gateway/client/signature"
)

var entrante = client.Request{Method: http.MethodPost, Path: "/reservaciones/replicacion/entrante", Body: []byte("{}")}

func connect(t *testing.T, cfg client.Config, handler http.HandlerFunc) *client.Client {
	t.Helper()
	server := httptest.NewServer(handler)
	t.Cleanup(server.Close)
	cfg.URL, cfg.Secret = server.URL+cfg.URL, "secret"
	if cfg.Alert == nil {
		cfg.Alert = func(error) {}
	}
	c, err := client.New(cfg)
	require.NoError(t, err)
	t.Cleanup(c.Close)
	return c
}

func reply(status int, motivo string) http.HandlerFunc {
	return func(w http.ResponseWriter, _ *http.Request) {
		word := "null"
		if motivo != "" {
			word = `"` + motivo + `"`
		}
		w.WriteHeader(status)
		_, _ = fmt.Fprintf(w, `{"success":%t,"code":%d,"motivo":%s,"message":"m","data":{}}`, status < 300, status, word)
	}
}

func page(status int) http.HandlerFunc {
	return func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Location", "/login")
		w.WriteHeader(status)
		_, _ = io.WriteString(w, "<html></html>")
	}
}

func hang(_ http.ResponseWriter, r *http.Request) {
	_, _ = io.Copy(io.Discard, r.Body)
	<-r.Context().Done()
}

func call(c *client.Client, r client.Request) error {
	_, err := c.Call(context.Background(), r, nil)
	return err
}

func TestActionTable(t *testing.T) {
	for _, row := range []struct {
		name         string
		reply        http.HandlerFunc
		action       client.Action
		opensBreaker bool
	}{
		{"200", reply(200, ""), client.Close, false},
		{"200 sin_cambios", reply(200, "sin_cambios"), client.Close, false},
		{"200 version_anterior", reply(200, "version_anterior"), client.Hold, false},
		{"409 version_obsoleta", reply(409, "version_obsoleta"), client.Close, false},
		{"409 maestria_portal", reply(409, "maestria_portal"), client.Retry, false},
		{"409 contencion", reply(409, "contencion"), client.Retry, false},
		{"409 veredicto_contradictorio", reply(409, "veredicto_contradictorio"), client.Park, false},
		{"422 contrato", reply(422, "contrato"), client.Park, false},
		{"413 from a proxy", page(413), client.Park, false},
		{"408 from a proxy", page(408), client.Retry, false},
		{"429", reply(429, "limite_excedido"), client.Retry, false},
		{"503 limite_excedido", reply(503, "limite_excedido"), client.Retry, false},
		{"401", reply(401, "firma_invalida"), client.Probe, false},
		{"403", reply(403, "ip_no_permitida"), client.Probe, false},
		{"404", reply(404, "no_encontrado"), client.Probe, false},
		{"405 from a proxy", page(405), client.Probe, false},
		{"redirect", page(302), client.Probe, false},
		{"200 from a maintenance page", page(200), client.Probe, false},
		{"500", reply(500, "interno"), client.Retry, true},
		{"502 from a proxy", page(502), client.Retry, true},
		{"time-out", hang, client.Retry, true},
		{"connection cut", func(http.ResponseWriter, *http.Request) { panic(http.ErrAbortHandler) }, client.Retry, true},
		{"reply cut short", func(w http.ResponseWriter, r *http.Request) {
			w.Header().Set("Content-Length", "999")
			reply(200, "")(w, r)
		}, client.Retry, true},
	} {
		t.Run(row.name, func(t *testing.T) {
			cfg := client.Config{MaxBackoff: time.Hour}
			if row.name == "time-out" {
				cfg.Timeout = 10 * time.Millisecond
			}
			c := connect(t, cfg, row.reply)
			for range 5 {
				err := call(c, entrante)
				require.NotErrorIs(t, err, client.ErrBreakerOpen)
				require.Equal(t, row.action, client.ActionFor(err), "%v", err)
			}
			assert.Equal(t, row.opensBreaker, errors.Is(call(c, entrante), client.ErrBreakerOpen))
		})
	}
}

func TestBreakerNeedsFiveInARowAndAlertsOnce(t *testing.T) {
	var status, alerts atomic.Int32
	c := connect(t, client.Config{MaxBackoff: time.Hour, Alert: func(error) { alerts.Add(1) }},
		func(w http.ResponseWriter, r *http.Request) { reply(int(status.Load()), "x")(w, r) })
	isolated := entrante
	isolated.Isolated = true
	for _, s := range []int32{500, 500, 500, 500, 200, 500, 500, 500, 500} {
		status.Store(s)
		require.NotErrorIs(t, call(c, entrante), client.ErrBreakerOpen)
	}
	for range 3 {
		require.NotErrorIs(t, call(c, isolated), client.ErrBreakerOpen)
	}
	require.NotErrorIs(t, call(c, entrante), client.ErrBreakerOpen)

	require.ErrorIs(t, call(c, client.Request{Method: http.MethodPost, Path: "/reservaciones/catalogo/aplicar"}), client.ErrBreakerOpen)
	assert.EqualValues(t, 1, alerts.Load())
}

func TestALongPollDoesNotHoldAHalfOpenBreaker(t *testing.T) {
	var healthy atomic.Bool
	polling := make(chan struct{})
	c := connect(t, client.Config{MinBackoff: time.Millisecond, MaxBackoff: 20 * time.Millisecond, Attempts: 1000}, func(w http.ResponseWriter, r *http.Request) {
		switch {
		case r.Method == http.MethodGet:
			close(polling)
			hang(w, r)
		case healthy.Load():
			reply(200, "")(w, r)
		default:
			reply(503, "interno")(w, r)
		}
	})
	for range 5 {
		require.Error(t, call(c, entrante))
	}
	healthy.Store(true)
	ctx, cancel := context.WithCancel(context.Background())
	defer cancel()
	go func() {
		_ = c.Retry(ctx, func() error {
			_, err := c.Do(ctx, client.Request{Method: http.MethodGet, Path: "/poll", Wait: time.Hour})
			return err
		})
	}()
	<-polling
	assert.NoError(t, call(c, entrante))
}

func TestCancellingFeedsNoBreaker(t *testing.T) {
	c := connect(t, client.Config{}, reply(200, ""))
	ctx, cancel := context.WithCancel(context.Background())
	cancel()
	for range 6 {
		_, err := c.Do(ctx, entrante)
		require.ErrorIs(t, err, context.Canceled)
		require.Equal(t, client.Retry, client.ActionFor(err))
	}
	assert.NoError(t, call(c, entrante))
}

func TestBackoffDoublesToItsCapAndHonoursRetryAfter(t *testing.T) {
	var header atomic.Value
	c := connect(t, client.Config{MinBackoff: time.Second, MaxBackoff: 4 * time.Second}, func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Retry-After", fmt.Sprint(header.Load()))
		reply(429, "limite_excedido")(w, r)
	})
	pauses := c.NewBackoff()
	for _, want := range []float64{1, 2, 4, 4} {
		assert.InEpsilon(t, want, pauses.Next(client.ErrUnreachable).Seconds(), 0.21)
	}
	for value, want := range map[string]float64{
		"90": 90, "999999": 3600, "soon": 1, time.Now().Add(30 * time.Minute).UTC().Format(http.TimeFormat): 1800,
	} {
		header.Store(value)
		pauses.Reset()
		assert.InEpsilon(t, want, pauses.Next(call(c, entrante)).Seconds(), 0.21, value)
	}
}

func TestRetryStopsWhenRepeatingCannotHelp(t *testing.T) {
	c := connect(t, client.Config{MinBackoff: time.Microsecond, Attempts: 3}, nil)
	for want, failure := range map[int]error{3: client.ErrUnreachable, 1: &client.ReplyError{Reply: client.Reply{Status: 401}}} {
		attempts := 0
		require.ErrorIs(t, c.Retry(context.Background(), func() error { attempts++; return failure }), failure)
		assert.Equal(t, want, attempts)
	}
}

func TestSignsEachRoute(t *testing.T) {
	names := signature.Config{Header: "Firma"}
	scheme, err := signature.New(names)
	require.NoError(t, err)
	for _, legacy := range []bool{false, true} {
		for _, route := range []struct {
			method, path string
			mode         signature.Mode
		}{
			{"GET", "/reservaciones/replicacion/estado?ids=1,2", signature.Path},
			{"POST", "/reservaciones/replicacion/veredicto", signature.Path},
			{"POST", "/reservaciones/a%2Fb", signature.Body},
		} {
			// The proxy's prefix is gone by the time that the gateway verifies.
			gateway := http.StripPrefix("/espejo", http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
				body, _ := io.ReadAll(r.Body)
				claim, err := scheme.Claim(r.Header)
				assert.NoError(t, err)
				assert.Equal(t, !legacy, claim.Full)
				assert.True(t, claim.Fresh(time.Now(), time.Minute))
				assert.True(t, scheme.Verify(claim, route.mode, []string{"secret"},
					&signature.Request{Method: r.Method, Path: r.URL.EscapedPath(), Query: r.URL.RawQuery, Body: body}), route.path)
				reply(200, "")(w, r)
			}))
			c := connect(t, client.Config{URL: "/espejo/", Signature: names, Legacy: legacy}, gateway.ServeHTTP)
			require.NoError(t, call(c, client.Request{Method: route.method, Path: route.path, Body: []byte("{}")}))
		}
	}
}

func TestEachAttemptIsSignedAfresh(t *testing.T) {
	var seen sync.Map
	c := connect(t, client.Config{MinBackoff: time.Millisecond, Attempts: 2}, func(w http.ResponseWriter, r *http.Request) {
		_, repeated := seen.LoadOrStore(r.Header.Get("X-Timestamp"), true)
		assert.False(t, repeated)
		w.Header().Set("Retry-After", "1")
		reply(503, "limite_excedido")(w, r)
	})
	require.Error(t, c.Retry(context.Background(), func() error { return call(c, entrante) }))
}

func TestAPathCannotNameAnotherHost(t *testing.T) {
	c := connect(t, client.Config{}, func(http.ResponseWriter, *http.Request) { t.Error("a request was sent") })
	for _, path := range []string{"", "estado", "@host.invalid/", "http://host.invalid/", "/%zz", "/a?b c"} {
		require.ErrorContains(t, call(c, client.Request{Method: http.MethodGet, Path: path}), "must start with /", path)
	}
}

func TestNewRefusesABadConfig(t *testing.T) {
	for want, cfg := range map[string]client.Config{
		"URL":         {URL: "portal.example:8080", Secret: "s"},
		"secret":      {URL: "https://portal.example"},
		"{timestamp}": {URL: "https://portal.example", Secret: "s", Signature: signature.Config{PathTemplate: "{path}"}},
	} {
		_, err := client.New(cfg)
		require.ErrorContains(t, err, want)
	}
}

func TestARefusalNamesItsCause(t *testing.T) {
	c := connect(t, client.Config{}, func(w http.ResponseWriter, _ *http.Request) {
		w.WriteHeader(http.StatusUnprocessableEntity)
		_, _ = io.WriteString(w, `{"success":false,"motivo":"contrato","message":"Mal.","contexto":{"a":1},"errors":{"z":["falta"],"b":["x"]}}`)
	})
	assert.EqualError(t, call(c, entrante), `422 contrato: Mal. {"a":1} [b: x] [z: falta]`)
}

func TestReport(t *testing.T) {
	c := connect(t, client.Config{}, func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		assert.Equal(t, "/reservaciones/monitor/incidencias", r.URL.Path)
		assert.JSONEq(t, `{"codigo":"R1","causa":"c","sujeto":"7","mensaje":"m","contexto":{"a":1}}`, string(body))
		reply(202, "")(w, r)
	})
	assert.NoError(t, c.Report(context.Background(), client.Incident{Code: "R1", Cause: "c", Subject: "7", Message: "m", Context: json.RawMessage(`{"a":1}`)}))
}
