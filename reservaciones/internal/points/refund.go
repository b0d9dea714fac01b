package points

import (
	"context"
	"errors"
	"fmt"

	"github.com/espejo-replica/espejo/internal/database"
	"github.com/espejo-replica/espejo/internal/envelope"
	"github.com/espejo-replica/espejo/internal/money"
	"github.com/espejo-replica/espejo/internal/peer"
	"github.com/espejo-replica/espejo/reservaciones/internal/fields"
)

var errNoSale = envelope.ErrNoBooking.Sayf("Esta integración no registró una venta con ese id_externo.")

// refund answers POST tx/devolucion. It asks nothing of the member, who may have been made inactive since the sale.
func (t Till) refund(ctx context.Context, request *peer.Request) (done receipt, err error) {
	body, err := fields.Parse(request.Body)
	if err != nil {
		return receipt{}, err
	}
	folio := body.Required("id_externo").Exact(maxFolio)
	if original, err := refunds.original(t.DB.Read(ctx), request.Integration, folio); original.Repeat || err != nil {
		return original, err
	}
	sale, amount := body.Required("venta").Exact(maxFolio), body.Required("importe").PrintedAmount()
	if err := body.Err(); err != nil {
		return receipt{}, err
	}
	err = t.DB.Write(ctx, func(tx *database.Tx) error {
		done, err = takeBack(tx, request.Integration, folio, sale, amount)
		return err
	})
	if errors.Is(err, errFolioUsed) {
		return refunds.original(t.DB.Read(ctx), request.Integration, folio)
	}
	return done, err
}

// takeBack may return errFolioUsed.
func takeBack(tx *database.Tx, integration, folio, saleFolio string, amount money.Cents) (receipt, error) {
	var sale entry
	if err := tx.Find(&sale, "integracion = ? AND idExterno = ?", integration, saleFolio).Error; err != nil {
		return receipt{}, fmt.Errorf("read the sale: %w", err)
	} else if sale.ID == 0 {
		return receipt{}, errNoSale
	}
	now, err := lockStanding(tx, sale)
	if err != nil {
		return receipt{}, err
	}
	// After the standing, so that a twin that came first is never taken for a refund too many.
	if twin, err := refunds.original(tx, integration, folio); err != nil {
		return receipt{}, err
	} else if twin.Repeat {
		return receipt{}, errFolioUsed
	}
	if amount > now.remaining() {
		return receipt{}, envelope.ErrForbidden.Sayf("De esa venta solo quedan %s por devolver.", now.remaining())
	}
	now.refunded += amount
	stored, err := now.correct(tx, entry{Amount: -amount}, correction{Integration: &integration, Folio: &folio})
	if err != nil {
		return receipt{}, err
	}
	done, err := refunds.original(tx, integration, folio)
	done.Repeat, done.Points = false, stored.Points
	return done, err
}
