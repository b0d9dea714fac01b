package history

import (
	"cmp"
	"database/sql"
	"fmt"
	"slices"
	"strconv"

	"github.com/espejo-replica/espejo/internal/database"
	"github.com/espejo-replica/espejo/internal/money"
	"github.com/espejo-replica/espejo/reservaciones/internal/store"
)

// The columns that are compared. A row's place stands for its own id and its parent's.
var (
	headerColumns  = columnsBut[store.Header]("Hash", "AppliedAt")
	roomColumns    = columnsBut[store.Room]("ID", "ReservationID")
	packageColumns = columnsBut[store.Package]("ID", "RoomID")
	extraColumns   = columnsBut[store.Extra]("ID", "RoomID")
)

func columnsBut[Row any](fields ...string) []database.Column[Row] {
	return slices.DeleteFunc(database.ModelOf[Row]().Columns, func(c database.Column[Row]) bool { return slices.Contains(fields, c.Name) })
}

// DiffHeader is Diff for a change that leaves the detail alone.
func DiffHeader(before, after store.Header) Changes {
	return Diff(&store.Reservation{Header: before}, &store.Reservation{Header: after})
}

// Diff gives every column in which a reservation changed. before is nil if it is new, and otherwise has all of its detail.
// As in store.SaveDetail, a row that after lacks is unchanged, unless it is an extra of one of its rooms.
//
// Detail is named by its place, from 1, in the order of the ids before the change, with new rows last:
// habitaciones[2].extras[1].idExtra. Every column of a deleted extra becomes null.
func Diff(before, after *store.Reservation) Changes {
	var (
		c      Changes
		header *store.Header
	)
	if before == nil {
		before, c = &store.Reservation{}, Changes{text: make([]byte, 0, 1024), creates: true}
	} else {
		header = &before.Header
	}
	if after.Pointer == 0 {
		c.released = before.Pointer
	}
	compare(&c, "", headerColumns, header, &after.Header)
	if after.MemberNumber != "" && before.MemberID != after.MemberID {
		c.add("membresiaNo", value{before.MemberNumber, before.MemberNumber != ""}, value{after.MemberNumber, true})
	}
	headerEnds := len(c.text)
	for i, room := range pairUp(before.Rooms, after.Rooms, func(r *store.Room) int { return r.ID }) {
		if room.after != nil {
			c.compareRoom(place("habitaciones", i), room.before, room.after)
		}
	}
	if len(c.text) > headerEnds {
		c.enter("")
	}
	return c
}

func (c *Changes) compareRoom(path string, before, after *store.Room) {
	compare(c, path, roomColumns, before, after)
	before = cmp.Or(before, &store.Room{})
	for i, pack := range pairUp(before.Packages, after.Packages, func(p *store.Package) int { return p.ID }) {
		if pack.after != nil {
			compare(c, path+place("paquetes", i), packageColumns, pack.before, pack.after)
		}
	}
	for i, extra := range pairUp(before.Extras, after.Extras, func(e *store.Extra) int { return e.ID }) {
		compare(c, path+place("extras", i), extraColumns, extra.before, extra.after)
	}
}

func place(list string, index int) string { return list + "[" + strconv.Itoa(index+1) + "]." }

// pair is a row before and after a change. Either may be nil.
type pair[Row any] struct{ before, after *Row }

// pairUp gives the stored rows in id order, and then the new ones in the order in which they are inserted.
func pairUp[Row any](before, after []Row, id func(*Row) int) []pair[Row] {
	pairs := make([]pair[Row], len(before), len(before)+len(after))
	for i := range before {
		pairs[i].before = &before[i]
	}
	slices.SortFunc(pairs, func(a, b pair[Row]) int { return cmp.Compare(id(a.before), id(b.before)) })
	for i := range after {
		at, stored := slices.BinarySearchFunc(pairs[:len(before)], id(&after[i]), func(p pair[Row], wanted int) int { return cmp.Compare(id(p.before), wanted) })
		if stored {
			pairs[at].after = &after[i]
		} else {
			pairs = append(pairs, pair[Row]{after: &after[i]})
		}
	}
	return pairs
}

func compare[Row any](c *Changes, path string, columns []database.Column[Row], before, after *Row) {
	for _, column := range columns {
		if before != nil && after != nil && column.Of(before).Equal(column.Of(after)) {
			continue
		}
		if was, is := valueOf(column, before), valueOf(column, after); was != is {
			if path != "" {
				c.enter(path)
				path = ""
			}
			c.add(column.DBName, was, is)
		}
	}
}

func valueOf[Row any](column database.Column[Row], row *Row) value {
	if row == nil {
		return value{}
	}
	switch field := column.Of(row).Addr().Interface().(type) {
	case *string:
		return value{*field, true}
	case *int:
		return value{strconv.Itoa(*field), true}
	case *money.Cents:
		return value{field.String(), true}
	case *store.Pointer:
		return nullable(strconv.Itoa(int(*field)), *field != 0)
	case *sql.NullInt64:
		return nullable(strconv.FormatInt(field.Int64, 10), field.Valid)
	case *sql.NullString:
		return nullable(field.String, field.Valid)
	default:
		return value{fmt.Sprint(column.Of(row)), true}
	}
}

func nullable(text string, set bool) value {
	if !set {
		return value{}
	}
	return value{text, true}
}
