package e2e

import (
	"crypto/rand"
	"io"
	"net/http"
	"net/http/httptest"
	"regexp"
	"strconv"
	"strings"
	"testing"

	"github.com/gin-gonic/gin"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.uber.org/fx"

	"github.com/espejo-replica/espejo/gateway"
	"github.com/espejo-replica/espejo/internal/app"
	"github.com/espejo-replica/espejo/internal/app/apptest"
	"github.com/espejo-replica/espejo/internal/dbtest"
	"github.com/espejo-replica/espejo/internal/envelope"
	"github.com/espejo-replica/espejo/internal/httpx"
	"github.com/espejo-replica/espejo/internal/settings"
	"github.com/espejo-replica/espejo/tests/rig"
)

func TestOpenAPIListsTheGatewaysRoutesAndTheCodes(t *testing.T) {
	t.Parallel()
	var served, documented []string
	service := gateway.Service()
	service.Wiring = app.Wire(func(config gateway.Config) fx.Option {
		return fx.Options(gateway.Module(config), fx.Invoke(func(router *gin.Engine) {
			for _, route := range router.Routes() {
				if route.Method != http.MethodOptions {
					served = append(served, route.Method+" "+regexp.MustCompile(`:(\w+)`).ReplaceAllString(route.Path, "{$1}"))
				}
			}
		}))
	})
	apptest.Start(t, settings.Source{{"REPLICACION_MEMBRESIAS_HABILITADA": "true"}, rig.Defaults(), dbtest.SQLite(t).Settings}, nil, service)
	document := rig.HTTP.Transport.(*conformance).document
	for path, item := range document.Paths.Map() {
		for method := range item.Operations() {
			documented = append(documented, method+" "+path)
		}
	}
	assert.ElementsMatch(t, served, documented)

	var codes []any
	for _, row := range envelope.Table() {
		codes = append(codes, row.Code)
	}
	listed := document.Components.Schemas["Error"].Value.Properties["codigo"].Value.Enum
	assert.Subset(t, listed, codes)
	assert.Subset(t, codes, listed)
}

// Each documented operation succeeds once here, under the check that TestMain puts on every call.
func TestEveryOperationFitsOpenAPI(t *testing.T) {
	t.Parallel()
	d := rig.Start(t, rig.Together, dbtest.SQLite(t).WithPortal(t))
	key := d.Key(t, "sitio", "--scopes", "catalogo,reservaciones,pagos,tx,socios")
	api := func(method, route string, body any) {
		d.API(t, key, method, route, body, "Idempotency-Key", rand.Text()).Require(t, 200)
	}
	d.Get(t, rig.CatalogueEstado).Require(t, 200)
	for _, route := range []string{rig.Comparar, rig.Aplicar, rig.Aplicar} {
		d.Post(t, route, rig.Catalogue(t)).Require(t, 200)
	}
	d.Get(t, rig.CatalogueEstado).Require(t, 200)
	api("GET", "catalogo", nil)
	api("GET", "disponibilidad?llegada="+rig.Day("03-12")+"&salida="+rig.Day("03-15")+"&idTipoHabitacion=1", nil)
	api("POST", "cotizaciones", rig.Booking(t).Delete("membresiaNo"))
	api("POST", "reservaciones", rig.Booking(t).Set("pagoEnLinea", true))
	api("POST", "reservaciones/1/pago", rig.Doc{"referencia": "ch_1", "importe": "9270.00", "estado": "CONFIRMADO"})
	d.Post(t, rig.Veredicto, rig.Verdict(d.Get(t, rig.Pendientes+"?wait=1&limit=5").Require(t, 200), 0, 500123)).Require(t, 200)
	api("GET", "reservaciones/1", nil)
	api("GET", "socios/1001", nil)
	api("POST", "reservaciones/1/cotizacion", rig.Doc{"llegada": rig.Day("03-19"), "salida": rig.Day("03-21")})
	api("POST", "reservaciones/1/solicitudes", rig.Doc{"tipo": "CAMBIAR", "llegada": rig.Day("03-19"), "salida": rig.Day("03-21")})
	api("GET", "calendario?desde="+rig.Day("12-30")+"&hasta="+strconv.Itoa(rig.Year+1)+"-01-02", nil)
	d.Book(t, key, `"otra-reserva"`, rig.Booking(t).Set("pagoEnLinea", true).Set("apartarMinutos", 5).Set("beneficiario", "Ana")).Require(t, 200)
	api("POST", "reservaciones/2/cancelar", nil)
	d.Post(t, rig.Entrante, rig.Reservation(t)).Require(t, 200)
	asPHPSendsIt := rig.Reservation(t).Set("replicaVersion", 9).Set("habitaciones.0.reservacionHabitacionNoMenores", nil)
	for _, list := range []string{"habitaciones.0.paquetes", "habitaciones.0.extras", "habitaciones"} {
		asPHPSendsIt.Set(list, map[string]any{"2": asPHPSendsIt.Get(list + ".0")})
	}
	d.Post(t, rig.Entrante, asPHPSendsIt).Require(t, 200)
	require.Equal(t, 1, d.Get(t, rig.Estado+"?ids=500123,7").Require(t, 200).Len("data.items"))
	api("POST", "tx", rig.Doc{"id_externo": 9001, "fan": "1001", "importe": "$1,500.50"})
	api("POST", "tx/devolucion", rig.Doc{"id_externo": "D-1", "venta": 9001, "importe": 500.75})
	api("GET", "puntos?membresiaNo=1001", nil)
	api("GET", "reservaciones?membresiaNo=1001&limite=2", nil)
	api("GET", "eventos?wait=1", nil)
	api("POST", "fan/resolve", rig.Doc{"fan": 1001})
	api("GET", "ping", nil)
	d.Post(t, rig.Incidencias, rig.Doc{"codigo": "R2", "mensaje": "Sin respuesta"}).Require(t, 202)
}

