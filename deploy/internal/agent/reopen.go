package agent

import (
	"context"

	"github.com/espejo-replica/espejo/gateway/client/reservaciones"
	"github.com/espejo-replica/espejo/internal/database"
)

// reopenVerdicts keeps back the bookings that the portal does not know by the front desk's id, until their verdicts
// have been repeated. A restored portal may have them as they were before, and a snapshot would be a twin.
func (s *sender) reopenVerdicts(ctx context.Context, l *look, portal map[int]reservaciones.State) error {
	var lacked, booked []int
	for id := range l.changed {
		if _, known := s.book.get(id); known && portal[id].PrivateID == 0 && !s.due[id].reopened {
			lacked = append(lacked, id)
		}
	}
	if len(lacked) == 0 {
		return nil
	}
	if err := s.turn.in(ctx, writing, func(tx session) error {
		var id int
		if err := tx.each("SELECT id FROM espejo_agente_altas WHERE id IN "+database.List(lacked), nil, []any{&id}, func() { booked = append(booked, id) }); err != nil {
			return err
		}
		return tx.do("UPDATE espejo_agente_altas SET acusada = 0 WHERE id IN " + database.List(booked))
	}); err != nil {
		return err
	}
	for _, id := range booked {
		next := s.due[id]
		next.reopened = true
		s.due[id] = next
		delete(l.changed, id)
	}
	return nil
}
