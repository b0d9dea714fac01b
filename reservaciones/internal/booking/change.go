package booking

import (
	"cmp"
	"context"
	"errors"
	"time"

	"github.com/espejo-replica/espejo/internal/database"
	"github.com/espejo-replica/espejo/internal/envelope"
	"github.com/espejo-replica/espejo/reservaciones/internal/fields"
	"github.com/espejo-replica/espejo/reservaciones/internal/requests"
	"github.com/espejo-replica/espejo/reservaciones/internal/sales"
	"github.com/espejo-replica/espejo/reservaciones/internal/standing"
	"github.com/espejo-replica/espejo/reservaciones/internal/store"
)

// changeQuote is a reservation priced at other dates.
type changeQuote struct {
	statement
	// Difference is negative if the new dates cost less.
	Difference string `json:"diferencia"`
}

// quoteChange answers POST reservaciones/{id}/cotizacion.
func (e *Engine) quoteChange(ctx context.Context, c call) (quote changeQuote, err error) {
	body, err := fields.Parse(c.Body)
	if err != nil {
		return quote, err
	}
	s := parseStay(body)
	if unknown := body.Unknown(); body.Err(unknown...) != nil || unknown != nil {
		return quote, cmp.Or(body.Err(unknown...), fields.Invalid(unknown))
	}
	err = e.Reads.Snapshot(ctx, func(tx *database.Tx) error {
		sold, err := sales.Load(tx, c.booking)
		if err != nil {
			return err
		}
		found, err := store.Load(tx, c.booking)
		switch {
		case err != nil:
			return err
		case len(found) == 0 || !viewerOf(c.Request).sees(sold[c.booking]):
			return envelope.ErrNoBooking
		case !found[0].Stage().Allows(standing.Ask):
			return envelope.ErrStateChanged.Sayf("La reservación fue cancelada o rechazada, y ya no admite cambios.")
		}
		o := moved(found[0], s)
		b, err := e.billChange(tx, found[0], o)
		if err == nil {
			quote = changeQuote{newStatement(o.reservation(0, b), b.cited), (b.total - found[0].Amount).String()}
		}
		return err
	})
	return quote, err
}

// billChange gives the refusal that a new booking would get, with the reservation's own rooms counted as free.
func (e *Engine) billChange(tx *database.Tx, r store.Reservation, o order) (bill, error) {
	if len(o.Lines) == 0 {
		return bill{}, envelope.ErrNotAllowed.Sayf("La reservación no tiene habitaciones que cotizar.")
	}
	who, err := e.admit(tx, o, e.todayFor(r.Header, o.stay))
	if err != nil {
		return bill{}, err
	}
	who.replaces = r.ID
	return e.bill(tx, o, who)
}

// todayFor lets a guest who is already in ask to leave on another day.
func (e *Engine) todayFor(header store.Header, s stay) time.Time {
	if now := e.Clock.Now(); day(s.arrival) != header.Arrival || day(s.departure) < day(now) {
		return now
	}
	return s.arrival
}

// moved is the order of a reservation's rooms at other dates. An extra for part of the stay keeps its number of nights.
func moved(r store.Reservation, s stay) order {
	o := order{Member: r.MemberNumber, Rate: r.Kind, Arrival: day(s.arrival), Departure: day(s.departure), stay: s}
	for _, room := range r.Rooms {
		if room.State != store.Active || room.Quantity == 0 {
			continue
		}
		l := line{RoomType: room.TypeID, Rate: room.Kind, Quantity: room.Quantity, Adults: room.Adults, Children: room.Children}
		for _, pack := range room.Packages {
			if pack.State == store.Active {
				l.Package = pack.PackageID
			}
		}
		was := stayOf(room.Arrival, room.Departure)
		for _, extra := range room.Extras {
			item := extraLine{Extra: extra.ExtraID, Quantity: extra.Quantity, Person: extra.Person}
			if extra.Days < was.nights() && extra.Days < s.nights() {
				item.Until = day(s.night(max(1, extra.Days)))
			}
			if item.Quantity > 0 {
				l.Extras = append(l.Extras, item)
			}
		}
		o.Lines = append(o.Lines, l)
	}
	return o
}

// Prospect tells reception what a reservation would cost at other dates, and whether there is room.
// Reception may book what does not sell online, so no rule counts, and kept rooms are free.
func (e *Engine) Prospect(tx *database.Tx, id int, arrival, departure string) (p requests.Prospect, err error) {
	found, err := store.Load(tx, id)
	if err != nil || len(found) == 0 {
		return p, err
	}
	o := moved(found[0], stayOf(arrival, departure))
	if len(o.Lines) == 0 {
		return p, nil
	}
	cited, err := o.selection().read(tx, o.stay.arrival.Year())
	if err != nil {
		return p, err
	}
	if cited.offers(o) == nil {
		if b, err := cited.price(o, e.PackagePrice); err == nil {
			p.Amount = &b.total
		}
	}
	if len(cited.roomTypes) < len(o.demand()) {
		return p, nil
	}
	if err = inStock(tx, cited, o, buyer{replaces: id}); err == nil || errors.Is(err, envelope.ErrNoRooms) {
		p.Room, err = new(err == nil), nil
	}
	return p, err
}
