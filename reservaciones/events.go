package reservaciones

import (
	"cmp"
	"context"
	"errors"
	"strconv"
	"time"

	"github.com/gin-gonic/gin"
	"gorm.io/gorm"

	"github.com/espejo-replica/espejo/internal/app"
	"github.com/espejo-replica/espejo/internal/database"
	"github.com/espejo-replica/espejo/internal/envelope"
	"github.com/espejo-replica/espejo/internal/peer"
	"github.com/espejo-replica/espejo/reservaciones/internal/fields"
	"github.com/espejo-replica/espejo/reservaciones/internal/history"
	"github.com/espejo-replica/espejo/reservaciones/internal/reading"
	"github.com/espejo-replica/espejo/reservaciones/internal/sales"
)

const longestEventWait = 30 // seconds

// events answers GET eventos.
type events struct {
	feed   *history.Feed
	ration *reading.Ration
}

func serveEvents(log *history.Log, writes replication, reads *database.DB, routes app.Routes, ration *reading.Ration, draining app.Draining) {
	e := events{history.NewFeed(log, writes, reads, draining), ration}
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
		query.Only = gorm.Expr(sales.OwnedBy("h.idReservacion"), request.Integration)
		query.Viewer = request.Integration
	}
	query.Turn = e.ration.Run
	page, err := e.feed.Read(ctx, query)
	switch {
	case errors.Is(err, history.ErrBadCursor):
		err = fields.ErrBadCursor
	case errors.Is(err, history.ErrOvertaken):
		err = envelope.ErrBadQuery.Sayf("El cursor ya no es válido: el historial se depuró o se restauró. Consulte de nuevo las reservaciones y empiece sin cursor.")
	}
	return page, err
}

func parseEventQuery(raw string) (history.Query, error) {
	asked, err := fields.ParsePage(raw)
	wait, unread := strconv.Atoi(cmp.Or(asked.Get("wait"), "0"))
	if unread != nil || wait < 0 {
		err = envelope.ErrBadQuery.Sayf("wait debe ser un entero de 0 a %d.", longestEventWait)
	}
	return history.Query{After: asked.After, Limit: min(asked.Limit, fields.LongestPage), Wait: time.Duration(min(wait, longestEventWait)) * time.Second}, err
}
