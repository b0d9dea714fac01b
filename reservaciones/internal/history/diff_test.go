package history

import (
	"database/sql"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/espejo-replica/espejo/reservaciones/internal/store"
)

func linesOf(t *testing.T, c Changes) (lines []string) {
	t.Helper()
	changes, err := parseChanges(c.stored())
	require.NoError(t, err)
	show := func(text *string) string {
		if text == nil {
			return "null"
		}
		return *text
	}
	for _, change := range changes {
		lines = append(lines, fmt.Sprintf("%s %s>%s", change.Field, show(change.Before), show(change.After)))
	}
	return lines
}

func TestDiffNamesEachRowByItsPlaceBeforeTheChange(t *testing.T) {
	before := store.Reservation{
		Header: store.Header{ID: 7, MemberID: 1, Amount: 190000}, MemberNumber: "1001",
		Rooms: []store.Room{
			{ID: 31, Extras: []store.Extra{{ID: 9, Quantity: 2}, {ID: 8, Quantity: 1}}, Packages: []store.Package{{ID: 4}}},
			{ID: 30, Adults: 2},
		},
	}
	after := store.Reservation{
		Header:       store.Header{ID: 7, MemberID: 2, Amount: 19000, Pointer: 500, Notes: sql.NullString{String: "\"ñ\"\n\xff", Valid: true}},
		MemberNumber: "1002",
		Rooms:        []store.Room{{ID: 31, Extras: []store.Extra{{ID: 8, Quantity: 1}, {ID: 9, Quantity: 3}}}},
	}
	after.Hash = sql.NullString{String: "left out", Valid: true}
	require.Equal(t, []string{
		"idMembresia 1>2", "reservacionImporte 1900.00>190.00", "reservacionNotas null>\"ñ\"\n\uFFFD", "idReservacionPrivado null>500", "membresiaNo 1001>1002",
		"habitaciones[2].extras[2].reservacionHabitacionExtraCantidad 2>3", "marca.estado null>Pendiente",
	}, linesOf(t, Diff(&before, &after).With("marca.estado", "", "Pendiente").With("marca.id", "1", "1")))
	require.True(t, Diff(&before, &before).Empty())
}

func TestEveryColumnHasAShortName(t *testing.T) {
	whole := store.Reservation{Rooms: []store.Room{{Packages: []store.Package{{}}, Extras: []store.Extra{{}}}}}
	require.NotRegexp(t, `\["`, Diff(nil, &whole).stored())
	require.Equal(t, 39, slices.Index(shortened, "reservacionHabitacionExtraTipoPersona"), "stored entries depend on the order")
}

// replica is a reservation as its history tells it: each field's value, by the field's name.
type replica map[string]string

func (r replica) apply(t *testing.T, c Changes) {
	t.Helper()
	changes, err := parseChanges(c.stored())
	require.NoError(t, err)
	for _, change := range changes {
		was, set := r[change.Field]
		require.Equal(t, set, change.Before != nil, change.Field)
		if set {
			require.Equal(t, was, *change.Before, change.Field)
		}
		if delete(r, change.Field); change.After != nil {
			r[change.Field] = *change.After
		}
	}
	for room := 1; r[fmt.Sprintf("habitaciones[%d].idTipoHabitacion", room)] != ""; room++ {
		next := 1 // the extras close ranks
		for extra := 1; extra < 50; extra++ {
			from, to := fmt.Sprintf("habitaciones[%d].extras[%d].", room, extra), fmt.Sprintf("habitaciones[%d].extras[%d].", room, next)
			if r[from+"idExtra"] == "" {
				continue
			}
			for field, value := range r {
				if column, found := strings.CutPrefix(field, from); found && from != to {
					delete(r, field)
					r[to+column] = value
				}
			}
			next++
		}
	}
}

func TestReplayingTheChangesGivesTheRows(t *testing.T) {
	random, lastID := rand.New(rand.NewPCG(1, 2)), 0
	identify := func(id *int) {
		if *id == 0 {
			lastID++
			*id = lastID
		}
	}
	for range 10 {
		stored := store.Reservation{Header: store.Header{ID: 1}}
		told := replica{}
		told.apply(t, Diff(nil, &stored))
		for range 12 {
			wanted := store.Reservation{Header: stored.Header, Rooms: slices.Clone(stored.Rooms)}
			if wanted.Pointer = store.Pointer(random.IntN(3)); random.IntN(3) == 0 {
				wanted.Rooms = append(wanted.Rooms, store.Room{})
			}
			for i := range wanted.Rooms {
				room := &wanted.Rooms[i]
				room.Adults, room.Packages = random.IntN(2), append(slices.Clone(room.Packages), make([]store.Package, random.IntN(2))...)
				room.Extras = slices.DeleteFunc(slices.Clone(room.Extras), func(store.Extra) bool { return random.IntN(3) == 0 })
				room.Extras = append(room.Extras, store.Extra{ExtraID: random.IntN(99)}, store.Extra{Pointer: store.Pointer(random.IntN(99))})
				room.Extras[0].Days++
			}
			told.apply(t, Diff(&stored, &wanted))
			stored = wanted
			for i := range stored.Rooms {
				room := &stored.Rooms[i]
				identify(&room.ID)
				for n := range room.Packages {
					identify(&room.Packages[n].ID)
				}
				for n := range room.Extras {
					identify(&room.Extras[n].ID)
				}
			}
			whole := replica{}
			whole.apply(t, Diff(nil, &stored))
			require.Equal(t, whole, told)
		}
	}
}
