package held

import (
	"cmp"
	"fmt"
	"math"

	"gorm.io/gorm/clause"

	"github.com/espejo-replica/espejo/internal/database"
	"github.com/espejo-replica/espejo/reservaciones/internal/store"
)

// note is a row of espejo_retenidas_notas: what outlasts a held snapshot.
type note struct {
	Pointer   store.Pointer `gorm:"column:idReservacionPrivado;primaryKey;autoIncrement:false"`
	Applied   int           `gorm:"column:versionAplicada"`
	Malformed int           `gorm:"column:versionMalformada"`
}

func (note) TableName() string { return "espejo_retenidas_notas" }

// annotate adds a note, or sets one column of the note that exists.
func annotate(tx *database.Tx, n note, column string) error {
	if err := tx.Clauses(clause.OnConflict{DoUpdates: clause.AssignmentColumns([]string{column})}).Create(&n).Error; err != nil {
		return fmt.Errorf("write the reservation's note: %w", err)
	}
	return nil
}

// NoteMalformed remembers that a version came malformed, so that applying an earlier one does not
// resolve its incident. Version 0 could not be read, and may be any.
func NoteMalformed(tx *database.Tx, pointer store.Pointer, version int) error {
	var former note
	if err := tx.Locking().Find(&former, int(pointer)).Error; err != nil {
		return fmt.Errorf("read the reservation's note: %w", err)
	}
	return annotate(tx, note{Pointer: pointer, Malformed: max(former.Malformed, cmp.Or(version, math.MaxInt32))}, "versionMalformada")
}

// AppliedVersion gives the version that was last applied from a held snapshot of a reservation, or 0.
func AppliedVersion(q *database.Tx, pointer store.Pointer) (int, error) {
	var found note
	if err := q.Find(&found, int(pointer)).Error; err != nil {
		return 0, fmt.Errorf("read the reservation's note: %w", err)
	}
	return found.Applied, nil
}

// ForgetApplied is for reservations whose versions start again.
func ForgetApplied(tx *database.Tx, pointers ...store.Pointer) error {
	if err := tx.Model(&note{}).Where("idReservacionPrivado IN "+database.List(pointers)).Update("versionAplicada", 0).Error; err != nil {
		return fmt.Errorf("forget the applied versions: %w", err)
	}
	return nil
}

// ForgetMalformed is for a reservation of which a good snapshot has come since.
func ForgetMalformed(tx *database.Tx, pointer store.Pointer) error {
	return annotate(tx, note{Pointer: pointer}, "versionMalformada")
}
