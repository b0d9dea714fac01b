package inbound

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"strconv"
	"time"

	"github.com/espejo-replica/espejo/internal/database"
	"github.com/espejo-replica/espejo/internal/httpx"
	"github.com/espejo-replica/espejo/internal/incident"
	"github.com/espejo-replica/espejo/internal/peer"
	"github.com/espejo-replica/espejo/reservaciones/internal/payload"
	"github.com/espejo-replica/espejo/reservaciones/internal/store"
)

// cause tells this route's incidents from the outbox's, whose subjects are numbers too.
const cause = "entrante"

var mendedByApplying = []incident.Code{incident.UnknownMember, incident.UnknownCatalogue, incident.Malformed}

type applied struct {
	ID int `json:"idReservacionPortal"`
}

// change is one attempt to apply a snapshot.
type change struct {
	*Channel
	sent *snapshot
	now  time.Time

	memberID int
	// stored is the reservation with that pointer, or has no id. Until it is locked, it holds
	// only what the checks read.
	stored   store.Header
	allKnown bool // every catalogue id was there

	unchanged bool // check 5: only the version is written
}

// receive answers entrante.
func (ch *Channel) receive(ctx context.Context, body []byte) (httpx.Reply[applied], error) {
	var (
		sent snapshot
		c    change
	)
	now := ch.Clock.Now()
	err := payload.Read(body, &snapshotShape, &sent, ch.Limits(), now.Location())
	if refusal, malformed := errors.AsType[httpx.Refusal](err); malformed {
		err = raising(incident.Malformed, refusal)
	} else {
		err = database.Retry(func() error {
			c = change{Channel: ch, sent: &sent, now: now}
			return c.apply(ctx)
		})
	}
	if err == nil || errors.Is(err, database.ErrCommitUnknown) { // its repeat may be obsolete
		ch.Incidents.Clear(incident.Clearance{Codes: mendedByApplying, Subject: strconv.Itoa(int(sent.Pointer)), Cause: cause})
	}
	if err != nil {
		ch.report(&sent, err)
		return httpx.Reply[applied]{}, err
	}
	if c.unchanged {
		return httpx.OK("sin_cambios", "La reservación ya estaba al día.", applied{c.stored.ID}), nil
	}
	return httpx.OK("", "Reservación aplicada.", applied{c.stored.ID}), nil
}

// apply checks without a lock first, so that a refusal costs no transaction.
func (c *change) apply(ctx context.Context) error {
	reads := c.DB.Read(ctx)
	if err := c.find(reads); err != nil {
		return err
	}
	if err := c.admit(reads); err != nil {
		return err
	}
	if c.stored.ID == 0 {
		return c.DB.WriteOnce(ctx, c.insert)
	}
	return c.DB.WriteOnce(ctx, c.update)
}

// insert relies on the pointer's unique index: of two that race, one starts again and finds the row.
func (c *change) insert(tx *database.Tx) error {
	fresh := store.Reservation{Header: c.sealed(), Rooms: mergeRooms(nil, c.sent.Rooms)}
	err := store.Insert(tx, &fresh)
	c.stored = fresh.Header
	return err
}

func (c *change) update(tx *database.Tx) error {
	locked, err := store.LockWhole(tx, c.stored.ID)
	if errors.Is(err, store.ErrNotFound) || err == nil && locked.Pointer != c.sent.Pointer {
		return database.ErrRaced
	}
	if err != nil {
		return err
	}
	c.stored = locked.Header
	if err := c.admit(tx); err != nil {
		return err
	}
	if c.unchanged {
		advanced := c.stored
		advanced.Version = c.sent.Version
		return store.UpdateHeader(tx, c.stored, advanced)
	}
	if err := store.SaveDetail(tx, locked.ID, locked.Rooms, mergeRooms(locked.Rooms, c.sent.Rooms)); err != nil {
		return err
	}
	return store.UpdateHeader(tx, c.stored, c.sealed())
}

func (c *change) sealed() store.Header {
	header := c.sent.Header
	header.MemberID, header.Master = c.memberID, store.Private
	header.AppliedAt = sql.NullString{String: c.now.Format(time.DateTime), Valid: true}
	return header
}

func raising(code incident.Code, refusal httpx.Refusal) httpx.Refusal {
	refusal.Incident = code
	return refusal
}

// report tells of a refusal that needs a person, and names the reservation to send again.
func (ch *Channel) report(sent *snapshot, err error) {
	refusal, _ := errors.AsType[httpx.Refusal](err)
	if refusal.Incident == "" {
		return
	}
	subject, name := peer.Reservaciones, "una reservación sin idReservacionPrivado legible"
	details := map[string]string{"motivo": refusal.Motivo}
	if sent.Pointer != 0 {
		subject = strconv.Itoa(int(sent.Pointer))
		name, details["idReservacionPrivado"] = "la reservación "+subject, subject
	}
	if sent.Number.Int64 != 0 {
		name += fmt.Sprintf(" (folio %d)", sent.Number.Int64)
	}
	if sent.Version != 0 {
		details["replicaVersion"] = strconv.Itoa(sent.Version)
	}
	if sent.MemberNumber != "" {
		details["membresiaNo"] = sent.MemberNumber
	}
	ch.Incidents.Report(incident.Report{
		Code: refusal.Incident, Subject: subject, Cause: cause, Context: details,
		Message: "No se aplicó " + name + " del sistema privado. " + payload.Explain(refusal),
	})
}
