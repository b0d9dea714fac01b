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

// change is a snapshot beside what the portal has of it.
type change struct {
	sent *snapshot
	now  time.Time

	memberID int
	// stored is the reservation with that pointer, or has no id. Until it is locked, it holds
	// only what the checks read.
	stored   store.Header
	allKnown bool // every catalogue id was there
}

// receive answers entrante.
func (ch *Channel) receive(ctx context.Context, body []byte) (reply httpx.Reply[applied], err error) {
	var sent snapshot
	now := ch.Clock.Now()
	err = payload.Read(body, &snapshotShape, &sent, ch.Limits(), now.Location())
	if refusal, malformed := errors.AsType[httpx.Refusal](err); malformed {
		err = raising(incident.Malformed, refusal)
	} else {
		err = database.Retry(func() (err error) {
			reply, err = ch.apply(ctx, &sent, now)
			return err
		})
	}
	if err != nil {
		ch.report(&sent, err)
	}
	return reply, err
}

// apply checks without a lock first, so that a refusal costs no transaction.
func (ch *Channel) apply(ctx context.Context, sent *snapshot, now time.Time) (reply httpx.Reply[applied], err error) {
	reads := ch.DB.Read(ctx)
	c, err := find(reads, sent, now)
	if err != nil {
		return reply, err
	}
	if err := c.admit(reads); err != nil {
		return reply, err
	}
	err = ch.DB.WriteOnce(ctx, func(tx *database.Tx) (err error) {
		tx.AfterCommit(func() {
			ch.Incidents.Clear(incident.Clearance{Codes: mendedByApplying, Subject: strconv.Itoa(int(sent.Pointer)), Cause: cause})
		})
		if c.stored.ID == 0 {
			reply, err = c.insert(tx)
		} else {
			reply, err = c.update(tx)
		}
		return err
	})
	return reply, err
}

func written(id int) httpx.Reply[applied] { return httpx.OK("", "Reservación aplicada.", applied{id}) }

// insert relies on the pointer's unique index: of two that race, one starts again and finds the row.
func (c change) insert(tx *database.Tx) (httpx.Reply[applied], error) {
	fresh := store.Reservation{Header: c.sealed(), Rooms: mergeRooms(nil, c.sent.Rooms)}
	err := store.Insert(tx, &fresh)
	return written(fresh.ID), err
}

func (c change) update(tx *database.Tx) (none httpx.Reply[applied], err error) {
	locked, err := store.LockWhole(tx, c.stored.ID)
	if errors.Is(err, store.ErrNotFound) || err == nil && locked.Pointer != c.sent.Pointer {
		return none, database.ErrRaced
	}
	if err != nil {
		return none, err
	}
	c.stored = locked.Header
	if err := c.admit(tx); err != nil {
		return none, err
	}
	if c.sameHash() {
		advanced := c.stored
		advanced.Version = c.sent.Version
		return httpx.OK("sin_cambios", "La reservación ya estaba al día.", applied{locked.ID}), store.UpdateHeader(tx, c.stored, advanced)
	}
	if err := store.SaveDetail(tx, locked.ID, locked.Rooms, mergeRooms(locked.Rooms, c.sent.Rooms)); err != nil {
		return none, err
	}
	return written(locked.ID), store.UpdateHeader(tx, c.stored, c.sealed())
}

func (c change) sealed() store.Header {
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
