package check

import "slices"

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
	desk := c.deskBySubject()
	for _, order := range c.Orders {
		row, mark, stored := c.sold(order.Subject)
		tries := c.attempts(Cancel, order.Subject)
		if !stored || desk[order.Subject].Outcome == Accepted {
			// Repeating a cancellation is also answered with 200 once the desk itself has cancelled.
			if _, at := tries.span(); at < desk[order.Subject].firstCancelledAt() {
				c.failf(Lost, order.Subject, "the member's cancellation was acknowledged, and the desk holds the booking")
			}
			continue
		}
		switch {
		case tries.acknowledged() && (row.State != cancelled || mark.State != "Descartado"):
			c.failf(Lost, order.Subject, "its cancellation was acknowledged, yet it is %s with a mark %s", row.State, mark.State)
		case row.State == cancelled && !tries.mayHaveWritten():
			c.failf(Phantom, order.Subject, "it is cancelled, and nobody cancelled it")
		}
	}
}

// payments: one that was acknowledged is recorded once, in review if its amount is wrong, and unapplied if its booking had ended.
func (c *checker) payments() {
	desk := c.deskBySubject()
	for _, order := range c.Orders {
		row, _, _ := c.sold(order.Subject)
		tries, recorded := c.attempts(Pay, order.Subject), c.portal.Payments[row.ID]
		switch {
		case len(recorded) == 0 && slices.ContainsFunc(tries, Call.saidStored):
			c.failf(Lost, order.Subject, "its payment was acknowledged, and is not recorded")
		case len(recorded) > 1 || len(recorded) == 1 && !tries.mayHaveWritten():
			c.failf(Phantom, order.Subject, "it has the payments %v", recorded)
		case len(recorded) == 1 && recorded[0] == Unapplied && (!row.holdsRooms() || desk[order.Subject].firstCancelledAt() != Never):
		case len(recorded) == 1 && recorded[0] != tries[0].Want && !desk[order.Subject].repriced():
			c.failf(Price, order.Subject, "its payment is %s, and not %s", recorded[0], tries[0].Want)
		}
	}
}

// repriced: the desk changed the total, so a payment of the first one may have come too late.
func (r DeskRecord) repriced() bool {
	return slices.ContainsFunc(r.Versions, func(v Version) bool { return v.Amount != r.Received.Amount })
}

// strangers: every reservation comes from a member or from the desk.
func (c *checker) strangers() {
	known := c.deskBySubject()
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
		owed[sale.Member] += points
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
