package outbox

import (
	"errors"
	"fmt"
	"strconv"
	"sync/atomic"
	"time"

	"github.com/gin-gonic/gin"
	"go.uber.org/zap"

	"github.com/espejo-replica/espejo/internal/clock"
	"github.com/espejo-replica/espejo/internal/database"
	"github.com/espejo-replica/espejo/internal/httpx"
	"github.com/espejo-replica/espejo/internal/incident"
	"github.com/espejo-replica/espejo/internal/peer"
	"github.com/espejo-replica/espejo/internal/portal"
	"github.com/espejo-replica/espejo/internal/wire"
	"github.com/espejo-replica/espejo/reservaciones/internal/history"
)

// What pendientes and veredicto take.
var (
	PollFields    = wire.Optional("wait", "limit")
	VerdictFields = verdictShape.Describe()
)

// Options is what an Outbox works with.
type Options struct {
	DB *database.DB
	// Reads is for the status, which must not wait behind work that waits for a lock.
	Reads     *database.DB
	Limits    func() portal.Limits
	Clock     clock.Clock
	Incidents incident.Reporter
	Journal   incident.Journal
	History   *history.Log
	Log       *zap.Logger
	// Lease is how long a mark that was handed out is kept from other polls.
	Lease time.Duration
	// Reverse tells whether the front desk can send snapshots, and so be a reservation's master.
	Reverse bool
	// Draining ends the waiting polls when it closes.
	Draining <-chan struct{}
}

// Outbox serves the front desk's polls and verdicts.
type Outbox struct {
	Options
	// lookout holds one token, the time of the next look for marks. Of the waiting polls only its
	// holder asks the database, so a thousand of them cost what one does.
	lookout chan time.Time
	woken   chan struct{}

	lastPoll atomic.Int64 // Unix seconds, in this process
	polled   chan struct{}

	witness witness
}

// New returns an outbox.
func New(options Options) *Outbox {
	o := &Outbox{Options: options, lookout: make(chan time.Time, 1), woken: make(chan struct{}, 1), polled: make(chan struct{}, 1)}
	o.lookout <- time.Time{}
	o.witness.log = options.Log
	return o
}

// Mount adds the outbox's routes.
func (o *Outbox) Mount(routes gin.IRouter) {
	wire.Pendientes.Mount(routes, httpx.Handle(func(c *gin.Context) (httpx.Reply[httpx.Rendered], error) {
		reply, err := o.poll(c.Request.Context(), peer.From(c.Request.Context()).Query)
		if refusal, _ := errors.AsType[httpx.Refusal](err); refusal.Incident != "" {
			o.Incidents.Report(incident.Report{
				Code: refusal.Incident, Subject: peer.Reservaciones, Cause: "pendientes", Message: "No se pudieron entregar las reservaciones pendientes. " + refusal.Message,
			})
		}
		return reply, err
	}))
	wire.Veredicto.Mount(routes, httpx.Handle(func(c *gin.Context) (httpx.Reply[settled], error) {
		return o.receive(c.Request.Context(), peer.From(c.Request.Context()).Body)
	}))
}

// Wake tells the waiting polls of this process that a mark was committed. It never blocks.
func (o *Outbox) Wake() { signal(o.woken) }

func signal(flag chan struct{}) {
	select {
	case flag <- struct{}{}:
	default:
	}
}

// about is an incident of a mark. Its message names the reservation, and then goes on with format.
func about(mark Mark, code incident.Code, cause, format string, args ...any) incident.Report {
	subject := strconv.Itoa(mark.ID)
	return incident.Report{
		Code: code, Subject: subject, Cause: cause,
		Message: fmt.Sprintf("Reservación %d del portal (marca %d): ", mark.ReservationID, mark.ID) + fmt.Sprintf(format, args...),
		Context: map[string]string{"idReplicacion": subject, "idReservacion": strconv.Itoa(mark.ReservationID)},
	}
}

// resolveError ends the E5 of a mark that is being closed for good, if it ever was in Error.
func (m Mark) resolveError(tx *database.Tx, journal incident.Journal) error {
	if m.State != Failed && !m.Message.Valid && m.Attempts <= 1 {
		return nil
	}
	return journal.Resolve(tx, incident.Clearance{Codes: []incident.Code{incident.ErrorVerdict}, Subject: strconv.Itoa(m.ID)})
}
