package check

import (
	"maps"
	"strconv"
)

// sales: an acknowledged sale is stored as it was ordered, and a refused one is not stored.
func (c *checker) sales() {
	for _, order := range c.Orders {
		tries := c.attempts(order.Kind, order.Subject)
		row, _, stored := c.sold(order.Subject)
		switch {
		case stored && !tries.mayHaveWritten():
			c.failf(Phantom, order.Subject, "every attempt was refused, yet it is reservation %d", row.ID)
		case !stored && tries.acknowledged():
			c.failf(Lost, order.Subject, "it was acknowledged, and there is no reservation with a mark")
		case stored:
			c.saleAsOrdered(order, row, tries)
		}
	}
}

func (c *checker) saleAsOrdered(order Order, row Row, tries attempts) {
	originals := 0
	for _, call := range tries {
		if call.OK() && call.ID != row.ID {
			c.failf(Twin, order.Subject, "it was acknowledged as reservation %d, and stored as %d", call.ID, row.ID)
		}
		if call.OK() && !call.Duplicate {
			originals++
		}
	}
	if originals > 1 {
		c.failf(Twin, order.Subject, "%d replies say that they made it", originals)
	}
	if stored := row.asOrder(order.Kind); row.Version == 0 && row.holdsRooms() && stored.String() != order.String() {
		c.failf(Lost, order.Subject, "ordered %s; stored %s", order, stored)
	}
}

// cancellations: one that was acknowledged holds, and the desk never had that booking as its own.
func (c *checker) cancellations() {
	for _, order := range c.Orders {
		row, mark, stored := c.sold(order.Subject)
		tries := c.attempts(Cancel, order.Subject)
		if !stored || c.desk[order.Subject].Outcome == Accepted {
			// Repeating a cancellation is also answered with 200 once the desk itself has cancelled.
			if _, at := tries.span(); at < c.desk[order.Subject].firstCancelledAt() {
				c.failf(Lost, order.Subject, "the member's cancellation was acknowledged, and the desk holds the booking")
			}
			continue
		}
		switch {
		case tries.acknowledged() && (row.State != cancelled || mark.ID != 0 && mark.State != "Descartado"):
			c.failf(Lost, order.Subject, "its cancellation was acknowledged, yet it is %s with a mark %s", row.State, mark.State)
		case row.State == cancelled && !c.portal.Sales[row.ID].Expired && !tries.mayHaveWritten():
			c.failf(Phantom, order.Subject, "it is cancelled, and nobody cancelled it")
		}
	}
}

// requests: one that was acknowledged is stored once and reaches reception, and none stays open on a booking that has ended.
func (c *checker) requests() {
	for _, order := range c.Orders {
		row, _, _ := c.sold(order.Subject)
		tries, stored := c.attempts(Request, order.Subject), c.portal.Requests[row.ID]
		switch {
		case len(stored) == 0 && tries.acknowledged():
			c.failf(Lost, order.Subject, "its request was acknowledged, and is not stored")
		case len(stored) == 0:
		case len(stored) > 1 || !tries.mayHaveWritten():
			c.failf(Phantom, order.Subject, "it has the requests %+v", stored)
		case stored[0].State == "ABIERTA" && !row.holdsRooms():
			c.failf(Stranded, order.Subject, "it is %s, and its request is still open", row.State)
		case stored[0].State == "ABIERTA" && c.portal.times("E16", strconv.FormatInt(stored[0].ID, 10), "") == 0:
			c.failf(Unreported, order.Subject, "there is no E16 about request %d", stored[0].ID)
		}
	}
}

// strangers: every reservation comes from a member or from the desk.
func (c *checker) strangers() {
	known := maps.Clone(c.desk)
	for _, order := range c.Orders {
		known[order.Subject] = DeskRecord{}
	}
	for _, row := range c.portal.Rows {
		if _, ok := known[row.Subject]; !ok {
			c.failf(Phantom, row.Subject, "reservation %d is nobody's", row.ID)
		}
	}
}
