package history

import (
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/espejo-replica/espejo/internal/database"
	"github.com/espejo-replica/espejo/reservaciones/internal/store"
)

// pointerOf names the field that identifies the rows of each list.
var pointerOf = map[string]string{
	"habitaciones": "idReservacionHabitacionPrivado",
	"paquetes":     "idReservacionHabitacionPaquetePrivado",
	"extras":       "idReservacionHabitacionExtraPrivado",
}

// replayed is a row as some changes leave it. A field that they never set is unknown.
type replayed struct {
	fields map[string]*string
	lists  map[string][]*replayed
}

func newReplayed() *replayed { return &replayed{map[string]*string{}, map[string][]*replayed{}} }

// apply replays one entry. Its places are those from before it, so deleted rows leave only at its end.
func (r *replayed) apply(changes []Change) {
	for _, change := range changes {
		row, field := r.reach(change.Field)
		row.fields[field] = change.After
	}
	r.drop(func(_ string, row *replayed) bool {
		id, known := row.fields["idExtra"]
		return known && id == nil
	})
}

func (r *replayed) reach(path string) (row *replayed, field string) {
	list, rest, nested := strings.Cut(path, "[")
	if !nested {
		return r, path
	}
	digits, rest, _ := strings.Cut(rest, "].")
	place, _ := strconv.Atoi(digits)
	for len(r.lists[list]) < max(place, 1) {
		r.lists[list] = append(r.lists[list], newReplayed())
	}
	return r.lists[list][max(place, 1)-1].reach(rest)
}

func (r *replayed) drop(gone func(list string, row *replayed) bool) {
	for list, rows := range r.lists {
		r.lists[list] = slices.DeleteFunc(rows, func(row *replayed) bool { return gone(list, row) })
		for _, row := range r.lists[list] {
			row.drop(gone)
		}
	}
}

// dropRestored takes out the rows that a repair puts back, since its places count without them.
func (r *replayed) dropRestored(repair []Change) {
	r.drop(func(list string, row *replayed) bool {
		return slices.ContainsFunc(repair, func(c Change) bool {
			return strings.HasSuffix(c.Field, "."+pointerOf[list]) && c.Before == nil && sameText(c.After, row.fields[pointerOf[list]])
		})
	})
}

func sameText(a, b *string) bool { return a == b || a != nil && b != nil && *a == *b }

// Unrecorded gives how a reservation differs from what its history says. If that lacks the entry which
// made the reservation, only the header's fields that it has are compared.
func (a Archive) Unrecorded(present *store.Reservation) ([]Change, error) {
	records, err := a.records("h.idReservacion = ?", present.ID)
	if err != nil {
		return nil, err
	}
	said, whole := newReplayed(), false
	for _, record := range records {
		if record.creates {
			said, whole = newReplayed(), true
		} else if record.Kind == Repaired {
			said.dropRestored(record.Changes)
		}
		said.apply(record.Changes)
	}
	is := newReplayed()
	is.apply(Diff(nil, present).List())
	var own []string
	for _, column := range headerColumns {
		own = append(own, column.DBName)
	}
	maps.DeleteFunc(said.fields, func(field string, _ *string) bool {
		return field != "membresiaNo" && !slices.Contains(own, field) || field == "reservacionVersionReplica"
	})
	return said.differences("", is, whole), nil
}

// differences names a row that was added or deleted by its pointer alone. Of a whole row, a field that was never set is null.
func (r *replayed) differences(path string, is *replayed, whole bool) (changes []Change) {
	fields := maps.Clone(r.fields)
	if whole {
		maps.Copy(fields, is.fields)
		delete(fields, "reservacionVersionReplica")
	}
	for _, field := range slices.Sorted(maps.Keys(fields)) {
		if !sameText(r.fields[field], is.fields[field]) {
			changes = append(changes, Change{path + field, r.fields[field], is.fields[field]})
		}
	}
	if !whole {
		return changes
	}
	for _, list := range slices.Sorted(maps.Keys(pointerOf)) {
		key, unmatched := pointerOf[list], slices.Clone(is.lists[list])
		for i, was := range r.lists[list] {
			at := slices.IndexFunc(unmatched, func(row *replayed) bool { return row != nil && sameText(row.fields[key], was.fields[key]) })
			if at < 0 {
				changes = append(changes, Change{Field: path + place(list, i) + key, Before: was.identity(key)})
				continue
			}
			changes = append(changes, was.differences(path+place(list, at), unmatched[at], was.fields[key] != nil)...)
			unmatched[at] = nil
		}
		for i, added := range unmatched {
			if added != nil {
				changes = append(changes, Change{Field: path + place(list, i) + key, After: added.identity(key)})
			}
		}
	}
	return changes
}

// identity is a row's pointer, or 0 if it has none.
func (r *replayed) identity(key string) *string {
	if r.fields[key] == nil {
		return new("0")
	}
	return r.fields[key]
}

// CountSince counts the entries of a kind under a private id.
func CountSince(tx *database.Tx, pointer store.Pointer, kind Kind, since time.Time) (int, error) {
	var count int64
	if err := tx.Model(&row{}).Where("idReservacionPrivado = ? AND tipo = ? AND fecha > ?", pointer, kind, since.UnixMicro()).Count(&count).Error; err != nil {
		return 0, fmt.Errorf("read the history: %w", err)
	}
	return int(count), nil
}
