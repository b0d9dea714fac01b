package points

import (
	"context"
	"database/sql"
	"errors"
	"fmt"

	"github.com/espejo-replica/espejo/internal/database"
	"github.com/espejo-replica/espejo/internal/incident"
	"github.com/espejo-replica/espejo/internal/money"
	"github.com/espejo-replica/espejo/internal/peer"
	"github.com/espejo-replica/espejo/reservaciones/internal/fields"
	"github.com/espejo-replica/espejo/reservaciones/internal/store"
)

// keyed is the query for an entry by its till's key. Sales, refunds and redemptions each have their own keys.
// Every till sale runs it, and hand-written SQL measurably spares them gorm's cost.
type keyed string

const (
	receiptQuery = `SELECT p.tx, p.membresiaNo, p.importe, p.puntos, COALESCE(m.membresiaNo, p.membresiaNo), m.membresiaCorreo, COALESCE(s.saldo, 0)
		FROM espejo_puntos p LEFT JOIN espejo_saldos s ON s.idMembresia = p.idMembresia LEFT JOIN wd_membresia m ON m.idMembresia = p.idMembresia`
	sales   keyed = receiptQuery + " WHERE p.integracion = ? AND p.idExterno = ?"
	refunds keyed = receiptQuery + " JOIN espejo_correcciones c ON c.tx = p.tx WHERE c.integracion = ? AND c.idExterno = ?"
	spends  keyed = receiptQuery + " JOIN espejo_canjes c ON c.tx = p.tx WHERE c.integracion = ? AND c.idExterno = ?"
)

// ticket is a till's request. What it does not say is zero.
type ticket struct {
	keys               keyed
	body               fields.Object
	integration, folio string

	fan    string
	amount money.Cents // negated in a refund
	points int64
}

// newTicket ignores unknown fields, because the money has moved.
func newTicket(keys keyed, request *peer.Request) (ticket, error) {
	body, err := fields.Parse(request.Body)
	if err != nil {
		return ticket{}, err
	}
	return ticket{keys: keys, body: body, integration: request.Integration, folio: body.Required("id_externo").Exact(maxFolio)}, nil
}

// original gives the receipt of a repeat, and the entry that it repeats. If the key is new, its Repeat is false.
func (k ticket) original(tx *database.Tx) (found receipt, first entry, err error) {
	var number string
	var email sql.NullString
	err = database.Each(tx, string(k.keys), []any{k.integration, k.folio},
		[]any{&found.Tx, &first.MemberNumber, &first.Amount, &first.Points, &number, &email, &found.Balance},
		func() { found.Repeat, found.Fan = true, newFan(number, email) })
	if err != nil {
		return receipt{}, first, fmt.Errorf("look the till's key up: %w", err)
	}
	return found, first, nil
}

// once answers a repeat, whatever its other fields are, or else has enter store the ticket. enter may return errFolioUsed.
func (t Till) once(ctx context.Context, k ticket, enter func() (receipt, error)) (receipt, error) {
	found, first, err := k.original(t.DB.Read(ctx))
	if err == nil && !found.Repeat {
		if err = k.body.Err(); err == nil {
			found, err = enter()
		}
		if errors.Is(err, errFolioUsed) {
			found, first, err = k.original(t.DB.Read(ctx))
		}
	}
	if found.Repeat && k.differs(first, found.Fan.Number) {
		t.Incidents.Tell(ctx, incident.Report{
			Code: incident.NeedsPerson, Subject: incident.Key("caja " + k.folio + " de " + k.integration), Cause: "id_externo_repetido",
			Message: fmt.Sprintf("Una caja repitió el id_externo %s con otros datos, y no se registró: %s. El primero es el movimiento %d: %s. Revise cómo numera la caja sus operaciones.",
				k.folio, describe(k.fan, k.amount, k.points), found.Tx, describe(found.Fan.Number, first.Amount, first.Points)),
			Context: map[string]string{"integracion": k.integration, "id_externo": k.folio},
		})
	}
	return found, err
}

func (k ticket) differs(first entry, presentNumber string) bool {
	return k.fan != "" && !store.SameNumber(k.fan, first.MemberNumber) && !store.SameNumber(k.fan, presentNumber) ||
		k.amount != 0 && k.amount != first.Amount || k.points != 0 && k.points != first.Points
}

func describe(fan string, amount money.Cents, points int64) (text string) {
	if text = "importe " + amount.String(); amount == 0 {
		text = fmt.Sprint(points, " puntos")
	}
	if fan != "" {
		text = "membresía " + fan + ", " + text
	}
	return text
}
