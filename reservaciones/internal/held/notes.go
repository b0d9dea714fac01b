package held

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"slices"

	"gorm.io/gorm/clause"

	"github.com/espejo-replica/espejo/internal/database"
	"github.com/espejo-replica/espejo/reservaciones/internal/store"
)

// note is a row of espejo_retenidas_notas. A command cannot reach the monitor, so whoever ends a
// snapshot leaves it Unresolved, and a Watcher resolves its incidents.
type note struct {
	Pointer    store.Pointer `gorm:"column:idReservacionPrivado;primaryKey;autoIncrement:false"`
	Applied    int           `gorm:"column:versionAplicada"`
	Malformed  int           `gorm:"column:versionMalformada"`
	Unresolved bool          `gorm:"column:porResolver"`
}

func (note) TableName() string { return "espejo_retenidas_notas" }

// annotate adds notes, and sets only some columns of those that exist.
func annotate(tx *database.Tx, notes []note, columns ...string) error {
	if err := tx.Clauses(clause.OnConflict{DoUpdates: clause.AssignmentColumns(columns)}).Create(&notes).Error; err != nil {
		return fmt.Errorf("note the end of a held snapshot: %w", err)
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
	return annotate(tx, []note{{Pointer: pointer, Malformed: max(former.Malformed, cmp.Or(version, math.MaxInt32))}}, "versionMalformada")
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

// resolve tells of the snapshots that have ended, except for reservations that are held again.
func (w *Watcher) resolve(ctx context.Context) error {
	for {
		var ended []note
		if err := w.Reads.Read(ctx).Where("porResolver = 1").Limit(pageRows).Find(&ended).Error; err != nil {
			return fmt.Errorf("look for snapshots that ended: %w", err)
		}
		if len(ended) == 0 {
			return nil
		}
		if err := w.DB.Write(ctx, func(tx *database.Tx) error { return w.resolveThese(tx, ended) }); err != nil {
			return fmt.Errorf("resolve the incidents of held snapshots: %w", err)
		}
	}
}

func (w *Watcher) resolveThese(tx *database.Tx, ended []note) error {
	var pointers, applied, heldAgain []store.Pointer
	for _, n := range ended {
		if pointers = append(pointers, n.Pointer); n.Applied > 0 {
			applied = append(applied, n.Pointer)
		}
	}
	if err := w.Review(tx, applied); err != nil {
		return err
	}
	these := "idReservacionPrivado IN " + database.List(pointers)
	tx.AfterCommit(func() {
		for _, n := range ended {
			if !slices.Contains(heldAgain, n.Pointer) {
				w.Ended(n.Pointer, 0 < n.Malformed && n.Malformed < n.Applied)
			}
		}
	})
	if err := tx.Model(&note{}).Where(these).Update("porResolver", false).Error; err != nil {
		return err
	}
	return tx.Model(&Snapshot{}).Where(these).Pluck("idReservacionPrivado", &heldAgain).Error
}
