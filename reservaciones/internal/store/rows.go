// Package store reads and writes the portal's reservations with their rooms, packages and extras.
// The number of statements never depends on the number of rows, batches aside.
package store

import (
	"database/sql"
	"database/sql/driver"

	"github.com/espejo-replica/espejo/internal/money"
)

// States of a reservation. Rooms and packages are Active or Cancelled.
const (
	Pending   = "Pendiente"
	Reserved  = "Reservado"
	Cancelled = "Cancelado"
	Rejected  = "Rechazado"
	Active    = "Activo"
)

// The two systems that can master a reservation.
const (
	Portal  = "Portal"
	Private = "Privado"
)

// Ended tells whether a reservation in this state holds no rooms.
func Ended(state string) bool { return state == Cancelled || state == Rejected }

// Pointer is a row's id in the private system. Zero is none, and is stored as NULL.
type Pointer int

// Value implements driver.Valuer.
func (p Pointer) Value() (driver.Value, error) {
	return sql.NullInt64{Int64: int64(p), Valid: p != 0}.Value()
}

// Scan implements sql.Scanner.
func (p *Pointer) Scan(column any) error {
	var id sql.NullInt64
	err := id.Scan(column)
	*p = Pointer(id.Int64)
	return err
}

// Reservation is a header with its detail. Dates are wall-clock text: 2027-03-12, 2027-03-12 15:00:00.
type Reservation struct {
	Header
	// MemberNumber is read by Load and never written. It is empty if the member is gone.
	MemberNumber string
	Rooms        []Room
}

// Header is a row of rsv_reservacion.
type Header struct {
	ID                 int
	MemberID           int
	State              string
	Kind               string // Socio or Invitado
	Arrival, Departure string // dates
	Amount             money.Cents
	RoomCount          int
	Notes, Beneficiary sql.NullString
	Pointer            Pointer
	Number             sql.NullInt64 // reservacionNoPrivado
	Master             string
	Seal
}

// Seal says which snapshot of the private system was applied last, and when.
type Seal struct {
	Version   int
	Hash      sql.NullString
	AppliedAt sql.NullString // in APP_TIMEZONE
}

// Room is a row of rsv_reservacionhabitacion, with what hangs from it.
type Room struct {
	ID, ReservationID  int
	Pointer            Pointer
	TypeID             int
	State, Kind        string
	Arrival, Departure string // datetimes
	Adults, Children   int
	Quantity           int
	Amount             money.Cents
	Notes              sql.NullString

	Packages []Package
	Extras   []Extra
}

// Package is a row of rsv_reservacionhabitacionpaquete.
type Package struct {
	ID, RoomID         int
	Pointer            Pointer
	PackageID          int
	Arrival, Departure string // datetimes
	Amount             money.Cents
	State              string
}

// Extra is a row of rsv_reservacionhabitacionextra.
type Extra struct {
	ID, RoomID int
	Pointer    Pointer
	ExtraID    int
	Quantity   int
	Amount     money.Cents
	Start, End string // dates
	Days       int
	Person     string // Adulto or Menor
}
