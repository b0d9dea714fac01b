package simulation

import (
	"context"
	"fmt"
	"math/rand/v2"
	"sync"

	"github.com/espejo-replica/espejo/tests/simulation/internal/check"
)

// deposit is less than any stay, and more than API_ANTICIPO_MINIMO of the dearest.
const deposit check.Cents = 100000

type refundBody struct {
	Reference string      `json:"referencia"`
	Payment   string      `json:"pago"`
	Amount    check.Cents `json:"importe"`
	Kind      string      `json:"tipo"`
}

// patronise books with a deposit. Its payments and refunds reach Espejo in any order, some at once and some twice.
func (s *site) patronise(ctx context.Context, dice *rand.Rand) {
	order := s.calendar.order(dice, check.Book, s.journal.subject("patron"))
	if order.Deposit, order.Hold = deposit, percent(dice, 40); !order.Hold {
		order.Member = anyCustomer(dice) // so that a member's share binds
	}
	b, ok := s.place(ctx, order, true, true)
	if !ok {
		return
	}
	var reports []apiCall
	for i, amount := range []check.Cents{deposit, b.amount - deposit, b.amount}[:oneOf(dice, 1, 2, 2, 2, 3)] {
		paid := check.Call{Kind: check.Pay, Subject: b.subject, Reference: fmt.Sprint(b.subject, "/", i), Paid: amount}
		reports = append(reports, apiCall{label: paid, route: b.route + "/pago", body: paymentBody{paid.Reference, amount, check.Confirmed}})
		if percent(dice, 25) {
			back := check.Call{Kind: check.GiveBack, Subject: b.subject, Reference: paid.Reference + "/back", Of: paid.Reference, Paid: oneOf(dice, amount, amount, amount/3, amount+1)}
			body := refundBody{back.Reference, back.Of, back.Paid, oneOf(dice, "REEMBOLSO", "CONTRACARGO")}
			reports = append(reports, apiCall{label: back, route: b.route + "/reembolsos", body: body})
		}
	}
	if percent(dice, 15) {
		reports = append(reports, oneOf(dice, reports...))
	}
	if percent(dice, 50) {
		dice.Shuffle(len(reports), func(i, j int) { reports[i], reports[j] = reports[j], reports[i] })
	}
	var racing sync.WaitGroup
	defer racing.Wait()
	for i, report := range reports {
		report.key, report.once = s.keys.site, fmt.Sprint("report-", i)
		if racing.Go(func() { s.send(ctx, report, true) }); percent(dice, 70) {
			racing.Wait()
		}
	}
}

// readAccounts asks for the figures of every booking that has money, and reports false if it could not.
func (s *site) readAccounts(ctx context.Context, portal *check.Portal) bool {
	for id := range portal.Payments {
		read := func() bool {
			account, _, ok := get[check.Account](ctx, s, check.ReadBookings, s.keys.site, fmt.Sprint("reservaciones/", id))
			if ok {
				s.journal.with(func(h *check.History) { h.Accounts[id] = account })
			}
			return ok
		}
		if !insist(ctx, read) {
			return false
		}
	}
	return true
}
