package booking

import (
	"cmp"
	"maps"
	"math"
	"slices"
	"strings"
	"time"

	"github.com/espejo-replica/espejo/internal/envelope"
	"github.com/espejo-replica/espejo/internal/money"
	"github.com/espejo-replica/espejo/internal/portal"
	"github.com/espejo-replica/espejo/reservaciones/internal/fields"
	"github.com/espejo-replica/espejo/reservaciones/internal/sales"
)

// maxCount bounds the people and the extras of one line.
const maxCount = 9999

// maxHeldRooms is what one member may have on unpaid holds.
const maxHeldRooms = 40

// order is what a booking body means, with its defaults filled in. Its JSON is hashed and kept for
// ever: never rename a tag, and give a new field omitzero.
type order struct {
	Member    string       `json:"membresiaNo"`
	Rate      string       `json:"tipo"`
	Arrival   string       `json:"llegada"`
	Departure string       `json:"salida"`
	Lines     []line       `json:"habitaciones"`
	Notes     string       `json:"notas,omitzero"`
	Expected  *money.Cents `json:"importeEsperado,omitzero"`
	Online    bool         `json:"pagoEnLinea,omitzero"`
	Hold      int          `json:"apartarMinutos,omitzero"`
	Guest     string       `json:"beneficiario,omitzero"`
	Deposit   *money.Cents `json:"anticipo,omitzero"`

	stay stay
	// unknown are refused only once the key is seen to be new, so that a repeat is still answered.
	unknown []envelope.Field
}

type line struct {
	RoomType int         `json:"idTipoHabitacion"`
	Quantity int         `json:"cantidad"`
	Adults   int         `json:"adultos"`
	Children int         `json:"menores"`
	Package  int         `json:"idPaquete,omitzero"`
	Extras   []extraLine `json:"extras"`
	// Rate is empty where it is the order's.
	Rate string `json:"tipo,omitzero"`
}

func (o order) rateOf(l line) string { return cmp.Or(l.Rate, o.Rate) }

type extraLine struct {
	Extra    int    `json:"idExtra"`
	Quantity int    `json:"cantidad"`
	Person   string `json:"tipoPersona"`
	// From and Until are empty where they are the stay's. The last night is the one before Until.
	From  string `json:"desde,omitzero"`
	Until string `json:"hasta,omitzero"`
}

func (x extraLine) within(s stay) stay {
	return stayOf(cmp.Or(x.From, day(s.arrival)), cmp.Or(x.Until, day(s.departure)))
}

// parseDates reads the part of a stay that an extra covers.
func (x *extraLine) parseDates(extra fields.Object, s stay) {
	first, last := extra.Optional("desde"), extra.Optional("hasta")
	if from, given := first.Date(); given && !from.Equal(s.arrival) {
		if x.From = day(from); from.Before(s.arrival) || !from.Before(s.departure) {
			first.Refuse(envelope.FieldOutOfRange, "Debe ser una de las noches de la estancia.")
		}
	}
	if until, given := last.Date(); given && !until.Equal(s.departure) {
		if x.Until = day(until); until.After(s.departure) || x.within(s).nights() < 1 {
			last.Refuse(envelope.FieldOutOfRange, "Debe ser posterior a desde, y no pasar de la salida.")
		}
	}
}

// parseOrder reads a booking body. member says whether membresiaNo is Required, Optional or Ignored.
func parseOrder(text []byte, limits portal.Limits, longestHold time.Duration, member func(fields.Object, string) fields.Field) (order, error) {
	body, err := fields.Parse(text)
	if err != nil {
		return order{}, err
	}
	o := order{
		Member: member(body, "membresiaNo").Text(limits.Column(portal.Members, "membresiaNo").Width),
		Rate:   oneOf(body.Optional("tipo"), limits.Column(portal.Reservations, "reservacionTipo"), "Socio"),
		stay:   parseStay(body),
		Notes:  body.Optional("notas").Text(limits.Column(portal.Reservations, "reservacionNotas").Width),
		Online: body.Optional("pagoEnLinea").Bool(),
		Guest:  body.Optional("beneficiario").Text(limits.Column(portal.Reservations, "beneficiarioNombreCompleto").Width),
	}
	hold, deposit := body.Optional("apartarMinutos"), body.Optional("anticipo")
	if o.Hold = hold.Int(1, int64(longestHold/time.Minute)); deposit.Present() {
		o.Deposit = new(deposit.Amount())
	}
	for _, field := range []fields.Field{hold, deposit} {
		if field.Present() && !o.Online {
			field.Refuse(envelope.FieldMalformed, "Solo se admite con pagoEnLinea.")
		}
	}
	o.Arrival, o.Departure = day(o.stay.arrival), day(o.stay.departure)
	for _, room := range body.Required("habitaciones").Objects() {
		l := o.parseLine(room, limits)
		o.Lines = append(o.Lines, l)
	}
	if expected := body.Optional("importeEsperado"); expected.Present() {
		o.Expected = new(expected.Amount())
	}
	o.unknown = append(body.Unknown(), o.unknown...)
	return o, body.Err(o.unknown...)
}

