package store

import (
	"fmt"
	"slices"

	"gorm.io/gorm"

	"github.com/espejo-replica/espejo/internal/database"
)

// Insert stores a new reservation with all its detail, and sets the ids of the header and the rooms.
func Insert(db *database.DB, tx *gorm.DB, r *Reservation) error {
	statement, args := headers.insertion([]*Header{&r.Header})
	id, err := database.Insert(tx, statement, args...)
	if err != nil {
		return fmt.Errorf("insert the reservation: %w", err)
	}
	r.ID = id
	added := make([]*Room, len(r.Rooms))
	for i := range r.Rooms {
		added[i] = &r.Rooms[i]
	}
	if err := insertRooms(db, tx, r.ID, added); err != nil {
		return err
	}
	var (
		newPackages []*Package
		newExtras   []*Extra
	)
	for _, room := range added {
		for i := range room.Packages {
			room.Packages[i].RoomID = room.ID
			newPackages = append(newPackages, &room.Packages[i])
		}
		for i := range room.Extras {
			room.Extras[i].RoomID = room.ID
			newExtras = append(newExtras, &room.Extras[i])
		}
	}
	if err := packages.insert(tx, newPackages); err != nil {
		return err
	}
	return extras.insert(tx, newExtras)
}

// insertRooms reads the new ids back, because auto_increment_increment need not be 1.
// The reservation is new or locked, so its highest room ids are those just made.
func insertRooms(db *database.DB, tx *gorm.DB, reservationID int, added []*Room) error {
	for _, room := range added {
		room.ReservationID = reservationID
	}
	for batch := range slices.Chunk(added, batchRows) {
		statement, args := rooms.insertion(batch)
		ids, err := database.Ints(tx, statement+db.Returning(rooms.id.name), args...)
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
func UpdateHeader(tx *gorm.DB, stored, wanted Header) error {
	return headers.update(tx, []edit[Header]{{&stored, &wanted}})
}

// SetState gives a locked reservation another state.
func SetState(tx *gorm.DB, stored Header, state string) error {
	wanted := stored
	wanted.State = state
	return UpdateHeader(tx, stored, wanted)
}
