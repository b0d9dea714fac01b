package booking

import (
	"context"
	"slices"

	"github.com/espejo-replica/espejo/internal/database"
	"github.com/espejo-replica/espejo/internal/envelope"
	"github.com/espejo-replica/espejo/internal/peer"
	"github.com/espejo-replica/espejo/reservaciones/internal/history"
	"github.com/espejo-replica/espejo/reservaciones/internal/requests"
	"github.com/espejo-replica/espejo/reservaciones/internal/sales"
	"github.com/espejo-replica/espejo/reservaciones/internal/store"
)

// viewer says which reservations a request may see: an integration's own, or all.
type viewer struct {
	integration string
	all         bool
}

func viewerOf(request *peer.Request) viewer {
	return viewer{request.Integration, request.Caller.AllMembers}
}

// own is the viewer of a call that only a booking's owner may make.
func (c call) own() viewer { return viewer{integration: c.Integration} }

// sees takes an empty sale for a reservation that was not booked through the API.
func (v viewer) sees(s sales.Sale) bool { return v.all || !s.Gone() && s.Integration == v.integration }

// read answers GET reservaciones/{id}.
func (e *Engine) read(ctx context.Context, c call) (view, error) {
	return e.load(ctx, viewerOf(c.Request), c.booking)
}

func (e *Engine) load(ctx context.Context, who viewer, id int) (booking view, err error) {
	err = e.Reads.Snapshot(ctx, func(tx *database.Tx) error {
		found, err := e.views(tx, who, []int{id})
		if err != nil {
			return err
		}
		if len(found) == 0 {
			return envelope.ErrNoBooking
		}
		booking = found[0]
		return nil
	})
	return booking, err
}

// views gives, in their order, those of some reservations that the viewer sees. Any number takes the same statements.
func (e *Engine) views(tx *database.Tx, who viewer, ids []int) (views []view, err error) {
	sold, err := sales.Load(tx, ids...)
	if err != nil {
		return nil, err
	}
	var seen []int
	for _, id := range ids {
		if who.sees(sold[id]) {
			seen = append(seen, id)
		}
	}
	found, err := store.Load(tx, seen...)
	if err != nil || len(found) == 0 {
		return nil, err
	}
	asked, err := requests.Latest(tx, seen...)
	if err != nil {
		return nil, err
	}
	var (
		rows  selection
		ended []int
	)
	byID := make(map[int]store.Reservation, len(found))
	for _, r := range found {
		if byID[r.ID] = r; r.State == store.Cancelled && r.Master == store.Portal {
			ended = append(ended, r.ID)
		}
		rows.add(r.Rooms)
	}
	const noPrices = 9999
	cited, err := rows.read(tx, noPrices)
	if err != nil {
		return nil, err
	}
	discarded, err := history.Discarded(tx, ended)
	if err != nil {
		return nil, err
	}
	for _, id := range seen {
		if r, exists := byID[id]; exists {
			v := newView(r, sold[id], cited, e.Clock.Now())
			if v.Request = asked[id]; v.Reason == cancelled && slices.Contains(discarded, id) {
				v.Reason = "DESCARTADA"
			}
			views = append(views, v)
		}
	}
	return views, nil
}

// readBack answers a write that was committed.
func (e *Engine) readBack(ctx context.Context, c call) (view, error) {
	booking, err := e.read(ctx, c)
	if err != nil {
		return view{}, savedUnread(c.booking, err)
	}
	return booking, nil
}

func savedUnread(id int, fault error) error {
	return envelope.ErrSavedUnread.About(id, envelope.Progress{Main: envelope.Saved}, false).Because(fault)
}
