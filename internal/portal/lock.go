package portal

import (
	"fmt"

	"github.com/espejo-replica/espejo/internal/database"
)

// LockRoomTypes takes the mutex of sales: these rows, in id order, as the PHP portal does.
func LockRoomTypes[ID ~int](tx *database.Tx, ids []ID) error {
	// Without the hint and a column outside the key, MySQL scans so small a table whole, and waits
	// for every room type. MariaDB and SQLite need neither.
	_, err := database.Ints(tx, "SELECT /*+ INDEX("+RoomTypes+" PRIMARY) */ tipoHabitacionCantidad FROM "+RoomTypes+
		" WHERE idTipoHabitacion IN "+database.List(ids)+" ORDER BY idTipoHabitacion"+tx.ForUpdate())
	if err != nil {
		return fmt.Errorf("lock room types: %w", err)
	}
	return nil
}
