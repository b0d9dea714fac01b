package check

import (
	"cmp"
	"maps"
	"slices"
	"time"
)

// Reader is one integration that followed eventos from the start, with its cursor.
type Reader struct {
	Name    string
	OwnOnly bool // its key sees only the member API's bookings
	Events  map[Event]int
	// Through is the newest entry of the history when the reader began the call that found nothing more.
	Through int64
}

type Event struct {
	Reservation int64  `json:"idReservacion"`
	Kind        string `json:"tipo"`
	Member      string `json:"membresiaNo"`
}

// feeds: a reader gets each entry of the history that it may see, and gets it once.
func (c *checker) feeds() {
	for _, reader := range c.Readers {
		left := maps.Clone(reader.Events)
		for _, row := range c.portal.Rows {
			if _, own := c.portal.Sales[row.ID]; reader.OwnOnly && !own {
				continue
			}
			for _, change := range c.portal.Changes[row.ID] {
				if event := (Event{row.ID, change.Kind, row.Member}); left[event] > 0 {
					left[event]--
				} else if change.ID <= reader.Through {
					c.failf(Feed, row.Subject, "%s never got entry %d, %s", reader.Name, change.ID, change.Kind)
				}
			}
		}
		for event, extra := range left {
			if extra > 0 {
				c.failf(Feed, reader.Name, "it got %+v %d times, which is %d too many", event, reader.Events[event], extra)
			}
		}
	}
}

// Span is the time of a read, from its request to its reply.
type Span struct{ Start, End time.Duration }

// Vacancy is what calendario said of a room type's night, or disponibilidad of a stay.
type Vacancy struct {
	Span
	RoomType           int
	Arrival, Departure string
	Free               int
	Price              Cents // for a member; 0 from disponibilidad, which has none
}

// vacancies: no room is offered that was certainly taken throughout the read, nor at a price that was not in force.
func (c *checker) vacancies() {
	for _, v := range c.Vacancies {
		for _, night := range Nights(v.Arrival, v.Departure) {
			taken := c.takenThroughout(v.Span, roomNight{v.RoomType, night}, "")
			if v.Free < 0 || v.Free > max(0, c.capacity(v.RoomType)-taken) {
				c.failf(Misread, "stock", "%+v, when %d of %d rooms were taken", v, taken, c.capacity(v.RoomType))
			}
			asks := func(rates *Catalogue) bool {
				price, _ := rates.roomPrice(Line{RoomType: v.RoomType}, "Socio", night.Year())
				return price == v.Price
			}
			if v.Price != 0 && !c.inForce(v.Start, v.End, asks) {
				c.failf(Misread, "stock", "%+v, a price of no catalogue then in force", v)
			}
		}
	}
}

// Listing is the first page of a member's reservations.
type Listing struct {
	Span
	Member string
	Limit  int
	Items  []Listed
}

type Listed struct {
	ID     int64  `json:"idReservacion"`
	State  string `json:"estado"`
	Amount Cents  `json:"importe"`
}

// listings: a page has the member's latest arrivals in order, and leaves out none that was acknowledged before.
func (c *checker) listings() {
	type known struct {
		*Row
		since time.Duration
	}
	byMember := map[string][]known{}
	for i, row := range c.portal.Rows {
		since := Never
		for _, call := range c.calls[row.Subject] {
			if call.OK() && call.ID == row.ID {
				since = min(since, call.End)
			}
		}
		byMember[row.Member] = append(byMember[row.Member], known{&c.portal.Rows[i], since})
	}
	for _, rows := range byMember {
		slices.SortFunc(rows, func(a, b known) int { return cmp.Or(cmp.Compare(b.Arrival, a.Arrival), cmp.Compare(b.ID, a.ID)) })
	}
	for _, page := range c.Listings {
		items := page.Items
		for _, row := range byMember[page.Member] {
			if len(items) == 0 && len(page.Items) == page.Limit {
				break
			}
			if len(items) > 0 && items[0].ID == row.ID {
				c.listedAsItWas(*row.Row, items[0], page.End)
				items = items[1:]
			} else if row.since < page.Start {
				c.failf(Misread, row.Subject, "at %.3f s the member's list left it out: %+v", page.Start.Seconds(), page.Items)
			}
		}
		if len(items) > 0 {
			c.failf(Misread, "member-"+page.Member, "at %.3f s the list had %+v, out of order or not the member's", page.Start.Seconds(), items[0])
		}
	}
}

// listedAsItWas: the state and the total are those of the booking as it was sold or ended, or of a version that the desk had made by then.
func (c *checker) listedAsItWas(row Row, item Listed, by time.Duration) {
	record, received := c.desk[row.Subject]
	sold := record.Received.Amount
	if !received {
		sold = row.Amount
	}
	fits := func(v Version) bool { return v.At <= by && v.State == item.State && v.Amount == item.Amount }
	if !slices.ContainsFunc(record.Versions, fits) && (item.Amount != sold || item.State != "Pendiente" && item.State != row.State) {
		c.failf(Misread, row.Subject, "at %.3f s it was listed as %s for %s", by.Seconds(), item.State, item.Amount)
	}
}

// Statement is a member's balance, and the newest movement that came with it.
type Statement struct {
	Span
	Member          string
	Balance, Newest int64
}

// statements: a balance is the sum of the ledger up to its newest movement, and lacks none that was acknowledged before.
func (c *checker) statements() {
	byMember := c.movements()
	for _, s := range c.Statements {
		movements := byMember[s.Member]
		if movements == nil {
			movements = []movement{{}}
		}
		at, found := slices.BinarySearchFunc(movements, s.Newest, func(m movement, tx int64) int { return cmp.Compare(m.Tx, tx) })
		if !found || movements[at].balance != s.Balance {
			c.failf(Misread, "member-"+s.Member, "%+v is not the ledger's sum", s)
		} else if at+1 < len(movements) && movements[at+1].since < s.Start {
			c.failf(Misread, "member-"+s.Member, "%+v lacks a movement that was acknowledged before", s)
		}
	}
}
