package inbound

import (
	"context"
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
	edited   bool // its rows are not as Espejo left them; known only under its lock
	allKnown bool // every catalogue id was there
	// Of this pointer, the version that is held, the last that was applied after being held, and the highest that came malformed.
	heldVersion, replayedVersion, malformedVersion int

	lastSale  int  // the highest portal id that a sale of the member API has
	lookalike int  // the portal id of what a new reservation may be a twin of
	clashed   bool // a unique index refused a row
	reply     httpx.Reply[applied]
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
func (c *change) apply(ctx context.Context) (httpx.Reply[applied], error) {
	reads, mayShare := c.DB.Read(ctx), c.actor == history.FrontDesk && len(c.sent.Rooms) <= convoyRooms
	err := database.Retry(func() error {
		if err := c.find(reads); err != nil {
			return err
		}
		if err := c.admit(reads); err != nil {
			return err
		}
		if mayShare && c.heldVersion == 0 {
			mayShare = false
			return c.convoy.share(ctx, c)
		}
		return c.write(ctx, c)
	})
	return c.reply, err
}

func written(id int) httpx.Reply[applied] { return httpx.OK("", "Reservación aplicada.", applied{id}) }

func unchanged(id int) httpx.Reply[applied] {
	return httpx.OK("sin_cambios", "La reservación ya estaba al día.", applied{id})
}
