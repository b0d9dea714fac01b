package outbox

import (
	"errors"
	"fmt"

	"gorm.io/gorm"
	"gorm.io/gorm/clause"

	"github.com/espejo-replica/espejo/internal/database"
)

// errWentBack means that the database knows of fewer ids than were handed out.
var errWentBack = errors.New("the portal's database went back in time")

// highest is the greatest ids that the front desk has been given. They only rise, in whatever order marks commit.
type highest struct {
	Reservation int `gorm:"column:idReservacion" json:"idReservacion"`
	Mark        int `gorm:"column:idReplicacion" json:"idReplicacion"`
	// At is when one last rose, by the database's clock. Every mark of a backup that lacks that rise is older.
	At string `gorm:"column:fecha" json:"fecha"`
}

func (h highest) behind(other highest) bool {
	return h.Reservation < other.Reservation || h.Mark < other.Mark
}

func (h highest) raisedTo(other highest) highest {
	if !h.behind(other) {
		return h
	}
	return highest{max(h.Reservation, other.Reservation), max(h.Mark, other.Mark), other.At}
}

// pollsRow is the row of espejo_vistos that polls raise. The others are restores.
const pollsRow = 1

// seenRow is a row of espejo_vistos.
type seenRow struct {
	ID      int     `gorm:"column:id;primaryKey;autoIncrement:false"`
	Highest highest `gorm:"embedded"`
	// These are the highest ids that a restored database knew of.
	KeptReservation int `gorm:"column:idReservacionRespaldo"`
	KeptMark        int `gorm:"column:idReplicacionRespaldo"`
}

func (seenRow) TableName() string { return "espejo_vistos" }

// seen is what the database knows of the ids that were handed out.
type seen struct {
	highest
	// lost is the highest that a restore took back, or zero.
	lost highest
	now  string
}

// readSeen is hand-written, as the poll's other reads are. Its join gives the time even with no rows.
func readSeen(tx *database.Tx) (found seen, err error) {
	var (
		id  int
		row highest
	)
	query := "SELECT id, idReservacion, idReplicacion, fecha, " + tx.Now() + " FROM (SELECT 1 one) always LEFT JOIN espejo_vistos ON 1 = 1"
	err = database.Each(tx, query, nil, []any{&id, &row.Reservation, &row.Mark, &row.At, &found.now}, func() {
		if found.highest = found.raisedTo(row); id != pollsRow {
			found.lost = found.lost.raisedTo(row)
		}
	})
	if err != nil {
		return seen{}, fmt.Errorf("read the highest ids handed out: %w", err)
	}
	return found, nil
}

// requireSeen is readSeen for a database that must have all that is known, and otherwise gives errWentBack.
// Take known before the transaction begins, or another poll's commit could pass for a restore.
func requireSeen(tx *database.Tx, known highest) (seen, error) {
	found, err := readSeen(tx)
	if err == nil && found.behind(known) {
		err = errWentBack
	}
	return found, err
}

// recordSeen never lowers an id: another poll may have committed since the row was read.
func recordSeen(tx *database.Tx, handed highest) error {
	atLeast := func(column string, id int) clause.Assignment {
		return clause.Assignment{Column: clause.Column{Name: column}, Value: gorm.Expr("CASE WHEN "+column+" > ? THEN "+column+" ELSE ? END", id, id)}
	}
	err := tx.Clauses(clause.OnConflict{Columns: []clause.Column{{Name: "id"}}, DoUpdates: clause.Set{
		atLeast("idReservacion", handed.Reservation), atLeast("idReplicacion", handed.Mark), {Column: clause.Column{Name: "fecha"}, Value: handed.At},
	}}).Create(&seenRow{ID: pollsRow, Highest: handed}).Error
	if err != nil {
		return fmt.Errorf("record the highest ids handed out: %w", err)
	}
	return nil
}

// tookUsedID is SQL for whether a row of rsv_replicacion came after a restore, under an id that the front desk
// knows as another's. A hold that was in the backup is still the same booking, though its mark is new.
const tookUsedID = `EXISTS (SELECT 1 FROM espejo_vistos v WHERE v.id > 1 AND rsv_replicacion.replicacionFechaAlta > v.fecha AND (
	rsv_replicacion.idReplicacion BETWEEN v.idReplicacionRespaldo + 1 AND v.idReplicacion OR
	rsv_replicacion.idReservacion BETWEEN v.idReservacionRespaldo + 1 AND v.idReservacion AND NOT EXISTS (
		SELECT 1 FROM espejo_ventas sale JOIN espejo_intenciones claim USING (integracion, llave)
		WHERE sale.idReservacion = rsv_replicacion.idReservacion AND claim.fecha <= v.fecha)))`

// reused returns the ids of those among some marks that took a used id.
func (s seen) reused(tx *database.Tx, marks ...Mark) (ids []int, err error) {
	var suspects []int
	for _, mark := range marks {
		if mark.ID <= s.lost.Mark || mark.ReservationID <= s.lost.Reservation {
			suspects = append(suspects, mark.ID)
		}
	}
	if suspects == nil {
		return nil, nil
	}
	if err := tx.Model(&Mark{}).Where("idReplicacion IN "+database.List(suspects)).Where(tookUsedID).Pluck("idReplicacion", &ids).Error; err != nil {
		return nil, fmt.Errorf("look for used ids: %w", err)
	}
	return ids, nil
}
