package outbox

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/espejo-replica/espejo/reservaciones/internal/store"
)

// mapRooms returns a copy of stored with the pointers of links, and names the entries that it had to skip.
func mapRooms(stored []store.Room, links []link) (rooms []store.Room, skipped []string) {
	rooms = slices.Clone(stored)
	skipped = point("habitación", rooms, links, func(room *store.Room) (int, *store.Pointer) { return room.ID, &room.Pointer })

	packageLinks, extraLinks := map[int][]link{}, map[int][]link{}
	for _, l := range links {
		packageLinks[l.id], extraLinks[l.id] = append(packageLinks[l.id], l.packages...), append(extraLinks[l.id], l.extras...)
	}
	for i := range rooms {
		room := &rooms[i]
		room.Packages, room.Extras = slices.Clone(room.Packages), slices.Clone(room.Extras)
		skipped = append(skipped, point("paquete", room.Packages, packageLinks[room.ID], func(p *store.Package) (int, *store.Pointer) { return p.ID, &p.Pointer })...)
		skipped = append(skipped, point("extra", room.Extras, extraLinks[room.ID], func(e *store.Extra) (int, *store.Pointer) { return e.ID, &e.Pointer })...)
	}
	return rooms, skipped
}

// point applies links to the rows of one parent. The first entry for a row or a pointer stands.
func point[Row any](kind string, rows []Row, links []link, keys func(*Row) (id int, pointer *store.Pointer)) (skipped []string) {
	unmapped, holders := map[int]*store.Pointer{}, map[store.Pointer]int{}
	for i := range rows {
		id, pointer := keys(&rows[i])
		unmapped[id], holders[*pointer] = pointer, id
	}
	for _, l := range links {
		holder, held := holders[l.pointer]
		if l.fault != "" || unmapped[l.id] == nil || held && holder != l.id {
			skipped = append(skipped, cmp.Or(l.fault, fmt.Sprintf("%s %d → %d", kind, l.id, l.pointer)))
			continue
		}
		*unmapped[l.id], holders[l.pointer] = l.pointer, l.id
		delete(unmapped, l.id)
	}
	return skipped
}
