package booking

import (
	"context"
	"errors"

	"github.com/espejo-replica/espejo/internal/database"
	"github.com/espejo-replica/espejo/internal/envelope"
	"github.com/espejo-replica/espejo/reservaciones/internal/fields"
	"github.com/espejo-replica/espejo/reservaciones/internal/requests"
	"github.com/espejo-replica/espejo/reservaciones/internal/sales"
	"github.com/espejo-replica/espejo/reservaciones/internal/standing"
	"github.com/espejo-replica/espejo/reservaciones/internal/store"
)

const maxRequestNotes = 500

// wish is the body of a request. Like an order's, its JSON is hashed and kept for ever.
type wish struct {
	Kind      string `json:"tipo"`
	Arrival   string `json:"llegada,omitzero"`
	Departure string `json:"salida,omitzero"`
	Notes     string `json:"notas,omitzero"`

	stay    stay
	unknown []envelope.Field
}

func parseWish(text []byte) (wish, error) {
	body, err := fields.Parse(text)
	if err != nil {
		return wish{}, err
	}
	w := wish{Kind: body.Required("tipo").OneOf(requests.Cancel, requests.Change), Notes: body.Optional("notas").Text(maxRequestNotes)}
	if w.Kind == requests.Change {
		w.stay = parseStay(body)
		w.Arrival, w.Departure = day(w.stay.arrival), day(w.stay.departure)
	}
	body.Ignored("llegada")
	body.Ignored("salida")
	w.unknown = body.Unknown()
	return w, body.Err(w.unknown...)
}

// request answers POST reservaciones/{id}/solicitudes.
func (e *Engine) request(ctx context.Context, c call) (view, error) {
	w, err := parseWish(c.Body)
	if err != nil {
		return view{}, err
	}
	i, err := newIntent(c, w)
	if err != nil {
		return view{}, err
	}
	repeat, err := e.once(ctx, i, viewerOf(c.Request), func(tx *database.Tx) error { return e.passOn(tx, c, w) })
	if repeat != nil {
		return *repeat, err
	}
	if err != nil {
		return view{}, err
	}
	return e.readBack(ctx, c)
}

// passOn is a request's transaction, after the claim of its key.
func (e *Engine) passOn(tx *database.Tx, c call, w wish) error {
	if err := fields.Invalid(w.unknown); err != nil {
		return err
	}
	sold, err := sales.Load(tx, c.booking)
	if err != nil {
		return err
	}
	if !viewerOf(c.Request).sees(sold[c.booking]) {
		return envelope.ErrNoBooking
	}
	header, err := store.Lock(tx, c.booking)
	switch {
	case errors.Is(err, store.ErrNotFound):
		return envelope.ErrNoBooking
	case err != nil:
		return err
	case !header.Stage().Allows(standing.Ask):
		return envelope.ErrStateChanged.Sayf("La reservación fue cancelada o rechazada, y ya no admite solicitudes.").
			About(header.ID, progress(header.Stage(), sold[c.booking]), sold[c.booking].Review(e.Clock.Now()) != "")
	}
	ask := requests.Ask{Kind: w.Kind, Arrival: w.Arrival, Departure: w.Departure, Notes: w.Notes}
	if w.Kind == requests.Change {
		if err := w.stay.allowed(e.todayFor(header, w.stay), envelope.ErrNotAllowed); err != nil {
			return err
		}
		if ask.Prospect, err = e.Prospect(tx, header.ID, w.Arrival, w.Departure); err != nil {
			return err
		}
	}
	return e.Requests.Open(tx, header, c.actor(), ask)
}
