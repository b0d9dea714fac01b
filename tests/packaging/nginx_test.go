package packaging

import (
	"net"
	"net/http"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/espejo-replica/espejo/internal/dbtest"
	"github.com/espejo-replica/espejo/internal/envelope"
	"github.com/espejo-replica/espejo/tests/rig"
)

// The site's short time-out and small bodies are what the example must override.
const site = `daemon off; master_process off; pid nginx.pid;
events {}
http {
	access_log off;
	client_body_temp_path body; proxy_temp_path proxy; fastcgi_temp_path fastcgi; scgi_temp_path scgi; uwsgi_temp_path uwsgi;
	proxy_read_timeout 1s;
	client_max_body_size 1k;
	server {
		listen ADDR;
		LOCATIONS
		include espejo.conf;
	}
}`

// behindNginx returns a client that reaches the deployment through the example.
func behindNginx(t *testing.T, d *rig.Deployment) rig.Client {
	t.Helper()
	const php = `location / { return 200 "the PHP site"; } location ~ ^/(reservaciones|api)/ { return 200 "the PHP site"; }`
	example := strings.ReplaceAll(read(t, "deploy/nginx/espejo.conf"), "http://127.0.0.1:8080", d.URL)
	return rig.Client{URL: startNginx(t, php, example), Secret: d.Secret}
}

// startNginx serves a site with its own locations, and an example included.
func startNginx(t *testing.T, locations, example string) (url string) {
	t.Helper()
	dir, addr := t.TempDir(), rig.FreeAddr(t)
	write(t, dir, "espejo.conf", example)
	config := strings.NewReplacer("ADDR", addr, "LOCATIONS", locations).Replace(site)
	args := []string{"-p", dir, "-e", "stderr", "-c", write(t, dir, "nginx.conf", config)}
	shell{}.run(t, "nginx", append(args, "-t")...)

	nginx, err := dbtest.Launch(exec.Command("nginx", args...), filepath.Join(dir, "log"))
	require.NoError(t, err)
	t.Cleanup(nginx.Kill)
	require.NoError(t, nginx.Await(t.Context(), rig.Patience, rig.Answers("http://"+addr, http.StatusOK)))
	return "http://" + addr
}

