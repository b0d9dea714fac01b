package backoffice

import (
	"context"
	"errors"
	"fmt"

	"github.com/espejo-replica/espejo/internal/database"
	"github.com/espejo-replica/espejo/reservaciones/internal/history"
	"github.com/espejo-replica/espejo/reservaciones/internal/store"
)

// Summary is a reservation in a line. One that is not in the portal has only numbers.
type Summary struct {
	ID        *int           `json:"idReservacion"`
	Pointer   *store.Pointer `json:"idReservacionPrivado"`
	Folio     *int64         `json:"reservacionNo"`
	Member    *string        `json:"membresiaNo"`
	State     *string        `json:"estado"`
	Rate      *string        `json:"tipo"`
	Arrival   *string        `json:"llegada"`
	Departure *string        `json:"salida"`
	Amount    *string        `json:"importe"`
}

func named(n history.Numbers) Summary {
	s := Summary{ID: unlessZero(n.ID), Pointer: unlessZero(n.Pointer), Member: unlessZero(n.Member)}
	if n.Folio.Valid {
		s.Folio = &n.Folio.Int64
	}
	return s
}

func summaryOf(h store.Header, member string) Summary {
	s := named(history.Of(h, member))
	s.State, s.Rate, s.Arrival, s.Departure, s.Amount = &h.State, &h.Kind, &h.Arrival, &h.Departure, new(h.Amount.String())
	return s
}

// Filter chooses reservations. An empty field admits all.
type Filter struct {
	Member string
	// From and To are dates. A stay is chosen if one of its days is between them, both included.
	From, To string
	State    string
	Limit    int
}

var listed = database.ModelOf[store.Header]("ID", "MemberID", "State", "Kind", "Arrival", "Departure", "Amount", "Pointer", "Number")

// List gives the portal's reservations, latest arrival first, and tells whether the limit left some out.
func List(ctx context.Context, db *database.DB, filter Filter) (found []Summary, more bool, err error) {
	tx := db.Read(ctx)
	query := listed.Query(tx.DB).Order("reservacionFechaLlegada DESC, idReservacion DESC")
	if filter.Member != "" {
		member, err := store.FindMember(tx, filter.Member)
		if errors.Is(err, store.ErrNotFound) {
			return nil, false, fmt.Errorf("the portal has no member %q: `held list` shows the reservations that wait for a member", filter.Member)
		}
		if err != nil {
			return nil, false, err
		}
		query = query.Where("idMembresia = ?", member.ID)
	}
	for _, bound := range [][2]string{
		{"reservacionFechaSalida >= ?", filter.From}, {"reservacionFechaLlegada <= ?", filter.To}, {"reservacionEstado = ?", filter.State},
	} {
		if bound[1] != "" {
			query = query.Where(bound[0], bound[1])
		}
	}
	if filter.Limit > 0 {
		query = query.Limit(filter.Limit + 1)
	}
	var rows []struct {
		store.Header
		MemberNumber string
	}
	err = tx.Table("(?) r", query).Select("r.*, m.membresiaNo AS member_number").Joins("LEFT JOIN wd_membresia m ON m.idMembresia = r.idMembresia").
		Order("r.reservacionFechaLlegada DESC, r.idReservacion DESC").Find(&rows).Error
	if err != nil {
		return nil, false, fmt.Errorf("list reservations: %w", err)
	}
	if more = filter.Limit > 0 && len(rows) > filter.Limit; more {
		rows = rows[:filter.Limit]
	}
	for _, row := range rows {
		found = append(found, summaryOf(row.Header, row.MemberNumber))
	}
	return found, more, nil
}
