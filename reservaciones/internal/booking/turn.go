package booking

import (
	"fmt"

	"gorm.io/gorm"
	"gorm.io/gorm/clause"

	"github.com/espejo-replica/espejo/internal/database"
	"github.com/espejo-replica/espejo/internal/portal"
)

// turn counts the sales of a room type.
type turn struct {
	RoomType int   `gorm:"column:idTipoHabitacion;primaryKey;autoIncrement:false"`
	Sales    int64 `gorm:"column:ventas"`
}

func (turn) TableName() string { return "espejo_turnos" }

var counted = clause.OnConflict{DoUpdates: clause.Set{{Column: clause.Column{Name: "ventas"}, Value: gorm.Expr("ventas + 1")}}}

// takeTurn keeps every other sale off the room types until tx ends. The locks stop those on this
// node, PHP's included. The write makes a cluster undo one of two sales on different nodes, but
// only if it comes before the stock is counted.
func takeTurn(tx *database.Tx, roomTypes []int) error {
	if err := portal.LockRoomTypes(tx, roomTypes); err != nil {
		return err
	}
	turns := make([]turn, len(roomTypes))
	for i, id := range roomTypes {
		turns[i] = turn{id, 1}
	}
	if err := tx.Clauses(counted).Create(&turns).Error; err != nil {
		return fmt.Errorf("count the sale: %w", err)
	}
	return nil
}

// takeMembersTurn is takeTurn for what one member may have. It comes first.
func takeMembersTurn(tx *database.Tx, memberID int) error {
	row := struct {
		Member int   `gorm:"column:idMembresia;primaryKey;autoIncrement:false"`
		Sales  int64 `gorm:"column:ventas"`
	}{memberID, 1}
	if err := tx.Table("espejo_turnos_socio").Clauses(counted).Create(&row).Error; err != nil {
		return fmt.Errorf("count the member's sale: %w", err)
	}
	return nil
}
