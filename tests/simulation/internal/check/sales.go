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

// tills: each sale is in the ledger once with its points, and each balance is the sum of its sales.
func (c *checker) tills() {
	owed := map[string]int64{}
	for _, sale := range c.TillSales {
		tries, entries := c.attempts(Till, sale.Subject), c.portal.Ledger[sale.Subject]
		if len(entries) == 0 && !tries.acknowledged() {
			continue
		}
		points := int64(sale.Amount / 100)
		owed[sale.Member] += points + c.refund(sale)
		if len(entries) != 1 || entries[0].Points != points || entries[0].Member != sale.Member {
			c.failf(Points, sale.Subject, "%d points for member %s, and the ledger has %+v", points, sale.Member, entries)
			continue
		}
		c.tillReplies(sale, entries[0], tries)
	}
	for member := range c.portal.Balances {
		owed[member] += 0
	}
	for _, member := range sortedKeys(owed) {
		if balance := c.portal.Balances[member]; balance != owed[member] {
			c.failf(Points, "member-"+member, "the balance is %d, and the sales add up to %d", balance, owed[member])
		}
	}
}

func (c *checker) tillReplies(sale TillSale, entry Entry, tries attempts) {
	var granted Cents
	for _, call := range tries {
		if granted += call.Amount; call.OK() && call.ID != entry.Tx {
			c.failf(Points, sale.Subject, "it was acknowledged as tx %d, and stored as %d", call.ID, entry.Tx)
		}
	}
	if int64(granted/100) > entry.Points {
		c.failf(Points, sale.Subject, "the replies granted %d points for a sale worth %d", granted/100, entry.Points)
	}
}

// refund gives the points that a sale's refund must have moved: the sale keeps those of what remains.
func (c *checker) refund(sale TillSale) (points int64) {
	tries, entries := c.attempts(Refund, sale.Subject), c.portal.Refunds[sale.Subject]
	if len(entries) == 0 && !tries.acknowledged() {
		return 0
	}
	points = int64((sale.Amount-sale.Refund)/100 - sale.Amount/100)
	if len(entries) != 1 || entries[0].Points != points || entries[0].Member != sale.Member || sale.Refund > sale.Amount {
		c.failf(Points, sale.Subject, "%s of %s was to be refunded, and the ledger has %+v", sale.Refund, sale.Amount, entries)
	}
	for _, call := range tries {
		if call.Code == "OPERACION_NO_PERMITIDA" && len(entries) > 0 || call.OK() && len(entries) > 0 && call.ID != entries[0].Tx {
			c.failf(Points, sale.Subject, "the refund is tx %d, and its till was told: %s", entries[0].Tx, call)
		}
	}
	return points
}
