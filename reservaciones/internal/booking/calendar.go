package booking

import (
	"context"
	"fmt"
	"net/url"
	"slices"
	"strconv"
	"time"

	"github.com/espejo-replica/espejo/internal/database"
	"github.com/espejo-replica/espejo/internal/envelope"
	"github.com/espejo-replica/espejo/internal/httpx"
	"github.com/espejo-replica/espejo/internal/peer"
	"github.com/espejo-replica/espejo/reservaciones/internal/rules"
)

const maxCalendarNights = 366

// calendarSheet is each room type's stock and prices, night by night.
type calendarSheet struct {
	roomTypes []*item
	nights    []rules.Night
	rules     rules.Set
	free      map[int][]int // by room type, for each night
}

func (e *Engine) calendar(ctx context.Context, request *peer.Request) (httpx.Rendered, error) {
	query, _ := url.ParseQuery(request.Query) // a pair that cannot be read counts as missing
	span, err := queriedSpan(query, e.Clock.Now())
	if err != nil {
		return nil, err
	}
	// Stock and prices come in one statement, so they are of one catalogue.
	active, err := readCatalogue(e.Reads.Read(ctx), roomTypeQuery+" WHERE h.tipoHabitacionEstado = 'Activo'", span.arrival.Year())
	if err != nil {
		return nil, err
	}
	roomTypes := active.roomTypes
	if filter := query.Get("idTipoHabitacion"); filter != "" {
		id, err := strconv.Atoi(filter)
		if err != nil || roomTypes[id] == nil {
			return nil, envelope.ErrUnknownFilter
		}
		roomTypes = map[int]*item{id: roomTypes[id]}
	}
	sheet, err := e.sheet(e.Reads.Read(ctx), roomTypes, span)
	return sheet.appendTo, err
}

func (e *Engine) sheet(tx *database.Tx, roomTypes map[int]*item, span stay) (s calendarSheet, err error) {
	s = calendarSheet{roomTypes: inOrder(roomTypes), nights: span.each()}
	if s.rules, err = rules.Read(tx, e.Clock.Now()); err == nil {
		s.free, err = unsold(tx, roomTypes, s.nights, 0)
	}
	return s, err
}

// queriedSpan gives the nights asked for, without those that are past.
func queriedSpan(query url.Values, now time.Time) (stay, error) {
	from, badFrom := time.Parse(time.DateOnly, query.Get("desde"))
	until, badUntil := time.Parse(time.DateOnly, query.Get("hasta"))
	switch {
	case badFrom != nil || badUntil != nil:
		return stay{}, envelope.ErrBadQuery.Sayf("desde y hasta deben ser fechas reales, escritas AAAA-MM-DD.")
	case !until.After(from):
		return stay{}, envelope.ErrBadQuery.Sayf("hasta debe ser posterior a desde, porque su noche no se incluye.")
	case stay{from, until}.nights() > maxCalendarNights:
		return stay{}, envelope.ErrBadQuery.Sayf("El calendario abarca hasta %d noches.", maxCalendarNights)
	}
	if today := time.Date(now.Year(), now.Month(), now.Day(), 0, 0, 0, 0, time.UTC); from.Before(today) {
		from = today
	}
	return stay{from, until}, nil
}

// appendTo writes the JSON by hand, which has no text of a user's. Marshalling a year's thousands
// of nights would alone cost as much as the availability that BenchmarkCalendar sets beside it.
func (s calendarSheet) appendTo(body []byte) []byte {
	const bytesPerNight = 132
	body = append(slices.Grow(body, len(s.roomTypes)*(len(s.nights)+1)*bytesPerNight), `{"tipos":[`...)
	for i, roomType := range s.roomTypes {
		body = fmt.Appendf(comma(body, i), `{"idTipoHabitacion":%d,"noches":[`, roomType.id)
		prices, free := "", s.free[roomType.id]
		for n, night := range s.nights {
			if year := night.Date.Year(); n == 0 || night.Date.YearDay() == 1 {
				prices = `,"precioSocio":` + roomType.priceJSON("Socio", year) + `,"precioInvitado":` + roomType.priceJSON("Invitado", year) + "}"
			}
			terms := s.rules.On(roomType.id, night)
			body = append(append(append(comma(body, n), `{"fecha":"`...), night.Text...), `","disponibles":`...)
			body = append(strconv.AppendInt(body, int64(terms.OnSale(free[n])), 10), `,"minimoNoches":`...)
			body = append(strconv.AppendInt(body, int64(terms.MinNights), 10), `,"maximoNoches":`...)
			body = append(strconv.AppendInt(body, int64(terms.MaxNights), 10), prices...)
		}
		body = append(body, "]}"...)
	}
	return append(body, "]}"...)
}

// comma goes before each element of a list but the first.
func comma(body []byte, index int) []byte {
	if index == 0 {
		return body
	}
	return append(body, ',')
}

func (i *item) priceJSON(rate string, year int) string {
	if amount, priced := i.prices[priceKey{year: year, rate: rate}]; priced {
		return `"` + amount.String() + `"`
	}
	return "null"
}
