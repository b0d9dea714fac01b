package points

import (
	"context"
	"fmt"

	"github.com/espejo-replica/espejo/internal/database"
	"github.com/espejo-replica/espejo/internal/envelope"
	"github.com/espejo-replica/espejo/internal/peer"
)

var (
	errNoSale  = envelope.ErrNoBooking.Sayf("Esta integración no registró una venta con ese id_externo.")
	errNoSpend = envelope.ErrNoBooking.Sayf("Esta integración no registró un canje con ese id_externo.")
)

// refund answers POST tx/devolucion. It asks nothing of the member, who may have been made inactive since the sale.
func (t Till) refund(ctx context.Context, request *peer.Request) (receipt, error) {
	k, err := newTicket(refunds, request)
	if err != nil {
		return receipt{}, err
	}
	undo, of := ticket.giveBack, ""
	if spent := k.body.Optional("canje"); !spent.Present() {
		undo, of, k.amount = ticket.takeBack, k.body.Required("venta").Exact(maxFolio), -k.body.Required("importe").PrintedAmount()
	} else if of = spent.Exact(maxFolio); k.body.Optional("venta").Present() {
		spent.Refuse(envelope.FieldMalformed, "Envíe canje o venta, no ambos.")
	}
	return t.once(ctx, k, func() (done receipt, err error) {
		err = t.DB.Write(ctx, func(tx *database.Tx) error {
			stored, err := undo(k, tx, of)
			if err != nil {
				return err
			}
			done, _, err = k.original(tx)
			done.Repeat, done.Points = false, stored.Points
			return err
		})
		return done, err
	})
}

// takeBack refunds part of a sale.
func (k ticket) takeBack(tx *database.Tx, saleFolio string) (entry, error) {
	now, err := k.lockUndone(tx, errNoSale, "integracion = ? AND idExterno = ?", saleFolio)
	if err != nil {
		return entry{}, err
	}
	if -k.amount > now.remaining() {
		return entry{}, envelope.ErrForbidden.Sayf("De esa venta solo quedan %s por devolver.", now.remaining())
	}
	now.refunded -= k.amount
	return now.correct(tx, entry{Kind: refundKind, Amount: k.amount}, correction{Integration: &k.integration, Folio: &k.folio})
}

// giveBack returns the points of a redemption, once. A redemption has no amount, so its one correction leaves it at 0 points.
func (k ticket) giveBack(tx *database.Tx, spendFolio string) (entry, error) {
	now, err := k.lockUndone(tx, errNoSpend, "tx = (SELECT c.tx FROM espejo_canjes c WHERE c.integracion = ? AND c.idExterno = ?)", spendFolio)
	if err != nil {
		return entry{}, err
	}
	if now.corrections > 0 {
		return entry{}, envelope.ErrForbidden.Sayf("Los puntos de ese canje ya se devolvieron.")
	}
	return now.correct(tx, entry{Kind: refundKind}, correction{Integration: &k.integration, Folio: &k.folio})
}

// lockUndone finds the entry that the ticket undoes, by a condition on the integration and a folio. It may return errFolioUsed.
func (k ticket) lockUndone(tx *database.Tx, absent error, condition, folio string) (standing, error) {
	var undone entry
	if err := tx.Find(&undone, condition, k.integration, folio).Error; err != nil {
		return standing{}, fmt.Errorf("read the ledger: %w", err)
	} else if undone.ID == 0 {
		return standing{}, absent
	}
	now, err := lockStanding(tx, undone)
	if err != nil {
		return now, err
	}
	return now, k.mustBeNew(tx)
}
