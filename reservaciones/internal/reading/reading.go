// Package reading rations the member API's reads, so that they never queue in front of a sale, a payment or the front desk.
package reading

import (
	"context"
	"time"

	"github.com/gin-gonic/gin"

	"github.com/espejo-replica/espejo/internal/database"
	"github.com/espejo-replica/espejo/internal/envelope"
	"github.com/espejo-replica/espejo/internal/peer"
	"github.com/espejo-replica/espejo/internal/slots"
)

// patience is how long a read waits for its turn before it is shed.
const patience = 2 * time.Second

var errShed = envelope.ErrRate.Sayf("Hay demasiadas consultas en este momento. Reintente en unos segundos.")

// Ration leaves one connection of the reads' pool to all other work. Public keys, which anybody has, get one of the rest at most.
type Ration struct{ all, public *slots.Slots }

// NewRation returns the ration of a pool.
func NewRation(reads *database.DB) *Ration {
	return &Ration{slots.New(reads.Connections()-1, patience, errShed), slots.New(1, patience, errShed)}
}

// Run runs a request's read in its turn.
func (r *Ration) Run(ctx context.Context, read func() error) error {
	if peer.From(ctx).Caller.Public {
		return r.public.Run(ctx, func() error { return r.all.Run(ctx, read) })
	}
	return r.all.Run(ctx, read)
}

// Admit is Run as the middleware of a route that only reads.
func (r *Ration) Admit(c *gin.Context) {
	if err := r.Run(c.Request.Context(), func() error { c.Next(); return nil }); err != nil {
		envelope.Fail(c, err)
		c.Abort()
	}
}
