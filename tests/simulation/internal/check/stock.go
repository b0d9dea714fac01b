package check

import (
	"cmp"
	"maps"
	"slices"
	"time"
)

type roomNight struct {
	roomType int
	night    time.Time
}

// holding is a time during which some rooms were certainly taken in the portal's database.
type holding struct {
	subject     string
	rooms       int
	from, until time.Duration
	sale        bool
	askedAt     time.Duration // of a sale
}

// stockAtEachSale finds overselling even where a later cancellation has hidden it.
//
// Take the sales that were certainly standing when one of them was acknowledged. The last of them to
// commit counted stock after that one was asked for, so it saw all the others, and every room that the
// desk held throughout. Together they must fit. The desk itself may overbook: it is never refused.
func (c *checker) stockAtEachSale() {
	holdings := c.holdings
	for _, key := range inOrder(holdings) {
		for _, sale := range holdings[key] {
			if !sale.sale || sale.until <= sale.from {
				continue
			}
			if taken, by := takenAt(sale, holdings[key]); taken > c.capacity(key.roomType) {
				c.failf(Oversold, sale.subject, "it left %d of %d rooms of type %d taken on %s, by %v",
					taken, c.capacity(key.roomType), key.roomType, key.night.Format(time.DateOnly), by)
				break
			}
		}
	}
}

func takenAt(sale holding, holdings []holding) (rooms int, by []string) {
	for _, other := range holdings {
		since := sale.askedAt
		if other.sale {
			since = sale.from
		}
		if other.from <= since && other.until > sale.from {
			rooms, by = rooms+other.rooms, append(by, other.subject)
		}
	}
	return rooms, by
}

// takenThroughout counts the rooms that were certainly taken during a span, by anyone or by the sales to one member.
func (c *checker) takenThroughout(span Span, key roomNight, member string) (rooms int) {
	for _, held := range c.holdings[key] {
		if held.from <= span.Start && held.until > span.End && (member == "" || c.orders[held.subject].Member == member) {
			rooms += held.rooms
		}
	}
	return rooms
}

// addSales: a sale stands from its acknowledgement until anyone first tries to end or change it, or it may expire.
func (c *checker) addSales(holdings map[roomNight][]holding) {
	for _, order := range c.Orders {
		held := holding{subject: order.Subject, sale: true}
		held.askedAt, held.from = c.attempts(order.Kind, order.Subject).span()
		held.until, _ = c.attempts(Cancel, order.Subject).span()
		if record := c.desk[order.Subject]; record.Outcome == NoRooms {
			held.until = min(held.until, record.DecidedAt)
		} else if len(record.Versions) > 1 {
			held.until = min(held.until, record.Versions[1].At)
		}
		if row, _, _ := c.sold(order.Subject); c.portal.Sales[row.ID].Expired {
			held.until = min(held.until, c.Deadlines[order.Subject])
		}
		for _, line := range order.Lines {
			held.rooms = line.Quantity
			held.addTo(holdings, line.RoomType, order.Arrival, order.Departure)
		}
	}
}

// addDeskRooms: a version stands from its acknowledgement until the desk makes the next.
func (c *checker) addDeskRooms(holdings map[roomNight][]holding) {
	for _, record := range c.Desk {
		pushes := c.attempts(Push, record.Subject)
		for number, version := range record.Versions {
			held := holding{subject: record.Subject, until: Never}
			_, held.from = slices.DeleteFunc(slices.Clone(pushes), func(call Call) bool { return call.Version != int64(number) }).span()
			if number+1 < len(record.Versions) {
				held.until = record.Versions[number+1].At
			}
			version.addTo(holdings, held)
		}
	}
}

func (r Reservation) addTo(holdings map[roomNight][]holding, held holding) {
	for _, room := range r.Rooms {
		if held.rooms = room.Quantity; r.holdsRooms() && room.State == active {
			held.addTo(holdings, room.Type, room.Arrival, room.Departure)
		}
	}
}

func (h holding) addTo(holdings map[roomNight][]holding, roomType int, arrival, departure string) {
	for _, night := range Nights(arrival, departure) {
		holdings[roomNight{roomType, night}] = append(holdings[roomNight{roomType, night}], h)
	}
}

// stockAtTheEnd counts the stored sales that the desk never changed, acknowledged or not.
func (c *checker) stockAtTheEnd() {
	holdings := map[roomNight][]holding{}
	for _, row := range c.portal.Rows {
		if _, sold := c.marks[row.ID]; (sold || c.portal.Sales[row.ID].Unoffered) && row.Version == 0 {
			row.addTo(holdings, holding{subject: row.Subject, until: Never})
		}
	}
	for _, key := range inOrder(holdings) {
		if taken, by := takenAt(holding{}, holdings[key]); taken > c.capacity(key.roomType) {
			c.failf(Oversold, by[len(by)-1], "the database has %d of %d rooms of type %d sold on %s, to %v",
				taken, c.capacity(key.roomType), key.roomType, key.night.Format(time.DateOnly), by)
		}
	}
}

// capacity is the same in every catalogue of a run.
func (c *checker) capacity(roomType int) int {
	for _, header := range c.Catalogues[0].RoomTypes {
		if header.ID == roomType {
			return header.Rooms
		}
	}
	return 0
}

func inOrder(holdings map[roomNight][]holding) []roomNight {
	return slices.SortedFunc(maps.Keys(holdings), func(a, b roomNight) int {
		return cmp.Or(a.night.Compare(b.night), cmp.Compare(a.roomType, b.roomType))
	})
}
