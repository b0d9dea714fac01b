package points

import (
	"context"
	"database/sql"
	"errors"
	"time"

	"github.com/gin-gonic/gin"

	"github.com/espejo-replica/espejo/internal/clock"
	"github.com/espejo-replica/espejo/internal/database"
	"github.com/espejo-replica/espejo/internal/envelope"
	"github.com/espejo-replica/espejo/internal/incident"
	"github.com/espejo-replica/espejo/internal/money"
	"github.com/espejo-replica/espejo/internal/peer"
	"github.com/espejo-replica/espejo/reservaciones/internal/fields"
	"github.com/espejo-replica/espejo/reservaciones/internal/members"
)

const (
	maxFolio = 100
	maxFan   = 254 // the longest e-mail address
	// largestSale keeps a bar code that was typed as the amount from becoming points.
	largestSale money.Cents = 10_000_000_00
)

// Till serves the club's tills. They retry only 429 and 5xx, so a lock awaited too long is
// ERROR_TECNICO here, like any other fault, and never AGENDA_OCUPADA.
type Till struct {
	// Reads is for statements, which must hold up no sale.
	DB, Reads *database.DB
	Clock     clock.Clock
	Incidents incident.Reporter
}

// Mount adds the routes under /api/v1. The statement goes to reads.
func (t Till) Mount(api, reads gin.IRouter) {
	api.POST("tx", handle(t.sell))
	api.POST("tx/devolucion", handle(t.refund))
	api.POST("tx/canje", handle(t.spend))
	reads.GET("puntos", t.serveStatement)
	api.POST("fan/resolve", handle(t.resolve))
	api.GET("ping", handle(t.ping))
}

func handle[Data any](serve func(context.Context, *peer.Request) (Data, error)) gin.HandlerFunc {
	return func(c *gin.Context) {
		ctx := c.Request.Context()
		data, err := serve(ctx, peer.From(ctx))
		if err != nil {
			envelope.Fail(c, err)
			return
		}
		envelope.SucceedTill(c, data)
	}
}

type account struct {
	Balance int64 `json:"saldo"`
	Fan     fan   `json:"fan"`
}

type fan struct {
	Number string  `json:"id"`
	Email  *string `json:"correo"`
}

func newFan(number string, email sql.NullString) fan {
	if email.String == "" {
		return fan{Number: number}
	}
	return fan{number, &email.String}
}

type receipt struct {
	Repeat bool  `json:"duplicado"`
	Tx     int   `json:"tx"`
	Points int64 `json:"puntos_otorgados"`
	account
}

func (t Till) resolve(ctx context.Context, request *peer.Request) (account, error) {
	body, err := fields.Parse(request.Body)
	if err != nil {
		return account{}, err
	}
	field := body.Required("fan")
	wanted := field.Text(maxFan)
	if err := body.Err(); err != nil {
		return account{}, err
	}
	member, err := members.ByNumberOrEmail(t.DB.Read(ctx), wanted)
	if errors.Is(err, members.ErrSharedEmail) {
		field.Refuse(envelope.FieldAmbiguous, "Varias membresías comparten ese correo. Use el número de membresía.")
		return account{}, body.Err()
	} else if err != nil {
		return account{}, err
	}
	var held balance
	err = t.DB.Read(ctx).Find(&held, "idMembresia = ?", member.ID).Error
	return account{held.Points, newFan(member.Number, member.Email)}, err
}

type pong struct {
	Integration string `json:"integracion"`
	Time        string `json:"hora"`
}

func (t Till) ping(_ context.Context, request *peer.Request) (pong, error) {
	return pong{request.Integration, t.Clock.Now().Format(time.RFC3339)}, nil
}
