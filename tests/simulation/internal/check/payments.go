package check

import (
	"fmt"
	"slices"
	"strconv"
	"time"
)

// sale is a booking of the member API, with all that is known of its money.
type sale struct {
	Row
	mark     Mark
	record   DeskRecord
	payments []Payment
	returns  []Return
	deposit  Cents
}

func (s sale) count(state string) (payments int) {
	for _, payment := range s.payments {
		if payment.State == state {
			payments++
		}
	}
	return payments
}

// accepted is the money that got a 200.
func (s sale) accepted() (sum Cents) {
	for _, payment := range s.payments {
		if payment.State == Confirmed {
			sum += payment.Amount
		}
	}
	return sum
}

func (s sale) everEnded() bool { return !s.holdsRooms() || s.record.firstCancelledAt() != Never }

// repriced: the desk changed the total, so a payment of the first one may have come too late.
func (r DeskRecord) repriced() bool {
	return slices.ContainsFunc(r.Versions, func(v Version) bool { return v.Amount != r.Received.Amount })
}

func (c *checker) sale(subject string) (sale, bool) {
	row, mark, stored := c.sold(subject)
	return sale{row, mark, c.desk[subject], c.portal.Payments[row.ID], c.portal.Returns[row.ID], c.orders[subject].Deposit}, stored
}

// payments: each one that Espejo was told of is stored once, and settles its booking or reaches a person.
func (c *checker) payments() {
	sentUnpaid := map[string]bool{}
	for _, out := range c.HandOuts {
		sentUnpaid[out.Subject] = sentUnpaid[out.Subject] || !out.Paid
	}
	for _, order := range c.Orders {
		s, _ := c.sale(order.Subject)
		reports := map[string]attempts{}
		for _, call := range c.attempts(Pay, order.Subject) {
			reports[call.Reference] = append(reports[call.Reference], call)
		}
		for _, payment := range s.payments {
			if tries := reports[payment.Reference]; tries.mayHaveWritten() {
				c.storedAsTold(s, payment, tries)
				c.settlesOrIsTold(s, payment, sentUnpaid[order.Subject])
			} else {
				c.failf(Phantom, order.Subject, "it has the payments %v", s.payments)
			}
			delete(reports, payment.Reference)
		}
		for _, reference := range sortedKeys(reports) {
			if slices.ContainsFunc(reports[reference], Call.saidStored) {
				c.failf(Money, order.Subject, "payment %s was answered, and is not recorded", reference)
			}
		}
		if s.accepted() > s.Amount && s.returns == nil && !s.record.repriced() {
			c.failf(Money, order.Subject, "it was paid twice: %v", s.payments)
		}
	}
}

func (c *checker) storedAsTold(s sale, payment Payment, tries attempts) {
	last := tries[len(tries)-1]
	for _, call := range tries {
		if (call.Want == Uncertain) == (payment.State == Uncertain) { // a restore may have undone the final report
			last = call
		}
		if call.Want != Uncertain && (payment.State == Uncertain && call.saidStored() || payment.State != Confirmed && call.OK() && !call.Duplicate) {
			c.failf(Money, s.Subject, "payment %s is %s after: %s", payment.Reference, payment.State, call)
		}
	}
	switch {
	case payment.Amount != last.Paid:
		c.failf(Money, s.Subject, "payment %s was of %s, and is stored as %s", payment.Reference, last.Paid, payment.Amount)
	case payment.State == Unapplied:
		if !s.everEnded() && len(s.payments) == 1 {
			c.failf(Money, s.Subject, "payment %s was not applied, though the booking stood unpaid", payment.Reference)
		}
	case payment.State != Uncertain && last.Want != "" && payment.State != last.Want && !s.record.repriced():
		c.failf(Price, s.Subject, "its payment is %s, and not %s", payment.State, last.Want)
	}
}

// settlesOrIsTold makes no allowance for a crash: the incidents of money are stored with it.
func (c *checker) settlesOrIsTold(s sale, payment Payment, sentUnpaid bool) {
	demand := func(code string, causes ...string) {
		if !slices.ContainsFunc(causes, func(cause string) bool { return c.toldOf(s, code, cause) }) {
			c.failf(Money, s.Subject, "payment %s is %s, the booking is %s, and there is no %s for %s", payment.Reference, payment.State, s.State, code, causes[0])
		}
	}
	if payment.State == Confirmed && sentUnpaid && s.returns == nil {
		demand("E17", "pago: "+payment.Reference)
	}
	switch {
	case payment.State == Uncertain, s.paid() == 0:
	case payment.State == Confirmed && s.mark.ID == 0 && s.returns == nil:
		c.failf(Money, s.Subject, "payment %s is confirmed, and the hold is %s with no mark", payment.Reference, s.State)
	case !s.holdsRooms():
		demand("E7", "pagada_cancelada", "pagada_rechazada", "pagada_vencida")
	case s.paid() > s.Amount, s.paid() != s.Amount && s.paid() != s.deposit:
		demand("E7", "pago_no_aplicado", "PAGO_NO_VERIFICADO", "total_cambiado", "pago_devuelto")
	}
}

func (c *checker) toldOf(s sale, code, cause string) bool {
	return c.portal.times(code, strconv.FormatInt(s.mark.ID, 10), cause)+c.portal.times(code, fmt.Sprint("apartado ", s.ID), cause) > 0
}

// holds: one goes to the front desk only once it is paid. Unpaid, it expires at its deadline and no sooner, unless money is in doubt.
func (c *checker) holds() {
	for _, order := range c.Orders {
		s, stored := c.sale(order.Subject)
		deadline, due := c.Deadlines[order.Subject]
		expiry := slices.IndexFunc(c.portal.Changes[s.ID], func(change Change) bool { return change.Kind == "vencida" })
		switch {
		case !stored:
		case !order.Hold && s.mark.ID == 0:
			c.failf(Lost, order.Subject, "it is no hold, and has no mark")
		case order.Hold && s.mark.ID != 0 && s.count(Confirmed)+s.count(InReview) == 0:
			c.failf(Phantom, order.Subject, "it is an unpaid hold, and has mark %d", s.mark.ID)
		case expiry >= 0 && (!due || time.UnixMicro(c.portal.Changes[s.ID][expiry].At).Sub(c.Began) < deadline-clockSlack):
			c.failf(Lost, order.Subject, "it expired before its deadline")
		case due && s.mark.ID == 0 && s.holdsRooms() && s.count(InReview)+s.count(Uncertain) == 0 && !c.undone(Span{deadline, deadline + strayTime}):
			c.failf(Stranded, order.Subject, "its deadline passed at %.3f s, and it still holds its rooms", deadline.Seconds())
		}
	}
}

// clockSlack allows for the wall clock, which dates the history, being stepped during a run.
const clockSlack = time.Second
