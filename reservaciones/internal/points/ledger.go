// Package points credits till sales to members, on an append-only ledger.
package points

import (
	"database/sql"
	"errors"
	"fmt"

	"github.com/espejo-replica/espejo/internal/database"
	"github.com/espejo-replica/espejo/internal/money"
)

// entry is a row of the ledger: a till sale with its key, or an adjustment of one with its reason.
type entry struct {
	integration, folio sql.NullString
	adjusts            sql.NullInt64
	reason             sql.NullString

	memberID     int
	memberNumber string
	amount       money.Cents
	points       int64
}

// pointsFor gives one point for each whole unit of money.
func pointsFor(amount money.Cents) int64 { return int64(amount / 100) }

// lockBalance returns a member's points. Its lock puts that member's entries in single file.
func lockBalance(db *database.DB, tx *database.Tx, memberID int) (int64, error) {
	balance, opened, err := readBalance(tx, memberID, db.ForUpdate())
	if err == nil && !opened {
		// If a rival opens it first, the duplicate key makes the transaction start again.
		_, err = database.Exec(tx, "INSERT INTO espejo_saldos (idMembresia, saldo) VALUES (?, 0)", memberID)
	}
	if err != nil {
		return 0, fmt.Errorf("lock the balance: %w", err)
	}
	return balance, nil
}

func readBalance(tx *database.Tx, memberID int, lock string) (balance int64, opened bool, err error) {
	err = database.Each(tx, "SELECT saldo FROM espejo_saldos WHERE idMembresia = ?"+lock,
		[]any{memberID}, []any{&balance}, func() { opened = true })
	return balance, opened, err
}

var errFolioUsed = errors.New("the sale is in the ledger already")

// appendTo stores the entry and moves the balance, which must be locked. It may return errFolioUsed.
func (e entry) appendTo(tx *database.Tx) (id int, err error) {
	id, err = database.Insert(tx, `INSERT INTO espejo_puntos (integracion, idExterno, txAjustada, motivo, idMembresia, membresiaNo, importe, puntos)
		VALUES (?, ?, ?, ?, ?, ?, ?, ?)`, e.integration, e.folio, e.adjusts, e.reason, e.memberID, e.memberNumber, e.amount, e.points)
	if database.Duplicate(err) {
		return 0, errFolioUsed
	}
	if err == nil {
		_, err = database.Exec(tx, "UPDATE espejo_saldos SET saldo = saldo + ? WHERE idMembresia = ?", e.points, e.memberID)
	}
	if err != nil {
		return 0, fmt.Errorf("append to the ledger: %w", err)
	}
	return id, nil
}
