// Package wire defines the replication protocol's routes, for the gateway, the services and doctor.
package wire

import (
	"net/http"

	"github.com/gin-gonic/gin"

	"github.com/espejo-replica/espejo/internal/peer"
)

// The settings that switch routes on.
const (
	ReverseSwitch   = "REPLICACION_INVERSA_HABILITADA"
	CatalogueSwitch = "REPLICACION_CATALOGOS_HABILITADA"
	MembersSwitch   = "REPLICACION_MEMBRESIAS_HABILITADA"
)

// Route is one of the routes of docs/gateway.md.
type Route struct {
	Method, Path string
	// Service is the peer that answers it.
	Service string
	// SignsBody is the signature's mode cuerpo; the others sign the path.
	SignsBody bool
	// Switch is the setting without which the route does not exist, or empty.
	Switch string
}

var (
	Pendientes     = Route{http.MethodGet, "/reservaciones/replicacion/pendientes", peer.Reservaciones, false, ""}
	Veredicto      = Route{http.MethodPost, "/reservaciones/replicacion/veredicto", peer.Reservaciones, false, ""}
	Entrante       = Route{http.MethodPost, "/reservaciones/replicacion/entrante", peer.Reservaciones, true, ReverseSwitch}
	Estado         = Route{http.MethodGet, "/reservaciones/replicacion/estado", peer.Reservaciones, false, ReverseSwitch}
	Membresias     = Route{http.MethodPost, "/reservaciones/replicacion/membresias", peer.Reservaciones, true, MembersSwitch}
	Agente         = Route{http.MethodPost, "/reservaciones/replicacion/agente", peer.Reservaciones, true, ""}
	Inventario     = Route{http.MethodGet, "/reservaciones/replicacion/inventario", peer.Reservaciones, false, ""}
	Aplicar        = Route{http.MethodPost, "/reservaciones/catalogo/aplicar", peer.Catalogos, true, CatalogueSwitch}
	Comparar       = Route{http.MethodPost, "/reservaciones/catalogo/comparar", peer.Catalogos, true, CatalogueSwitch}
	CatalogoEstado = Route{http.MethodGet, "/reservaciones/catalogo/estado", peer.Catalogos, false, CatalogueSwitch}
	Incidencias    = Route{http.MethodPost, "/reservaciones/monitor/incidencias", peer.Monitor, true, ""}

	Routes = []Route{Pendientes, Veredicto, Entrante, Estado, Membresias, Agente, Inventario, Aplicar, Comparar, CatalogoEstado, Incidencias}
)

// Mount adds the route to a router.
func (r Route) Mount(router gin.IRoutes, handlers ...gin.HandlerFunc) {
	router.Handle(r.Method, r.Path, handlers...)
}
