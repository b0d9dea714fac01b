package check

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"
)

// twinFrom is the hand-out from which a snapshot no longer waits for its booking's verdict.
const twinFrom = 5

func (r DeskRecord) firstCancelledAt() time.Duration {
	if i := slices.IndexFunc(r.Versions, func(v Version) bool { return v.State == cancelled }); i >= 0 {
		return r.Versions[i].At
	}
	return Never
}

// twins: a subject is one reservation. Past its mark's fifth hand-out it may be two, if E6 tells of it.
func (c *checker) twins() {
	for _, subject := range sortedKeys(c.rows) {
		rows := c.rows[subject]
		if len(rows) == 1 {
			continue
		}
		_, mark, sold := c.sold(subject)
		_, secondSold := c.marks[rows[1].ID]
		switch {
		case len(rows) > 2 || !sold || secondSold || mark.Attempts < twinFrom:
			c.failf(Twin, subject, "it is %d reservations, after %d hand-outs", len(rows), mark.Attempts)
		case c.portal.times("E6", strconv.FormatInt(mark.ID, 10), "") == 0:
			c.failf(Twin, subject, "it has a twin, and no E6 tells of mark %d", mark.ID)
		}
	}
}

// deliveries: each booking reached the desk as it was ordered, and has the state of its verdict.
func (c *checker) deliveries() {
	for _, order := range c.Orders {
		row, mark, stored := c.sold(order.Subject)
		record, received := c.desk[order.Subject]
		if !stored || mark.ID == 0 || row.State == cancelled && mark.State == "Descartado" && (!received || record.Outcome == Failed) {
			continue
		}
		if !received {
			c.failf(Stranded, order.Subject, "the desk never got it; its mark is %s after %d hand-outs", mark.State, mark.Attempts)
			continue
		}
		if got := record.Received.asOrder(order.Kind); got.String() != order.String() {
			c.failf(Diverged, order.Subject, "ordered %s; the desk got %s", order, got)
		}
		if !c.agreesWithVerdict(record, row, mark) {
			c.failf(Stranded, order.Subject, "the desk said %s, yet it is %s with a mark %s", record.Outcome, row.State, mark.State)
		}
	}
}

func (c *checker) agreesWithVerdict(record DeskRecord, row Row, mark Mark) bool {
	switch {
	case record.Outcome == NoRooms:
		return mark.State == "SinCupo" && row.State == rejected
	case record.Outcome == Failed || len(c.rows[row.Subject]) > 1:
		return mark.State == "Error" && row.State == "Pendiente"
	default:
		return mark.State == "Replicado" && row.PrivateID == record.PrivateID
	}
}

// convergence: each of the desk's reservations is in the portal at its last version, detail included.
func (c *checker) convergence() {
	byPointer := make(map[int64]Row, len(c.portal.Rows))
	for _, row := range c.portal.Rows {
		byPointer[row.PrivateID] = row
	}
	for _, record := range c.Desk {
		if record.PrivateID == 0 {
			continue
		}
		number := len(record.Versions) - 1
		last := record.Versions[number]
		switch row, stored := byPointer[record.PrivateID]; {
		case !stored && c.attempts(Push, record.Subject).acknowledged():
			c.failf(Lost, record.Subject, "it was acknowledged, and no reservation points at %d", record.PrivateID)
		case !stored:
			c.failf(Diverged, record.Subject, "no reservation points at %d", record.PrivateID)
		case row.Version != int64(number) || row.Hash != last.Hash || row.Master != "Privado":
			c.failf(Diverged, record.Subject, "the desk has version %d (%.8s); the portal has %d (%.8s), mastered by %s",
				number, last.Hash, row.Version, row.Hash, row.Master)
		case last.differenceFrom(row.Reservation) != "":
			c.failf(Diverged, record.Subject, "%s", last.differenceFrom(row.Reservation))
		}
	}
}

// differenceFrom is empty if the portal has the desk's reservation.
func (r Reservation) differenceFrom(portal Reservation) string {
	want, got := r.facts(r.pointers()), portal.facts(r.pointers())
	if slices.Equal(want, got) {
		return ""
	}
	return fmt.Sprintf("only the desk has [%s]; only the portal has [%s]", without(want, got), without(got, want))
}

func without(facts, others []string) string {
	return strings.Join(slices.DeleteFunc(slices.Clone(facts), func(fact string) bool { return slices.Contains(others, fact) }), "; ")
}

// heldSnapshots: what was refused for want of a member or a room type is applied once that is there.
// The desk does not send it again.
func (c *checker) heldSnapshots() {
	for _, record := range c.Desk {
		if record.Refusal == "" {
			continue
		}
		stored, last := int64(0), int64(len(record.Versions)-1)
		for _, row := range c.rows[record.Subject] {
			stored = row.Version
		}
		if stored < last {
			c.failf(Held, record.Subject, "version %d met %s, which was mended at %.3f s; the portal has version %d",
				last, record.Refusal, record.MendedAt.Seconds(), stored)
		} else if c.portal.Held[record.PrivateID] {
			c.failf(Held, record.Subject, "its last version is applied, and a snapshot is still held")
		}
	}
}

// versions: once a version is acknowledged, neither it nor an earlier one is taken again.
func (c *checker) versions() {
	for _, record := range c.Desk {
		pushes := c.attempts(Push, record.Subject)
		for _, call := range pushes {
			// The version that was applied from a held snapshot is acknowledged as often as it is sent.
			repeat := record.Refusal != "" && call.Code == "sin_cambios"
			overtaken := func(other Call) bool {
				return other.OK() && other.End < call.Start && (other.Version > call.Version || other.Version == call.Version && !repeat)
			}
			if call.OK() && slices.ContainsFunc(pushes, overtaken) {
				c.failf(Regressed, record.Subject, "version %d was taken after it or a later one had been acknowledged", call.Version)
			}
		}
	}
}

// leases: a hand-out counts one attempt, and comes a whole lease after the one before.
func (c *checker) leases() {
	byMark := map[int64][]HandOut{}
	for _, next := range c.HandOuts {
		for _, other := range byMark[next.Mark] {
			earlier, later := other, next
			if earlier.Attempt > later.Attempt {
				earlier, later = later, earlier
			}
			if earlier.Attempt == later.Attempt || later.End < earlier.Start+c.Lease {
				c.failf(Lease, next.Subject, "mark %d went out as attempts %d and %d within one lease", next.Mark, earlier.Attempt, later.Attempt)
			}
		}
		byMark[next.Mark] = append(byMark[next.Mark], next)
	}
}
