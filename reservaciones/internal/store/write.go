package store

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/espejo-replica/espejo/internal/database"
	"github.com/espejo-replica/espejo/internal/portal"
)

// Edit is a locked reservation, and what it must become. Stored is nil for a new one.
type Edit struct{ Stored, Wanted *Reservation }

// Insert is Save for one new reservation.
func Insert(tx *database.Tx, r *Reservation) error { return Save(tx, Edit{Wanted: r}) }

// Save writes some reservations with one statement for each table. It sets the ids of new headers and rooms, and
// leaves a new reservation's free text as it was stored: see portal.Column.Fit. Several new ones must have pointers.
func Save(tx *database.Tx, edits ...Edit) error {
	var (
		added  []*Reservation
		edited []edit[Header]
	)
	for _, e := range edits {
		if e.Stored == nil {
			added = append(added, e.Wanted)
		} else {
			edited = append(edited, edit[Header]{&e.Stored.Header, &e.Wanted.Header})
		}
	}
	// The headers go first, so that a rule of their own refuses before new detail has taken ids.
	if err := withLayout(tx, func(l *layout) error { return update(tx, l.headers, slices.Clone(edited)) }); err != nil {
		return err
	}
	if err := withLayout(tx, func(l *layout) error { return insertHeaders(tx, l, added) }); err != nil {
		return fmt.Errorf("insert the reservation: %w", err)
	}
	return saveDetail(tx, edits)
}

func insertHeaders(tx *database.Tx, l *layout, added []*Reservation) (err error) {
	rows, pointers := make([]*Header, len(added)), make([]Pointer, len(added))
	for i, r := range added {
		fitText(portal.SchemaOf(tx).Limits(), r)
		rows[i], pointers[i] = &r.Header, r.Pointer
	}
	switch len(rows) {
	case 0:
		return nil
	case 1:
		statement, args := insertion(tx, l.headers, rows)
		rows[0].ID, err = database.Insert(tx, statement, args...)
		return err
	}
	return insertNumbered(tx, l.headers, rows, "idReservacionPrivado IN "+database.List(pointers))
}

// SaveDetail makes the detail of a locked reservation equal to wanted. Rows without an id are
// inserted, and the others are written if they differ from stored. Of the stored rows that wanted
// lacks, the extras of its rooms are deleted and the rest are left alone.
func SaveDetail(tx *database.Tx, reservationID int, stored, wanted []Room) error {
	return saveDetail(tx, []Edit{{&Reservation{Rooms: stored}, &Reservation{Header: Header{ID: reservationID}, Rooms: wanted}}})
}

func (e Edit) storedRooms() []Room {
	if e.Stored == nil {
		return nil
	}
	return e.Stored.Rooms
}

func saveDetail(tx *database.Tx, edits []Edit) error {
	if err := saveRooms(tx, edits); err != nil {
		return err
	}
	var (
		packageChanges changes[Package]
		extraChanges   changes[Extra]
	)
	for _, e := range edits {
		before := byID(rooms, e.storedRooms())
		for _, room := range e.Wanted.Rooms {
			for i := range room.Packages {
				room.Packages[i].RoomID = room.ID
			}
			for i := range room.Extras {
				room.Extras[i].RoomID = room.ID
			}
			was := cmp.Or(before[room.ID], &Room{})
			packageChanges.add(packages, was.Packages, room.Packages)
			extraChanges.add(extras, was.Extras, room.Extras)
		}
	}
	if len(extraChanges.lacking) > 0 {
		if err := tx.Delete(&Extra{}, "idReservacionHabitacionExtra IN "+database.List(extraChanges.lacking)).Error; err != nil {
			return fmt.Errorf("delete extras: %w", err)
		}
	}
	if err := packageChanges.save(tx, packages); err != nil {
		return err
	}
	return extraChanges.save(tx, extras)
}

func saveRooms(tx *database.Tx, edits []Edit) error {
	var (
		roomChanges changes[Room]
		owners      []int
	)
	for _, e := range edits {
		for i := range e.Wanted.Rooms {
			e.Wanted.Rooms[i].ReservationID = e.Wanted.ID
		}
		roomChanges.add(rooms, e.storedRooms(), e.Wanted.Rooms)
		owners = append(owners, e.Wanted.ID)
	}
	if err := update(tx, rooms, roomChanges.edited); err != nil {
		return err
	}
	for batch := range slices.Chunk(roomChanges.added, batchRows) {
		if err := insertNumbered(tx, rooms, batch, "idReservacion IN "+database.List(owners)); err != nil {
			return fmt.Errorf("insert rooms: %w", err)
		}
	}
	return nil
}

// insertNumbered reads the new ids back, because auto_increment_increment need not be 1. Only this
// transaction can add rows that meet the condition among, so their highest ids are those just made.
func insertNumbered[Row any](tx *database.Tx, model *database.Model[Row], added []*Row, among string) error {
	key := model.Columns[0]
	statement, args := insertion(tx, model, added)
	ids, err := database.Ints(tx, statement+tx.Returning(key.DBName), args...)
	if err == nil && len(ids) == 0 {
		ids, err = database.Ints(tx, "SELECT "+key.DBName+" FROM "+model.Table+" WHERE "+among)
	}
	if err != nil {
		return err
	}
	slices.Sort(ids)
	for i, id := range ids[len(ids)-len(added):] {
		key.Of(added[i]).SetInt(int64(id))
	}
	return nil
}

// UpdateHeader writes the columns in which a header differs from the stored one, if any.
func UpdateHeader(tx *database.Tx, stored, wanted Header) error {
	return withLayout(tx, func(l *layout) error { return update(tx, l.headers, []edit[Header]{{&stored, &wanted}}) })
}

// SetState gives a locked reservation another state.
func SetState(tx *database.Tx, stored Header, state string) error {
	wanted := stored
	wanted.State = state
	return UpdateHeader(tx, stored, wanted)
}
