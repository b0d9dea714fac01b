package booking

import (
	"context"
	"fmt"
	"maps"
	"net/url"
	"slices"
	"strconv"
	"time"

	"github.com/espejo-replica/espejo/internal/database"
	"github.com/espejo-replica/espejo/internal/envelope"
	"github.com/espejo-replica/espejo/internal/peer"
)

// The two queries here are hand-written SQL: through gorm, availability took half as much CPU again.

// occupancyQuery reads a range of the index on (room type, departure), so past stays cost nothing.
// The outer join keeps the server from starting at the reservations, where no index helps.
const occupancyQuery = `SELECT h.idTipoHabitacion, h.reservacionHabitacionFechaLlegada, h.reservacionHabitacionFechaSalida,
	SUM(h.reservacionHabitacionCantidad)
	FROM rsv_reservacionhabitacion h LEFT JOIN rsv_reservacion r
	ON r.idReservacion = h.idReservacion AND r.reservacionEstado IN ('Cancelado', 'Rechazado')
	WHERE h.idTipoHabitacion IN %s AND h.reservacionHabitacionFechaSalida >= ? AND h.reservacionHabitacionFechaLlegada < ?
	AND h.reservacionHabitacionEstado = 'Activo' AND r.idReservacion IS NULL
	GROUP BY 2, 3, 1`

// freeRooms gives each room type's stock on the stay's worst night.
func freeRooms(tx *database.Tx, roomTypes map[int]*item, s stay) (map[int]int, error) {
	nights := make([]string, s.nights())
	for i := range nights {
		nights[i] = day(s.night(i))
	}
	taken := map[int]*[maxNights]int{}
	for id := range roomTypes {
		taken[id] = new([maxNights]int)
	}
	var roomType, rooms int
	var arrival, departure string
	query := fmt.Sprintf(occupancyQuery, database.List(slices.Sorted(maps.Keys(roomTypes))))
	err := database.Each(tx, query, []any{day(s.night(1)), day(s.departure)}, []any{&roomType, &arrival, &departure, &rooms}, func() {
		first, _ := slices.BinarySearch(nights, dateOf(arrival))
		end, _ := slices.BinarySearch(nights, dateOf(departure))
		for night := first; night < end; night++ {
			taken[roomType][night] += rooms
		}
	})
	if err != nil {
		return nil, fmt.Errorf("count rooms: %w", err)
	}
	free := make(map[int]int, len(roomTypes))
	for id, roomType := range roomTypes {
		free[id] = max(0, roomType.rooms-slices.Max(taken[id][:]))
	}
	return free, nil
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
	free, err := freeRooms(e.Reads.Read(ctx), roomTypes, s)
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
