package portal

import (
	"fmt"

	"github.com/espejo-replica/espejo/internal/database"
)

// PointerColumns hold the front desk's own ids and numbers, which it would reuse after a restore.
var PointerColumns = []struct{ Table, Name string }{
	{Reservations, "idReservacionPrivado"},
	{Reservations, "reservacionNoPrivado"},
	{Rooms, "idReservacionHabitacionPrivado"},
	{RoomPackages, "idReservacionHabitacionPaquetePrivado"},
	{RoomExtras, "idReservacionHabitacionExtraPrivado"},
}

// HighestPointers gives the highest value of each of the PointerColumns, by name.
func HighestPointers(tx *database.Tx) (map[string]int64, error) {
	all := map[string]int64{}
	for _, column := range PointerColumns {
		var highest int64
		if err := tx.Table(column.Table).Select("COALESCE(MAX(" + column.Name + "), 0)").Scan(&highest).Error; err != nil {
			return nil, fmt.Errorf("read the highest %s: %w", column.Name, err)
		}
		all[column.Name] = highest
	}
	return all, nil
}
