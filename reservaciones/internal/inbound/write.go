package inbound

import (
	"cmp"
	"context"
	"database/sql"
	"time"

	"github.com/espejo-replica/espejo/internal/database"
	"github.com/espejo-replica/espejo/internal/incident"
	"github.com/espejo-replica/espejo/reservaciones/internal/drift"
	"github.com/espejo-replica/espejo/reservaciones/internal/history"
	"github.com/espejo-replica/espejo/reservaciones/internal/sales"
	"github.com/espejo-replica/espejo/reservaciones/internal/store"
)

// write stores changes of different reservations in one transaction: it locks and reads them together, and writes them together.
func (ch *Channel) write(ctx context.Context, changes ...*change) error {
	return ch.DB.WriteOnce(ctx, func(tx *database.Tx) error {
		edits, err := plan(tx, changes)
		if err != nil {
			return err
		}
		if err := store.Save(tx, edits...); err != nil {
			if len(changes) == 1 {
				return changes[0].explain(tx, edits[0], err)
			}
			return err
		}
		var (
			entries []history.Entry
			digests []drift.Digest
		)
		for i, c := range changes {
			digests = append(digests, drift.Of(edits[i].Wanted))
			if c.reply = unchanged(c.stored.ID); edits[i].Stored != nil && c.changesNothing() {
				continue
			}
			entry, err := c.follow(tx, edits[i])
			if err != nil {
				return err
			}
			c.reply, entries = written(edits[i].Wanted.ID), append(entries, entry)
		}
		drift.Keep(tx, digests...)
		err = ch.History.Record(tx, entries...)
		for _, c := range changes {
			if err == nil && c.edited { // it counts the entry
				err = drift.Repaired(tx, c.sent.Pointer, c.now)
			}
		}
		return err
	})
}

// plan locks the stored reservations, and gives each change's edit.
func plan(tx *database.Tx, changes []*change) (edits []store.Edit, err error) {
	var ids []int
	for _, c := range changes {
		if err := c.begin(tx); err != nil {
			return nil, err
		}
		if err := c.resolveMalformed(tx); err != nil {
			return nil, err
		}
		if c.stored.ID != 0 {
			ids = append(ids, c.stored.ID)
		}
	}
	locking := tx.ForUpdate()
	if len(changes) > 1 { // no snapshot waits for another's lock
		locking = tx.NoWait()
	}
	locked, err := store.LockAll(tx, locking, ids...)
	if err != nil {
		return nil, err
	}
	edits = make([]store.Edit, len(changes))
	for i, c := range changes {
		if edits[i], err = c.edit(tx, locked[c.stored.ID]); err != nil {
			return nil, err
		}
	}
	return edits, nil
}

func (c *change) edit(tx *database.Tx, locked *store.Reservation) (none store.Edit, err error) {
	if c.stored.ID == 0 {
		c.edited = c.digest.Exists() // it was deleted
		return store.Edit{Wanted: c.sealed(nil)}, nil
	}
	// If this very version got in meanwhile, find must tell whether it came from a held snapshot.
	if locked == nil || locked.Pointer != c.sent.Pointer || locked.Version == c.sent.Version {
		return none, database.ErrRaced
	}
	if err := c.take(tx, locked); err != nil {
		return none, err
	}
	if err := c.admit(tx); err != nil {
		return none, err
	}
	if c.changesNothing() {
		same := *locked
		same.Version = c.sent.Version
		return store.Edit{Stored: locked, Wanted: &same}, nil
	}
	return store.Edit{Stored: locked, Wanted: c.sealed(locked.Rooms)}, nil
}

// take makes the locked reservation the stored one. Its digest was read before the lock, so it is read again unless it fits.
func (c *change) take(tx *database.Tx, locked *store.Reservation) error {
	if locked.Version != c.stored.Version || c.digest.Broken(locked) {
		digests, err := drift.Read(tx, locked.Pointer)
		if err != nil {
			return err
		}
		c.digest = digests[locked.Pointer]
		c.edited = c.digest.Broken(locked)
	}
	c.stored = locked.Header
	return nil
}

func (c *change) sealed(stored []store.Room) *store.Reservation {
	header := c.sent.Header
	header.ID, header.MemberID, header.Master = c.stored.ID, c.memberID, store.Private
	if !c.sent.folioSent {
		header.Number = c.stored.Number
	}
	header.AppliedAt = sql.NullString{String: c.now.Format(time.DateTime), Valid: true}
	return &store.Reservation{Header: header, MemberNumber: c.memberNumber, Rooms: mergeRooms(stored, c.sent.Rooms)}
}

// follow does what an edit entails, and gives its entry of history.
func (c *change) follow(tx *database.Tx, e store.Edit) (entry history.Entry, err error) {
	was, is := e.Stored, e.Wanted
	entry = history.Entry{Kind: history.Changed, Actor: c.actor, Numbers: history.Of(is.Header, is.MemberNumber), Changes: history.Diff(was, is)}
	switch {
	case is.ID > c.lastSale:
	case was == nil: // the portal's ids have come round again
		err = sales.Retire(tx, is.ID)
	case is.State != was.State || is.Amount != was.Amount:
		err = sales.Revisit(tx, is.ID)
	}
	if was == nil {
		entry.Kind = history.Received
	}
	if err == nil && was == nil && c.lookalike != 0 {
		err = c.Journal.Record(tx, twins(*is, c.lookalike))
	}
	if err == nil && was != nil && (c.sent.restored || c.digest.Forgotten > c.sent.Version) && drift.Of(was).Sum != drift.Of(is).Sum {
		entry.Reason, err = incident.Undone, c.Journal.Record(tx, undone(was, is))
	}
	if c.edited {
		entry.Kind = history.Repaired
	}
	return entry, err
}

// explain makes a refusal of a write that a rule of the portal's own stopped. It is not retried, since every failed
// INSERT takes an id. The pointer's unique index is no such rule: of two that race, one starts again and finds the row.
func (c *change) explain(tx *database.Tx, e store.Edit, err error) error {
	if database.Duplicate(err) && e.Wanted.ID == 0 {
		if rivals, err := store.Headers(tx, "idReservacionPrivado = ?", e.Wanted.Pointer); err != nil || len(rivals) > 0 {
			return cmp.Or(err, database.ErrRaced)
		}
	}
	rule, lasting := database.RefusalOf(err)
	if !lasting {
		return err
	}
	c.clashed = database.Duplicate(err)
	return errDatabaseRefused.Sayf("La base de datos del portal la rechaza por %s.", rule).With(refusalContext{Rule: rule.Name, ID: c.stored.ID})
}
