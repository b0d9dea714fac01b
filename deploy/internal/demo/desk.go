package demo

import (
	"context"
	"crypto/sha256"
	_ "embed"
	"encoding/hex"
	"encoding/json"
	"strconv"
	"strings"
	"time"

	"github.com/espejo-replica/espejo/gateway/client"
	"github.com/espejo-replica/espejo/gateway/client/catalogos"
	"github.com/espejo-replica/espejo/gateway/client/reservaciones"
)

//go:embed rates.json
var rates string

const (
	privateID = 500123
	folio     = 70412
)

// frontDesk is the master of the rates and, once it accepts it, of one reservation.
type frontDesk struct {
	link        *client.Client
	now         func() time.Time
	reservation reservaciones.Snapshot
}

// season is the year that the rates are for. It is always ahead.
func (d *frontDesk) season() string { return strconv.Itoa(d.now().Year() + 1) }

func (d *frontDesk) rateSender(options catalogos.Options) *catalogos.Sender {
	return &catalogos.Sender{Client: d.link, Options: options, Now: d.now, Source: func(context.Context, int) (catalogos.Snapshot, error) {
		return catalogos.ParseSnapshot([]byte(strings.ReplaceAll(rates, "SEASON", d.season())))
	}}
}

// accept registers a booking of the portal under the desk's own ids.
func (d *frontDesk) accept(_ context.Context, booking reservaciones.Booking) (reservaciones.Verdict, error) {
	for i := range booking.Rooms {
		booking.Rooms[i].PrivateID = int64(i + 1)
	}
	d.reservation = reservaciones.Snapshot{PrivateID: privateID, Reservation: booking.Reservation, Rooms: booking.Rooms}
	d.reservation.Reservation.State, d.reservation.Reservation.Number = "Reservado", folio
	return reservaciones.Verdict{Outcome: reservaciones.Accepted, PrivateID: privateID, Number: folio, Rooms: booking.Rooms}, nil
}

// revise returns the next version of the reservation, ready to be sent.
func (d *frontDesk) revise(change func(*reservaciones.Snapshot)) (reservaciones.Snapshot, error) {
	next := d.reservation
	next.Rooms = append([]reservaciones.Room(nil), next.Rooms...)
	next.Version++
	change(&next)
	content, err := json.Marshal(struct {
		Header reservaciones.Reservation
		Rooms  []reservaciones.Room
	}{next.Reservation, next.Rooms})
	sum := sha256.Sum256(content)
	next.Hash = hex.EncodeToString(sum[:])
	d.reservation = next
	return next, err
}