func parseStay(body fields.Object) stay {
	arrival, hasArrival := body.Required("llegada").Date()
	last := body.Required("salida")
	departure, hasDeparture := last.Date()
	if hasArrival && hasDeparture && !departure.After(arrival) {
		last.Refuse(envelope.FieldOutOfRange, "Debe ser posterior a la llegada.")
	}
	return stay{arrival, departure}
}

func (o *order) parseLine(room fields.Object, limits portal.Limits) line {
	l := line{
		RoomType: room.Required("idTipoHabitacion").Int(1, math.MaxInt32),
		Quantity: cmp.Or(room.Optional("cantidad").Int(1, math.MaxInt32), 1),
		Adults:   room.Required("adultos").Int(1, min(maxCount, limits.Column(portal.Rooms, "reservacionHabitacionNoAdultos").Max)),
		Children: room.Optional("menores").Int(0, min(maxCount, limits.Column(portal.Rooms, "reservacionHabitacionNoMenores").Max)),
		Package:  room.Optional("idPaquete").Int(1, math.MaxInt32),
	}
	if rate := room.Optional("tipo").OneOf(limits.Column(portal.Rooms, "reservacionHabitacionTipo").Enum...); rate != o.Rate {
		l.Rate = rate
	}
	quantity, person := limits.Column(portal.RoomExtras, "reservacionHabitacionExtraCantidad"), limits.Column(portal.RoomExtras, "reservacionHabitacionExtraTipoPersona")
	for _, extra := range room.Optional("extras").Objects() {
		l.Extras = append(l.Extras, extraLine{
			Extra:    extra.Required("idExtra").Int(1, math.MaxInt32),
			Quantity: cmp.Or(extra.Optional("cantidad").Int(1, min(maxCount, quantity.Max)), 1),
			Person:   oneOf(extra.Optional("tipoPersona"), person, "Adulto"),
		})
		l.Extras[len(l.Extras)-1].parseDates(extra, o.stay)
		o.unknown = append(o.unknown, extra.Unknown()...)
	}
	o.unknown = append(o.unknown, room.Unknown()...)
	return l
}

// oneOf reads a value of the column's ENUM.
func oneOf(field fields.Field, column portal.Column, byDefault string) string {
	return cmp.Or(field.OneOf(column.Enum...), byDefault)
}

// meaning is the order as it is compared with an earlier one.
func (o order) meaning() order {
	o.Member = strings.ToLower(o.Member)
	return o
}

// deadline is when the payment of an order made now is due, if it is paid online.
func (o order) deadline(now time.Time) sales.Instant {
	switch {
	case o.Hold != 0:
		return sales.InstantOf(now.Add(time.Duration(o.Hold) * time.Minute))
	case o.Online:
		return sales.InstantOf(now.Add(sales.PaymentTerm))
	}
	return ""
}

func (o order) deposit() money.Cents { return *cmp.Or(o.Deposit, new(money.Cents)) }

// extraLines is how many the order has, over all its lines.
func (o order) extraLines() (total int) {
	for _, l := range o.Lines {
		total += len(l.Extras)
	}
	return total
}

// rooms is how many the order takes, over all its lines.
func (o order) rooms() (total int) {
	for _, l := range o.Lines {
		total += l.Quantity
	}
	return total
}

// demand is how many rooms of each type the order takes.
func (o order) demand() map[int]int {
	rooms := map[int]int{}
	for _, l := range o.Lines {
		rooms[l.RoomType] += l.Quantity
	}
	return rooms
}

// selection names the catalogue rows that the order cites, room types in id order.
func (o order) selection() selection {
	cited := selection{roomTypes: slices.Sorted(maps.Keys(o.demand()))}
	for _, l := range o.Lines {
		if l.Package != 0 {
			cited.packages = append(cited.packages, l.Package)
		}
		for _, extra := range l.Extras {
			cited.extras = append(cited.extras, extra.Extra)
		}
	}
	return cited
}
