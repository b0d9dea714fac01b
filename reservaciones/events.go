package reservaciones

import (
	"context"
	"errors"
	"net/url"
	"strconv"
	"time"

	"github.com/gin-gonic/gin"
	"gorm.io/gorm"

	"github.com/espejo-replica/espejo/internal/app"
	"github.com/espejo-replica/espejo/internal/database"
	"github.com/espejo-replica/espejo/internal/envelope"
	"github.com/espejo-replica/espejo/internal/peer"
	"github.com/espejo-replica/espejo/reservaciones/internal/history"
	"github.com/espejo-replica/espejo/reservaciones/internal/sales"
)

const (
	longestEventWait = 30 // seconds
	defaultEvents    = 50
	mostEvents       = 200
)

// events answers GET eventos.
type events struct {
	feed  *history.Feed
	reads *database.DB
}

func serveEvents(log *history.Log, writes replication, reads *database.DB, routes app.Routes, draining app.Draining) {
	e := events{history.NewFeed(log, writes, reads, draining), reads}
	routes.Group(apiPrefix).GET("eventos", func(c *gin.Context) {
		page, err := e.read(c.Request.Context())
		if err != nil {
			envelope.Fail(c, err)
			return
		}
		envelope.Succeed(c, envelope.Progress{Main: envelope.Consulted}, false, page)
	})
}

func (e events) read(ctx context.Context) (history.Page, error) {
	request := peer.From(ctx)
	query, err := parseEventQuery(request.Query)
	if err != nil {
		return history.Page{}, err
	}
	if !request.Caller.AllMembers {
		query.Only = gorm.Expr(sales.OwnedBy(e.reads.Read(ctx), "h.idReservacion"), request.Integration)
	}
	page, err := e.feed.Read(ctx, query)
	switch {
	case errors.Is(err, history.ErrBadCursor):
		err = envelope.ErrBadQuery.Sayf("despues debe ser el cursor de una respuesta anterior.")
	case errors.Is(err, history.ErrOvertaken):
		err = envelope.ErrBadQuery.Sayf("El cursor ya no es válido: el historial se depuró o se restauró. Consulte de nuevo las reservaciones y empiece sin cursor.")
	}
	return page, err
}

func parseEventQuery(raw string) (history.Query, error) {
	values, err := url.ParseQuery(raw)
	if err != nil {
		return history.Query{}, envelope.ErrBadQuery.Sayf("La consulta está mal escrita.")
	}
	capped := func(name string, absent, least, most int) int {
		if values.Get(name) == "" {
			return absent
		}
		value, fault := strconv.Atoi(values.Get(name))
		if fault != nil || value < least {
			err = envelope.ErrBadQuery.Sayf("%s debe ser un entero de %d a %d.", name, least, most)
		}
		return min(value, most)
	}
	query := history.Query{
		After: values.Get("despues"), Limit: capped("limite", defaultEvents, 1, mostEvents),
		Wait: time.Duration(capped("wait", 0, 0, longestEventWait)) * time.Second,
	}
	return query, err
}
