package inbound

import (
	"cmp"
	"context"
	"database/sql"
	"errors"
	"strconv"
	"time"

	"github.com/espejo-replica/espejo/internal/database"
	"github.com/espejo-replica/espejo/internal/httpx"
	"github.com/espejo-replica/espejo/internal/incident"
	"github.com/espejo-replica/espejo/reservaciones/internal/drift"
	"github.com/espejo-replica/espejo/reservaciones/internal/held"
	"github.com/espejo-replica/espejo/reservaciones/internal/history"
	"github.com/espejo-replica/espejo/reservaciones/internal/payload"
	"github.com/espejo-replica/espejo/reservaciones/internal/sales"
	"github.com/espejo-replica/espejo/reservaciones/internal/store"
)

type applied struct {
	ID int `json:"idReservacionPortal"`
}

// change is a snapshot beside what the portal has of it.
type change struct {
	*Channel
	sent  *snapshot
	now   time.Time
	actor history.Actor
	// begin is the first thing that the transaction does. It settles what is held of the reservation.
	begin func(*database.Tx) error
	found
}

// found is what one attempt has read.
type found struct {
	memberID     int
	memberNumber string // as the portal writes it
	// stored is the reservation with that pointer, or has no id. Until it is locked, it holds
	// only what the checks read.
	stored   store.Header
	digest   drift.Digest
	undoes   bool // a restored front desk takes a later change back
	edited   bool // its rows are not as Espejo left them; known only under its lock
	allKnown bool // every catalogue id was there
	// Of this pointer, the version that is held, the last that was applied after being held, and the highest that came malformed.
	heldVersion, replayedVersion, malformedVersion int

	lastSale  int  // the highest portal id that a sale of the member API has
	lookalike int  // the portal id of what a new reservation may be a twin of
	clashed   bool // a unique index refused a row
}

// read makes check 0. Whatever its error, the change has the good fields of the body.
func (ch *Channel) read(body []byte, actor history.Actor) (*change, error) {
	c := &change{Channel: ch, sent: new(snapshot), now: ch.Clock.Now(), actor: actor}
	err := payload.Read(body, &snapshotShape, c.sent, ch.Limits(), c.now.Location())
	if refusal, malformed := errors.AsType[httpx.Refusal](err); malformed {
		return c, raising(incident.Malformed, refusal)
	}
	return c, err
}

// receive answers entrante.
func (ch *Channel) receive(ctx context.Context, body []byte) (reply httpx.Reply[applied], err error) {
	c, err := ch.read(body, history.FrontDesk)
	if err == nil && ch.resending.Load() {
		err = c.refuseIfObsolete(ch.DB.Read(ctx))
	}
	if err == nil {
		c.begin = c.supersede
		reply, err = c.apply(ctx)
	}
	ch.resending.Store(errors.Is(err, errObsolete))
	refusal, refused := errors.AsType[httpx.Refusal](err)
	switch {
	case !refused:
		return reply, err
	case errors.Is(err, errObsolete) && c.repeatsReplay():
		return unchanged(c.stored.ID), nil
	}
	return reply, c.refuse(ctx, refusal, body)
}

// supersede drops a held snapshot that is no newer than this one.
func (c *change) supersede(tx *database.Tx) error {
	if c.heldVersion == 0 || c.heldVersion > c.sent.Version {
		return nil
	}
	err := held.Supersede(tx, c.sent.Pointer, c.sent.Version)
	if errors.Is(err, held.ErrGone) {
		return database.ErrRaced
	}
	return err
}

// resolveMalformed ends the reservation's E1, unless this snapshot was held from before the malformed one.
func (c *change) resolveMalformed(tx *database.Tx) error {
	if c.malformedVersion == 0 || c.actor != history.FrontDesk && c.malformedVersion >= c.sent.Version {
		return nil
	}
	if err := held.ForgetMalformed(tx, c.sent.Pointer); err != nil {
		return err
	}
	return c.Journal.Resolve(tx, incident.Clearance{Codes: []incident.Code{incident.Malformed}, Subject: strconv.Itoa(int(c.sent.Pointer)), Cause: held.IncidentCause})
}

// apply checks without a lock first, so that an obsolete snapshot costs no transaction.
func (c *change) apply(ctx context.Context) (reply httpx.Reply[applied], err error) {
	reads := c.DB.Read(ctx)
	err = database.Retry(func() error {
		if err := c.find(reads); err != nil {
			return err
		}
		if err := c.admit(reads); err != nil {
			return err
		}
		return c.DB.WriteOnce(ctx, func(tx *database.Tx) (err error) {
			if err := c.begin(tx); err != nil {
				return err
			}
			if err := c.resolveMalformed(tx); err != nil {
				return err
			}
			if c.stored.ID == 0 {
				reply, err = c.insert(tx)
			} else {
				reply, err = c.update(tx)
			}
			return err
		})
	})
	return reply, err
}

