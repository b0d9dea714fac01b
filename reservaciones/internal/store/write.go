package store

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/espejo-replica/espejo/internal/database"
	"github.com/espejo-replica/espejo/internal/portal"
)

// Insert stores a new reservation with all its detail, and sets the ids of the header and the rooms.
// It leaves the free text in r as it was stored: see portal.Column.Fit.
func Insert(tx *database.Tx, r *Reservation) error {
	err := withLayout(tx, func(l *layout) (err error) {
		fitText(portal.SchemaOf(tx).Limits(), r)
		statement, args := insertion(tx, l.headers, []*Header{&r.Header})
		r.ID, err = database.Insert(tx, statement, args...)
		return err
	})
	if err != nil {
		return fmt.Errorf("insert the reservation: %w", err)
	}
	return SaveDetail(tx, r.ID, nil, r.Rooms)
}

// SaveDetail makes the detail of a locked reservation equal to wanted. Rows without an id are
// inserted, and the others are written if they differ from stored. Of the stored rows that wanted
// lacks, the extras of its rooms are deleted and the rest are left alone.
func SaveDetail(tx *database.Tx, reservationID int, stored, wanted []Room) error {
	var roomChanges changes[Room]
	for i := range wanted {
		wanted[i].ReservationID = reservationID
	}
	roomChanges.add(rooms, stored, wanted)
	if err := update(tx, rooms, roomChanges.edited); err != nil {
		return err
	}
	if err := insertRooms(tx, reservationID, roomChanges.added); err != nil {
		return err
	}

	var (
		packageChanges changes[Package]
		extraChanges   changes[Extra]
	)
	before := byID(rooms, stored)
	for _, room := range wanted {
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

// insertRooms reads the new ids back, because auto_increment_increment need not be 1.
// The reservation is new or locked, so its highest room ids are those just made.
func insertRooms(tx *database.Tx, reservationID int, added []*Room) error {
	for batch := range slices.Chunk(added, batchRows) {
		statement, args := insertion(tx, rooms, batch)
		ids, err := database.Ints(tx, statement+tx.Returning("idReservacionHabitacion"), args...)
		if err == nil && len(ids) == 0 {
			ids, err = database.Ints(tx, "SELECT idReservacionHabitacion FROM rsv_reservacionhabitacion WHERE idReservacion = ?", reservationID)
		}
		if err != nil {
			return fmt.Errorf("insert rooms: %w", err)
		}
		slices.Sort(ids)
		for i, id := range ids[len(ids)-len(batch):] {
			batch[i].ID = id
		}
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
