package store

import (
	"errors"
	"fmt"
	"slices"
	"strconv"

	"github.com/espejo-replica/espejo/internal/database"
)

// ErrNotFound means that there is no such reservation or member.
var ErrNotFound = errors.New("not found")

// Lock returns a reservation's header, locked until tx ends, or ErrNotFound.
func Lock(tx *database.Tx, id int) (Header, error) {
	return only(headers.read(tx, "WHERE idReservacion = ?"+tx.ForUpdate(), id))
}

// LockByPointer is Lock for the reservation that has a private id.
func LockByPointer(tx *database.Tx, pointer Pointer) (Header, error) {
	return only(headers.read(tx, "WHERE idReservacionPrivado = ?"+tx.ForUpdate(), pointer))
}

// joinedRows is the most rows that LockWhole reads through its join, which gives one for each
// pair of a room's packages and extras.
const joinedRows = 2000

// joined avoids USING, for which the server compares every pair of column names.
var joined = "SELECT " + headers.listed + "," + rooms.listed + "," + packages.listed + "," + extras.listed + " FROM " + headers.name +
	headers.leftJoin(rooms.name) + rooms.leftJoin(packages.name) + rooms.leftJoin(extras.name) +
	" WHERE rsv_reservacion.idReservacion = ? LIMIT " + strconv.Itoa(joinedRows)

// LockWhole is Lock with the detail too, in no certain order. It usually takes one statement.
func LockWhole(tx *database.Tx, id int) (Reservation, error) {
	var (
		found Reservation
		room  Room
		pack  Package
		extra Extra
		read  int
	)
	targets := slices.Concat(headers.targets(&found.Header), rooms.targets(&room), packages.targets(&pack), extras.targets(&extra))
	err := database.Each(tx, joined+tx.ForUpdate(), []any{id}, targets, func() {
		read++
		if kept := rooms.include(&found.Rooms, &room); kept != nil {
			packages.include(&kept.Packages, &pack)
			extras.include(&kept.Extras, &extra)
		}
	})
	switch {
	case err != nil:
		return Reservation{}, fmt.Errorf("lock the reservation: %w", err)
	case read == 0:
		return Reservation{}, ErrNotFound
	case read == joinedRows:
		detail, err := readDetail(tx, []int{id})
		return Reservation{Header: found.Header, Rooms: detail[id]}, err
	}
	return found, nil
}

func only(found []Header, err error) (Header, error) {
	if err != nil {
		return Header{}, err
	}
	if len(found) == 0 {
		return Header{}, ErrNotFound
	}
	return found[0], nil
}

// Load returns the reservations that exist among ids, in id order, with all their detail, cancelled
// rows included. It takes no lock: for one consistent view, call it within database.Snapshot.
func Load(tx *database.Tx, ids ...int) ([]Reservation, error) {
	if len(ids) == 0 {
		return nil, nil
	}
	var (
		found []Reservation
		row   Reservation
	)
	query := "SELECT " + headers.listed + ", COALESCE(m.membresiaNo, '') FROM rsv_reservacion LEFT JOIN wd_membresia m USING (idMembresia)" +
		" WHERE idReservacion IN " + database.List(ids) + " ORDER BY idReservacion"
	err := database.Each(tx, query, nil, append(headers.targets(&row.Header), &row.MemberNumber), func() { found = append(found, row) })
	if err != nil {
		return nil, fmt.Errorf("read reservations: %w", err)
	}
	detail, err := readDetail(tx, ids)
	for i := range found {
		found[i].Rooms = detail[found[i].ID]
	}
	return found, err
}

// readDetail returns the rooms of each reservation, and their packages and extras, all in id order.
func readDetail(tx *database.Tx, ids []int) (map[int][]Room, error) {
	owned := "WHERE idReservacion IN " + database.List(ids) + " ORDER BY 1"
	allRooms, err := rooms.read(tx, owned)
	if err != nil {
		return nil, err
	}
	owned = "JOIN rsv_reservacionhabitacion USING (idReservacionHabitacion) " + owned
	allPackages, err := packages.read(tx, owned)
	if err != nil {
		return nil, err
	}
	allExtras, err := extras.read(tx, owned)
	if err != nil {
		return nil, err
	}
	packagesOf, extrasOf, detail := map[int][]Package{}, map[int][]Extra{}, map[int][]Room{}
	for _, row := range allPackages {
		packagesOf[row.RoomID] = append(packagesOf[row.RoomID], row)
	}
	for _, row := range allExtras {
		extrasOf[row.RoomID] = append(extrasOf[row.RoomID], row)
	}
	for _, room := range allRooms {
		room.Packages, room.Extras = packagesOf[room.ID], extrasOf[room.ID]
		detail[room.ReservationID] = append(detail[room.ReservationID], room)
	}
	return detail, nil
}
