package booking

import (
	"time"

	"github.com/espejo-replica/espejo/internal/envelope"
	"github.com/espejo-replica/espejo/reservaciones/internal/outbox"
	"github.com/espejo-replica/espejo/reservaciones/internal/requests"
	"github.com/espejo-replica/espejo/reservaciones/internal/sales"
	"github.com/espejo-replica/espejo/reservaciones/internal/store"
)

// view is the datos of a reply about one reservation.
type view struct {
	ID        int               `json:"idReservacion"`
	State     string            `json:"estado"`
	Number    *int64            `json:"reservacionNo"`
	Repeat    bool              `json:"duplicado"`
	Member    string            `json:"membresiaNo"`
	Guest     *string           `json:"beneficiario"`
	Paid      string            `json:"pagado"`
	HeldUntil *string           `json:"apartadaHasta"`
	Expired   bool              `json:"vencida"`
	Request   *requests.Summary `json:"solicitud"`
	statement

	progress    envelope.Progress
	needsReview bool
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
	RoomType  int           `json:"idTipoHabitacion"`
	Package   *int          `json:"idPaquete"` // the last of Packages
	Packages  []packageView `json:"paquetes"`
	Quantity  int           `json:"cantidad"`
	Adults    int           `json:"adultos"`
	Children  int           `json:"menores"`
	Arrival   string        `json:"llegada"`
	Departure string        `json:"salida"`
	Amount    string        `json:"importe"`
	Extras    []extraView   `json:"extras"`
}

type packageView struct {
	Package   int    `json:"idPaquete"`
	Arrival   string `json:"llegada"`
	Departure string `json:"salida"`
	Amount    string `json:"importe"`
}

type extraView struct {
	Extra    int    `json:"idExtra"`
	Quantity int    `json:"cantidad"`
	Person   string `json:"tipoPersona"`
	Amount   string `json:"importe"`
}

// newView takes an empty sale for a reservation that was not booked through the API.
func newView(r store.Reservation, s sales.Sale, request *requests.Summary, zone *time.Location) view {
	v := view{
		ID: r.ID, State: r.State, Member: r.MemberNumber, Guest: orNull(r.Beneficiary.String), Paid: s.Paid().String(),
		Expired: s.Tracking.Expired && r.State == store.Cancelled, HeldUntil: orNull(heldUntil(s, zone)), Request: request, statement: newStatement(r),
		progress: progress(r.State, s), needsReview: s.Booking.MarkState == outbox.Failed || s.Standing() == sales.InReview,
	}
	if r.Number.Valid {
		v.Number = &r.Number.Int64
	}
	return v
}

func progress(state string, s sales.Sale) envelope.Progress {
	payment := s.Standing()
	if state == store.Reserved && (payment == "" || payment == sales.Confirmed) {
		return envelope.Progress{Main: envelope.Confirmed, Payment: payment}
	}
	return envelope.Progress{Main: envelope.Saved, Payment: payment}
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
			v.Packages = append(v.Packages, packageView{pack.PackageID, dateOf(pack.Arrival), dateOf(pack.Departure), pack.Amount.String()})
		}
	}
	for _, extra := range room.Extras {
		v.Extras = append(v.Extras, extraView{extra.ExtraID, extra.Quantity, extra.Person, extra.Amount.String()})
	}
	return v
}
