package store

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strconv"

	"github.com/espejo-replica/espejo/internal/database"
)

// ErrNotFound means that there is no such reservation or member.
var ErrNotFound = errors.New("not found")

// Lock returns a reservation's header, locked until tx ends, or ErrNotFound.
func Lock(tx *database.Tx, id int) (Header, error) { return lock(tx, "idReservacion = ?", id) }

// LockByPointer is Lock for the reservation that has a private id.
func LockByPointer(tx *database.Tx, pointer Pointer) (Header, error) {
	return lock(tx, "idReservacionPrivado = ?", int(pointer))
}

func lock(tx *database.Tx, condition string, id int) (header Header, err error) {
	err = withLayout(tx, func(l *layout) error { return l.headers.Query(tx.Locking()).Where(condition, id).Find(&header).Error })
	if err != nil {
		return Header{}, fmt.Errorf("lock the reservation: %w", err)
	}
	if header.ID == 0 {
		return Header{}, ErrNotFound
	}
	return header, nil
}

// joinedRows is the most rows that LockAll reads through its join, which gives one for each
// pair of a room's packages and extras.
const joinedRows = 2000

// LockWhole is Lock with the detail too, in no certain order.
func LockWhole(tx *database.Tx, id int) (Reservation, error) {
	found, err := LockAll(tx, tx.ForUpdate(), id)
	if found[id] == nil {
		return Reservation{}, cmp.Or(err, ErrNotFound)
	}
	return *found[id], nil
}

// LockAll is LockWhole for several ids, with the SQL that locks. It usually takes one statement.
// Beside a very large reservation, others may be left out as if they did not exist.
func LockAll(tx *database.Tx, locking string, ids ...int) (map[int]*Reservation, error) {
	if len(ids) == 0 {
		return nil, nil
	}
	var (
		header Header
		room   Room
		pack   Package
		extra  Extra
		read   int
	)
	found := make(map[int]*Reservation, len(ids))
	params, args := database.Params(ids)
	err := withLayout(tx, func(l *layout) error {
		targets := slices.Concat(l.headers.Targets(&header), rooms.Targets(&room), packages.Targets(&pack), extras.Targets(&extra))
		return database.Each(tx, l.joined+params+" LIMIT "+strconv.Itoa(joinedRows)+locking, args, targets, func() {
			if read++; found[header.ID] == nil {
				found[header.ID] = &Reservation{Header: header}
			}
			if kept := include(rooms, &found[header.ID].Rooms, &room); kept != nil {
				include(packages, &kept.Packages, &pack)
				include(extras, &kept.Extras, &extra)
			}
		})
	})
	if err != nil {
		return nil, fmt.Errorf("lock the reservation: %w", err)
	}
	if read < joinedRows {
		return found, nil
	}
	detail, err := readDetail(tx, ids)
	if err != nil {
		return nil, err
	}
	for id, r := range found {
		r.Rooms = detail[id]
	}
	return found, nil
}

// leftJoin is SQL that adds the rows of a child table.
func leftJoin[Row any](parent *database.Model[Row], child string) string {
	key := "." + parent.Columns[0].DBName
	return " LEFT JOIN " + child + " ON " + child + key + " = " + parent.Table + key
}

// include adds a row of a LEFT JOIN to a list, unless it is there or is no row, and returns the list's copy.
func include[Row any](model *database.Model[Row], list *[]Row, row *Row) *Row {
	id := idOf(model, row)
	if id == 0 {
		return nil
	}
	for i := range slices.Backward(*list) {
		if kept := &(*list)[i]; idOf(model, kept) == id {
			return kept
		}
	}
	*list = append(*list, *row)
	return &(*list)[len(*list)-1]
}

// Load returns the reservations that exist among ids, in id order, with all their detail, cancelled
// rows included. It takes no lock: for one consistent view, call it within database.Snapshot.
func Load(tx *database.Tx, ids ...int) ([]Reservation, error) {
	if len(ids) == 0 {
		return nil, nil
	}
	return load(tx, "idReservacion IN "+database.List(ids))
}

// LoadByPointer is Load for private ids.
func LoadByPointer(tx *database.Tx, pointers ...Pointer) ([]Reservation, error) {
	return load(tx, "idReservacionPrivado IN "+database.List(pointers))
}

func load(tx *database.Tx, condition string) ([]Reservation, error) {
	found, err := Headers(tx, condition+" ORDER BY idReservacion")
	if len(found) == 0 {
		return nil, err
	}
	ids := make([]int, len(found))
	for i := range found {
		ids[i] = found[i].ID
	}
	detail, err := readDetail(tx, ids)
	for i := range found {
		found[i].Rooms = detail[found[i].ID]
	}
	return found, err
}

// Headers returns the reservations that meet a condition, with their member's number and no detail.
func Headers(tx *database.Tx, condition string, args ...any) (found []Reservation, err error) {
	var row Reservation
	err = withLayout(tx, func(l *layout) error {
		query := "SELECT " + l.headers.Listed + ", COALESCE(m.membresiaNo, '') FROM rsv_reservacion LEFT JOIN wd_membresia m USING (idMembresia) WHERE " + condition
		return database.Each(tx, query, args, append(l.headers.Targets(&row.Header), &row.MemberNumber), func() { found = append(found, row) })
	})
	if err != nil {
		return nil, fmt.Errorf("read reservations: %w", err)
	}
	return found, nil
}

// readDetail returns the rooms of each reservation, and their packages and extras, all in id order.
func readDetail(tx *database.Tx, ids []int) (map[int][]Room, error) {
	owned := "WHERE idReservacion IN " + database.List(ids) + " ORDER BY 1"
	allRooms, err := rooms.AppendRows(nil, tx, owned)
	if err != nil {
		return nil, err
	}
	owned = "JOIN rsv_reservacionhabitacion USING (idReservacionHabitacion) " + owned
	allPackages, err := packages.AppendRows(nil, tx, owned)
	if err != nil {
		return nil, err
	}
	allExtras, err := extras.AppendRows(nil, tx, owned)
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