func written(id int) httpx.Reply[applied] { return httpx.OK("", "Reservación aplicada.", applied{id}) }

func unchanged(id int) httpx.Reply[applied] {
	return httpx.OK("sin_cambios", "La reservación ya estaba al día.", applied{id})
}

// insert relies on the pointer's unique index: of two that race, one starts again and finds the row.
func (c *change) insert(tx *database.Tx) (none httpx.Reply[applied], err error) {
	fresh := store.Reservation{Header: c.sealed(), MemberNumber: c.memberNumber, Rooms: mergeRooms(nil, c.sent.Rooms)}
	err = store.Insert(tx, &fresh)
	if database.Duplicate(err) && fresh.ID == 0 {
		if rivals, err := store.Headers(tx, "idReservacionPrivado = ?", fresh.Pointer); err != nil || len(rivals) > 0 {
			return none, cmp.Or(err, database.ErrRaced)
		}
	}
	if err != nil {
		return none, c.byRule(err)
	}
	if fresh.ID <= c.lastSale { // the portal's ids have come round again
		if err := sales.Retire(tx, fresh.ID); err != nil {
			return none, err
		}
	}
	if c.lookalike != 0 {
		if err := c.Journal.Record(tx, twins(fresh, c.lookalike)); err != nil {
			return none, err
		}
	}
	c.edited = c.digest.Exists() // it was deleted
	return written(fresh.ID), c.record(tx, history.Received, nil, &fresh)
}

func (c *change) update(tx *database.Tx) (none httpx.Reply[applied], err error) {
	locked, err := store.LockWhole(tx, c.stored.ID)
	// If this very version got in meanwhile, find must tell whether it came from a held snapshot.
	if errors.Is(err, store.ErrNotFound) || err == nil && (locked.Pointer != c.sent.Pointer || locked.Version == c.sent.Version) {
		return none, database.ErrRaced
	}
	if err != nil {
		return none, err
	}
	if err := c.take(tx, &locked); err != nil {
		return none, err
	}
	if err := c.admit(tx); err != nil {
		return none, err
	}
	if c.changesNothing() {
		locked.Version = c.sent.Version
		drift.Keep(tx, drift.Of(&locked))
		return unchanged(locked.ID), c.byRule(store.UpdateHeader(tx, c.stored, locked.Header))
	}
	wanted := store.Reservation{Header: c.sealed(), MemberNumber: c.memberNumber, Rooms: mergeRooms(locked.Rooms, c.sent.Rooms)}
	// The header goes first, so that a rule of its own refuses before new detail has taken ids.
	if err := store.UpdateHeader(tx, c.stored, wanted.Header); err != nil {
		return none, c.byRule(err)
	}
	if err := store.SaveDetail(tx, locked.ID, locked.Rooms, wanted.Rooms); err != nil {
		return none, c.byRule(err)
	}
	if locked.ID <= c.lastSale && (wanted.State != locked.State || wanted.Amount != locked.Amount) {
		if err := sales.Revisit(tx, locked.ID); err != nil {
			return none, err
		}
	}
	if (c.sent.restored || c.digest.Forgotten > c.sent.Version) && drift.Of(&locked).Sum != drift.Of(&wanted).Sum {
		c.undoes = true
		if err := c.Journal.Record(tx, undone(&locked, &wanted)); err != nil {
			return none, err
		}
	}
	return written(locked.ID), c.record(tx, history.Changed, &locked, &wanted)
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

func (c *change) sealed() store.Header {
	header := c.sent.Header
	header.ID, header.MemberID, header.Master = c.stored.ID, c.memberID, store.Private
	if !c.sent.folioSent {
		header.Number = c.stored.Number
	}
	header.AppliedAt = sql.NullString{String: c.now.Format(time.DateTime), Valid: true}
	return header
}

// record keeps the history and the digest of a write.
func (c *change) record(tx *database.Tx, kind history.Kind, before, after *store.Reservation) error {
	if c.edited {
		kind = history.Repaired
	}
	drift.Keep(tx, drift.Of(after))
	entry := history.Entry{Kind: kind, Actor: c.actor, Numbers: history.Of(after.Header, after.MemberNumber), Changes: history.Diff(before, after)}
	if c.undoes {
		entry.Reason = incident.Undone
	}
	err := c.History.Record(tx, entry)
	if err != nil || !c.edited {
		return err
	}
	return drift.Repaired(tx, after.Pointer, c.now)
}

// byRule makes a refusal of a write that a rule of the portal's own stopped. It is not retried,
// since every failed INSERT takes an id.
func (c *change) byRule(err error) error {
	if err == nil {
		return nil
	}
	rule, lasting := database.RefusalOf(err)
	if !lasting {
		return err
	}
	c.clashed = database.Duplicate(err)
	return errDatabaseRefused.Sayf("La base de datos del portal la rechaza por %s.", rule).With(refusalContext{Rule: rule.Name, ID: c.stored.ID})
}
