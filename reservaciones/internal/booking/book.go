package booking

import (
	"cmp"
	"context"
	"database/sql"
	"slices"
	"time"

	"github.com/espejo-replica/espejo/internal/database"
	"github.com/espejo-replica/espejo/internal/envelope"
	"github.com/espejo-replica/espejo/internal/money"
	"github.com/espejo-replica/espejo/internal/peer"
	"github.com/espejo-replica/espejo/internal/portal"
	"github.com/espejo-replica/espejo/reservaciones/internal/fields"
	"github.com/espejo-replica/espejo/reservaciones/internal/history"
	"github.com/espejo-replica/espejo/reservaciones/internal/members"
	"github.com/espejo-replica/espejo/reservaciones/internal/rules"
	"github.com/espejo-replica/espejo/reservaciones/internal/sales"
	"github.com/espejo-replica/espejo/reservaciones/internal/store"
)

// quote answers POST cotizaciones: a sale's checks, with no lock and no write.
func (e *Engine) quote(ctx context.Context, request *peer.Request) (statement, error) {
	member := fields.Object.Optional
	if request.Caller.Public { // any visitor has such a key, and must not learn who is a member
		member = fields.Object.Ignored
	}
	o, err := parseOrder(request.Body, e.Limits(), e.LongestHold, member)
	if err != nil {
		return statement{}, err
	}
	who, err := e.admit(e.Reads.Read(ctx), o, e.Clock.Now())
	if err != nil {
		return statement{}, err
	}
	b, err := e.bill(e.Reads.Read(ctx), o, who)
	if err != nil {
		return statement{}, err
	}
	return newStatement(o.reservation(0, b), b.cited), nil
}

// book answers POST reservaciones.
func (e *Engine) book(ctx context.Context, c call) (view, error) {
	o, err := parseOrder(c.Body, e.Limits(), e.LongestHold, fields.Object.Required)
	if err != nil {
		return view{}, err
	}
	i, err := newIntent(c, o.meaning())
	if err != nil {
		return view{}, err
	}
	var (
		sold  store.Reservation
		cited catalogue
	)
	repeat, err := e.once(ctx, i, c.own(), func(tx *database.Tx) (err error) {
		sold, cited, err = e.sell(tx, c, o)
		return err
	})
	if repeat != nil {
		return *repeat, err
	}
	if err != nil {
		return view{}, err
	}
	s, err := findSale(e.Reads.Read(ctx), c.Integration, sold.ID)
	if err != nil {
		return view{}, savedUnread(sold.ID, err)
	}
	sold.State, sold.Number = s.Booking.State, s.Booking.Folio // the front desk may have answered already
	return newView(sold, s, cited, e.Clock.Now()), nil
}

// sell is a sale's transaction, after the claim of its key.
func (e *Engine) sell(tx *database.Tx, c call, o order) (r store.Reservation, cited catalogue, err error) {
	who, err := e.admit(tx, o, e.Clock.Now())
	if err != nil {
		return r, cited, err
	}
	roomTypes := o.selection().roomTypes
	if o.Hold != 0 || len(who.rules.Shares(roomTypes, o.stay.each())) > 0 {
		err = takeMembersTurn(tx, who.member.ID)
	}
	if err == nil && o.Hold != 0 {
		err = mayHold(tx, who.member, o.rooms())
	}
	if err == nil {
		err = takeTurn(tx, roomTypes)
	}
	if err != nil {
		return r, cited, err
	}
	b, err := e.bill(tx, o, who)
	if err != nil {
		return r, cited, err
	}
	r = o.reservation(who.member.ID, b)
	r.MemberNumber = who.member.Number
	r, err = e.save(tx, c, o, r)
	return r, b.cited, err
}

// mayHold keeps one member from taking the hotel without paying.
func mayHold(tx *database.Tx, member store.Member, rooms int) error {
	held, err := sales.RoomsHeld(tx, member.ID)
	if err != nil || held+rooms <= maxHeldRooms {
		return err
	}
	refusal := envelope.ErrNotAllowed.Sayf("Una membresía puede tener hasta %d habitaciones apartadas sin pagar, y esta ya tiene %d.", maxHeldRooms, held)
	return toldError{refusal, "membresía " + member.Number, "Revise sus apartados con «espejo payments holds»."}
}

// admit makes the checks that need no lock. Only a quote may come without a member.
func (e *Engine) admit(tx *database.Tx, o order, today time.Time) (who buyer, err error) {
	if err := cmp.Or(fields.Invalid(o.unknown), o.stay.allowed(today, envelope.ErrNotAllowed)); err != nil {
		return who, err
	}
	switch {
	case o.rooms() > maxRooms:
		return who, envelope.ErrNotAllowed.Sayf("Una reservación puede ser de hasta %d habitaciones.", maxRooms)
	case o.extraLines() > maxExtras:
		return who, envelope.ErrNotAllowed.Sayf("Una reservación puede llevar hasta %d renglones de extras.", maxExtras)
	case slices.ContainsFunc(o.Lines, func(l line) bool { return slices.Contains(e.WhatsApp, l.RoomType) }):
		return who, envelope.ErrWhatsApp
	case o.Member != "":
		if who.member, err = members.ByNumber(tx, o.Member); err != nil {
			return who, err
		}
	}
	who.rules, err = rules.Read(tx, e.Clock.Now())
	return who, err
}

