package check

import (
	"fmt"
	"slices"
	"time"
)

// Limit is what a sales rule bounds, by its flag in `espejo rules add`.
type Limit string

const (
	Closed    Limit = "closed"
	MinNights Limit = "min-nights"
	MaxNights Limit = "max-nights"
	MaxGuests Limit = "max-guests"
	OpensDays Limit = "opens-days"
	PerMember Limit = "rooms-per-member"
	Keep      Limit = "keep"
)

// SalesRule is a rule that the club tried to add. It was certainly in force during its Span, which begins Never if that failed.
type SalesRule struct {
	Span
	RoomType int // 0 for all
	From, To string
	Weekdays []time.Weekday
	Limit    Limit
	Number   int
}

func (r SalesRule) String() string {
	return fmt.Sprintf("--%s %d on type %d from %s to %s %v", r.Limit, r.Number, r.RoomType, r.From, r.To, r.Weekdays)
}

func (r SalesRule) hasType(roomType int) bool { return r.RoomType == 0 || r.RoomType == roomType }

// nightsOf gives the nights of an order that the rule covers.
func (r SalesRule) nightsOf(order Order) []time.Time {
	if order.Departure <= r.From || order.Arrival > r.To || !slices.ContainsFunc(order.Lines, func(l Line) bool { return r.hasType(l.RoomType) }) {
		return nil
	}
	return slices.DeleteFunc(Nights(order.Arrival, order.Departure), func(night time.Time) bool {
		date := night.Format(time.DateOnly)
		return date < r.From || date > r.To || !slices.Contains(r.Weekdays, night.Weekday())
	})
}

// rules: no online sale breaks a rule that was in force from its first attempt to its acknowledgement.
func (c *checker) rules() {
	for _, order := range c.Orders {
		var sale Span
		if sale.Start, sale.End = c.attempts(Book, order.Subject).span(); sale.End == Never {
			continue
		}
		for _, rule := range c.Rules {
			if rule.Start > sale.Start || rule.End < sale.End {
				continue
			}
			if slices.ContainsFunc(rule.nightsOf(order), func(night time.Time) bool { return c.breaks(order, sale, rule, night) }) {
				c.failf(Ruled, order.Subject, "%s was sold under %s", order, rule)
			}
		}
	}
}

func (c *checker) breaks(order Order, sale Span, rule SalesRule, night time.Time) bool {
	var guests, ownRooms int
	short := false
	for _, line := range order.Lines {
		if rule.hasType(line.RoomType) {
			guests, ownRooms = max(guests, line.Adults), ownRooms+line.Quantity
			short = short || line.Quantity+c.takenThroughout(sale, roomNight{line.RoomType, night}, "") > c.capacity(line.RoomType)-rule.Number
		}
	}
	switch nights := len(Nights(order.Arrival, order.Departure)); rule.Limit {
	case MinNights:
		return nights < rule.Number
	case MaxNights:
		return nights > rule.Number
	case MaxGuests:
		return guests > rule.Number
	case OpensDays: // with a day to spare, for the club's time zone
		return night.After(c.Began.AddDate(0, 0, rule.Number+1))
	case Keep:
		return short
	case PerMember:
		for _, roomType := range c.Catalogues[0].RoomTypes {
			if rule.hasType(roomType.ID) {
				ownRooms += c.takenThroughout(sale, roomNight{roomType.ID, night}, order.Member)
			}
		}
		return ownRooms > rule.Number
	default:
		return true
	}
}

// underARule reports whether some rule, at any time, covered an order.
func (c *checker) underARule(subject string) bool {
	return slices.ContainsFunc(c.Rules, func(rule SalesRule) bool { return len(rule.nightsOf(c.orders[subject])) > 0 })
}
