package mirror

import (
	"fmt"
	"slices"
	"strings"

	"github.com/espejo-replica/espejo/canonicalizer"
	"github.com/espejo-replica/espejo/catalogos/internal/history"
	"github.com/espejo-replica/espejo/catalogos/internal/snapshot"
	"github.com/espejo-replica/espejo/internal/database"
	"github.com/espejo-replica/espejo/internal/portal"
)

// batchSize is the most rows that one statement writes.
const batchSize = 500

// write carries the plan out, and records it. It uses hand-written SQL: gorm has no update of many rows
// to different values in one statement, which the benchmark's large applies depend on.
func (p *plan) write(tx *database.Tx, apply history.Apply) error {
	if err := p.lockRoomTypes(tx); err != nil {
		return err
	}
	for _, s := range p.steps {
		for batch := range slices.Chunk(s.Changes, batchSize) {
			statement, args := p.statement(tx, s, batch)
			if _, err := database.Exec(tx, statement, args...); err != nil {
				return fmt.Errorf("%s %s: %w", s.Action, s.Table.Name, err)
			}
		}
	}
	return history.Record(tx, apply, p.steps)
}

// lockRoomTypes takes at once, and in the order that sales do, the room types that the writes would
// lock one by one: those that change, and through its foreign key that of each new price. A changed
// amount needs none, so it never waits for a sale.
func (p *plan) lockRoomTypes(tx *database.Tx) error {
	var ids []int
	for _, s := range p.steps {
		for _, c := range s.Changes {
			if s.Table.SQLName == portal.RoomTypes && s.Action != history.Insert {
				ids = append(ids, p.stored.idOf(s.Table, c.Before))
			} else if !s.Table.IsHeader() && s.Action == history.Insert {
				if id := c.After.Get("idTipoHabitacion"); !id.IsNull() {
					ids = append(ids, int(id.Int()))
				}
			}
		}
	}
	if len(ids) == 0 {
		return nil
	}
	slices.Sort(ids)
	return portal.LockRoomTypes(tx, slices.Compact(ids))
}

func (p *plan) statement(tx *database.Tx, s history.Step, batch []canonicalizer.Change) (statement string, args []any) {
	t := s.Table
	if s.Action == history.Insert {
		return insertion(t, batch, portal.CreationStamps(tx, t.SQLName))
	}
	ids := make([]int, len(batch))
	for i, c := range batch {
		ids[i] = p.stored.idOf(s.Table, c.Before)
	}
	chosen := " WHERE " + t.ID + " IN " + database.List(ids)
	switch s.Action {
	case history.Remove:
		return "DELETE FROM " + t.SQLName + chosen, nil
	case history.Retire:
		statement, args = "UPDATE "+t.SQLName+" SET "+t.State()+" = ?", []any{t.Off}
	default:
		statement, args = revision(t, batch, ids)
	}
	stamps := portal.UpdateStamps(tx, t.SQLName)
	return statement + stamps.Assignments() + chosen, append(args, stamps.Args()...)
}

func insertion(t *snapshot.Table, batch []canonicalizer.Change, stamps portal.Stamps) (statement string, args []any) {
	for _, c := range batch {
		for i := range t.Fields {
			args = append(args, c.After.Value(i))
		}
		args = append(args, stamps.Args()...)
	}
	var names []string
	for _, field := range t.Fields {
		names = append(names, field.Name)
	}
	names = append(names, stamps.Columns...)
	row := "(?" + strings.Repeat(", ?", len(names)-1) + ")"
	return "INSERT INTO " + t.SQLName + " (" + strings.Join(names, ", ") + ") VALUES " + row + strings.Repeat(", "+row, len(batch)-1), args
}

// revision sets the fields that differ in any row of the batch. It is no upsert, which on MySQL
// would lock a price's room type.
func revision(t *snapshot.Table, batch []canonicalizer.Change, ids []int) (statement string, args []any) {
	var cases strings.Builder
	for _, id := range ids {
		fmt.Fprintf(&cases, " WHEN %d THEN ?", id)
	}
	var assignments []string
	for i, field := range t.Fields {
		if !slices.ContainsFunc(batch, func(c canonicalizer.Change) bool { return c.Before.Value(i) != c.After.Value(i) }) {
			continue
		}
		assignments = append(assignments, field.Name+" = CASE "+t.ID+cases.String()+" END")
		for _, c := range batch {
			args = append(args, c.After.Value(i))
		}
	}
	return "UPDATE " + t.SQLName + " SET " + strings.Join(assignments, ", "), args
}
