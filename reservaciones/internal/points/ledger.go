// Package points credits till sales to members, on an append-only ledger.
package points

import (
	"errors"
	"fmt"

	"github.com/espejo-replica/espejo/internal/database"
	"github.com/espejo-replica/espejo/internal/money"
)

// entry is a row of the ledger: a till sale with its key, an adjustment of one with its reason
// and the sale's new amount, or a refund with its amount negated.
type entry struct {
	ID           int         `gorm:"column:tx;primaryKey"`
	Integration  *string     `gorm:"column:integracion"`
	Folio        *string     `gorm:"column:idExterno"`
	Adjusts      *int        `gorm:"column:txAjustada"`
	Reason       *string     `gorm:"column:motivo"`
	MemberID     int         `gorm:"column:idMembresia"`
	MemberNumber string      `gorm:"column:membresiaNo"`
	Amount       money.Cents `gorm:"column:importe"`
	Points       int64       `gorm:"column:puntos"`
}

func (entry) TableName() string { return "espejo_puntos" }

type kind string

const (
	saleKind       kind = "VENTA"
	adjustmentKind kind = "AJUSTE"
	refundKind     kind = "DEVOLUCION"
)

func (e entry) kind() kind {
	switch {
	case e.Folio != nil:
		return saleKind
	case e.Adjusts != nil:
		return adjustmentKind
	}
	return refundKind
}

// balance is the sum of a member's entries.
type balance struct {
	MemberID int   `gorm:"column:idMembresia"`
	Points   int64 `gorm:"column:saldo"`
}

func (balance) TableName() string { return "espejo_saldos" }

// pointsFor gives one point for each whole unit of money.
func pointsFor(amount money.Cents) int64 { return int64(amount / 100) }

// lockBalance returns a member's points. Its lock puts that member's entries in single file.
func lockBalance(tx *database.Tx, memberID int) (int64, error) {
	// If a rival opens it first, the duplicate key makes the transaction start again.
	held := balance{MemberID: memberID}
	result := tx.Locking().Find(&held, "idMembresia = ?", memberID)
	if result.Error == nil && result.RowsAffected == 0 {
		result = tx.Create(&held)
	}
	if result.Error != nil {
		return 0, fmt.Errorf("lock the balance: %w", result.Error)
	}
	return held.Points, nil
}

var errFolioUsed = errors.New("the till's key is in the ledger already")

// appendTo stores the entry and moves the balance, which must be locked. It may return errFolioUsed.
func (e entry) appendTo(tx *database.Tx) (id int, err error) {
	err = tx.Create(&e).Error
	if database.Duplicate(err) {
		return 0, errFolioUsed
	}
	if err == nil { // hand-written, to shorten the time for which every till sale holds the balance
		_, err = database.Exec(tx, "UPDATE espejo_saldos SET saldo = saldo + ? WHERE idMembresia = ?", e.Points, e.MemberID)
	}
	if err != nil {
		return 0, fmt.Errorf("append to the ledger: %w", err)
	}
	return e.ID, nil
}
