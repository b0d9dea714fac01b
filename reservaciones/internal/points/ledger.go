// Package points credits till sales to members, on an append-only ledger.
package points

import (
	"cmp"
	"errors"
	"fmt"

	"github.com/espejo-replica/espejo/internal/database"
	"github.com/espejo-replica/espejo/internal/money"
	"github.com/espejo-replica/espejo/reservaciones/internal/store"
)

// entry is a row of the ledger. A sale has its till's key, an adjustment its sale and that one's new amount,
// a refund its amount negated, and the outgoing half of a move its Heir.
type entry struct {
	ID           int         `gorm:"column:tx;primaryKey"`
	Kind         kind        `gorm:"column:tipo"`
	Heir         *int        `gorm:"column:idMembresiaDestino"`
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
	spendKind      kind = "CANJE"
	moveKind       kind = "TRASPASO"
)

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

// holder is the member whose balance has the points of an entry now.
type holder struct {
	memberID int
	number   string
	balance  int64
}

// lockHolder follows the moves that came after an entry, and locks the balance where they end.
func lockHolder(tx *database.Tx, e entry) (h holder, err error) {
	for h.memberID, h.number = e.MemberID, e.MemberNumber; ; {
		if h.balance, err = lockBalance(tx, h.memberID); err != nil {
			return h, err
		}
		var move entry
		if err := tx.Order("tx").Limit(1).Find(&move, "idMembresia = ? AND tx > ? AND idMembresiaDestino IS NOT NULL", h.memberID, e.ID).Error; err != nil {
			return h, fmt.Errorf("look for a move: %w", err)
		}
		if move.Heir == nil {
			var present []string
			err := tx.Model(&store.Member{}).Where("idMembresia = ? AND membresiaNo IS NOT NULL", h.memberID).Pluck("membresiaNo", &present).Error
			h.number = cmp.Or(append(present, h.number)...)
			return h, err
		}
		h.memberID, e.ID = *move.Heir, move.ID
	}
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
