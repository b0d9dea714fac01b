// Package inbound is the channel from the front desk: it applies snapshots of reservations, at once or
// after they were held, tells what was applied, and has the operator's tools for when the two sides disagree.
package inbound

import (
	"errors"
	"net/http"
	"sync/atomic"

	"github.com/gin-gonic/gin"

	"github.com/espejo-replica/espejo/internal/clock"
	"github.com/espejo-replica/espejo/internal/database"
	"github.com/espejo-replica/espejo/internal/httpx"
	"github.com/espejo-replica/espejo/internal/incident"
	"github.com/espejo-replica/espejo/internal/peer"
	"github.com/espejo-replica/espejo/internal/portal"
	"github.com/espejo-replica/espejo/internal/wire"
	"github.com/espejo-replica/espejo/reservaciones/internal/history"
)

var (
	errUnknownMember    = httpx.Refusal{Status: http.StatusUnprocessableEntity, Motivo: "membresia_no_localizada", Incident: incident.UnknownMember}
	errPortalIsMaster   = httpx.Refusal{Status: http.StatusConflict, Motivo: "maestria_portal"}
	errObsolete         = httpx.Refusal{Status: http.StatusConflict, Motivo: "version_obsoleta", Message: "El portal ya tiene esta versión o una posterior."}
	errOtherMember      = httpx.Refusal{Status: http.StatusUnprocessableEntity, Motivo: "membresia_distinta", Incident: incident.OtherMember}
	errUnknownCatalogue = httpx.Refusal{Status: http.StatusUnprocessableEntity, Motivo: "catalogo_desconocido", Incident: incident.UnknownCatalogue}
	errDatabaseRefused  = httpx.Refusal{Status: http.StatusUnprocessableEntity, Motivo: "rechazo_base", Incident: incident.DatabaseRefused}
)

// What entrante and estado take.
var (
	SnapshotFields = snapshotShape.Describe()
	StateFields    = wire.Required("ids")
)

// Channel serves entrante and estado.
type Channel struct {
	DB        *database.DB
	Limits    func() portal.Limits
	Clock     clock.Clock
	Incidents incident.Reporter
	Journal   incident.Journal
	History   *history.Log
	// On is REPLICACION_INVERSA_HABILITADA. While it is off, not even a person may apply a snapshot.
	On bool

	// resending is set while the last snapshot was obsolete. Those come in runs, when the desk sends everything again.
	resending atomic.Bool
	convoy    convoy
}

// Mount adds the channel's routes.
func (ch *Channel) Mount(routes gin.IRouter) {
	wire.Entrante.Mount(routes, httpx.Handle(func(c *gin.Context) (httpx.Reply[applied], error) {
		reply, err := ch.receive(c.Request.Context(), peer.From(c.Request.Context()).Body)
		if errors.Is(err, errNotHeld) { // whatever the fault, the sender must keep the snapshot
			httpx.Fault(c, err)
			err = httpx.ErrUnavailable
		}
		return reply, err
	}))
	wire.Estado.Mount(routes, httpx.Handle(func(c *gin.Context) (httpx.Reply[httpx.Rendered], error) {
		return ch.tellStates(c.Request.Context(), peer.From(c.Request.Context()).Query)
	}))
}
