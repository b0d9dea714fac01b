package outbox

import (
	"fmt"
	"slices"

	"github.com/espejo-replica/espejo/reservaciones/internal/store"
)

// mapper sets the pointers of a reservation's detail, and names the entries that it had to skip.
type mapper struct{ skipped []string }

// rooms returns a copy of stored with the pointers of links.
func (m *mapper) rooms(stored []store.Room, links []link) []store.Room {
	rooms := slices.Clone(stored)
	point(m, "habitación", rooms, links, func(room *store.Room) (int, *store.Pointer) { return room.ID, &room.Pointer })

	packageLinks, extraLinks := map[int][]link{}, map[int][]link{}
	for _, l := range links {
		packageLinks[l.id], extraLinks[l.id] = append(packageLinks[l.id], l.packages...), append(extraLinks[l.id], l.extras...)
	}
	for i := range rooms {
		room := &rooms[i]
		room.Packages, room.Extras = slices.Clone(room.Packages), slices.Clone(room.Extras)
		point(m, "paquete", room.Packages, packageLinks[room.ID], func(p *store.Package) (int, *store.Pointer) { return p.ID, &p.Pointer })
		point(m, "extra", room.Extras, extraLinks[room.ID], func(e *store.Extra) (int, *store.Pointer) { return e.ID, &e.Pointer })
	}
	return rooms
}

// point applies links to the rows of one parent. The first entry for a row or a pointer stands.
func point[Row any](m *mapper, kind string, rows []Row, links []link, keys func(*Row) (id int, pointer *store.Pointer)) {
	unmapped, holders := map[int]*store.Pointer{}, map[store.Pointer]int{}
	for i := range rows {
		id, pointer := keys(&rows[i])
		unmapped[id], holders[*pointer] = pointer, id
	}
	for _, l := range links {
		holder, held := holders[l.pointer]
		if unmapped[l.id] == nil || held && holder != l.id {
			m.skipped = append(m.skipped, fmt.Sprintf("%s %d → %d", kind, l.id, l.pointer))
			continue
		}
		*unmapped[l.id], holders[l.pointer] = l.pointer, l.id
		delete(unmapped, l.id)
	}
}
