package booking

import "github.com/espejo-replica/espejo/reservaciones/internal/store"

// view is the datos of a reply about one booking.
type view struct {
	ID     int    `json:"idReservacion"`
	State  string `json:"estado"`
	Number *int64 `json:"reservacionNo"`
	Repeat bool   `json:"duplicado"`
	statement

	sale sale
}

// statement is a stay with its amounts, line by line: a quote, or part of a booking.
type statement struct {
	Rate      string     `json:"tipo"`
	Arrival   string     `json:"llegada"`
	Departure string     `json:"salida"`
	Amount    string     `json:"importe"`
	Rooms     []roomView `json:"habitaciones"`
}

type roomView struct {
	RoomType  int         `json:"idTipoHabitacion"`
	Package   *int        `json:"idPaquete"`
	Quantity  int         `json:"cantidad"`
	Adults    int         `json:"adultos"`
	Children  int         `json:"menores"`
	Arrival   string      `json:"llegada"`
	Departure string      `json:"salida"`
	Amount    string      `json:"importe"`
	Extras    []extraView `json:"extras"`
}

type extraView struct {
	Extra    int    `json:"idExtra"`
	Quantity int    `json:"cantidad"`
	Person   string `json:"tipoPersona"`
	Amount   string `json:"importe"`
}

func newView(s sale, r store.Reservation) view {
	return view{ID: s.ID, State: s.State, Number: s.Number, statement: newStatement(r), sale: s}
}

// newStatement leaves out the rooms and packages that the front desk has since dropped.
func newStatement(r store.Reservation) statement {
	s := statement{Rate: r.Kind, Arrival: r.Arrival, Departure: r.Departure, Amount: r.Amount.String()}
	for _, room := range r.Rooms {
		if room.State == store.Active {
			s.Rooms = append(s.Rooms, newRoomView(room))
		}
	}
	return s
}

func newRoomView(room store.Room) roomView {
	v := roomView{
		RoomType: room.TypeID, Quantity: room.Quantity, Adults: room.Adults, Children: room.Children,
		Arrival: dateOf(room.Arrival), Departure: dateOf(room.Departure), Amount: room.Amount.String(),
	}
	for _, pack := range room.Packages {
		if pack.State == store.Active {
			v.Package = &pack.PackageID
		}
	}
	for _, extra := range room.Extras {
		v.Extras = append(v.Extras, extraView{extra.ExtraID, extra.Quantity, extra.Person, extra.Amount.String()})
	}
	return v
}
