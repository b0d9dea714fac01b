package outbox

import (
	"database/sql"
	"fmt"
	"time"

	"github.com/espejo-replica/espejo/internal/money"
	"github.com/espejo-replica/espejo/reservaciones/internal/store"
)

// item is a booking as pendientes hands it out: the fields of entrante, with portal ids for pointers.
type item struct {
	MarkID  int        `json:"idReplicacion"`
	ID      int        `json:"idReservacion"`
	Attempt int        `json:"intento"`
	Header  headerItem `json:"reservacion"`
	Rooms   []roomItem `json:"habitaciones"`
}

type headerItem struct {
	State        string  `json:"reservacionEstado"`
	Kind         string  `json:"reservacionTipo"`
	MemberNumber string  `json:"membresiaNo"`
	Arrival      string  `json:"reservacionFechaLlegada"`
	Departure    string  `json:"reservacionFechaSalida"`
	Amount       float64 `json:"reservacionImporte"`
	RoomCount    int     `json:"reservacionNoHabitaciones"`
	Notes        *string `json:"reservacionNotas"`
	Beneficiary  *string `json:"beneficiarioNombreCompleto"`
}

type roomItem struct {
	ID        int           `json:"idReservacionHabitacion"`
	TypeID    int           `json:"idTipoHabitacion"`
	State     string        `json:"reservacionHabitacionEstado"`
	Kind      string        `json:"reservacionHabitacionTipo"`
	Arrival   string        `json:"reservacionHabitacionFechaLlegada"`
	Departure string        `json:"reservacionHabitacionFechaSalida"`
	Adults    int           `json:"reservacionHabitacionNoAdultos"`
	Children  int           `json:"reservacionHabitacionNoMenores"`
	Quantity  int           `json:"reservacionHabitacionCantidad"`
	Amount    float64       `json:"reservacionHabitacionImporte"`
	Notes     *string       `json:"reservacionHabitacionNotas"`
	Packages  []packageItem `json:"paquetes"`
	Extras    []extraItem   `json:"extras"`
}

type packageItem struct {
	ID        int     `json:"idReservacionHabitacionPaquete"`
	PackageID int     `json:"idPaquete"`
	Arrival   string  `json:"fechaLlegada"`
	Departure string  `json:"fechaSalida"`
	Amount    float64 `json:"importeHabitacionPaquete"`
	State     string  `json:"reservacionHabitacionPaqueteEstado"`
}

type extraItem struct {
	ID       int     `json:"idReservacionHabitacionExtra"`
	ExtraID  int     `json:"idExtra"`
	Quantity int     `json:"reservacionHabitacionExtraCantidad"`
	Amount   float64 `json:"reservacionHabitacionExtraImporte"`
	Start    string  `json:"reservacionHabitacionExtraFechaInicio"`
	End      string  `json:"reservacionHabitacionExtraFechaFin"`
	Days     int     `json:"reservacionHabitacionExtraNoDias"`
	Person   string  `json:"reservacionHabitacionExtraTipoPersona"`
}

// render returns a mark's item, or what keeps it from being sent, in Spanish. A server with an
// empty sql_mode lets the PHP portal store zero dates and empty ENUMs.
func render(mark Mark, r store.Reservation) (rendered item, fault string) {
	switch {
	case r.ID == 0:
		return item{}, "La reservación ya no existe."
	case r.MemberNumber == "":
		return item{}, fmt.Sprintf("Su membresía (idMembresia %d) no existe o no tiene número.", r.MemberID)
	}
	var in inspector
	rendered = item{MarkID: mark.ID, ID: r.ID, Attempt: mark.Attempts, Header: headerItem{
		State: in.enum("reservacionEstado", r.State), Kind: in.enum("reservacionTipo", r.Kind), MemberNumber: r.MemberNumber,
		Arrival: in.date("reservacionFechaLlegada", r.Arrival), Departure: in.date("reservacionFechaSalida", r.Departure),
		Amount: in.amount("reservacionImporte", r.Amount), RoomCount: r.RoomCount, Notes: orNull(r.Notes), Beneficiary: orNull(r.Beneficiary),
	}}
	for _, room := range r.Rooms {
		rendered.Rooms = append(rendered.Rooms, in.room(room))
	}
	return rendered, in.fault
}

// inspector passes values through, and remembers one that the private system could not take.
type inspector struct{ fault string }

func (in *inspector) room(room store.Room) roomItem {
	rendered := roomItem{
		ID: room.ID, TypeID: room.TypeID, Adults: room.Adults, Children: room.Children, Quantity: room.Quantity,
		State: in.enum("reservacionHabitacionEstado", room.State), Kind: in.enum("reservacionHabitacionTipo", room.Kind),
		Arrival: in.date("reservacionHabitacionFechaLlegada", room.Arrival), Departure: in.date("reservacionHabitacionFechaSalida", room.Departure),
		Amount: in.amount("reservacionHabitacionImporte", room.Amount), Notes: orNull(room.Notes),
	}
	for _, p := range room.Packages {
		rendered.Packages = append(rendered.Packages, packageItem{
			ID: p.ID, PackageID: p.PackageID, Arrival: in.date("fechaLlegada", p.Arrival), Departure: in.date("fechaSalida", p.Departure),
			Amount: in.amount("importeHabitacionPaquete", p.Amount), State: in.enum("reservacionHabitacionPaqueteEstado", p.State),
		})
	}
	for _, e := range room.Extras {
		rendered.Extras = append(rendered.Extras, extraItem{
			ID: e.ID, ExtraID: e.ExtraID, Quantity: e.Quantity, Days: e.Days, Amount: in.amount("reservacionHabitacionExtraImporte", e.Amount),
			Start: in.date("reservacionHabitacionExtraFechaInicio", e.Start), End: in.date("reservacionHabitacionExtraFechaFin", e.End),
			Person: in.enum("reservacionHabitacionExtraTipoPersona", e.Person),
		})
	}
	return rendered
}

func (in *inspector) enum(column, value string) string {
	if value == "" {
		in.fault = "El campo " + column + " está vacío."
	}
	return value
}

func (in *inspector) date(column, value string) string {
	day, err := time.Parse(time.DateOnly, value[:min(len(value), len(time.DateOnly))])
	if err != nil || day.Year() == 0 {
		in.fault = fmt.Sprintf("El campo %s no tiene una fecha real: %q.", column, value)
	}
	return value
}

// amount gives a float whose shortest decimal form is exact, as it is below money.Limit.
func (in *inspector) amount(column string, value money.Cents) float64 {
	if value >= money.Limit || value <= -money.Limit {
		in.fault = "El campo " + column + " tiene un importe fuera de rango."
	}
	return float64(value) / 100
}

func orNull(text sql.NullString) *string {
	if !text.Valid {
		return nil
	}
	return &text.String
}
