package packaging

import (
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/fcgi"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/espejo-replica/espejo/internal/dbtest"
	"github.com/espejo-replica/espejo/tests/rig"
)

// phpSite hands every path to one script over FastCGI, as a Laravel site does.
const phpSite = `client_max_body_size 4m;
	location / { try_files $uri /index.php?$query_string; }
	location = /index.php {
		fastcgi_pass FPM;
		fastcgi_param SERVER_PROTOCOL $server_protocol;
		fastcgi_param REQUEST_METHOD $request_method;
		fastcgi_param REQUEST_URI $request_uri;
		fastcgi_param REMOTE_ADDR $remote_addr;
	}`

func TestNginxShadowExample(t *testing.T) {
	t.Parallel()
	need(t, "nginx")
	back := rig.FreeAddr(t)
	shadow := rig.NewProcess(t, rig.Espejo, rig.Defaults().With(dbtest.SQLite(t).WithPortal(t).Settings))
	shadow.Args = []string{"shadow", "--upstream", "http://" + back}

	var arrivals atomic.Int64
	meanwhile := make(chan func(), 1) // what happens while PHP works on the next request
	php := http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		body, err := io.ReadAll(r.Body)
		assert.NoError(t, err)
		arrivals.Add(1)
		select {
		case happen := <-meanwhile:
			happen()
		default:
		}
		if r.URL.RawQuery == "fail" {
			w.WriteHeader(http.StatusBadGateway)
		}
		caller, _, _ := net.SplitHostPort(r.RemoteAddr)
		fmt.Fprintln(w, caller, r.Host, r.Method, r.URL.RequestURI(), len(body))
	})
	fpm, err := new(net.ListenConfig).Listen(t.Context(), "tcp", "127.0.0.1:0")
	require.NoError(t, err)
	t.Cleanup(func() { assert.NoError(t, fpm.Close()) })
	go func() { _ = fcgi.Serve(fpm, php) }() // until the listener closes
	_, port, err := net.SplitHostPort(back)
	require.NoError(t, err)
	example := strings.NewReplacer("http://127.0.0.1:8080", shadow.URL(), "8090", port).Replace(read(t, "deploy/nginx/shadow.conf"))
	url := startNginx(t, strings.Replace(phpSite, "FPM", fpm.Addr().String(), 1), example)

	dialer := net.Dialer{LocalAddr: &net.TCPAddr{IP: net.ParseIP("127.0.0.3")}}
	desk := &http.Transport{DialContext: dialer.DialContext, DisableKeepAlives: true}
	ask := func(t *testing.T, method, target string, size int) (status int, text string, arrived int64) {
		t.Helper()
		request, err := http.NewRequestWithContext(t.Context(), method, url+target, strings.NewReader(strings.Repeat(" ", size)))
		require.NoError(t, err)
		request.Host = "portal.example"
		request.Header.Set("X-Forwarded-For", "192.0.2.9")
		arrivals.Store(0)
		reply, err := desk.RoundTrip(request)
		require.NoError(t, err)
		defer reply.Body.Close()
		body, err := io.ReadAll(reply.Body)
		require.NoError(t, err)
		return reply.StatusCode, string(body), arrivals.Load()
	}
	reachesPHPOnce := func(t *testing.T, method, target string, size, want int) {
		t.Helper()
		status, text, arrived := ask(t, method, target, size)
		assert.Equal(t, fmt.Sprintln("127.0.0.3 portal.example", method, target, size), text)
		assert.Equal(t, want, status)
		assert.EqualValues(t, 1, arrived)
	}
	allReachPHP := func(t *testing.T) {
		t.Helper()
		reachesPHPOnce(t, http.MethodGet, rig.Estado+"?ids=1%2C2", 0, http.StatusOK)
		reachesPHPOnce(t, http.MethodPost, rig.Entrante, 100, http.StatusOK)
		reachesPHPOnce(t, http.MethodPost, rig.Entrante+"?fail", 100, http.StatusBadGateway)
		reachesPHPOnce(t, http.MethodPost, rig.Aplicar, 2<<20, http.StatusOK)
		reachesPHPOnce(t, http.MethodGet, "/reservaciones/nueva", 0, http.StatusOK)
	}
	askAndKill := func(t *testing.T, method, target string, size int) (status int, text string, arrived int64) {
		t.Helper()
		shadow.Start(t)
		killed := make(chan struct{})
		meanwhile <- func() { shadow.Kill(); close(killed) }
		status, text, arrived = ask(t, method, target, size)
		require.Positive(t, arrived)
		<-killed
		shadow.Wait(t)
		return status, text, arrived
	}

	t.Run("through the shadow", func(t *testing.T) {
		shadow.Start(t)
		allReachPHP(t)
		shadow.Terminate(t)
		assert.Regexp(t, `replicacion/entrante +2 `, shadow.Log(t))
	})
	t.Run("a dead shadow costs no request", allReachPHP)
	t.Run("a POST that reached PHP is left to its sender", func(t *testing.T) {
		status, text, arrived := askAndKill(t, http.MethodPost, rig.Entrante, 100)
		assert.Equal(t, http.StatusServiceUnavailable, status)
		assert.Contains(t, text, `"motivo":"interno"`)
		assert.EqualValues(t, 1, arrived)
	})
	t.Run("a GET that the shadow lost is asked again", func(t *testing.T) {
		status, _, arrived := askAndKill(t, http.MethodGet, rig.Pendientes, 0)
		assert.Equal(t, http.StatusOK, status)
		assert.EqualValues(t, 2, arrived)
	})
}
