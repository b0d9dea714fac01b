package check

import (
	"cmp"
	"slices"
	"time"
)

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
	for _, spending := range c.Spendings {
		owed[spending.Member] += c.spent(spending)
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

// spent gives the points that a spending must have moved.
func (c *checker) spent(spending Spending) (points int64) {
	tries, entries := c.attempts(Spend, spending.Subject), c.portal.Spent[spending.Subject]
	if len(entries) == 0 && !tries.acknowledged() {
		return 0
	}
	if len(entries) != 1 || entries[0].Points != -spending.Points || entries[0].Member != spending.Member || !tries.mayHaveWritten() {
		c.failf(Points, spending.Subject, "%d points were to be spent, and the ledger has %+v", spending.Points, entries)
	}
	return -spending.Points
}

// movement is an entry, with the balance that it left.
type movement struct {
	Entry
	kind    Kind
	subject string
	balance int64
	since   time.Duration // when this one or a later one was first acknowledged
}

// movements are by member and in order, after one that stands for the time before the first.
func (c *checker) movements() map[string][]movement {
	byMember := map[string][]movement{}
	for kind, ledger := range map[Kind]map[string][]Entry{Till: c.portal.Ledger, Refund: c.portal.Refunds, Spend: c.portal.Spent} {
		for subject, entries := range ledger {
			_, since := c.attempts(kind, subject).span()
			for _, entry := range entries {
				byMember[entry.Member] = append(byMember[entry.Member], movement{Entry: entry, kind: kind, subject: subject, since: since})
			}
		}
	}
	for member, movements := range byMember {
		movements = append(movements, movement{since: Never})
		slices.SortFunc(movements, func(a, b movement) int { return cmp.Compare(a.Tx, b.Tx) })
		for i := 1; i < len(movements); i++ {
			back := len(movements) - i
			movements[i].balance = movements[i-1].balance + movements[i].Points
			movements[back-1].since = min(movements[back-1].since, movements[back].since)
		}
		byMember[member] = movements
	}
	return byMember
}
