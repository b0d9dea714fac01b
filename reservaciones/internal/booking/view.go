package booking

import (
	"cmp"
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
	Notes  *string `json:"notas"`
	// Reason is why the booking ended.
	Reason string `json:"motivo,omitzero"`
	Paid   string `json:"pagado"`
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
	Alias     string        `json:"alias"`
	Rate      string        `json:"tipo"`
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
	Alias     string `json:"alias"`
	Arrival   string `json:"llegada"`
	Departure string `json:"salida"`
	Amount    string `json:"importe"`
}

type extraView struct {
	Extra    int    `json:"idExtra"`
	Alias    string `json:"alias"`
	From     string `json:"desde"`
	Until    string `json:"hasta"`
	Quantity int    `json:"cantidad"`
	Person   string `json:"tipoPersona"`
	Amount   string `json:"importe"`
}

const cancelled = "CANCELADA"

// newView takes an empty sale for a reservation that was not booked through the API.
func newView(r store.Reservation, s sales.Sale, cited catalogue, now time.Time) view {
	a := s.Account()
	v := view{
		ID: r.ID, State: r.State, Member: r.MemberNumber, Guest: orNull(r.Beneficiary.String), Paid: a.Paid.String(),
		Expired: s.Tracking.Expired && r.Stage() == standing.Cancelled, HeldUntil: orNull(heldUntil(s, now.Location())), statement: newStatement(r, cited),
		Notes:    orNull(r.Notes.String),
		progress: progress(r.Stage(), s), needsReview: s.Booking.MarkState == outbox.Failed || s.Review(now) != "",
	}
	switch {
	case r.Stage() == standing.Rejected:
		v.Reason = "SIN_CUPO"
	case v.Expired:
		v.Reason = "VENCIDA"
	case r.Stage() == standing.Cancelled:
		v.Reason = cancelled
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
func newStatement(r store.Reservation, cited catalogue) statement {
	s := statement{Rate: r.Kind, Arrival: r.Arrival, Departure: r.Departure, Amount: r.Amount.String()}
	for _, room := range r.Rooms {
		if room.State == store.Active {
			s.Rooms = append(s.Rooms, newRoomView(room, cited))
		}
	}
	return s
}

func aliasOf(items map[int]*item, id int) string { return cmp.Or(items[id], &item{}).alias }

func newRoomView(room store.Room, cited catalogue) roomView {
	v := roomView{
		RoomType: room.TypeID, Alias: aliasOf(cited.roomTypes, room.TypeID), Rate: room.Kind, Quantity: room.Quantity, Adults: room.Adults, Children: room.Children,
		Arrival: dateOf(room.Arrival), Departure: dateOf(room.Departure), Amount: room.Amount.String(),
	}
	for _, pack := range room.Packages {
		if pack.State == store.Active {
			v.Package = &pack.PackageID
			v.Packages = append(v.Packages, packageView{pack.PackageID, aliasOf(cited.packages, pack.PackageID), dateOf(pack.Arrival), dateOf(pack.Departure), pack.Amount.String()})
		}
	}
	for _, extra := range room.Extras {
		v.Extras = append(v.Extras, extraView{
			Extra: extra.ExtraID, Alias: aliasOf(cited.extras, extra.ExtraID), Quantity: extra.Quantity, Person: extra.Person, Amount: extra.Amount.String(),
			From: dateOf(extra.Start), Until: day(stayOf(extra.End, "").night(1)),
		})
	}
	return v
}
