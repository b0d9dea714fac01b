package booking

import (
	"cmp"
	"time"

	"github.com/espejo-replica/espejo/internal/database"
	"github.com/espejo-replica/espejo/internal/money"
	"github.com/espejo-replica/espejo/internal/staff"
	"github.com/espejo-replica/espejo/reservaciones/internal/rules"
)

// Month is the calendar of one room type, for the staff.
type Month struct {
	RoomTypes []staff.RoomType
	Shown     staff.RoomType
	Nights    []MonthsNight
	Rules     rules.Set
}

// MonthsNight has the rooms that nobody has, and a member's price if there is one.
type MonthsNight struct {
	rules.Night
	Free  int
	Price *money.Cents
}

// Month gives the month that begins on a day. For a room type that is not active, it gives the first that is.
func (e *Engine) Month(tx *database.Tx, roomType int, first time.Time) (m Month, err error) {
	active, err := readCatalogue(tx, roomTypeQuery+" WHERE h.tipoHabitacionEstado = 'Activo'", first.Year())
	if err != nil || len(active.roomTypes) == 0 {
		return m, err
	}
	all := inOrder(active.roomTypes)
	for _, each := range all {
		m.RoomTypes = append(m.RoomTypes, staff.RoomType{ID: each.id, Name: each.alias})
	}
	shown := cmp.Or(active.roomTypes[roomType], all[0])
	sheet, err := e.sheet(tx, map[int]*item{shown.id: shown}, stay{first, first.AddDate(0, 1, 0)})
	if err != nil {
		return m, err
	}
	m.Shown, m.Rules = staff.RoomType{ID: shown.id, Name: shown.alias}, sheet.rules
	for n, night := range sheet.nights {
		m.Nights = append(m.Nights, MonthsNight{Night: night, Free: sheet.free[shown.id][n]})
		if price, priced := shown.prices[priceKey{year: first.Year(), rate: "Socio"}]; priced {
			m.Nights[n].Price = &price
		}
	}
	return m, nil
}