// bill checks an order against the catalogue, the rules and the stock, and prices it.
func (e *Engine) bill(tx *database.Tx, o order, who buyer) (bill, error) {
	cited, err := o.selection().read(tx, min(e.Clock.Now().Year(), o.stay.arrival.Year()))
	if err != nil {
		return bill{}, err
	}
	if err := cited.offers(o); err != nil {
		return bill{}, err
	}
	if err := who.obeys(tx, cited, o); err != nil {
		return bill{}, err
	}
	b, err := cited.price(o, e.PackagePrice)
	if err != nil {
		return bill{}, err
	}
	if err := inStock(tx, cited, o, who); err != nil {
		return bill{}, err
	}
	switch {
	case b.total >= money.Limit || int64(b.total/100) > e.Limits().Column(portal.Reservations, "reservacionImporte").Max:
		return bill{}, envelope.ErrNotAllowed.Sayf("El total rebasa el máximo de una reservación.")
	case o.Expected != nil && *o.Expected != b.total:
		return bill{}, envelope.ErrWrongTotal.Sayf("El total de hoy es %s, y no %s.", b.total, *o.Expected)
	}
	return b, e.acceptsDeposit(o, b.total)
}

func (e *Engine) acceptsDeposit(o order, total money.Cents) error {
	switch least := (total*money.Cents(e.LeastDeposit) + 99) / 100; {
	case o.Deposit == nil:
	case e.LeastDeposit == 0:
		return envelope.ErrNotAllowed.Sayf("El club no acepta anticipos en línea: hay que pagar el total.")
	case *o.Deposit < least || *o.Deposit > total:
		return envelope.ErrNotAllowed.Sayf("El anticipo debe ser de %s a %s.", least, total)
	}
	return nil
}

func inStock(tx *database.Tx, cited catalogue, o order, who buyer) error {
	free, err := freeRooms(tx, cited.roomTypes, o.stay, who)
	if err != nil {
		return err
	}
	demand := o.demand()
	for _, l := range o.Lines {
		if id := l.RoomType; demand[id] > free[id] {
			return envelope.ErrNoRooms.Sayf("No alcanzan las habitaciones «%s» en esas fechas. Disponibles: %d.", cited.roomTypes[id].alias, free[id])
		}
	}
	return nil
}

// save stores the booking with its owner and, unless it is a hold, its mark. It returns it with its ids.
func (e *Engine) save(tx *database.Tx, c call, o order, r store.Reservation) (store.Reservation, error) {
	if err := store.Insert(tx, &r); err != nil {
		return r, err
	}
	s := sales.New(r, c.Integration, c.IdempotencyKey, o.deposit(), o.deadline(e.Clock.Now()))
	if o.Hold == 0 {
		if err := offer(tx, &s); err != nil {
			return r, err
		}
		tx.AfterCommit(e.Wake)
	}
	if err := s.Create(tx); err != nil {
		return r, err
	}
	return r, e.History.Record(tx, history.Entry{
		Kind: history.Sold, Actor: c.actor(), Numbers: history.Of(r.Header, r.MemberNumber),
		Changes: withSale(history.Diff(nil, &r), sales.Sale{}, s),
	})
}

// reservation gives the portal's rows for a billed order.
func (o order) reservation(memberID int, b bill) store.Reservation {
	r := store.Reservation{Header: store.Header{
		MemberID: memberID, State: store.Pending, Master: store.Portal, Kind: o.Rate, Arrival: o.Arrival, Departure: o.Departure,
		Amount: b.total, RoomCount: o.rooms(), Notes: sql.NullString{String: o.Notes, Valid: o.Notes != ""},
		Beneficiary: sql.NullString{String: o.Guest, Valid: o.Guest != ""},
	}}
	for i, l := range o.Lines {
		r.Rooms = append(r.Rooms, o.room(l, b.lines[i]))
	}
	return r
}

func (o order) room(l line, billed billedLine) store.Room {
	room := store.Room{
		TypeID: l.RoomType, State: store.Active, Kind: o.rateOf(l), Arrival: o.Arrival + checkIn, Departure: o.Departure + checkOut,
		Adults: l.Adults, Children: l.Children, Quantity: l.Quantity, Amount: billed.lodging,
	}
	if l.Package != 0 {
		room.Packages = []store.Package{{
			PackageID: l.Package, State: store.Active, Arrival: room.Arrival, Departure: room.Departure, Amount: billed.lodging,
		}}
	}
	for i, extra := range l.Extras {
		span := extra.within(o.stay)
		room.Extras = append(room.Extras, store.Extra{
			ExtraID: extra.Extra, Quantity: extra.Quantity, Person: extra.Person, Amount: billed.extras[i],
			Start: day(span.arrival), End: day(span.lastNight()), Days: span.nights(),
		})
	}
	return room
}
