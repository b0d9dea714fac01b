package check

import (
	"fmt"
	"slices"
	"strconv"
	"time"
)

// visitTime is ample for a watcher to come to a booking, though a dark connection holds it up for 25 s.
const visitTime = 30 * time.Second

// sale is a booking of the member API, with all that is known of its money.
type sale struct {
	Row
	mark     Mark
	record   DeskRecord
	payments []Payment
}

func (s sale) count(state string) (payments int) {
	for _, payment := range s.payments {
		if payment.State == state {
			payments++
		}
	}
	return payments
}

func (s sale) everEnded() bool { return !s.holdsRooms() || s.record.firstCancelledAt() != Never }

// repriced: the desk changed the total, so a payment of the first one may have come too late.
func (r DeskRecord) repriced() bool {
	return slices.ContainsFunc(r.Versions, func(v Version) bool { return v.Amount != r.Received.Amount })
}

func (c *checker) sale(subject string) (sale, bool) {
	row, mark, stored := c.sold(subject)
	return sale{row, mark, c.desk[subject], c.portal.Payments[row.ID]}, stored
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
		if s.count(Confirmed) > 1 && !s.record.repriced() {
			c.failf(Money, order.Subject, "it was paid twice: %v", s.payments)
		}
	}
}

func (c *checker) storedAsTold(s sale, payment Payment, tries attempts) {
	last := tries[len(tries)-1]
	for _, call := range tries {
		if call.Want == Uncertain {
			continue
		}
		last = call
		if payment.State == Uncertain && call.saidStored() || payment.State != Confirmed && call.OK() && !call.Duplicate {
			c.failf(Money, s.Subject, "payment %s is %s after: %s", payment.Reference, payment.State, call)
		}
	}
	switch {
	case payment.Amount != last.Paid:
		c.failf(Money, s.Subject, "payment %s was of %s, and is stored as %s", payment.Reference, last.Paid, payment.Amount)
	case payment.State == Unapplied:
		if !s.everEnded() && s.count(Confirmed) == 0 {
			c.failf(Money, s.Subject, "payment %s was not applied, though the booking stood unpaid", payment.Reference)
		}
	case payment.State != Uncertain && payment.State != last.Want && !s.record.repriced():
		c.failf(Price, s.Subject, "its payment is %s, and not %s", payment.State, last.Want)
	}
}

func (c *checker) settlesOrIsTold(s sale, payment Payment, sentUnpaid bool) {
	demand := func(code, cause string) {
		if !c.toldOf(s, code, cause) && !c.mayHaveLostItsReport(Pay, s.Subject) {
			c.failf(Money, s.Subject, "payment %s is %s, and there is no %s for %s", payment.Reference, payment.State, code, cause)
		}
	}
	switch payment.State {
	case Uncertain: // no money yet
	case Unapplied:
		demand("E7", "pago_no_aplicado: "+payment.Reference)
	case Confirmed:
		if sentUnpaid {
			demand("E17", "pago: "+payment.Reference)
		}
		if s.mark.ID == 0 {
			c.failf(Money, s.Subject, "payment %s is confirmed, and the hold is %s with no mark", payment.Reference, s.State)
		} else if !s.holdsRooms() && !c.toldOf(s, "E7", "pagada_cancelada") && !c.toldOf(s, "E7", "pagada_rechazada") && !c.watcherMayHaveDied(s.ID) {
			c.failf(Money, s.Subject, "it is paid and %s, and no E7 says so", s.State)
		}
	default:
		demand("E7", "PAGO_NO_VERIFICADO")
	}
}

func (c *checker) toldOf(s sale, code, cause string) bool {
	return c.portal.times(code, strconv.FormatInt(s.mark.ID, 10), cause)+c.portal.times(code, fmt.Sprint("apartado ", s.ID), cause) > 0
}

// watcherMayHaveDied: either copy may have come to a booking after one of its changes, and died with the incident.
func (c *checker) watcherMayHaveDied(id int64) bool {
	return slices.ContainsFunc(c.portal.Changes[id], func(change Change) bool {
		at := time.UnixMicro(change.At).Sub(c.Began)
		return c.diedWithReport(Call{Start: at, End: at + visitTime}, "reservaciones") ||
			c.diedWithReport(Call{Copy: 1, Start: at, End: at + visitTime}, "reservaciones")
	})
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
		case order.Hold && s.mark.ID != 0 && s.count(Confirmed) == 0:
			c.failf(Phantom, order.Subject, "it is an unpaid hold, and has mark %d", s.mark.ID)
		case expiry >= 0 && (!due || time.UnixMicro(c.portal.Changes[s.ID][expiry].At).Sub(c.Began) < deadline-clockSlack):
			c.failf(Lost, order.Subject, "it expired before its deadline")
		case due && s.mark.ID == 0 && s.holdsRooms() && s.count(InReview)+s.count(Uncertain) == 0:
			c.failf(Stranded, order.Subject, "its deadline passed at %.3f s, and it still holds its rooms", deadline.Seconds())
		}
	}
}

// clockSlack allows for the wall clock, which dates the history, being stepped during a run.
const clockSlack = time.Second
