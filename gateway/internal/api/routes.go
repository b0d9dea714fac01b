package api

import (
	"net/http"
	"strings"

	"github.com/gin-gonic/gin"

	"github.com/espejo-replica/espejo/gateway/internal/keys"
	"github.com/espejo-replica/espejo/internal/envelope"
	"github.com/espejo-replica/espejo/internal/httpx"
)

const prefix = "/api/v1"

type route struct {
	method, path string
	scope        keys.Scope // empty: any key
	writes       bool       // if the engine is lost midway, its fate is unknown
	keyed        bool       // needs an Idempotency-Key
	bare         bool       // a POST that may have no body
	polls        bool       // a long poll
}

var routes = []route{
	{method: http.MethodGet, path: "/catalogo", scope: keys.Catalogue},
	{method: http.MethodGet, path: "/disponibilidad", scope: keys.Catalogue},
	{method: http.MethodGet, path: "/calendario", scope: keys.Catalogue},
	{method: http.MethodPost, path: "/cotizaciones", scope: keys.Catalogue},
	{method: http.MethodPost, path: "/reservaciones", scope: keys.Bookings, writes: true, keyed: true},
	{method: http.MethodGet, path: "/reservaciones", scope: keys.Bookings},
	{method: http.MethodGet, path: "/reservaciones/:id", scope: keys.Bookings},
	{method: http.MethodPost, path: "/reservaciones/:id/cancelar", scope: keys.Bookings, writes: true, bare: true},
	{method: http.MethodPost, path: "/reservaciones/:id/pago", scope: keys.Payments, writes: true, keyed: true},
	{method: http.MethodPost, path: "/reservaciones/:id/reembolsos", scope: keys.Payments, writes: true, keyed: true},
	{method: http.MethodPost, path: "/reservaciones/:id/solicitudes", scope: keys.Bookings, writes: true, keyed: true},
	{method: http.MethodPost, path: "/reservaciones/:id/cotizacion", scope: keys.Bookings},
	{method: http.MethodGet, path: "/socios/:membresiaNo", scope: keys.Members},
	{method: http.MethodGet, path: "/eventos", scope: keys.Bookings, polls: true},
	{method: http.MethodGet, path: "/puntos", scope: keys.Members},
	{method: http.MethodPost, path: "/tx", scope: keys.Till, writes: true},
	{method: http.MethodPost, path: "/tx/devolucion", scope: keys.Till, writes: true},
	{method: http.MethodPost, path: "/tx/canje", scope: keys.Till, writes: true},
	{method: http.MethodPost, path: "/fan/resolve", scope: keys.Till},
	{method: http.MethodGet, path: "/ping"},
}

// Mount adds the API's routes.
func (d *Door) Mount(router *gin.Engine) {
	paths := map[string]bool{}
	for _, each := range routes {
		router.Handle(each.method, prefix+each.path, func(c *gin.Context) { d.serve(c, &each) })
		paths[prefix+each.path] = true
	}
	for path := range paths {
		router.OPTIONS(path, d.preflight)
	}
	answerTheRest(router, func(c *gin.Context) {
		d.share(c, true)
		envelope.Fail(c, envelope.ErrNoRoute)
	})
}

// MountDisabled answers for an API that is switched off.
func MountDisabled(router *gin.Engine) {
	answerTheRest(router, func(c *gin.Context) { envelope.Fail(c, envelope.ErrDisabled) })
}

// answerTheRest has refuse answer whatever is no route under the API's prefix.
func answerTheRest(router *gin.Engine, refuse gin.HandlerFunc) {
	or := func(elsewhere httpx.Refusal) gin.HandlerFunc {
		return func(c *gin.Context) {
			if path := c.Request.URL.Path; path == prefix || strings.HasPrefix(path, prefix+"/") {
				refuse(c)
				return
			}
			httpx.Fail(c, elsewhere)
		}
	}
	router.NoRoute(or(httpx.ErrNotFound))
	router.NoMethod(or(httpx.ErrMethod))
}
