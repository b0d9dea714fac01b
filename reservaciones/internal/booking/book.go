package booking

import (
	"cmp"
	"context"
	"database/sql"
	"slices"

	"github.com/espejo-replica/espejo/internal/database"
	"github.com/espejo-replica/espejo/internal/envelope"
	"github.com/espejo-replica/espejo/internal/money"
	"github.com/espejo-replica/espejo/internal/peer"
	"github.com/espejo-replica/espejo/internal/portal"
	"github.com/espejo-replica/espejo/reservaciones/internal/fields"
	"github.com/espejo-replica/espejo/reservaciones/internal/history"
	"github.com/espejo-replica/espejo/reservaciones/internal/members"
	"github.com/espejo-replica/espejo/reservaciones/internal/sales"
	"github.com/espejo-replica/espejo/reservaciones/internal/store"
)

// quote answers POST cotizaciones: a sale's checks, with no lock and no write.
func (e *Engine) quote(ctx context.Context, request *peer.Request) (statement, error) {
	member := fields.Object.Optional
	if request.Caller.Public { // any visitor has such a key, and must not learn who is a member
		member = fields.Object.Ignored
	}
	o, err := parseOrder(request.Body, e.Limits(), member)
	if err != nil {
		return statement{}, err
	}
	if _, err := e.admit(e.Reads.Read(ctx), o); err != nil {
		return statement{}, err
	}
	b, err := e.bill(e.Reads.Read(ctx), o)
	if err != nil {
		return statement{}, err
	}
	return newStatement(o.reservation(0, b)), nil
}

// book answers POST reservaciones.
func (e *Engine) book(ctx context.Context, c call) (view, error) {
	o, err := parseOrder(c.Body, e.Limits(), fields.Object.Required)
	if err != nil {
		return view{}, err
	}
	i, err := newIntent(c, o.meaning())
	if err != nil {
		return view{}, err
	}
	var sold store.Reservation
	repeat, err := e.once(ctx, i, c.own(), func(tx *database.Tx) (err error) {
		sold, err = e.sell(tx, c, o)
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
	return newView(sold, s, nil, e.Clock.Now()), nil
}

// sell is a sale's transaction, after the claim of its key.
func (e *Engine) sell(tx *database.Tx, c call, o order) (store.Reservation, error) {
	member, err := e.admit(tx, o)
	if err != nil {
		return store.Reservation{}, err
	}
	if o.Hold != 0 {
		if err := mayHold(tx, member, o.rooms()); err != nil {
			return store.Reservation{}, err
		}
	}
	if err := takeTurn(tx, o.selection().roomTypes); err != nil {
		return store.Reservation{}, err
	}
	b, err := e.bill(tx, o)
	if err != nil {
		return store.Reservation{}, err
	}
	r := o.reservation(member.ID, b)
	r.MemberNumber = member.Number
	return e.save(tx, c, o, r)
}

// mayHold keeps one member from taking the hotel without paying.
func mayHold(tx *database.Tx, member store.Member, rooms int) error {
	if err := takeMembersTurn(tx, member.ID); err != nil {
		return err
	}
	held, err := sales.RoomsHeld(tx, member.ID)
	if err != nil || held+rooms <= maxHeldRooms {
		return err
	}
	refusal := envelope.ErrNotAllowed.Sayf("Una membresía puede tener hasta %d habitaciones apartadas sin pagar, y esta ya tiene %d.", maxHeldRooms, held)
	return toldError{refusal, "membresía " + member.Number, "Revise sus apartados con «espejo payments holds»."}
}

// admit makes the checks that need no lock. Only a quote may come without a member.
func (e *Engine) admit(tx *database.Tx, o order) (store.Member, error) {
	if err := cmp.Or(fields.Invalid(o.unknown), o.stay.allowed(e.Clock.Now(), envelope.ErrNotAllowed)); err != nil {
		return store.Member{}, err
	}
	switch {
	case o.rooms() > maxRooms:
		return store.Member{}, envelope.ErrNotAllowed.Sayf("Una reservación puede ser de hasta %d habitaciones.", maxRooms)
	case o.extraLines() > maxExtras:
		return store.Member{}, envelope.ErrNotAllowed.Sayf("Una reservación puede llevar hasta %d renglones de extras.", maxExtras)
	case slices.ContainsFunc(o.Lines, func(l line) bool { return slices.Contains(e.WhatsApp, l.RoomType) }):
		return store.Member{}, envelope.ErrWhatsApp
	case o.Member == "":
		return store.Member{}, nil
	}
	return members.ByNumber(tx, o.Member)
}

// bill checks an order against the catalogue and the stock, and prices it.
func (e *Engine) bill(tx *database.Tx, o order) (bill, error) {
	cited, err := o.selection().read(tx, e.Clock.Now().Year())
	if err != nil {
		return bill{}, err
	}
	if err := cited.offers(o); err != nil {
		return bill{}, err
	}
	b, err := cited.price(o, e.PackagePrice)
	if err != nil {
		return bill{}, err
	}
	if err := inStock(tx, cited, o); err != nil {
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

func inStock(tx *database.Tx, cited catalogue, o order) error {
	free, err := freeRooms(tx, cited.roomTypes, o.stay)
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
		TypeID: l.RoomType, State: store.Active, Kind: o.Rate, Arrival: o.Arrival + checkIn, Departure: o.Departure + checkOut,
		Adults: l.Adults, Children: l.Children, Quantity: l.Quantity, Amount: billed.lodging,
	}
	if l.Package != 0 {
		room.Packages = []store.Package{{
			PackageID: l.Package, State: store.Active, Arrival: room.Arrival, Departure: room.Departure, Amount: billed.lodging,
		}}
	}
	for i, extra := range l.Extras {
		room.Extras = append(room.Extras, store.Extra{
			ExtraID: extra.Extra, Quantity: extra.Quantity, Person: extra.Person, Amount: billed.extras[i],
			Start: o.Arrival, End: day(o.stay.lastNight()), Days: o.stay.nights(),
		})
	}
	return room
}
