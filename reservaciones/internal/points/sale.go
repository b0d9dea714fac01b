package points

import (
	"context"
	"fmt"
	"math"

	"github.com/espejo-replica/espejo/internal/database"
	"github.com/espejo-replica/espejo/internal/envelope"
	"github.com/espejo-replica/espejo/internal/peer"
	"github.com/espejo-replica/espejo/reservaciones/internal/members"
)

// sell answers POST tx.
func (t Till) sell(ctx context.Context, request *peer.Request) (receipt, error) {
	k, err := newTicket(sales, request)
	if err != nil {
		return receipt{}, err
	}
	k.fan = k.body.Required("fan").Text(maxFan)
	amount := k.body.Required("importe")
	if k.amount = amount.PrintedAmount(); k.amount > largestSale {
		amount.Refuse(envelope.FieldOutOfRange, "Debe ser de %s como máximo.", largestSale)
	}
	return t.enter(ctx, k, func(tx *database.Tx, sale entry, _ int64) (_ entry, err error) {
		sale.Kind, sale.Integration, sale.Folio, sale.Amount, sale.Points = saleKind, &k.integration, &k.folio, k.amount, pointsFor(k.amount)
		sale.ID, err = sale.appendTo(tx)
		return sale, err
	})
}

// spendKey is a row of espejo_canjes.
type spendKey struct {
	Integration string `gorm:"column:integracion"`
	Folio       string `gorm:"column:idExterno"`
	Entry       int    `gorm:"column:tx"`
}

func (spendKey) TableName() string { return "espejo_canjes" }

// spend answers POST tx/canje. It writes the balance, so a cluster undoes one of two that race.
func (t Till) spend(ctx context.Context, request *peer.Request) (receipt, error) {
	k, err := newTicket(spends, request)
	if err != nil {
		return receipt{}, err
	}
	k.fan, k.points = k.body.Required("fan").Text(maxFan), -int64(k.body.Required("puntos").Int(1, math.MaxInt32))
	return t.enter(ctx, k, func(tx *database.Tx, spent entry, balance int64) (_ entry, err error) {
		if err := k.mustBeNew(tx); err != nil {
			return spent, err
		}
		if balance+k.points < 0 {
			return spent, envelope.ErrForbidden.Sayf("La membresía solo tiene %d puntos.", max(0, balance))
		}
		spent.Kind, spent.Points = spendKind, k.points
		if spent.ID, err = spent.appendTo(tx); err != nil {
			return spent, err
		}
		if err := tx.Create(&spendKey{k.integration, k.folio, spent.ID}).Error; err != nil { // a duplicate makes the transaction start again
			return spent, fmt.Errorf("keep the till's key: %w", err)
		}
		return spent, nil
	})
}

// mustBeNew comes after the lock of a balance, so that a twin that came first is never taken for one too many.
func (k ticket) mustBeNew(tx *database.Tx) error {
	twin, _, err := k.original(tx)
	if twin.Repeat {
		return errFolioUsed
	}
	return err
}

// enter has store append an entry of the ticket's member, whose balance is locked.
func (t Till) enter(ctx context.Context, k ticket, store func(tx *database.Tx, e entry, balance int64) (entry, error)) (receipt, error) {
	return t.once(ctx, k, func() (done receipt, err error) {
		member, err := members.ByNumber(t.DB.Read(ctx), k.fan)
		if err != nil {
			return receipt{}, err
		}
		err = t.DB.Write(ctx, func(tx *database.Tx) error {
			before, err := lockBalance(tx, member.ID)
			if err != nil {
				return err
			}
			stored, err := store(tx, entry{MemberID: member.ID, MemberNumber: member.Number}, before)
			done = receipt{Tx: stored.ID, Points: stored.Points, account: account{before + stored.Points, newFan(member.Number, member.Email)}}
			return err
		})
		return done, err
	})
}
