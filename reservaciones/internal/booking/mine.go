package booking

import (
	"context"
	"errors"
	"fmt"
	"regexp"
	"strconv"

	"github.com/espejo-replica/espejo/internal/database"
	"github.com/espejo-replica/espejo/internal/envelope"
	"github.com/espejo-replica/espejo/internal/peer"
	"github.com/espejo-replica/espejo/internal/portal"
	"github.com/espejo-replica/espejo/reservaciones/internal/fields"
	"github.com/espejo-replica/espejo/reservaciones/internal/sales"
	"github.com/espejo-replica/espejo/reservaciones/internal/store"
)

type page struct {
	Reservations []view  `json:"reservaciones"`
	Next         *string `json:"siguiente"`
}

// pageQuery asks for a member's reservations that follow a place in the list.
type pageQuery struct {
	member string
	limit  int
	after  place
}

// place is a reservation's in the list: latest arrival first, and then highest id.
type place struct {
	Arrival string
	ID      int
}

func (p place) String() string { return p.Arrival + "_" + strconv.Itoa(p.ID) }

var placeShape = regexp.MustCompile(`^(\d{4}-\d\d-\d\d)_([1-9]\d{0,9})$`)

func parsePageQuery(raw string) (pageQuery, error) {
	member, asked, err := fields.ParseMembersPage(raw)
	q := pageQuery{member: member, limit: min(asked.Limit, fields.LongestPage)}
	if parts := placeShape.FindStringSubmatch(asked.After); parts != nil {
		q.after = place{parts[1], bookingID(parts[2])}
	} else if asked.After != "" {
		err = fields.ErrBadCursor
	}
	return q, err
}

// mine answers GET reservaciones. An inactive member still has a list.
func (e *Engine) mine(ctx context.Context, request *peer.Request) (found page, err error) {
	q, err := parsePageQuery(request.Query)
	if err != nil {
		return page{}, err
	}
	err = e.Reads.Snapshot(ctx, func(tx *database.Tx) error {
		places, err := q.places(tx, viewerOf(request))
		if err != nil {
			return err
		}
		if len(places) > q.limit {
			places = places[:q.limit]
			found.Next = new(places[q.limit-1].String())
		}
		ids := make([]int, len(places))
		for i, each := range places {
			ids[i] = each.ID
		}
		found.Reservations, err = e.views(tx, viewerOf(request), ids)
		return err
	})
	return found, err
}

// places gives one more than the limit, if there is one.
func (q pageQuery) places(tx *database.Tx, who viewer) (places []place, err error) {
	member, err := store.FindMember(tx, q.member)
	if errors.Is(err, store.ErrNotFound) {
		return nil, envelope.ErrNoMember
	} else if err != nil {
		return nil, err
	}
	// As text, because MySQL refuses to compare a date with the PHP portal's 0000-00-00.
	const arrival = "CAST(r.reservacionFechaLlegada AS CHAR)"
	query := tx.Table(portal.Reservations+" r").Select(arrival+" AS arrival, r.idReservacion AS id").Where("r.idMembresia = ?", member.ID)
	if !who.all {
		// As a value, so that the server starts from the member's few reservations and not from the integration's many.
		query = query.Where("CASE WHEN "+sales.OwnedBy("r.idReservacion")+" THEN 1 END = 1", who.integration)
	}
	if q.after.Arrival != "" {
		query = query.Where("("+arrival+", r.idReservacion) < (?, ?)", q.after.Arrival, q.after.ID)
	}
	if err := query.Order("r.reservacionFechaLlegada DESC, r.idReservacion DESC").Limit(q.limit + 1).Scan(&places).Error; err != nil {
		return nil, fmt.Errorf("list the member's reservations: %w", err)
	}
	return places, nil
}