func TestNginxExample(t *testing.T) {
	t.Parallel()
	need(t, "nginx")
	d := rig.Start(t, rig.Together, dbtest.SQLite(t).WithPortal(t), rig.Settings{"GATEWAY_PROXIES": "127.0.0.1"})
	proxy, key := behindNginx(t, d), d.Key(t, "web")

	t.Run("PHP keeps the rest of the site", func(t *testing.T) {
		assert.Equal(t, "the PHP site", proxy.Get(t, "/reservaciones/nueva").Body)
	})

	t.Run("signed requests pass on every route that moves", func(t *testing.T) {
		proxy.Post(t, rig.Aplicar, rig.Catalogue(t).Set("relleno", strings.Repeat("x", 2<<20))).Require(t, http.StatusOK)
		proxy.Post(t, rig.Entrante, rig.Reservation(t)).Require(t, http.StatusOK)
		assert.Equal(t, 1, proxy.Get(t, rig.Estado+"?ids=500123,7").Require(t, http.StatusOK).Len("data.items"))
		report := rig.Doc{"codigo": "R1", "causa": "prueba", "sujeto": "nginx", "mensaje": "Una prueba."}
		proxy.Post(t, rig.Incidencias, report).Require(t, http.StatusAccepted)
	})

	t.Run("a long poll outlasts the site's time-out, and brings a sale", func(t *testing.T) {
		assert.Zero(t, proxy.Get(t, rig.Pendientes+"?wait=2").Require(t, http.StatusOK).Len("data.items"))

		poll, polled := proxy.Signed(t, http.MethodGet, rig.Pendientes+"?wait=30", nil), make(chan rig.Reply, 1)
		go func() {
			reply, err := rig.Try(poll)
			assert.NoError(t, err)
			polled <- reply
		}()
		sold := proxy.Book(t, key, "nginx-0001", rig.Booking(t)).Require(t, http.StatusOK)
		assert.Equal(t, sold.Text("datos.idReservacion"), (<-polled).Require(t, http.StatusOK).Text("data.items.0.idReservacion"))
	})

	t.Run("a poll for events outlasts the site's time-out", func(t *testing.T) {
		idle := d.Key(t, "aliado")
		assert.Zero(t, proxy.API(t, idle, http.MethodGet, "eventos?wait=2", nil).Require(t, http.StatusOK).Len("datos.eventos"))
	})

	t.Run("the API's bodies have Espejo's limit, and its refusal", func(t *testing.T) {
		padded := func(size int) string { return `{"fan":"1001"}` + strings.Repeat(" ", size-14) }
		proxy.API(t, key, http.MethodPost, "fan/resolve", padded(64<<10)).Require(t, http.StatusOK)
		own := proxy.API(t, key, http.MethodPost, "fan/resolve", padded(64<<10+1)).Require(t, http.StatusBadRequest)
		assert.JSONEq(t, own.Body, proxy.API(t, key, http.MethodPost, "fan/resolve", padded(1<<20+1)).Require(t, http.StatusBadRequest).Body)
	})

	t.Run("a body past the limit is refused in JSON", func(t *testing.T) {
		reply := proxy.Post(t, rig.Entrante, strings.Repeat(" ", 1<<20+1)).Require(t, http.StatusRequestEntityTooLarge)
		assert.Equal(t, "cuerpo_excedido", reply.Text("motivo"))
	})

	t.Run("the gateway sees the caller's address, whatever the caller claims", func(t *testing.T) {
		d.Restart(t, rig.Settings{"REPLICACION_IPS": "127.0.0.3"})
		for from, want := range map[string]int{"127.0.0.3": http.StatusOK, "127.0.0.2": http.StatusForbidden} {
			request := proxy.Signed(t, http.MethodGet, rig.Pendientes, nil)
			request.Header.Set("X-Forwarded-For", "127.0.0.3")
			dialer := net.Dialer{LocalAddr: &net.TCPAddr{IP: net.ParseIP(from)}}
			reply, err := (&http.Transport{DialContext: dialer.DialContext, DisableKeepAlives: true}).RoundTrip(request)
			require.NoError(t, err)
			reply.Body.Close()
			assert.Equal(t, want, reply.StatusCode, "from %s", from)
		}
	})

	t.Run("with Espejo down the sender retries, and a catalogue spares its breaker", func(t *testing.T) {
		d.Stop(t)
		assert.Equal(t, "interno", proxy.Post(t, rig.Entrante, rig.Reservation(t)).Require(t, http.StatusServiceUnavailable).Text("motivo"))
		assert.Equal(t, "interno", proxy.Get(t, rig.CatalogueEstado).Require(t, http.StatusServiceUnavailable).Text("motivo"))
		assert.Equal(t, "contencion", proxy.Post(t, rig.Aplicar, rig.Catalogue(t)).Require(t, http.StatusConflict).Text("motivo"))
	})

	t.Run("with Espejo down the API claims no more than is known", func(t *testing.T) {
		for want, reply := range map[*envelope.Error]rig.Reply{
			&envelope.ErrTechnical:   proxy.API(t, key, http.MethodGet, "catalogo", nil),
			&envelope.ErrUnknownFate: proxy.Book(t, key, "nginx-0002", rig.Booking(t)),
		} {
			assert.Equal(t, string(want.Progress.Main), reply.Require(t, want.Status).Text("progreso.principal"))
			assert.Contains(t, reply.Body, `"error":`+string(rig.Encode(t, want)))
			assert.Equal(t, "application/json", reply.Header.Get("Content-Type"))
		}
	})
}
