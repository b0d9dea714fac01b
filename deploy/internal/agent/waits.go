package agent

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"time"

	"github.com/espejo-replica/espejo/gateway/client"
	"github.com/espejo-replica/espejo/internal/database"
	"github.com/espejo-replica/espejo/internal/incident"
	"github.com/espejo-replica/espejo/internal/portal"
	"github.com/espejo-replica/espejo/internal/wire"
)

// More than toleratedRemovals in a removalWindow look like a broken view.
const (
	toleratedRemovals = 20
	removalWindow     = 10 * time.Minute
)

// kind is why a reservation waits for a person.
type kind string

const (
	removed kind = "baja"     // it vanished or lost all its rooms, among many
	undoing kind = "anterior" // the portal has a later version than the records
	lost    kind = "perdida"  // only the portal has it
)

// wait is a row of espejo_agente_esperas.
type wait struct {
	kind      kind
	detail    string
	confirmed bool
}

type waits map[int]wait

func readWaits(s session) (waits, error) {
	var (
		id int
		w  wait
	)
	all := waits{}
	return all, s.each("SELECT id, tipo, detalle, confirmada FROM espejo_agente_esperas", nil, []any{&id, &w.kind, &w.detail, &w.confirmed}, func() { all[id] = w })
}

// pending counts those of some kinds that nobody has confirmed.
func (all waits) pending(kinds ...kind) (count int) {
	for _, w := range all {
		if !w.confirmed && slices.Contains(kinds, w.kind) {
			count++
		}
	}
	return count
}

// settle adds some waits and ends others.
func (s *sender) settle(ctx context.Context, added waits, ended []int) error {
	if len(added)+len(ended) == 0 {
		return nil
	}
	return s.turn.in(ctx, writing, func(tx session) error {
		for some := range slices.Chunk(ended, page) {
			if err := tx.do("DELETE FROM espejo_agente_esperas WHERE id IN " + database.List(some)); err != nil {
				return err
			}
		}
		for id, w := range added {
			if err := tx.do("REPLACE INTO espejo_agente_esperas (id, tipo, detalle) VALUES (?, ?, ?)", id, string(w.kind), w.detail); err != nil {
				return err
			}
		}
		return nil
	})
}

// findLost makes a wait of each reservation that the portal got from the front desk after the records' last.
// The first agent on a link inherits all that is there instead.
func (s *sender) findLost(ctx context.Context, acknowledged int, first bool) error {
	after := max(s.book.highest(), s.inherited, acknowledged)
	if first {
		after = 1<<31 - 1
	}
	found, err := s.inventory(ctx, "despues="+strconv.Itoa(after))
	if err != nil {
		return err
	}
	s.raiseIDs = "Antes de confirmar, suba los contadores de recepción por encima de:"
	for _, column := range portal.PointerColumns {
		s.raiseIDs += fmt.Sprintf(" %s %d", column.Name, found.Highest[column.Name])
	}
	highest, gone := int(found.Highest[reservationKey]), waits{}
	s.highestKnown = highest
	for _, stay := range found.Stays {
		gone[stay.Pointer] = wait{kind: lost, detail: fmt.Sprintf("folio %d, membresía %s, %s a %s, %s", stay.Folio, stay.Member, stay.Arrival, stay.Departure, stay.State)}
	}
	if err := s.settle(ctx, gone, nil); err != nil {
		return err
	}
	return s.turn.in(ctx, writing, func(tx session) error {
		if first {
			if err := tx.row("SELECT GREATEST(COALESCE(MAX("+reservationKey+"), 0), ?) FROM reservaciones", highest).Scan(&s.inherited); err != nil {
				return fmt.Errorf("read the view reservaciones: %w", err)
			}
		}
		return tx.do("UPDATE espejo_agente_turno SET heredados = ?, reconocidos = GREATEST(reconocidos, ?)", s.inherited, highest)
	})
}

// tellLost gives reception the confirmed reservations that only the portal has.
func (s *sender) tellLost(ctx context.Context, all waits) (err error) {
	var told []int
	for id, w := range all {
		if w.kind == lost && w.confirmed && err == nil {
			if err = s.client.Report(ctx, client.Incident{
				Code: string(incident.VersionsWentBack), Cause: incident.Undone, Subject: strconv.Itoa(id),
				Message: fmt.Sprintf("La reservación %d (%s) sigue en el portal, pero recepción la perdió al restaurar su base de datos.", id, w.detail),
			}); err == nil {
				told = append(told, id)
			}
		}
	}
	return errors.Join(err, s.settle(ctx, nil, told))
}

func (s *sender) reportWaits(all waits) {
	s.troubles.waiting(wire.MassRemoval, all.pending(removed), "")
	s.troubles.waiting(wire.DeskRestored, all.pending(undoing, lost), s.raiseIDs)
}
