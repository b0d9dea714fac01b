package reservaciones

import (
	"encoding/json"
	"fmt"
	"math"
)

// Cents is an amount of money. On the wire and through database/sql it is a number with two decimals, such as 6000.00.
// For a column that holds whole cents, convert it to int64.
type Cents int64

func (c Cents) String() string {
	sign, whole, cents := "", c/100, c%100
	if c < 0 {
		sign, whole, cents = "-", -whole, -cents
	}
	return fmt.Sprintf("%s%d.%02d", sign, int64(whole), int64(cents))
}

// MarshalJSON implements json.Marshaler.
func (c Cents) MarshalJSON() ([]byte, error) { return []byte(c.String()), nil }

// UnmarshalJSON reads a number or a numeric string. Below the portal's limit of 10¹³, a float64 holds every cent.
func (c *Cents) UnmarshalJSON(text []byte) error {
	var number json.Number
	if err := json.Unmarshal(text, &number); err != nil {
		return err
	}
	amount, err := number.Float64()
	if err != nil || math.Abs(amount) >= 1e13 {
		return fmt.Errorf("%s is not an amount below 10¹³", text)
	}
	*c = Cents(math.Round(amount * 100))
	return nil
}

// Snapshot is a whole reservation at one version, as the front desk holds it.
type Snapshot struct {
	PrivateID   int64       `json:"idReservacionPrivado"`
	Version     int64       `json:"replicaVersion"`         // 1 or more, rising with each change
	Hash        string      `json:"reservacionHashReplica"` // 64 hex digits that change with the content, or empty
	Reservation Reservation `json:"reservacion"`
	Rooms       []Room      `json:"habitaciones"` // empty cancels every room; nil is refused
}

// Booking is a reservation made in the portal, which waits for a [Verdict].
type Booking struct {
	MarkID      int64       `json:"idReplicacion"`
	PortalID    int64       `json:"idReservacion"` // the same on every delivery of this booking
	Attempt     int         `json:"intento"`
	Reservation Reservation `json:"reservacion"`
	Rooms       []Room      `json:"habitaciones"`
	Payment     *Payment    `json:"pago,omitempty"` // nil unless the booking is paid online
}

// Payment is how an online booking's payment stood when the booking was handed out.
type Payment struct {
	State     string `json:"estado"`     // PENDIENTE, CONFIRMADO, INCIERTO or EN_REVISION
	Amount    Cents  `json:"importe"`    // paid so far
	Due       Cents  `json:"saldo"`      // still to be paid
	Reference string `json:"referencia"` // the payment provider's, or empty
}

// Reservation is the header of a Snapshot or a Booking. Its dates are YYYY-MM-DD.
type Reservation struct {
	State       string `json:"reservacionEstado"` // Pendiente, Reservado, Cancelado or Rechazado
	Type        string `json:"reservacionTipo"`   // Socio or Invitado
	MemberNo    string `json:"membresiaNo"`
	Number      int64  `json:"reservacionNo,omitempty"`
	Arrival     string `json:"reservacionFechaLlegada"`
	Departure   string `json:"reservacionFechaSalida"`
	Amount      Cents  `json:"reservacionImporte"`
	RoomCount   int    `json:"reservacionNoHabitaciones"`
	Notes       string `json:"reservacionNotas,omitempty"`
	Beneficiary string `json:"beneficiarioNombreCompleto,omitempty"`
}

// Room is one line of a reservation. Its times are YYYY-MM-DD HH:MM:SS on the hotel's clock.
// A Booking sets PortalID, here and in the packages and extras; a Snapshot needs PrivateID.
type Room struct {
	PortalID   int64     `json:"idReservacionHabitacion,omitempty"`
	PrivateID  int64     `json:"idReservacionHabitacionPrivado,omitempty"`
	RoomTypeID int64     `json:"idTipoHabitacion"`
	State      string    `json:"reservacionHabitacionEstado"` // Activo or Cancelado
	Type       string    `json:"reservacionHabitacionTipo"`   // Socio or Invitado
	Arrival    string    `json:"reservacionHabitacionFechaLlegada"`
	Departure  string    `json:"reservacionHabitacionFechaSalida"`
	Adults     int       `json:"reservacionHabitacionNoAdultos"`
	Children   int       `json:"reservacionHabitacionNoMenores"`
	Quantity   int       `json:"reservacionHabitacionCantidad"`
	Amount     Cents     `json:"reservacionHabitacionImporte"`
	Notes      string    `json:"reservacionHabitacionNotas,omitempty"`
	Packages   []Package `json:"paquetes"` // all of them: the portal cancels any other
	Extras     []Extra   `json:"extras"`   // all of them: the portal deletes any other
}

// MarshalJSON writes a nil list as an empty one. The portal would take null to mean that it must keep what it has.
func (r Room) MarshalJSON() ([]byte, error) {
	type plain Room
	r.Packages, r.Extras = append([]Package{}, r.Packages...), append([]Extra{}, r.Extras...)
	return json.Marshal(plain(r))
}

// Package is a package rate within a Room.
type Package struct {
	PortalID  int64  `json:"idReservacionHabitacionPaquete,omitempty"`
	PrivateID int64  `json:"idReservacionHabitacionPaquetePrivado,omitempty"`
	PackageID int64  `json:"idPaquete"`
	Arrival   string `json:"fechaLlegada"`
	Departure string `json:"fechaSalida"`
	Amount    Cents  `json:"importeHabitacionPaquete"`
	State     string `json:"reservacionHabitacionPaqueteEstado"` // Activo or Cancelado
}

// Extra is something added to a Room, such as a bed. Its dates are YYYY-MM-DD.
type Extra struct {
	PortalID   int64  `json:"idReservacionHabitacionExtra,omitempty"`
	PrivateID  int64  `json:"idReservacionHabitacionExtraPrivado,omitempty"`
	ExtraID    int64  `json:"idExtra"`
	Quantity   int    `json:"reservacionHabitacionExtraCantidad"`
	Amount     Cents  `json:"reservacionHabitacionExtraImporte"`
	Start      string `json:"reservacionHabitacionExtraFechaInicio"`
	End        string `json:"reservacionHabitacionExtraFechaFin"`
	Days       int    `json:"reservacionHabitacionExtraNoDias"`
	PersonType string `json:"reservacionHabitacionExtraTipoPersona"` // Adulto or Menor
}
