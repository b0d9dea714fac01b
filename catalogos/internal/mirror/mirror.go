// Package mirror keeps the portal's catalogue tables equal to the last good snapshot, and tells when they are not.
package mirror

import (
	"cmp"
	"context"
	"net/http"
	"sync/atomic"
	"time"

	"github.com/gin-gonic/gin"

	"github.com/espejo-replica/espejo/catalogos/internal/snapshot"
	"github.com/espejo-replica/espejo/internal/clock"
	"github.com/espejo-replica/espejo/internal/database"
	"github.com/espejo-replica/espejo/internal/httpx"
	"github.com/espejo-replica/espejo/internal/incident"
	"github.com/espejo-replica/espejo/internal/peer"
	"github.com/espejo-replica/espejo/internal/slots"
	"github.com/espejo-replica/espejo/internal/wire"
)

// largeBody is the size from which snapshots are worked on one at a time, to bound memory.
const largeBody = 1 << 20

var errContention = httpx.Refusal{
	Status: http.StatusConflict, Motivo: "contencion", Message: "Los catálogos están ocupados y no se escribió nada. Reintente.",
}

var errRefused = httpx.Refusal{Status: http.StatusUnprocessableEntity, Motivo: "rechazo_base"}

func refusedBy(rule database.Refusal) error {
	return errRefused.Sayf("La base de datos del portal no admite una fila: lo impide %s.", rule).With(struct {
		Rule string `json:"regla"`
	}{cmp.Or(rule.Name, rule.Kind)})
}

// Options are the channel's settings.
type Options struct {
	Rules snapshot.Rules
	// History is how many applied hashes the seal remembers.
	History  int
	LockWait time.Duration
}

// Mirror is the portal's copy of the catalogues.
type Mirror struct {
	db        *database.DB
	clock     clock.Clock
	incidents incident.Reporter
	journal   incident.Journal
	options   Options
	snapshots snapshot.Memo
	// These only ration connections and memory. The seal's row lock is what orders applies.
	writers, largeBodies *slots.Slots
	lastWindow           atomic.Int64
}

// New returns a mirror on a database whose tables are prepared.
func New(db *database.DB, now clock.Clock, incidents incident.Reporter, journal incident.Journal, options Options) *Mirror {
	return &Mirror{
		db: db, clock: now, incidents: incidents, journal: journal, options: options, snapshots: snapshot.Memo{Rules: options.Rules},
		// Applies that wait for a lock hold at most half of the connections, so reads go on.
		writers: slots.New(db.Connections()/2, options.LockWait, errContention), largeBodies: slots.New(1, options.LockWait, errContention),
	}
}

// Mount adds the channel's three routes.
func (m *Mirror) Mount(router gin.IRouter) {
	wire.Aplicar.Mount(router, m.rationMemory, httpx.Handle(m.serveApply))
	wire.Comparar.Mount(router, m.rationMemory, httpx.Handle(m.serveCompare))
	wire.CatalogoEstado.Mount(router, m.serveState)
}

func (m *Mirror) rationMemory(c *gin.Context) {
	ctx := c.Request.Context()
	if len(peer.From(ctx).Body) < largeBody {
		return
	}
	if err := m.largeBodies.Run(ctx, func() error { c.Next(); return nil }); err != nil {
		httpx.Fail(c, err)
	}
}

// readSnapshot checks the body of the request that ctx belongs to.
func (m *Mirror) readSnapshot(ctx context.Context) (*snapshot.Snapshot, error) {
	return m.snapshots.Read(peer.From(ctx).Body, m.clock.Now().Year())
}

// asContention gives a lock time-out or a deadlock the reply that a sender retries without alarm.
func asContention(err error) error {
	if database.Contended(err) {
		return errContention
	}
	return err
}
