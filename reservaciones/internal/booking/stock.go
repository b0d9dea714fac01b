package booking

import (
	"context"
	"fmt"
	"maps"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/espejo-replica/espejo/internal/database"
	"github.com/espejo-replica/espejo/internal/envelope"
	"github.com/espejo-replica/espejo/internal/peer"
	"github.com/espejo-replica/espejo/reservaciones/internal/rules"
)

// The queries here are hand-written SQL: through gorm, availability took half as much CPU again.

const (
	occupiedColumns = `SELECT h.idTipoHabitacion, h.reservacionHabitacionFechaLlegada, h.reservacionHabitacionFechaSalida, SUM(h.reservacionHabitacionCantidad)`
	occupiedNights  = ` AND h.idReservacion <> ? AND h.reservacionHabitacionFechaSalida >= ? AND h.reservacionHabitacionFechaLlegada < ?
		AND h.reservacionHabitacionEstado = 'Activo' GROUP BY 2, 3, 1`

	// occupancyQuery reads a range of the index on (room type, departure), so past stays cost nothing.
	// The outer join keeps the server from starting at the reservations, where no index helps.
	// With the state in its ON, the query would take a third longer.
	occupancyQuery = occupiedColumns + ` FROM rsv_reservacionhabitacion h LEFT JOIN rsv_reservacion r ON r.idReservacion = h.idReservacion
		WHERE h.idTipoHabitacion IN %s AND (r.reservacionEstado IN ('Cancelado', 'Rechazado')) IS NOT TRUE` + occupiedNights
	membersRoomsQuery = occupiedColumns + ` FROM rsv_reservacion r JOIN rsv_reservacionhabitacion h ON h.idReservacion = r.idReservacion
		WHERE r.idMembresia = ? AND r.reservacionEstado NOT IN ('Cancelado', 'Rechazado')` + occupiedNights
)

// occupy adds up, by room type and night, the rooms that one of those queries finds. Its last argument is a reservation to leave out.
func occupy(tx *database.Tx, nights []rules.Night, query string, args ...any) (map[int][]int, error) {
	var (
		roomType, rooms    int
		arrival, departure string
	)
	place := func(date string) int {
		at, _ := slices.BinarySearchFunc(nights, dateOf(date), func(n rules.Night, text string) int { return strings.Compare(n.Text, text) })
		return at
	}
	taken := map[int][]int{}
	if len(nights) == 0 {
		return taken, nil
	}
	args = append(args, day(nights[0].Date.AddDate(0, 0, 1)), day(nights[len(nights)-1].Date.AddDate(0, 0, 1)))
	err := database.Each(tx, query, args, []any{&roomType, &arrival, &departure, &rooms}, func() {
		if taken[roomType] == nil {
			taken[roomType] = make([]int, len(nights))
		}
		for night, end, of := place(arrival), place(departure), taken[roomType]; night < end; night++ {
			of[night] += rooms
		}
	})
	if err != nil {
		return nil, fmt.Errorf("count rooms: %w", err)
	}
	return taken, nil
}

// unsold gives each room type's rooms that nobody has, night by night.
func unsold(tx *database.Tx, roomTypes map[int]*item, nights []rules.Night, except int) (map[int][]int, error) {
	taken, err := occupy(tx, nights, fmt.Sprintf(occupancyQuery, database.List(slices.Sorted(maps.Keys(roomTypes)))), except)
	free := make(map[int][]int, len(roomTypes))
	for id, roomType := range roomTypes {
		free[id] = slices.Repeat([]int{roomType.rooms}, len(nights))
		for n, rooms := range taken[id] {
			free[id][n] -= rooms
		}
	}
	return free, err
}

// freeRooms gives each room type's rooms on sale on the stay's worst night.
func freeRooms(tx *database.Tx, roomTypes map[int]*item, s stay, who buyer) (map[int]int, error) {
	nights := s.each()
	free, err := unsold(tx, roomTypes, nights, who.replaces)
	worst := make(map[int]int, len(roomTypes))
	for id := range roomTypes {
		for n, night := range nights {
			free[id][n] = who.rules.On(id, night).OnSale(free[id][n])
		}
		worst[id] = slices.Min(free[id])
	}
	return worst, err
}

func dateOf(datetime string) string { return datetime[:min(len(datetime), len(time.DateOnly))] }

type availability struct {
	Arrival   string      `json:"llegada"`
	Departure string      `json:"salida"`
	RoomTypes []available `json:"tipos"`
}

type available struct {
	ID    int    `json:"idTipoHabitacion"`
	Alias string `json:"alias"`
	Free  int    `json:"disponibles"`
}

// availability answers GET disponibilidad.
func (e *Engine) availability(ctx context.Context, request *peer.Request) (availability, error) {
	query, _ := url.ParseQuery(request.Query) // a pair that cannot be read counts as missing
	s, err := queriedStay(query, e.Clock.Now())
	if err != nil {
		return availability{}, err
	}
	roomTypes, err := activeRoomTypes(e.Reads.Read(ctx))
	if err != nil {
		return availability{}, err
	}
	if filter := query.Get("idTipoHabitacion"); filter != "" {
		id, err := strconv.Atoi(filter)
		if err != nil || roomTypes[id] == nil {
			return availability{}, envelope.ErrUnknownFilter
		}
		roomTypes = map[int]*item{id: roomTypes[id]}
	}
	inForce, err := rules.Read(e.Reads.Read(ctx), e.Clock.Now())
	if err != nil {
		return availability{}, err
	}
	free, err := freeRooms(e.Reads.Read(ctx), roomTypes, s, buyer{rules: inForce})
	if err != nil {
		return availability{}, err
	}
	answer := availability{Arrival: day(s.arrival), Departure: day(s.departure)}
	for _, roomType := range inOrder(roomTypes) {
		answer.RoomTypes = append(answer.RoomTypes, available{roomType.id, roomType.alias, free[roomType.id]})
	}
	return answer, nil
}

func queriedStay(query url.Values, now time.Time) (stay, error) {
	arrival, badArrival := time.Parse(time.DateOnly, query.Get("llegada"))
	departure, badDeparture := time.Parse(time.DateOnly, query.Get("salida"))
	switch {
	case badArrival != nil || badDeparture != nil:
		return stay{}, envelope.ErrBadQuery.Sayf("La llegada y la salida deben ser fechas reales, escritas AAAA-MM-DD.")
	case !departure.After(arrival):
		return stay{}, envelope.ErrBadQuery.Sayf("La salida debe ser posterior a la llegada.")
	}
	s := stay{arrival, departure}
	return s, s.allowed(now, envelope.ErrBadQuery)
}

func activeRoomTypes(tx *database.Tx) (map[int]*item, error) {
	roomTypes := map[int]*item{}
	var row item
	err := database.Each(tx, `SELECT idTipoHabitacion, tipoHabitacionAlias, COALESCE(tipoHabitacionOrden, ''), tipoHabitacionCantidad
		FROM rsv_tipohabitacion WHERE tipoHabitacionEstado = 'Activo'`, nil, []any{&row.id, &row.alias, &row.position, &row.rooms},
		func() { roomTypes[row.id] = new(row) })
	if err != nil {
		return nil, fmt.Errorf("read room types: %w", err)
	}
	return roomTypes, nil
}
