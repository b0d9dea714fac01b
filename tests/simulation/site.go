package simulation

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"net/http"
	"strconv"
	"time"

	"github.com/espejo-replica/espejo/tests/simulation/internal/check"
)

// site is the callers of the member API: members and tills.
type site struct {
	wire     *wire
	journal  *journal
	calendar *calendar
	keys     keys
}

type bookingBody struct {
	Member    string     `json:"membresiaNo"`
	Rate      string     `json:"tipo"`
	Arrival   string     `json:"llegada"`
	Departure string     `json:"salida"`
	Rooms     []roomBody `json:"habitaciones"`
	Notes     string     `json:"notas"`
	Online    bool       `json:"pagoEnLinea"`
}

type roomBody struct {
	RoomType int         `json:"idTipoHabitacion"`
	Quantity int         `json:"cantidad"`
	Adults   int         `json:"adultos"`
	Package  int         `json:"idPaquete,omitempty"`
	Extras   []extraBody `json:"extras,omitempty"`
}

type extraBody struct {
	Extra    int    `json:"idExtra"`
	Quantity int    `json:"cantidad"`
	Person   string `json:"tipoPersona"`
}

func bookingOf(order check.Order, online bool) bookingBody {
	body := bookingBody{Member: order.Member, Rate: order.Rate, Arrival: order.Arrival, Departure: order.Departure, Notes: order.Subject, Online: online}
	for _, line := range order.Lines {
		room := roomBody{RoomType: line.RoomType, Quantity: line.Quantity, Adults: line.Adults, Package: line.Package}
		if line.Extra != 0 {
			room.Extras = []extraBody{{line.Extra, 1, "Adulto"}}
		}
		body.Rooms = append(body.Rooms, room)
	}
	return body
}

// book makes a booking, and now and then pays for it or thinks better of it.
func (s *site) book(ctx context.Context, dice *rand.Rand) {
	order := s.calendar.order(dice, check.Book, s.journal.subject("web"))
	if line := &order.Lines[0]; line.Quantity == 1 {
		line.Package, line.Extra = oneOf(dice, 0, 0, 0, 0, 0, 0, steadyPackage, steadyPackage, seasonalPackage), oneOf(dice, 0, 1, 2)
	}
	s.journal.with(func(h *check.History) { h.Orders = append(h.Orders, order) })
	pays, cancels, patient := percent(dice, 15), percent(dice, 15), percent(dice, 90)

	request := apiCall{kind: check.Book, subject: order.Subject, key: s.keys.site, route: "reservaciones", body: bookingOf(order, pays)}
	booked := s.send(ctx, request, patient).Booking
	if booked.ID == 0 {
		return
	}
	route := "reservaciones/" + strconv.FormatInt(booked.ID, 10)
	if cancels { // at once, to race the poller
		request.kind, request.route, request.body = check.Cancel, route+"/cancelar", struct{}{}
		s.send(ctx, request, patient)
	}
	if pays {
		if request.want = check.Confirmed; percent(dice, 10) {
			request.want, booked.Amount = check.InReview, booked.Amount+1
		}
		request.kind, request.route, request.body = check.Pay, route+"/pago", struct {
			Reference string      `json:"referencia"`
			Amount    check.Cents `json:"importe"`
			State     string      `json:"estado"`
		}{order.Subject, booked.Amount, check.Confirmed}
		s.send(ctx, request, patient)
	}
}

// browse only reads.
func (s *site) browse(ctx context.Context, dice *rand.Rand) {
	arrival, departure := s.calendar.stay(dice)
	route := oneOf(dice, "catalogo", fmt.Sprintf("disponibilidad?llegada=%s&salida=%s", arrival, departure))
	s.send(ctx, apiCall{kind: check.Read, subject: s.journal.subject("visit"), key: s.keys.site, route: route}, false)
}

// ringUp makes a till sale. Few members buy, so that sales meet on a balance; some sales are sent twice.
func (s *site) ringUp(ctx context.Context, dice *rand.Rand) {
	sale := check.TillSale{Subject: s.journal.subject("till"), Member: strconv.Itoa(firstMember + dice.IntN(10)), Amount: check.Cents(100 + dice.IntN(300000))}
	s.journal.with(func(h *check.History) { h.TillSales = append(h.TillSales, sale) })
	request := apiCall{kind: check.Till, subject: sale.Subject, key: s.keys.tills, route: "tx", body: struct {
		ID     string      `json:"id_externo"`
		Member string      `json:"fan"`
		Amount check.Cents `json:"importe"`
	}{sale.Subject, sale.Member, sale.Amount}}
	if s.send(ctx, request, true); percent(dice, 3) {
		s.send(ctx, request, true)
	}
}

// apiCall is a POST, or a GET if it has no body.
type apiCall struct {
	kind                check.Kind
	subject, key, route string
	want                string // see check.Call
	body                any
}

// send gives a zero reply if none came. A patient caller repeats the same request until it has a final answer.
func (s *site) send(ctx context.Context, call apiCall, patient bool) reply {
	ctx = labelled(ctx, check.Call{Kind: call.kind, Subject: call.subject, Want: call.want})
	for pause := 20 * time.Millisecond; ; pause = min(2*pause, 500*time.Millisecond) {
		answer, err := s.attempt(ctx, call)
		final := err == nil && !answer.Error.Retryable && answer.Error.Code != "COMPRA_GUARDADA_REVISAR"
		if final || !sleep(ctx, pause) || !patient {
			return answer
		}
	}
}

func (s *site) attempt(ctx context.Context, call apiCall) (answer reply, err error) {
	method, body := http.MethodGet, []byte(nil)
	if call.body != nil {
		method = http.MethodPost
		if body, err = json.Marshal(call.body); err != nil {
			return answer, err
		}
	}
	request, err := http.NewRequestWithContext(ctx, method, portalURL+"/api/v1/"+call.route, bytes.NewReader(body))
	if err != nil {
		return answer, err
	}
	request.Header.Set("Authorization", "Bearer "+call.key)
	request.Header.Set("Content-Type", "application/json")
	if call.kind == check.Book || call.kind == check.Pay {
		request.Header.Set("Idempotency-Key", string(call.kind)+":"+call.subject)
	}
	response, err := s.wire.RoundTrip(request)
	if err != nil {
		return answer, err
	}
	defer response.Body.Close()
	err = json.NewDecoder(response.Body).Decode(&answer)
	return answer, err
}
