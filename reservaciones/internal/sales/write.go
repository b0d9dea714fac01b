package sales

import (
	"fmt"

	"gorm.io/gorm"
	"gorm.io/gorm/clause"

	"github.com/espejo-replica/espejo/internal/database"
	"github.com/espejo-replica/espejo/internal/money"
	"github.com/espejo-replica/espejo/internal/portal"
	"github.com/espejo-replica/espejo/reservaciones/internal/store"
)

// New is the sale of a reservation that was just stored. Only an online one has a deadline.
func New(r store.Reservation, integration, key string, deposit money.Cents, deadline Instant) Sale {
	return Sale{
		Record:  Record{ID: r.ID, Integration: integration, Key: key},
		Booking: Booking{MemberID: r.MemberID, State: r.State, Master: r.Master, Arrival: r.Arrival, Departure: r.Departure, Total: r.Amount},
		Tracking: Tracking{
			ID: r.ID, MemberID: r.MemberID, FirstRoom: r.Rooms[0].ID, Arrival: r.Arrival, Total: r.Amount,
			Online: deadline != "", Deposit: deposit, Deadline: deadline, NextVisit: deadline,
		},
	}
}

// Create stores a New sale.
func (s *Sale) Create(tx *database.Tx) error {
	err := tx.Create(&s.Record).Error
	if database.Duplicate(err) {
		if err = Retire(tx, s.ID); err == nil {
			err = tx.Create(&s.Record).Error
		}
	}
	if err == nil {
		err = tx.Clauses(clause.OnConflict{UpdateAll: true}).Create(&s.Tracking).Error // somebody may have emptied only espejo_ventas
	}
	if err != nil {
		return fmt.Errorf("record the sale: %w", err)
	}
	return nil
}

// Marked gives the sale the mark that was just added for it.
func (s *Sale) Marked(tx *database.Tx, markID int) error {
	s.MarkID = markID
	err := tx.Table(portal.Marks).Where("idReplicacion = ?", markID).Select("replicacionFechaAlta").Row().Scan(&s.Tracking.MarkAdded)
	if err != nil {
		return fmt.Errorf("read the new mark: %w", err)
	}
	return nil
}

// Retire frees the id of a reservation that was just stored, if a sale was left under it. That sale
// keeps its ledger and its keys under a negative id, where the watcher finds that it is Gone.
func Retire(tx *database.Tx, id int) error {
	var left Record
	if err := tx.Limit(1).Find(&left, id).Error; err != nil || left.ID == 0 {
		return wrap("look for a sale with the same id", err)
	}
	var retired int
	if err := tx.Model(&Record{}).Select("MIN(idReservacion)").Scan(&retired).Error; err != nil {
		return wrap("retire a sale", err)
	}
	retired = min(retired, 0) - 1
	for _, rows := range []*gorm.DB{
		tx.Table(Record{}.TableName()), tx.Table(Tracking{}.TableName()), tx.Table(entryRow{}.TableName()),
		tx.Table(charge{}.TableName()).Where("integracion = ?", left.Integration),
		tx.Table("espejo_intenciones").Where("integracion = ?", left.Integration),
	} {
		if err := rows.Where("idReservacion = ?", id).Update("idReservacion", retired).Error; err != nil {
			return wrap("retire a sale", err)
		}
	}
	return nil
}

// Lock is Find for a change. Lock the reservation first. It writes the sale's row before it reads,
// so that a cluster undoes one of two changes on different nodes.
func Lock(tx *database.Tx, id int) (Sale, error) {
	if err := tx.Model(&Tracking{}).Where("idReservacion = ?", id).Update("cambios", gorm.Expr("cambios + 1")).Error; err != nil {
		return Sale{}, wrap("lock the sale", err)
	}
	return Find(tx, id)
}

// Save stores a locked sale that has had its Rest, with its new entries.
func (s *Sale) Save(tx *database.Tx) error {
	err := tx.Select("idReplicacion", "vigilancia").Updates(&s.Record).Error
	if err == nil {
		err = tx.Select("*").Updates(&s.Tracking).Error
	}
	for ; err == nil && s.stored < len(s.Ledger); s.stored++ {
		err = tx.Create(&entryRow{SaleID: s.ID, Entry: s.Ledger[s.stored]}).Error
	}
	return wrap("save the sale", err)
}

// Forget deletes the Tracking of a sale that somebody deleted.
func Forget(tx *database.Tx, id int) error {
	return wrap("forget a sale", tx.Delete(&Tracking{}, id).Error)
}

func wrap(step string, err error) error {
	if err != nil {
		return fmt.Errorf("%s: %w", step, err)
	}
	return nil
}
