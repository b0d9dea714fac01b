package simulation

import (
	"context"
	"math/rand/v2"
	"time"

	"github.com/espejo-replica/espejo/tests/simulation/internal/check"
)

// holdMinutes outlasts every outage, so that a hold expires only when its deadline is moved.
const holdMinutes = 120

type paymentBody struct {
	Reference string      `json:"referencia"`
	Amount    check.Cents `json:"importe"`
	State     string      `json:"estado"`
}

// report tells Espejo of a payment, which deserves the state want while its booking awaits one.
func (s *site) report(ctx context.Context, b booked, reference, want string) {
	body := paymentBody{b.subject + "/" + reference, b.amount, check.Confirmed}
	switch want {
	case check.InReview:
		body.Amount++
	case check.Uncertain:
		body.State = want
	}
	label := check.Call{Kind: check.Pay, Subject: b.subject, Want: want, Reference: body.Reference, Paid: body.Amount}
	s.send(ctx, apiCall{label: label, key: s.keys.site, once: reference + ":" + want, route: b.route + "/pago", body: body}, b.patient)
}

// pay is mostly of the right amount, and mostly once.
func (s *site) pay(ctx context.Context, dice *rand.Rand, b booked) {
	if percent(dice, 10) {
		s.report(ctx, b, "1", check.InReview)
		return
	}
	if s.report(ctx, b, "1", check.Confirmed); percent(dice, 10) {
		s.report(ctx, b, "2", check.Confirmed)
	}
}

// hold books a hold and brings its deadline forward. The payment comes at about the moment when a watcher ends the hold.
func (s *site) hold(ctx context.Context, dice *rand.Rand) {
	order := s.calendar.order(dice, check.Book, s.journal.subject("hold"))
	order.Hold = true
	b, ok := s.place(ctx, order, true, true)
	if !ok {
		return
	}
	if percent(dice, 10) {
		s.report(ctx, b, "1", check.Uncertain)
	}
	s.journal.with(func(h *check.History) { h.Deadlines[order.Subject] = s.journal.now() })
	insist(ctx, func() bool { // the shortest hold is a minute, and all else that happens to it is Espejo's own work
		now := time.Now().UTC().Format(time.DateTime)
		_, err := s.db.ExecContext(ctx, "UPDATE espejo_seguimiento SET plazo = ?, revisarEn = ? WHERE idReservacion = ?", now, now, b.id)
		return err == nil
	})
	sleep(ctx, between(dice, 0, 700*time.Millisecond))
	if percent(dice, 10) {
		s.cancel(ctx, b)
	}
	if percent(dice, 85) {
		s.pay(ctx, dice, b)
	}
}
