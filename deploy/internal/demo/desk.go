package demo

import (
	"context"
	"crypto/sha256"
	_ "embed"
	"encoding/hex"
	"encoding/json"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/espejo-replica/espejo/gateway/client"
	"github.com/espejo-replica/espejo/gateway/client/catalogos"
	"github.com/espejo-replica/espejo/gateway/client/reservaciones"
)

//go:embed rates.json
var firstRates string

const (
	firstID    = 500123
	firstFolio = 70412
	// mostRooms spaces the ids of the reservations' rooms.
	mostRooms = 10
)

// frontDesk is the master of the rates, and of the reservations that it makes or accepts.
type frontDesk struct {
	link *client.Client
	now  func() time.Time
	// season is the year that the rates are for. It is always ahead.
	season int
	rates  string
	// entered counts its reservations, and accepted has those of the portal, by their id there.
	entered  int64
	accepted map[int64]*reservaciones.Snapshot
}

func (d *frontDesk) rateSender(options catalogos.Options) *catalogos.Sender {
	return &catalogos.Sender{Client: d.link, Options: options, Now: d.now, Source: func(context.Context, int) (catalogos.Snapshot, error) {
		return catalogos.ParseSnapshot([]byte(strings.ReplaceAll(d.rates, "SEASON", strconv.Itoa(d.season))))
	}}
}

// enter gives a reservation the desk's next ids.
func (d *frontDesk) enter(header reservaciones.Reservation, rooms []reservaciones.Room) *reservaciones.Snapshot {
	r := &reservaciones.Snapshot{PrivateID: firstID + d.entered, Reservation: header, Rooms: slices.Clone(rooms)}
	r.Reservation.State, r.Reservation.Number = "Reservado", firstFolio+d.entered
	for i := range r.Rooms {
		r.Rooms[i].PrivateID = r.PrivateID*mostRooms + int64(i)
	}
	d.entered++
	return r
}

// accept registers a booking of the portal, once however often it is delivered.
func (d *frontDesk) accept(_ context.Context, booking reservaciones.Booking) (reservaciones.Verdict, error) {
	if d.accepted[booking.PortalID] == nil {
		d.accepted[booking.PortalID] = d.enter(booking.Reservation, booking.Rooms)
	}
	r := d.accepted[booking.PortalID]
	return reservaciones.Verdict{Outcome: reservaciones.Accepted, PrivateID: r.PrivateID, Number: r.Reservation.Number, Rooms: r.Rooms}, nil
}

// revise makes the next version of a reservation, and returns it ready to be sent.
func revise(r *reservaciones.Snapshot, change func(*reservaciones.Snapshot)) (reservaciones.Snapshot, error) {
	r.Rooms = slices.Clone(r.Rooms)
	r.Version++
	change(r)
	content, err := json.Marshal(struct {
		Header reservaciones.Reservation
		Rooms  []reservaciones.Room
	}{r.Reservation, r.Rooms})
	sum := sha256.Sum256(content)
	r.Hash = hex.EncodeToString(sum[:])
	return *r, err
}

func unchanged(*reservaciones.Snapshot) {}

func cancelled(r *reservaciones.Snapshot) {
	r.Reservation.State, r.Rooms[0].State = "Cancelado", "Cancelado"
}

func oneMoreChild(r *reservaciones.Snapshot) { r.Rooms[0].Children++ }

func oneMoreNight(r *reservaciones.Snapshot) {
	arrival, departure := datesOf(r)
	r.Reservation.Amount += r.Reservation.Amount / reservaciones.Cents(departure.Sub(arrival)/day)
	r.Reservation.Departure = departure.Add(day).Format(time.DateOnly)
	r.Rooms[0].Departure, r.Rooms[0].Amount = r.Reservation.Departure+checkOut, r.Reservation.Amount
}

const (
	day               = 24 * time.Hour
	checkIn, checkOut = " 15:00:00", " 12:00:00"
)

func datesOf(r *reservaciones.Snapshot) (arrival, departure time.Time) {
	arrival, _ = time.Parse(time.DateOnly, r.Reservation.Arrival) // the demo's own
	departure, _ = time.Parse(time.DateOnly, r.Reservation.Departure)
	return arrival, departure
}