func TestWhatBreaksOpenAPIIsCaught(t *testing.T) {
	t.Parallel()
	const (
		account = `{"ok": true, "data": {"saldo": 7, "fan": {"id": "1001", "correo": null}}}`
		refusal = `{"success": false, "code": 422, "motivo": "contrato", "message": "…", "errors": {}}`
		resolve = "/api/v1/fan/resolve"
	)
	for name, exchange := range map[string]struct {
		path, request string
		status        int
		reply, breach string
	}{
		"a good exchange":             {resolve, `{"fan": 1}`, 200, account, ""},
		"a bad request, refused":      {rig.Entrante, `{`, 422, refusal, ""},
		"an unknown route, refused":   {"/api/v1/otra", `{}`, 404, refusal, ""},
		"a bad request, accepted":     {resolve, `{}`, 200, account, `"fan" is missing`},
		"an unknown route, served":    {"/api/v1/otra", `{}`, 200, account, "no matching operation"},
		"a field of another type":     {resolve, `{"fan": 1}`, 200, strings.Replace(account, "7", `"7"`, 1), "saldo"},
		"an undocumented field":       {resolve, `{"fan": 1}`, 200, strings.Replace(account, "null", `null, "nombre": ""`, 1), "nombre"},
		"an undocumented status":      {rig.Entrante, `{}`, 400, refusal, "status is not supported"},
		"a motivo of another status":  {rig.Entrante, `{}`, 409, refusal, "motivo"},
		"a refusal of the wrong kind": {resolve, `{}`, 400, refusal, "doesn't match schema"},
	} {
		t.Run(name, func(t *testing.T) {
			server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
				w.Header().Set("Content-Type", "application/json")
				w.Header().Set(httpx.RequestIDHeader, "1")
				w.WriteHeader(exchange.status)
				_, _ = io.WriteString(w, exchange.reply)
			}))
			defer server.Close()
			shared := rig.HTTP.Transport.(*conformance)
			own := &conformance{next: shared.next, document: shared.document, router: shared.router}
			response, err := own.RoundTrip(rig.Client{URL: server.URL}.Request(t, http.MethodPost, exchange.path, exchange.request))
			if exchange.breach == "" {
				require.NoError(t, err)
				require.NoError(t, response.Body.Close())
				return
			}
			require.Error(t, err)
			_, reason, _ := strings.Cut(err.Error(), "breaks docs/openapi.yaml")
			assert.Contains(t, reason, exchange.breach)
			assert.NotNil(t, own.first.Load())
		})
	}
}
