package check

import "slices"

// Account is the figures that the member API gave for a booking, once all had settled.
type Account struct {
	Paid     Cents `json:"pagado"`
	Due      Cents `json:"saldo"`
	ToReturn Cents `json:"porDevolver"`
}

// paid is all the money that was confirmed, whatever its reply, less the refunds that fit their payments.
// The site refunds a payment at most once, so their order does not matter.
func (s sale) paid() (sum Cents) {
	for _, payment := range s.payments {
		if payment.State == Uncertain {
			continue
		}
		sum += payment.Amount
		for _, back := range s.returns {
			if back.Of == payment.Reference && back.Amount <= payment.Amount {
				sum -= back.Amount
			}
		}
	}
	return sum
}

// ledgers: a booking's figures are those of its entries, and its refunds are those that were answered. Rule Money says the same of its payments.
func (c *checker) ledgers() {
	for _, order := range c.Orders {
		s, _ := c.sale(order.Subject)
		c.returnsAsTold(s, order.Subject)
		var owed Cents
		if s.holdsRooms() {
			owed = s.Amount
		}
		want := Account{s.paid(), max(0, owed-s.paid()), max(0, s.paid()-owed)}
		if got, read := c.Accounts[s.ID]; read && got != want {
			c.failf(Ledger, order.Subject, "its figures are %+v, and %v less %v make %+v", got, s.payments, s.returns, want)
		}
	}
}

func (c *checker) returnsAsTold(s sale, subject string) {
	reports := map[Return]attempts{}
	for _, call := range c.attempts(GiveBack, subject) {
		back := Return{call.Reference, call.Of, call.Paid}
		reports[back] = append(reports[back], call)
	}
	for _, back := range s.returns {
		if !reports[back].mayHaveWritten() {
			c.failf(Ledger, subject, "it has the refunds %v, which is more than were answered", s.returns)
		}
		delete(reports, back)
	}
	for back, tries := range reports {
		if slices.ContainsFunc(tries, Call.saidStored) {
			c.failf(Ledger, subject, "refund %s was answered, and is not recorded", back.Reference)
		}
	}
}

// overdrafts: a till never spends more points than the member has.
func (c *checker) overdrafts() {
	for member, movements := range c.movements() {
		for _, m := range movements {
			if m.kind == Spend && m.balance < 0 {
				c.failf(Ledger, m.subject, "it left member %s with %d points", member, m.balance)
			}
		}
	}
}
