package load

import (
	"database/sql"
	"fmt"
)

// An effect is what each operation adds to the database.
type effect struct{ reservations, versions int }

type totals struct{ Reservations, Versions, Amount, RoomAmount, Rooms, Packages, Extras int }

// stores makes a workload that catches a target that answers well and writes wrongly, or not at all.
func stores(t Target, each effect, do operation) (Workload, error) {
	before, err := readTotals(t.DB)
	verify := func(done int) error {
		created, versions := each.reservations*done, each.versions*done
		amount, detail := created*reservation{}.total()+versions, rooms*created
		want := totals{
			before.Reservations + created, before.Versions + versions, before.Amount + amount, before.RoomAmount + amount,
			before.Rooms + detail, before.Packages + detail, before.Extras + detail,
		}
		got, err := readTotals(t.DB)
		if err == nil && got != want {
			err = fmt.Errorf("wrong data stored: want %+v, got %+v", want, got)
		}
		return err
	}
	return Workload{Connections, do, verify}, err
}

// readTotals leaves out the history, which would take longer to add up than a workload runs.
func readTotals(db *sql.DB) (t totals, err error) {
	err = db.QueryRow(`WITH
		r AS (SELECT * FROM rsv_reservacion WHERE idReservacionPrivado < ?),
		h AS (SELECT h.* FROM r JOIN rsv_reservacionhabitacion h USING (idReservacion))
		SELECT COUNT(*), SUM(reservacionVersionReplica), CAST(SUM(reservacionImporte) AS INTEGER),
			(SELECT CAST(SUM(reservacionHabitacionImporte) AS INTEGER) FROM h),
			(SELECT COUNT(*) FROM h WHERE reservacionHabitacionEstado = 'Activo'),
			(SELECT COUNT(*) FROM h JOIN rsv_reservacionhabitacionpaquete USING (idReservacionHabitacion)
				WHERE reservacionHabitacionPaqueteEstado = 'Activo'),
			(SELECT COUNT(*) FROM h JOIN rsv_reservacionhabitacionextra USING (idReservacionHabitacion))
		FROM r`, firstHistoryID).
		Scan(&t.Reservations, &t.Versions, &t.Amount, &t.RoomAmount, &t.Rooms, &t.Packages, &t.Extras)
	return t, err
}
