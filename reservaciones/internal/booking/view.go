package booking

import (
	"time"

	"github.com/espejo-replica/espejo/internal/envelope"
	"github.com/espejo-replica/espejo/reservaciones/internal/account"
	"github.com/espejo-replica/espejo/reservaciones/internal/outbox"
	"github.com/espejo-replica/espejo/reservaciones/internal/requests"
	"github.com/espejo-replica/espejo/reservaciones/internal/sales"
	"github.com/espejo-replica/espejo/reservaciones/internal/standing"
	"github.com/espejo-replica/espejo/reservaciones/internal/store"
)

// view is the datos of a reply about one reservation.
type view struct {
	ID     int     `json:"idReservacion"`
	State  string  `json:"estado"`
	Number *int64  `json:"reservacionNo"`
	Repeat bool    `json:"duplicado"`
	Member string  `json:"membresiaNo"`
	Guest  *string `json:"beneficiario"`
	Paid   string  `json:"pagado"`
	// These three are only for a booking that is paid online, or has had money reported.
	Due       string            `json:"saldo,omitzero"`
	ToReturn  string            `json:"porDevolver,omitzero"`
	Ledger    []sales.Line      `json:"pagos,omitzero"`
	Deposit   string            `json:"anticipo,omitzero"`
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
func newView(r store.Reservation, s sales.Sale, request *requests.Summary, now time.Time) view {
	a := s.Account()
	v := view{
		ID: r.ID, State: r.State, Member: r.MemberNumber, Guest: orNull(r.Beneficiary.String), Paid: a.Paid.String(),
		Expired: s.Tracking.Expired && r.Stage() == standing.Cancelled, HeldUntil: orNull(heldUntil(s, now.Location())), Request: request, statement: newStatement(r),
		progress: progress(r.Stage(), s), needsReview: s.Booking.MarkState == outbox.Failed || s.Review(now) != "",
	}
	if r.Number.Valid {
		v.Number = &r.Number.Int64
	}
	if s.Tracking.Online || len(s.Ledger) > 0 {
		v.Due, v.ToReturn, v.Ledger = a.Due.String(), a.ToReturn.String(), []sales.Line{}
	}
	for _, line := range s.Lines(now.Location()) {
		v.Ledger = append(v.Ledger, line.Line)
	}
	if s.Tracking.Deposit > 0 {
		v.Deposit = s.Tracking.Deposit.String()
	}
	return v
}

func progress(stage standing.Stage, s sales.Sale) envelope.Progress {
	payment := s.Account().State
	if stage.Reserved() && (payment == "" || payment == account.Confirmed) {
		return envelope.Progress{Main: envelope.Confirmed, Payment: string(payment)}
	}
	return envelope.Progress{Main: envelope.Saved, Payment: string(payment)}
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
