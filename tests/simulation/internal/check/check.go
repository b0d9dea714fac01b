// Package check judges a simulation. It compares what the callers were told with what the database
// holds, by its own SQL, stock count, prices and catalogue hash, and imports nothing of Espejo's.
package check

import (
	"fmt"
	"maps"
	"slices"
	"time"
)

// Rule names a guarantee.
type Rule string

const (
	Lost       Rule = "lost"       // an acknowledged write is not there
	Phantom    Rule = "phantom"    // something is there that was refused, or never asked for
	Twin       Rule = "twin"       // one booking became two reservations
	Stranded   Rule = "stranded"   // a booking did not reach the desk, or its verdict did not come back
	Diverged   Rule = "diverged"   // a reservation is not the desk's last version
	Regressed  Rule = "regressed"  // a version was applied after a later one
	Lease      Rule = "lease"      // a mark went out twice within a lease
	Oversold   Rule = "oversold"   // a sale took a room that was not free
	Price      Rule = "price"      // a sale's total is that of no catalogue in force
	Points     Rule = "points"     // a till sale did not count exactly once
	Drift      Rule = "drift"      // the portal's catalogue is not the desk's
	Unreported Rule = "unreported" // a refusal has no incident
	Told       Rule = "told"       // what needs a person has no mail
	Reply      Rule = "reply"      // a status that docs/openapi.yaml does not give to that request
	Exit       Rule = "exit"       // a process ended unbidden, or not cleanly on SIGTERM
	Held       Rule = "held"       // a refused snapshot was not applied once its cause was mended
	Replay     Rule = "replay"     // a reservation's history does not give its rows
	Feed       Rule = "feed"       // a reader did not get each event once
	Money      Rule = "payment"    // a payment is not stored, or neither settled its booking nor reached a person
	Ready      Rule = "ready"      // a service that could not write stayed ready
	Misread    Rule = "misread"    // a read gave what was not so
	Equal      Rule = "equal"      // the two databases differ, and nobody was asked
	Ledger     Rule = "ledger"     // a booking's figures are not those of its reports, or points were overspent
	Honest     Rule = "honest"     // Estado hid a fault that lasted
	Ruled      Rule = "ruled"      // a sale broke a sales rule
)

// Violation is one broken guarantee. Its subject is that of the calls that led to it.
type Violation struct {
	Rule    Rule
	Subject string
	Detail  string
}

// Run applies every rule that the front desk of this history lets it judge.
func Run(history *History, portal *Portal) []Violation {
	kept := history.asRestored()
	if history.Agent {
		kept.Desk = history.overheard()
	}
	c := newChecker(kept, portal)
	ofThisDesk := []func(){c.strangers, c.twins, c.deliveries, c.convergence, c.versions, c.heldSnapshots, c.histories, c.feeds, c.listings}
	if history.Agent {
		ofThisDesk = []func(){c.equality, c.honesty}
	}
	for _, rule := range append(ofThisDesk,
		c.sales, c.cancellations, c.payments, c.ledgers, c.holds, c.requests, c.leases, c.stockAtEachSale, c.stockAtTheEnd, c.prices, c.rules,
		c.tills, c.overdrafts, c.catalogue, c.incidents, c.outcomes, c.notes, c.mails, c.replies, c.exits, c.readiness, c.vacancies, c.statements,
	) {
		rule()
	}
	c.restores(history.HandOuts)
	return c.found
}

type checker struct {
	*History
	portal   *Portal
	calls    map[string][]*Call    // by subject
	orders   map[string]Order      // by subject
	rows     map[string][]Row      // by subject
	marks    map[int64]Mark        // by reservation
	desk     map[string]DeskRecord // by subject
	holdings map[roomNight][]holding
	reigns   []reign // by start
	found    []Violation
}

func newChecker(history *History, portal *Portal) *checker {
	c := &checker{
		History: history, portal: portal, calls: map[string][]*Call{}, rows: map[string][]Row{}, marks: map[int64]Mark{},
		desk: map[string]DeskRecord{}, orders: map[string]Order{}, holdings: map[roomNight][]holding{},
	}
	for i, call := range history.Calls {
		c.calls[call.Subject] = append(c.calls[call.Subject], &history.Calls[i])
	}
	for _, order := range history.Orders {
		c.orders[order.Subject] = order
	}
	for _, row := range portal.Rows {
		c.rows[row.Subject] = append(c.rows[row.Subject], row)
	}
	for _, mark := range portal.Marks {
		c.marks[mark.Reservation] = mark
	}
	for _, record := range history.Desk {
		c.desk[record.Subject] = record
	}
	c.addSales(c.holdings)
	c.addDeskRooms(c.holdings)
	c.findReigns()
	return c
}

func (c *checker) failf(rule Rule, subject, format string, args ...any) {
	c.found = append(c.found, Violation{rule, subject, fmt.Sprintf(format, args...)})
}

// attempts are the calls of one kind about one subject: the first, its retries and its stray copies.
type attempts []Call

func (c *checker) attempts(kind Kind, subject string) (found attempts) {
	for _, call := range c.calls[subject] {
		if call.Kind == kind {
			found = append(found, *call)
		}
	}
	return found
}

// span is from the first start to the first acknowledgement, which may be Never. The commit lies within.
func (a attempts) span() (start, acknowledged time.Duration) {
	start, acknowledged = Never, Never
	for _, call := range a {
		if start = min(start, call.Start); call.OK() {
			acknowledged = min(acknowledged, call.End)
		}
	}
	return start, acknowledged
}

func (a attempts) acknowledged() bool { return slices.ContainsFunc(a, Call.OK) }

func (a attempts) mayHaveWritten() bool { return slices.ContainsFunc(a, Call.mayHaveWritten) }

// sold returns the reservation that a sale made. A twin has no mark, nor has a hold until it is paid.
func (c *checker) sold(subject string) (Row, Mark, bool) {
	for _, row := range c.rows[subject] {
		if mark, ok := c.marks[row.ID]; ok || c.portal.Sales[row.ID].Unoffered {
			return row, mark, true
		}
	}
	return Row{}, Mark{}, false
}

func sortedKeys[V any](m map[string]V) []string { return slices.Sorted(maps.Keys(m)) }
