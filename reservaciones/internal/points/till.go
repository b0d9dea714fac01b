package points

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"time"

	"github.com/gin-gonic/gin"

	"github.com/espejo-replica/espejo/internal/clock"
	"github.com/espejo-replica/espejo/internal/database"
	"github.com/espejo-replica/espejo/internal/envelope"
	"github.com/espejo-replica/espejo/internal/peer"
	"github.com/espejo-replica/espejo/reservaciones/internal/fields"
	"github.com/espejo-replica/espejo/reservaciones/internal/members"
)

const (
	maxFolio = 100
	maxFan   = 254 // the longest e-mail address
)

// Till serves the club's tills. They retry only 429 and 5xx, so a lock awaited too long is
// ERROR_TECNICO here, like any other fault, and never AGENDA_OCUPADA.
type Till struct {
	// Reads is for statements, which must hold up no sale.
	DB, Reads *database.DB
	Clock     clock.Clock
}

// Mount adds the routes under /api/v1.
func (t Till) Mount(api gin.IRouter) {
	api.POST("tx", handle(t.sell))
	api.POST("tx/devolucion", handle(t.refund))
	api.GET("puntos", t.serveStatement)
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

func (t Till) sell(ctx context.Context, request *peer.Request) (receipt, error) {
	body, err := fields.Parse(request.Body)
	if err != nil {
		return receipt{}, err
	}
	folio := body.Required("id_externo").Exact(maxFolio)
	if original, err := sales.original(t.DB.Read(ctx), request.Integration, folio); original.Repeat || err != nil {
		return original, err
	}
	number, amount := body.Required("fan").Text(maxFan), body.Required("importe").PrintedAmount()
	if err := body.Err(); err != nil {
		return receipt{}, err
	}
	member, err := members.ByNumber(t.DB.Read(ctx), number)
	if err != nil {
		return receipt{}, err
	}
	sold, err := t.credit(ctx, entry{
		Integration: &request.Integration, Folio: &folio, MemberID: member.ID, MemberNumber: member.Number, Amount: amount, Points: pointsFor(amount),
	})
	if errors.Is(err, errFolioUsed) {
		return sales.original(t.DB.Read(ctx), request.Integration, folio)
	}
	sold.Fan = newFan(member.Number, member.Email)
	return sold, err
}

// keyed is the query for an entry by its till's key. Sales and refunds each have their own keys.
// Every till sale runs it, and hand-written SQL measurably spares them gorm's cost.
type keyed string

const (
	receiptQuery = `SELECT p.tx, p.membresiaNo, m.membresiaCorreo, COALESCE(s.saldo, 0) FROM espejo_puntos p
		LEFT JOIN espejo_saldos s ON s.idMembresia = p.idMembresia LEFT JOIN wd_membresia m ON m.idMembresia = p.idMembresia`
	sales   keyed = receiptQuery + " WHERE p.integracion = ? AND p.idExterno = ?"
	refunds keyed = receiptQuery + " JOIN espejo_correcciones c ON c.tx = p.tx WHERE c.integracion = ? AND c.idExterno = ?"
)

// original answers a repeat. If the key is new, its Repeat is false.
func (k keyed) original(tx *database.Tx, integration, folio string) (found receipt, err error) {
	var number string
	var email sql.NullString
	err = database.Each(tx, string(k), []any{integration, folio}, []any{&found.Tx, &number, &email, &found.Balance},
		func() { found.Repeat, found.Fan = true, newFan(number, email) })
	if err != nil {
		return receipt{}, fmt.Errorf("look the till's key up: %w", err)
	}
	return found, nil
}

func (t Till) credit(ctx context.Context, sale entry) (sold receipt, err error) {
	err = t.DB.Write(ctx, func(tx *database.Tx) error {
		before, err := lockBalance(tx, sale.MemberID)
		if err != nil {
			return err
		}
		sold.Points, sold.Balance = sale.Points, before+sale.Points
		sold.Tx, err = sale.appendTo(tx)
		return err
	})
	return sold, err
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
