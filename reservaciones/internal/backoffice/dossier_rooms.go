package backoffice

import "github.com/espejo-replica/espejo/reservaciones/internal/store"

// Room is a room line. Rooms, packages and extras are in the order by which the history numbers them.
type Room struct {
	Pointer   *store.Pointer `json:"idPrivado"`
	TypeID    int            `json:"idTipoHabitacion"`
	State     string         `json:"estado"`
	Rate      string         `json:"tipo"`
	Arrival   string         `json:"llegada"`
	Departure string         `json:"salida"`
	Quantity  int            `json:"cantidad"`
	Adults    int            `json:"adultos"`
	Children  int            `json:"menores"`
	Amount    string         `json:"importe"`
	Notes     *string        `json:"notas"`
	Packages  []Package      `json:"paquetes"`
	Extras    []Extra        `json:"extras"`
}

// Package is one of a room's packages.
type Package struct {
	Pointer   *store.Pointer `json:"idPrivado"`
	PackageID int            `json:"idPaquete"`
	State     string         `json:"estado"`
	Arrival   string         `json:"llegada"`
	Departure string         `json:"salida"`
	Amount    string         `json:"importe"`
}

// Extra is one of a room's extras.
type Extra struct {
	Pointer  *store.Pointer `json:"idPrivado"`
	ExtraID  int            `json:"idExtra"`
	Quantity int            `json:"cantidad"`
	Person   string         `json:"tipoPersona"`
	Start    string         `json:"inicio"`
	End      string         `json:"fin"`
	Days     int            `json:"dias"`
	Amount   string         `json:"importe"`
}

func roomsOf(r store.Reservation) (rooms []Room) {
	for _, row := range r.Rooms {
		room := Room{
			Pointer: unlessZero(row.Pointer), TypeID: row.TypeID, State: row.State, Rate: row.Kind, Arrival: row.Arrival, Departure: row.Departure,
			Quantity: row.Quantity, Adults: row.Adults, Children: row.Children, Amount: row.Amount.String(), Notes: unlessZero(row.Notes.String),
		}
		for _, p := range row.Packages {
			room.Packages = append(room.Packages, Package{unlessZero(p.Pointer), p.PackageID, p.State, p.Arrival, p.Departure, p.Amount.String()})
		}
		for _, e := range row.Extras {
			room.Extras = append(room.Extras, Extra{unlessZero(e.Pointer), e.ExtraID, e.Quantity, e.Person, e.Start, e.End, e.Days, e.Amount.String()})
		}
		rooms = append(rooms, room)
	}
	return rooms
}
