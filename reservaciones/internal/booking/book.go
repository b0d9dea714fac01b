package booking

import (
	"context"
	"database/sql"
	"fmt"
	"slices"

	"github.com/espejo-replica/espejo/internal/database"
	"github.com/espejo-replica/espejo/internal/envelope"
	"github.com/espejo-replica/espejo/internal/money"
	"github.com/espejo-replica/espejo/internal/peer"
	"github.com/espejo-replica/espejo/internal/portal"
	"github.com/espejo-replica/espejo/reservaciones/internal/fields"
	"github.com/espejo-replica/espejo/reservaciones/internal/members"
	"github.com/espejo-replica/espejo/reservaciones/internal/outbox"
	"github.com/espejo-replica/espejo/reservaciones/internal/store"
)

// quote answers POST cotizaciones: a sale's checks, with no lock and no write.
func (e *Engine) quote(ctx context.Context, request *peer.Request) (statement, error) {
	o, err := parseOrder(request.Body, e.Limits(), fields.Object.Optional)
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
	repeat, err := e.once(ctx, i, func(tx *database.Tx) (err error) {
		tx.AfterCommit(e.Wake)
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
	return newView(s, sold), nil
}

// sell is a sale's transaction, after the claim of its key.
func (e *Engine) sell(tx *database.Tx, c call, o order) (store.Reservation, error) {
	member, err := e.admit(tx, o)
	if err != nil {
		return store.Reservation{}, err
	}
	if err := takeTurn(tx, o.selection().roomTypes); err != nil {
		return store.Reservation{}, err
	}
	b, err := e.bill(tx, o)
	if err != nil {
		return store.Reservation{}, err
	}
	return save(tx, c, o.reservation(member.ID, b), o.Online)
}

// admit makes the checks that need no lock. Only a quote may come without a member.
func (e *Engine) admit(tx *database.Tx, o order) (store.Member, error) {
	if err := o.stay.allowed(e.Clock.Now(), envelope.ErrNotAllowed); err != nil {
		return store.Member{}, err
	}
	switch {
	case o.rooms() > maxRooms:
		return store.Member{}, envelope.ErrNotAllowed.Sayf("Una reservación puede ser de hasta %d habitaciones.", maxRooms)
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
	return b, nil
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

// save stores the booking with its mark and its owner, and returns it with its ids.
func save(tx *database.Tx, c call, r store.Reservation, online bool) (store.Reservation, error) {
	if err := store.Insert(tx, &r); err != nil {
		return r, err
	}
	markID, err := outbox.Add(tx, r.ID)
	if err != nil {
		return r, err
	}
	s := sale{ID: r.ID, MarkID: markID, Integration: c.Integration, Key: c.IdempotencyKey}
	if online {
		s.Payment = paymentPending
	}
	if err := tx.Create(&s).Error; err != nil {
		return r, fmt.Errorf("record the sale: %w", err)
	}
	return r, nil
}

// reservation gives the portal's rows for a billed order.
func (o order) reservation(memberID int, b bill) store.Reservation {
	r := store.Reservation{Header: store.Header{
		MemberID: memberID, State: store.Pending, Master: store.Portal, Kind: o.Rate, Arrival: o.Arrival, Departure: o.Departure,
		Amount: b.total, RoomCount: o.rooms(), Notes: sql.NullString{String: o.Notes, Valid: o.Notes != ""},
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
