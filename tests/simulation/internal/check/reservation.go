package check

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
	"time"
)

const (
	active    = "Activo"
	cancelled = "Cancelado"
	rejected  = "Rechazado"
)

// Cents is an amount. In JSON it is the canonical text, and is also read from a number.
type Cents int64

func (c Cents) String() string { return fmt.Sprintf("%d.%02d", int64(c/100), int64(c%100)) }

func (c Cents) MarshalJSON() ([]byte, error) { return strconv.AppendQuote(nil, c.String()), nil }

func (c *Cents) UnmarshalJSON(text []byte) error {
	amount, err := strconv.ParseFloat(strings.Trim(string(text), `"`), 64)
	*c = Cents(math.Round(amount * 100))
	return err
}

// Reservation is the content that both sides must agree on, under its names on the wire.
type Reservation struct {
	Header `json:"reservacion"`
	Rooms  []Room `json:"habitaciones"`
}

type Header struct {
	Subject     string `json:"reservacionNotas"`
	State       string `json:"reservacionEstado"`
	Rate        string `json:"reservacionTipo"`
	Member      string `json:"membresiaNo"`
	Number      int64  `json:"reservacionNo"`
	Arrival     string `json:"reservacionFechaLlegada"`
	Departure   string `json:"reservacionFechaSalida"`
	Amount      Cents  `json:"reservacionImporte"`
	RoomCount   int    `json:"reservacionNoHabitaciones"`
	Beneficiary string `json:"beneficiarioNombreCompleto"`
}

type Room struct {
	Pointer   int64     `json:"idReservacionHabitacionPrivado"`
	Type      int       `json:"idTipoHabitacion"`
	State     string    `json:"reservacionHabitacionEstado"`
	Rate      string    `json:"reservacionHabitacionTipo"`
	Arrival   string    `json:"reservacionHabitacionFechaLlegada"`
	Departure string    `json:"reservacionHabitacionFechaSalida"`
	Adults    int       `json:"reservacionHabitacionNoAdultos"`
	Children  int       `json:"reservacionHabitacionNoMenores"`
	Quantity  int       `json:"reservacionHabitacionCantidad"`
	Amount    Cents     `json:"reservacionHabitacionImporte"`
	Notes     string    `json:"reservacionHabitacionNotas"`
	Packages  []Package `json:"paquetes"`
	Extras    []Extra   `json:"extras"`
}

type Package struct {
	Pointer   int64  `json:"idReservacionHabitacionPaquetePrivado"`
	ID        int    `json:"idPaquete"`
	Arrival   string `json:"fechaLlegada"`
	Departure string `json:"fechaSalida"`
	Amount    Cents  `json:"importeHabitacionPaquete"`
	State     string `json:"reservacionHabitacionPaqueteEstado"`
}

type Extra struct {
	Pointer  int64  `json:"idReservacionHabitacionExtraPrivado"`
	ID       int    `json:"idExtra"`
	Quantity int    `json:"reservacionHabitacionExtraCantidad"`
	Amount   Cents  `json:"reservacionHabitacionExtraImporte"`
	Start    string `json:"reservacionHabitacionExtraFechaInicio"`
	End      string `json:"reservacionHabitacionExtraFechaFin"`
	Days     int    `json:"reservacionHabitacionExtraNoDias"`
	Person   string `json:"reservacionHabitacionExtraTipoPersona"`
}

func (r Reservation) holdsRooms() bool { return r.State != cancelled && r.State != rejected }

// facts lists the header and every detail row, in an order that does not depend on how they were stored.
// It leaves out cancelled rooms and packages whose pointer is not known: the portal keeps what the desk dropped.
func (r Reservation) facts(known map[int64]bool) []string {
	facts := []string{fmt.Sprintf("%+v", r.Header)}
	for _, room := range r.Rooms {
		for _, p := range room.Packages {
			if p.State != cancelled || known[p.Pointer] {
				facts = append(facts, fmt.Sprintf("room %d package %+v", room.Pointer, p))
			}
		}
		if room.State == cancelled && !known[room.Pointer] {
			continue
		}
		for _, extra := range room.Extras {
			facts = append(facts, fmt.Sprintf("room %d extra %+v", room.Pointer, extra))
		}
		room.Packages, room.Extras = nil, nil
		facts = append(facts, fmt.Sprintf("room %+v", room))
	}
	slices.Sort(facts)
	return facts
}

// pointers are those of the rooms and packages. The model desk draws them all from one sequence.
func (r Reservation) pointers() map[int64]bool {
	pointers := map[int64]bool{}
	for _, room := range r.Rooms {
		pointers[room.Pointer] = true
		for _, p := range room.Packages {
			pointers[p.Pointer] = true
		}
	}
	return pointers
}

// asOrder is the Order that would give this reservation.
func (r Reservation) asOrder(kind Kind) Order {
	order := Order{Subject: r.Subject, Kind: kind, Member: r.Member, Rate: r.Rate, Arrival: r.Arrival, Departure: r.Departure}
	for _, room := range r.Rooms {
		line := Line{RoomType: room.Type, Quantity: room.Quantity, Adults: room.Adults}
		for _, p := range room.Packages {
			line.Package += p.ID // so that a doubled row shows
		}
		for _, extra := range room.Extras {
			line.Extra += extra.ID
		}
		if room.State == active && day(room.Arrival) == day(r.Arrival) && day(room.Departure) == day(r.Departure) {
			order.Lines = append(order.Lines, line)
		}
	}
	return order
}

func (o Order) String() string {
	lines := slices.SortedFunc(slices.Values(o.Lines), func(a, b Line) int { return cmp.Compare(fmt.Sprint(a), fmt.Sprint(b)) })
	return fmt.Sprintf("member %s at the %s rate, %s to %s, %+v", o.Member, o.Rate, o.Arrival, o.Departure, lines)
}

func day(dateOrTime string) string {
	date, _, _ := strings.Cut(dateOrTime, " ")
	return date
}

// Nights lists the dates from arrival up to the eve of departure.
func Nights(arrival, departure string) (nights []time.Time) {
	first, err := time.Parse(time.DateOnly, day(arrival))
	for night := first; err == nil && night.Format(time.DateOnly) < day(departure); night = night.AddDate(0, 0, 1) {
		nights = append(nights, night)
	}
	return nights
}
