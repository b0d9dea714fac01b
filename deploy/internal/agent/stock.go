package agent

import (
	"fmt"
	"slices"
	"time"

	"github.com/espejo-replica/espejo/gateway/client/reservaciones"
	"github.com/espejo-replica/espejo/internal/database"
)

// fullTypes counts the front desk's rooms night by night, with the booking's among them, and gives the types that are overbooked.
func fullTypes(tx session, rooms []reservaciones.Room) (full []int64, err error) {
	type night struct {
		roomType int64
		day      day
	}
	var (
		types       []int64
		first, last = undated, day(0)
		taken       = map[night]int{}
		stock       = map[int64]int{}
		room        reservaciones.Room
	)
	eachNight := func(room reservaciones.Room, from, to day, visit func(night)) {
		date, _ := time.Parse(time.DateOnly, max(from, dayOf(room.Arrival)).String()) // if it is unreadable, the loop finds it undated
		for d := dayOf(date.Format(time.DateOnly)); d < min(to, dayOf(room.Departure)); d = dayOf(date.Format(time.DateOnly)) {
			visit(night{room.RoomTypeID, d})
			date = date.AddDate(0, 0, 1)
		}
	}
	for _, room := range rooms {
		types, first, last = append(types, room.RoomTypeID), min(first, dayOf(room.Arrival)), max(last, dayOf(room.Departure))
	}
	err = tx.each("SELECT idTipoHabitacion, tipoHabitacionCantidad FROM rsv_tipohabitacion WHERE idTipoHabitacion IN "+database.List(types), nil,
		[]any{&room.RoomTypeID, &room.Quantity}, func() { stock[room.RoomTypeID] = room.Quantity })
	if err != nil {
		return nil, fmt.Errorf("read the view rsv_tipohabitacion: %w", err)
	}
	err = tx.each(`SELECT h.idTipoHabitacion, CAST(DATE(h.reservacionHabitacionFechaLlegada) AS CHAR), CAST(DATE(h.reservacionHabitacionFechaSalida) AS CHAR),
		COALESCE(SUM(h.reservacionHabitacionCantidad), 0) FROM habitaciones h JOIN reservaciones r ON r.idReservacionPrivado = h.idReservacionPrivado
		WHERE h.idTipoHabitacion IN `+database.List(types)+` AND h.reservacionHabitacionFechaSalida > ? AND h.reservacionHabitacionFechaLlegada < ?
		AND CAST(h.reservacionHabitacionEstado AS BINARY) <> 'Cancelado' AND CAST(r.reservacionEstado AS BINARY) NOT IN ('Cancelado', 'Rechazado') GROUP BY 1, 2, 3`,
		[]any{first.String(), last.String()}, []any{&room.RoomTypeID, &room.Arrival, &room.Departure, &room.Quantity},
		func() { eachNight(room, first, last, func(n night) { taken[n] += room.Quantity }) })
	if err != nil {
		return nil, fmt.Errorf("count the rooms: %w", err)
	}
	for _, room := range rooms {
		eachNight(room, first, last, func(n night) {
			if taken[n] > stock[n.roomType] && !slices.Contains(full, n.roomType) {
				full = append(full, n.roomType)
			}
		})
	}
	return full, nil
}
