package load

import (
	"database/sql"
	"errors"
	"strings"
)

// An inserter writes rows by plain SQL, for the floor and for the seed.
type inserter struct {
	tx     *sql.Tx
	sqlite bool
}

func (in inserter) reservation(r reservation, member int) error {
	id, err := in.rows(`rsv_reservacion (idMembresia, reservacionEstado, reservacionTipo, reservacionFechaLlegada,
		reservacionFechaSalida, reservacionImporte, reservacionNoHabitaciones, reservacionNotas, beneficiarioNombreCompleto,
		idReservacionPrivado, reservacionNoPrivado, reservacionMaestro, reservacionVersionReplica, reservacionHashReplica,
		reservacionFechaReplica)`, 1, func(int) []any {
		return []any{member, "Reservado", "Socio", arrival, departure, r.total(), rooms, notes, beneficiary,
			r.id, r.id, "Privado", r.version, r.hash(), sealedAt}
	})
	if err != nil {
		return err
	}
	// The rows of one INSERT get consecutive ids.
	room, err := in.rows(`rsv_reservacionhabitacion (idReservacion, idReservacionHabitacionPrivado, idTipoHabitacion,
		reservacionHabitacionEstado, reservacionHabitacionTipo, reservacionHabitacionFechaLlegada,
		reservacionHabitacionFechaSalida, reservacionHabitacionNoAdultos, reservacionHabitacionNoMenores,
		reservacionHabitacionCantidad, reservacionHabitacionImporte)`, rooms, func(i int) []any {
		return []any{id, r.pointer(i), r.roomType(i), "Activo", "Socio", checkIn, checkOut, 2, 1, 1, r.amount(i)}
	})
	if err != nil {
		return err
	}
	_, err = in.rows(`rsv_reservacionhabitacionpaquete (idReservacionHabitacion, idReservacionHabitacionPaquetePrivado,
		idPaquete, fechaLlegada, fechaSalida, importeHabitacionPaquete, reservacionHabitacionPaqueteEstado)`, rooms, func(i int) []any {
		return []any{room + i, r.pointer(i), r.pack(i), checkIn, checkOut, 7500.50, "Activo"}
	})
	if err != nil {
		return err
	}
	_, err = in.rows(`rsv_reservacionhabitacionextra (idReservacionHabitacion, idReservacionHabitacionExtraPrivado,
		idExtra, reservacionHabitacionExtraCantidad, reservacionHabitacionExtraImporte, reservacionHabitacionExtraFechaInicio,
		reservacionHabitacionExtraFechaFin, reservacionHabitacionExtraNoDias, reservacionHabitacionExtraTipoPersona)`, rooms, func(i int) []any {
		return []any{room + i, r.pointer(i), r.extra(i), 1, 870, arrival, departure, 4, "Adulto"}
	})
	return err
}

// rows inserts count rows with one statement, and returns the first one's id.
func (in inserter) rows(into string, count int, row func(int) []any) (int, error) {
	var args []any
	for i := range count {
		args = append(args, row(i)...)
	}
	tuple := ",(?" + strings.Repeat(",?", len(args)/count-1) + ")"
	result, err := in.tx.Exec("INSERT INTO "+into+" VALUES "+strings.Repeat(tuple, count)[1:], args...)
	if err != nil {
		return 0, err
	}
	id, err := result.LastInsertId()
	if in.sqlite { // it reports the last row's
		id -= int64(count - 1)
	}
	return int(id), err
}

func transact(db *sql.DB, work func(*sql.Tx) error) error {
	tx, err := db.Begin()
	if err != nil {
		return err
	}
	if err := work(tx); err != nil {
		return errors.Join(err, tx.Rollback())
	}
	return tx.Commit()
}
