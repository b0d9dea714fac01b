package reservaciones

import (
	"context"
	"encoding/json"
	"fmt"
	"net/http"

	"github.com/espejo-replica/espejo/gateway/client"
)

// Outcome is the front desk's decision on a Booking.
type Outcome string

// The outcomes that docs/reservations.md lists.
const (
	Accepted Outcome = "OK"
	NoRooms  Outcome = "SIN_CUPO"
	Failed   Outcome = "ERROR" // the booking stays pending until an operator acts
)

// Verdict answers a Booking.
type Verdict struct {
	Outcome Outcome `json:"estado"`
	Message string  `json:"mensaje,omitempty"`

	// With Accepted: the reservation's id and number in the front desk, and the booking's rooms
	// with PrivateID filled in, in their packages and extras too. Only their ids are sent.
	PrivateID int64  `json:"idReservacionRemoto,omitempty"`
	Number    int64  `json:"reservacionNoRemoto,omitempty"`
	Rooms     []Room `json:"-"`

	// With NoRooms: the room types that are full.
	FullRoomTypes []int64 `json:"tiposSinCupo,omitempty"`
}

type mapping struct {
	Rooms []pointer `json:"habitaciones"`
}

type pointer struct {
	Portal   int64     `json:"portal"`
	Private  int64     `json:"privado"`
	Packages []pointer `json:"paquetes,omitempty"`
	Extras   []pointer `json:"extras,omitempty"`
}

// addTo leaves out a row that lacks either id: it has nothing to map.
func (p pointer) addTo(list []pointer) []pointer {
	if p.Portal == 0 || p.Private == 0 {
		return list
	}
	return append(list, p)
}

func mappingOf(rooms []Room) *mapping {
	var pointers []pointer
	for _, room := range rooms {
		entry := pointer{Portal: room.PortalID, Private: room.PrivateID}
		for _, p := range room.Packages {
			entry.Packages = pointer{Portal: p.PortalID, Private: p.PrivateID}.addTo(entry.Packages)
		}
		for _, e := range room.Extras {
			entry.Extras = pointer{Portal: e.PortalID, Private: e.PrivateID}.addTo(entry.Extras)
		}
		pointers = entry.addTo(pointers)
	}
	if pointers == nil {
		return nil
	}
	return &mapping{pointers}
}

// Answer sends the verdict on a booking (POST veredicto). Sending it twice is harmless.
func Answer(ctx context.Context, c *client.Client, booking Booking, verdict Verdict) error {
	return answer(ctx, c, booking, verdict, false)
}

func answer(ctx context.Context, c *client.Client, booking Booking, verdict Verdict, repeat bool) error {
	body, err := json.Marshal(struct {
		MarkID   int64 `json:"idReplicacion"`
		PortalID int64 `json:"idReservacion"`
		Verdict
		Mapping *mapping `json:"mapeo,omitempty"`
	}{booking.MarkID, booking.PortalID, verdict, mappingOf(verdict.Rooms)})
	if err != nil {
		return fmt.Errorf("encode verdict: %w", err)
	}
	_, err = c.Call(ctx, client.Request{Method: http.MethodPost, Path: routes + "veredicto", Body: body, Isolated: repeat}, nil)
	return err
}
