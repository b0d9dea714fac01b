package points

import (
	"fmt"

	"github.com/espejo-replica/espejo/internal/database"
	"github.com/espejo-replica/espejo/internal/money"
)

// correction ties a refund or an adjustment to its sale. Only a refund has the till's key.
type correction struct {
	Sale        int     `gorm:"column:txVenta"`
	Number      int     `gorm:"column:numero"`
	Entry       int     `gorm:"column:tx"`
	Integration *string `gorm:"column:integracion"`
	Folio       *string `gorm:"column:idExterno"`
}

func (correction) TableName() string { return "espejo_correcciones" }

// standing is a sale after its corrections.
type standing struct {
	sale             entry
	amount, refunded money.Cents // amount is before refunds
	points           int64       // the sale's
	holder
	corrections int
}

func (s standing) remaining() money.Cents { return max(0, s.amount-s.refunded) }

// lockStanding locks the balance of the sale's member, and reads how the sale stands.
func lockStanding(tx *database.Tx, sale entry) (s standing, err error) {
	s = standing{sale: sale, amount: sale.Amount, points: sale.Points}
	if s.holder, err = lockHolder(tx, sale); err != nil {
		return s, err
	}
	// First, so that whatever another node adds after this read takes the number that correct will try.
	var listed []entry
	err = tx.Joins("JOIN espejo_correcciones c ON c.tx = espejo_puntos.tx").Find(&listed, "c.txVenta = ?", sale.ID).Error
	var adjustments []entry // those of format 1 are not listed
	if err == nil {
		err = tx.Order("tx").Find(&adjustments, "txAjustada = ?", sale.ID).Error
	}
	if err != nil {
		return s, fmt.Errorf("read the sale's corrections: %w", err)
	}
	s.corrections = len(listed)
	for _, each := range listed {
		if each.Kind == refundKind {
			s.refunded, s.points = s.refunded-each.Amount, s.points+each.Points
		}
	}
	for _, each := range adjustments {
		s.amount, s.points = each.Amount, s.points+each.Points
	}
	return s, nil
}

// correct appends the entry that leaves the sale with the points of what remains, and returns it.
// The caller has already changed the amount or the refunds of s.
func (s standing) correct(tx *database.Tx, e entry, key correction) (_ entry, err error) {
	e.MemberID, e.MemberNumber, e.Points = s.memberID, s.number, pointsFor(s.remaining())-s.points
	if e.ID, err = e.appendTo(tx); err != nil {
		return entry{}, err
	}
	key.Sale, key.Number, key.Entry = s.sale.ID, s.corrections+1, e.ID
	if err := tx.Create(&key).Error; err != nil { // a duplicate makes the transaction start again
		return entry{}, fmt.Errorf("record the correction: %w", err)
	}
	return e, nil
}
