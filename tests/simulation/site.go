package simulation

import (
	"bytes"
	"context"
	"database/sql"
	"encoding/json"
	"math/rand/v2"
	"net/http"
	"strconv"
	"sync"
	"time"

	"github.com/espejo-replica/espejo/tests/simulation/internal/check"
)

// site is the callers of the member API: members and tills.
type site struct {
	wire     *wire
	journal  *journal
	calendar *calendar
	keys     keys
	db       *sql.DB
	// open is locked while the portal is being restored.
	open sync.RWMutex
}

type bookingBody struct {
	Member    string      `json:"membresiaNo"`
	Rate      string      `json:"tipo"`
	Arrival   string      `json:"llegada"`
	Departure string      `json:"salida"`
	Rooms     []roomBody  `json:"habitaciones"`
	Notes     string      `json:"notas"`
	Online    bool        `json:"pagoEnLinea"`
	Hold      int         `json:"apartarMinutos,omitempty"`
	Deposit   check.Cents `json:"anticipo,omitempty"`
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
	body := bookingBody{Member: order.Member, Rate: order.Rate, Arrival: order.Arrival, Departure: order.Departure, Notes: order.Subject, Online: online, Deposit: order.Deposit}
	if order.Hold {
		body.Hold = holdMinutes
	}
	for _, line := range order.Lines {
		room := roomBody{RoomType: line.RoomType, Quantity: line.Quantity, Adults: line.Adults, Package: line.Package}
		if line.Extra != 0 {
			room.Extras = []extraBody{{line.Extra, 1, "Adulto"}}
		}
		body.Rooms = append(body.Rooms, room)
	}
	return body
}

// booked is a booking that its member knows of.
type booked struct {
	id             int64
	subject, route string
	amount         check.Cents
	patient        bool
}

func (s *site) place(ctx context.Context, order check.Order, online, patient bool) (booked, bool) {
	s.journal.with(func(h *check.History) { h.Orders = append(h.Orders, order) })
	label := check.Call{Kind: check.Book, Subject: order.Subject}
	made := s.send(ctx, apiCall{label: label, key: s.keys.site, once: "book", route: "reservaciones", body: bookingOf(order, online)}, patient).Booking
	return booked{made.ID, order.Subject, "reservaciones/" + strconv.FormatInt(made.ID, 10), made.Amount, patient}, made.ID != 0
}

// book makes a booking, and now and then pays for it or thinks better of it.
func (s *site) book(ctx context.Context, dice *rand.Rand) {
	order := s.calendar.order(dice, check.Book, s.journal.subject("web"))
	if line := &order.Lines[0]; line.Quantity == 1 {
		line.Package, line.Extra = oneOf(dice, 0, 0, 0, 0, 0, 0, steadyPackage, steadyPackage, seasonalPackage), oneOf(dice, 0, 1, 2)
	}
	pays, cancels, asks := percent(dice, 15), percent(dice, 15), percent(dice, 12)
	b, ok := s.place(ctx, order, pays, percent(dice, 90))
	if ok && cancels { // at once, to race the poller
		s.cancel(ctx, b)
	}
	if ok && pays {
		s.pay(ctx, dice, b)
	}
	if ok && asks {
		s.ask(ctx, dice, b)
	}
}

func (s *site) cancel(ctx context.Context, b booked) {
	s.send(ctx, apiCall{label: check.Call{Kind: check.Cancel, Subject: b.subject}, key: s.keys.site, route: b.route + "/cancelar", body: struct{}{}}, b.patient)
}

// ask sends reception a request. The desk grants one only by chance, when it cancels that booking.
func (s *site) ask(ctx context.Context, dice *rand.Rand, b booked) {
	body := struct {
		Kind      string `json:"tipo"`
		Arrival   string `json:"llegada,omitempty"`
		Departure string `json:"salida,omitempty"`
	}{Kind: oneOf(dice, "CANCELAR", "CAMBIAR")}
	if body.Kind == "CAMBIAR" {
		body.Arrival, body.Departure = s.calendar.look(dice)
	}
	label := check.Call{Kind: check.Request, Subject: b.subject}
	s.send(ctx, apiCall{label: label, key: s.keys.site, once: "request", route: b.route + "/solicitudes", body: body}, b.patient)
}

