package inbound

import (
	"slices"

	"github.com/espejo-replica/espejo/reservaciones/internal/store"
)

// mergeRooms returns the detail that a snapshot asks for. Rows are matched by pointer within their
// parent and keep their ids. It changes neither list, so that a retry starts afresh.
func mergeRooms(stored, sent []store.Room) []store.Room {
	return merge(stored, sent, roomPointer,
		func(was, room store.Room) store.Room {
			room.ID = was.ID
			room.Packages = mergePackages(was.Packages, room.Packages)
			room.Extras = mergeExtras(was.Extras, room.Extras)
			return room
		},
		func(dropped store.Room) store.Room {
			dropped.State = store.Cancelled
			dropped.Packages = mergePackages(dropped.Packages, []store.Package{})
			return dropped
		})
}

func mergePackages(stored, sent []store.Package) []store.Package {
	return merge(stored, sent, packagePointer,
		func(was, p store.Package) store.Package {
			p.ID = was.ID
			return p
		},
		func(dropped store.Package) store.Package {
			dropped.State = store.Cancelled
			return dropped
		})
}

// mergeExtras leaves out those that were dropped: they have no state.
func mergeExtras(stored, sent []store.Extra) []store.Extra {
	return merge(stored, sent, extraPointer,
		func(was, e store.Extra) store.Extra {
			e.ID = was.ID
			return e
		}, nil)
}

// merge gives each sent row as keep makes it from its stored one (zero, if it is new), and then
// each stored row that was not sent as drop makes it. A nil list was not sent, and changes nothing.
func merge[Row any](stored, sent []Row, pointerOf func(*Row) store.Pointer, keep func(was, sent Row) Row, drop func(Row) Row) []Row {
	if sent == nil {
		return stored
	}
	places := make(map[store.Pointer]int, len(stored))
	for i := range stored {
		places[pointerOf(&stored[i])] = i
	}
	merged, matched := slices.Clone(sent), make([]bool, len(stored))
	for i := range sent {
		var was Row
		if place, known := places[pointerOf(&sent[i])]; known {
			was, matched[place] = stored[place], true
		}
		merged[i] = keep(was, sent[i])
	}
	for i, row := range stored {
		if !matched[i] && drop != nil {
			merged = append(merged, drop(row))
		}
	}
	return merged
}
