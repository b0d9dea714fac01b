// Package booking is the engine of the member API: catalogue, availability, quote, and a booking's whole life.
package booking

import (
	"context"
	"fmt"
	"strconv"
	"time"

	"github.com/gin-gonic/gin"

	"github.com/espejo-replica/espejo/internal/clock"
	"github.com/espejo-replica/espejo/internal/database"
	"github.com/espejo-replica/espejo/internal/envelope"
	"github.com/espejo-replica/espejo/internal/httpx"
	"github.com/espejo-replica/espejo/internal/incident"
	"github.com/espejo-replica/espejo/internal/peer"
	"github.com/espejo-replica/espejo/internal/portal"
	"github.com/espejo-replica/espejo/internal/slots"
	"github.com/espejo-replica/espejo/reservaciones/internal/history"
	"github.com/espejo-replica/espejo/reservaciones/internal/requests"
)

// Options are what an Engine works with.
type Options struct {
	// Writes and Reads are two pools, so that sales that wait for a lock hold up no read.
	Writes, Reads *database.DB
	// LockWait is that of the pool Writes.
	LockWait time.Duration

	Limits    func() portal.Limits
	Clock     clock.Clock
	Incidents incident.Reporter
	Journal   incident.Journal
	History   *history.Log
	Requests  *requests.Inbox
	// Wake tells the waiting polls of a new mark.
	Wake func()

	// WhatsApp lists the room types that are not booked here.
	WhatsApp []int
	// PackagePrice is PerNight, PerStay, or empty if packages are not sold.
	PackagePrice string
	// LeastDeposit is a percentage of the total, or 0 if the club takes no deposits.
	LeastDeposit int
	LongestHold  time.Duration
}

// Engine serves the booking routes.
type Engine struct {
	Options
	writers *slots.Slots // one slot for each connection of Writes
}

// New returns an engine.
func New(options Options) *Engine {
	return &Engine{Options: options, writers: slots.New(options.Writes.Connections(), options.LockWait, envelope.ErrBusy)}
}

// Mount adds the routes under /api/v1. Those that only read go to reads.
func (e *Engine) Mount(api, reads gin.IRouter) {
	reads.GET("catalogo", consult(e, e.list))
	reads.GET("disponibilidad", consult(e, e.availability))
	reads.GET("calendario", consult(e, e.calendar))
	reads.POST("cotizaciones", consult(e, e.quote))
	reads.GET("reservaciones", consult(e, e.mine))
	reads.GET("reservaciones/:id", e.answer(e.read))
	reads.POST("reservaciones/:id/cotizacion", func(c *gin.Context) {
		consult(e, func(ctx context.Context, request *peer.Request) (changeQuote, error) {
			return e.quoteChange(ctx, call{request, bookingID(c.Param("id"))})
		})(c)
	})
	api.POST("reservaciones", e.answer(e.book))
	api.POST("reservaciones/:id/cancelar", e.answer(e.cancel))
	api.POST("reservaciones/:id/pago", e.answer(e.pay))
	api.POST("reservaciones/:id/reembolsos", e.answer(e.refund))
	api.POST("reservaciones/:id/solicitudes", e.answer(e.request))
}

// consult adapts a route that stores nothing, and whose refusals raise no incident.
func consult[Data any](e *Engine, serve func(context.Context, *peer.Request) (Data, error)) gin.HandlerFunc {
	return func(c *gin.Context) {
		ctx := c.Request.Context()
		data, err := serve(ctx, peer.From(ctx))
		if err != nil {
			e.fail(c, err)
			return
		}
		envelope.Succeed(c, envelope.Progress{Main: envelope.Consulted}, false, data)
	}
}

// call is a request about one booking. Its booking is 0 unless the path names one that could exist.
type call struct {
	*peer.Request
	booking int
}

func (c call) actor() history.Actor { return history.Actor(c.Caller.Name) }

func bookingID(text string) int {
	id, err := strconv.ParseUint(text, 10, 31)
	if err != nil {
		return 0
	}
	return int(id)
}

// answer adapts a route whose reply is a booking.
func (e *Engine) answer(serve func(context.Context, call) (view, error)) gin.HandlerFunc {
	return func(c *gin.Context) {
		ctx := c.Request.Context()
		booking, err := serve(ctx, call{peer.From(ctx), bookingID(c.Param("id"))})
		if err != nil {
			e.askForReview(ctx, err)
			e.fail(c, err)
			return
		}
		envelope.Succeed(c, booking.progress, booking.needsReview, booking)
	}
}

func (e *Engine) fail(c *gin.Context, err error) {
	if database.Contended(err) {
		err = envelope.ErrBusy
	}
	if rule, refused := database.RefusalOf(err); refused {
		httpx.CallersFault(c, err) // this report stands for the router's, which could not name the rule
		request := httpx.RequestID(c.Request.Context())
		e.Incidents.Tell(c.Request.Context(), incident.Report{
			Code: incident.Unexpected, Subject: peer.Reservaciones, Cause: c.FullPath() + ": " + rule.String(),
			Message: fmt.Sprintf("La base del portal rehusó una operación de la API por %s, y no se guardó nada. Reintentar no sirve mientras siga así. "+
				"El detalle está en el registro, con el id %s.", rule, request),
			Context: map[string]string{"solicitud": request, "regla": rule.Name},
		})
		err = envelope.ErrRule
	}
	envelope.Fail(c, err)
}

// write runs a transaction. A member is told that the agenda is busy only after a whole LockWait:
// neither for a deadlock, nor after queueing for longer behind others who wait.
func (e *Engine) write(ctx context.Context, work func(tx *database.Tx) error) error {
	deadline := time.Now().Add(e.LockWait)
	return e.writers.Run(ctx, func() error {
		for {
			err := e.Writes.Write(ctx, work)
			if !database.Contended(err) {
				return err
			}
			if time.Now().After(deadline) {
				return envelope.ErrBusy
			}
		}
	})
}
