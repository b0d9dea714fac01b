package agent

import (
	"maps"
	"slices"
	"time"
)

// mostChanges bounds what one look keeps in memory. The next look finds the rest.
const mostChanges = 4000

// look is what one consistent view of the link's database showed.
type look struct {
	*sender
	link  link
	today day
	waits waits
	// unanswered are the bookings whose verdict the portal has yet to acknowledge.
	unanswered map[int]bool
	// removals counts those of the last removalWindow.
	removals int

	// changed are the reservations to put before the portal, and standIns those of them that are cancellations of deleted ones.
	changed  map[int]*reservation
	standIns map[int]bool
	// whole says that no current stay was left unread.
	whole bool
}

func (s *sender) newLook(tx session) (l *look, err error) {
	l = &look{sender: s, today: s.today(), unanswered: map[int]bool{}, changed: map[int]*reservation{}, standIns: map[int]bool{}}
	if l.link, err = openLink(tx); err != nil {
		return nil, err
	}
	if l.waits, err = readWaits(tx); err != nil {
		return nil, err
	}
	var id int
	return l, tx.each("SELECT id FROM espejo_agente_altas WHERE acusada = 0", nil, []any{&id}, func() { l.unanswered[id] = true })
}

// mayGo leaves out what waits for a verdict, for a person, or for its next try.
func (l *look) mayGo(id int) bool {
	w, waiting := l.waits[id]
	return !l.unanswered[id] && (!waiting || w.confirmed || w.kind == removed) && !time.Now().Before(l.due[id].at)
}

// see keeps a reservation if it differs from its record, or if the portal must be asked about it again.
func (l *look) see(r *reservation) {
	last, known := l.book.get(r.id)
	_, due := l.due[r.id]
	_, waiting := l.waits[r.id]
	if (!known || due || waiting || last.hash != r.hash()) && l.mayGo(r.id) {
		l.changed[r.id], r.rooms = r, slices.Clone(r.rooms) // without its spare capacity
	}
}

// readCurrent reads the stays that have not ended, and by id those that should be among them or are due.
func (l *look) readCurrent(tx session) error {
	seen := map[int]bool{}
	after := l.currentReached
	ended, err := l.link.walk(tx, after, notEnded(l.today), func(found []*reservation) bool {
		for _, r := range found {
			seen[r.id], l.currentReached = true, r.id
			l.see(r)
		}
		return len(l.changed) < mostChanges
	})
	if l.whole = ended && after == 0; ended || err != nil {
		l.currentReached = 0
	}
	if err != nil {
		return err
	}
	var others []int
	if l.whole {
		others = l.book.ids(func(id int, r record) bool { return r.departure >= l.today && !r.deleted && !seen[id] })
	}
	for _, id := range slices.Concat(slices.Collect(maps.Keys(l.due)), slices.Collect(maps.Keys(l.waits))) {
		if !seen[id] && l.mayGo(id) && len(others) < mostChanges {
			others = append(others, id)
		}
	}
	slices.Sort(others)
	return l.readByID(tx, slices.Compact(others))
}

func (l *look) readByID(tx session, ids []int) error {
	found, err := l.link.pick(tx, ids)
	if err != nil {
		return err
	}
	var deleted []int
	for _, id := range ids {
		if last, known := l.book.get(id); found[id] != nil {
			l.see(found[id])
		} else if known && (last.departure >= l.today || last.deleted) && l.mayGo(id) { // to delete a stay that has ended is to archive it
			deleted = append(deleted, id)
		} else {
			delete(l.due, id)
		}
	}
	standIns, err := cancellations(tx, deleted)
	for _, r := range standIns {
		l.changed[r.id], l.standIns[r.id] = r, true
	}
	return err
}

// readPast reads the next stretch of the stays that have ended. It gives the last id that it covered, or 0 at the end.
func (l *look) readPast(tx session, after int) (reached int, err error) {
	const stretch = 6000
	read := 0
	ended, err := l.link.walk(tx, after, "NOT "+notEnded(l.today), func(found []*reservation) bool {
		for _, r := range found {
			l.see(r)
		}
		read, reached = read+len(found), found[len(found)-1].id
		return read < stretch && len(l.changed) < mostChanges
	})
	if ended {
		return 0, err
	}
	return reached, err
}

// removes tells whether sending a reservation would free rooms that nobody cancelled.
func (l *look) removes(r *reservation) bool {
	last, _ := l.book.get(r.id)
	return last.takesRooms && last.departure >= l.today && (l.standIns[r.id] || r.standing && len(r.rooms) == 0)
}

// countRemovals reads the whole table, so it waits until there is a removal to weigh.
func (l *look) countRemovals(tx session) error {
	if !slices.ContainsFunc(slices.Collect(maps.Values(l.changed)), l.removes) {
		return nil
	}
	return tx.row("SELECT COUNT(*) FROM espejo_agente_reservaciones WHERE bajaEn > ?", l.clock.Now().Add(-removalWindow).Unix()).Scan(&l.removals)
}

// holdRemovals takes a mass removal out of the changes, and gives the waits that begin and end with this look.
func (l *look) holdRemovals() (added waits, ended []int) {
	var unconfirmed []*reservation
	added = waits{}
	for id, r := range l.changed {
		if l.removes(r) && !l.waits[id].confirmed {
			unconfirmed = append(unconfirmed, r)
		}
	}
	held := false
	for id, w := range l.waits {
		if r := l.changed[id]; w.kind == removed && r != nil && l.removes(r) {
			held = held || !w.confirmed
		} else if l.whole && l.mayGo(id) && (w.kind == removed || w.kind == undoing && r == nil) {
			ended = append(ended, id)
		}
	}
	// After a look that was cut short, more may have gone than it saw.
	if mass := held || l.removals+len(unconfirmed) > toleratedRemovals; mass || !l.whole {
		for _, r := range unconfirmed {
			if delete(l.changed, r.id); mass && l.waits[r.id].kind != removed {
				added[r.id] = wait{kind: removed, detail: r.describe()}
			}
		}
	}
	return added, ended
}