type tillBody struct {
	ID     string      `json:"id_externo"`
	Member string      `json:"fan,omitempty"`
	Sale   string      `json:"venta,omitempty"`
	Amount check.Cents `json:"importe"`
}

// ringUp makes a till sale, and refunds some: in part, or for more than was paid. Some of each are sent twice.
func (s *site) ringUp(ctx context.Context, dice *rand.Rand) {
	sale := check.TillSale{Subject: s.journal.subject("till"), Member: anyCustomer(dice), Amount: check.Cents(100 + dice.IntN(300000))}
	if percent(dice, 15) {
		sale.Refund = oneOf(dice, sale.Amount, sale.Amount+1, 1+check.Cents(dice.Int64N(int64(sale.Amount))), sale.Amount/2)
	}
	s.journal.with(func(h *check.History) { h.TillSales = append(h.TillSales, sale) })
	post := func(label check.Call, route string, body tillBody) {
		call := apiCall{label: label, key: s.keys.tills, route: route, body: body}
		if s.send(ctx, call, true); percent(dice, 3) {
			s.send(ctx, call, true)
		}
	}
	post(check.Call{Kind: check.Till, Subject: sale.Subject}, "tx", tillBody{ID: sale.Subject, Member: sale.Member, Amount: sale.Amount})
	refund := check.Call{Kind: check.Refund, Subject: sale.Subject}
	if sale.Refund > sale.Amount {
		refund.Want = "OPERACION_NO_PERMITIDA"
	}
	if sale.Refund > 0 {
		post(refund, "tx/devolucion", tillBody{ID: sale.Subject, Sale: sale.Subject, Amount: sale.Refund})
	}
}

// spend takes about as many points as the tills give, so that balances stay near zero.
func (s *site) spend(ctx context.Context, dice *rand.Rand) {
	spending := check.Spending{Subject: s.journal.subject("spend"), Member: anyCustomer(dice), Points: 1 + dice.Int64N(6000)}
	s.journal.with(func(h *check.History) { h.Spendings = append(h.Spendings, spending) })
	body := struct {
		ID     string `json:"id_externo"`
		Member string `json:"fan"`
		Points int64  `json:"puntos"`
	}{spending.Subject, spending.Member, spending.Points}
	s.send(ctx, apiCall{label: check.Call{Kind: check.Spend, Subject: spending.Subject}, key: s.keys.tills, route: "tx/canje", body: body}, true)
}

// apiCall is a POST, or a GET if it has no body.
type apiCall struct {
	label      check.Call
	key, route string
	once       string // with the subject, its Idempotency-Key
	body       any
}

// send gives a zero reply if none came. A patient caller repeats the same request until it has a final answer.
func (s *site) send(ctx context.Context, call apiCall, patient bool) reply {
	for pause := 20 * time.Millisecond; ; pause = min(2*pause, 300*time.Millisecond) {
		var answer reply
		final := s.attempt(ctx, call, &answer) == nil && !answer.Error.Retryable && answer.Error.Code != "COMPRA_GUARDADA_REVISAR"
		if final || !sleep(ctx, pause) || !patient {
			return answer
		}
	}
}

func (s *site) attempt(ctx context.Context, call apiCall, answer any) (err error) {
	method, body := http.MethodGet, []byte(nil)
	if call.body != nil {
		method = http.MethodPost
		if body, err = json.Marshal(call.body); err != nil {
			return err
		}
	}
	request, err := http.NewRequestWithContext(labelled(ctx, call.label), method, portalURL+"/api/v1/"+call.route, bytes.NewReader(body))
	if err != nil {
		return err
	}
	request.Header.Set("Authorization", "Bearer "+call.key)
	request.Header.Set("Content-Type", "application/json")
	if call.once != "" {
		request.Header.Set("Idempotency-Key", call.once+":"+call.label.Subject)
	}
	response, err := s.wire.RoundTrip(request)
	if err != nil {
		return err
	}
	defer response.Body.Close()
	return json.NewDecoder(response.Body).Decode(answer)
}
