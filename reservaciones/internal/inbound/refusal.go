package inbound

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"time"

	"github.com/espejo-replica/espejo/internal/database"
	"github.com/espejo-replica/espejo/internal/httpx"
	"github.com/espejo-replica/espejo/internal/incident"
	"github.com/espejo-replica/espejo/internal/peer"
	"github.com/espejo-replica/espejo/reservaciones/internal/held"
	"github.com/espejo-replica/espejo/reservaciones/internal/history"
	"github.com/espejo-replica/espejo/reservaciones/internal/payload"
	"github.com/espejo-replica/espejo/reservaciones/internal/store"
)

// cause tells this route's incidents from the outbox's, whose subjects are numbers too.
const cause = "entrante"

// recordTimeout bounds the wait for the history of a refusal that stands without it.
const recordTimeout = 5 * time.Second

var (
	// holding are the incidents of the refusals whose snapshot is held.
	holding          = []incident.Code{incident.UnknownMember, incident.UnknownCatalogue, incident.OtherMember, incident.DatabaseRefused}
	mendedByApplying = slices.Concat(holding, []incident.Code{incident.Malformed})
)

var errNotHeld = errors.New("a refused snapshot could not be held")

func raising(code incident.Code, refusal httpx.Refusal) httpx.Refusal {
	refusal.Incident = code
	return refusal
}

// refuse does all that must precede the reply of a refusal, and returns that or errNotHeld.
func (c *change) refuse(ctx context.Context, refusal httpx.Refusal, body []byte) error {
	c.report(refusal) // before it is held, so that no clearance can come first
	switch {
	case c.sent.Pointer == 0 || errors.Is(refusal, errObsolete):
	case slices.Contains(holding, refusal.Incident):
		if err := c.hold(ctx, refusal, body); err != nil {
			return fmt.Errorf("%w: %w", errNotHeld, err)
		}
	default:
		ctx, cancel := context.WithTimeout(ctx, recordTimeout)
		defer cancel()
		// The answer is right even while the database takes no writes, which health reports.
		_ = c.DB.Write(ctx, func(tx *database.Tx) error {
			if errors.Is(refusal, httpx.ErrContract) {
				if err := held.NoteMalformed(tx, c.sent.Pointer, c.sent.Version); err != nil {
					return err
				}
			}
			return c.recordRefusal(tx, refusal)
		})
	}
	return refusal
}

func (c *change) hold(ctx context.Context, refusal httpx.Refusal, body []byte) error {
	why, err := c.causeOf(c.DB.Read(ctx), refusal)
	if err != nil {
		return err
	}
	kept := held.Snapshot{Pointer: c.sent.Pointer, Version: c.sent.Version, Folio: c.sent.Number, Member: c.sent.MemberNumber, Cause: why, Body: body}
	return c.DB.Write(ctx, func(tx *database.Tx) error {
		if err := held.Keep(tx, kept, c.now); err != nil {
			return err
		}
		return c.recordRefusal(tx, refusal)
	})
}

// causeOf finds what a refused snapshot has to wait for.
func (c *change) causeOf(q *database.Tx, refusal httpx.Refusal) (why held.Cause, err error) {
	why = held.Cause{Motivo: refusal.Motivo, Message: payload.Explain(refusal), Wait: held.ForTrial(refusal.Message)}
	unknown, uncatalogued := refusal.Context.(*citations)
	switch {
	case errors.Is(refusal, errUnknownMember):
		why.Wait = held.ForMember(c.sent.MemberNumber)
	case uncatalogued:
		why.Wait = unknown.wait()
	case errors.Is(refusal, errPortalIsMaster) && c.stored.ID == 0:
		why.Wait = held.ForTrial("veredicto " + strconv.Itoa(c.memberID))
	case errors.Is(refusal, errPortalIsMaster), errors.Is(refusal, errOtherMember):
		why.Wait, err = held.ForOwner(q, c.stored)
	case c.clashed:
		why.Wait, err = held.ForClash(q, c.sealed(), why.Wait)
	}
	return why, err
}

func (c *change) recordRefusal(tx *database.Tx, refusal httpx.Refusal) error {
	numbers := history.Numbers{ID: c.stored.ID, Pointer: c.sent.Pointer, Folio: c.sent.Number, Member: c.sent.MemberNumber}
	return c.History.Refuse(tx, c.sent.Version, history.Entry{Numbers: numbers, Reason: refusal.Motivo})
}

// report tells of a refusal that needs a person, and names the reservation.
func (c *change) report(refusal httpx.Refusal) {
	if refusal.Incident == "" {
		return
	}
	sent, subject, name := c.sent, peer.Reservaciones, "una reservación sin idReservacionPrivado legible"
	details := map[string]string{"motivo": refusal.Motivo}
	if sent.Pointer != 0 {
		subject = strconv.Itoa(int(sent.Pointer))
		name, details["idReservacionPrivado"] = "la reservación "+subject, subject
	}
	if sent.Number.Int64 != 0 {
		name += fmt.Sprintf(" (folio %d)", sent.Number.Int64)
		details["reservacionNo"] = strconv.FormatInt(sent.Number.Int64, 10)
	}
	if c.stored.ID != 0 {
		details["idReservacion"] = strconv.Itoa(c.stored.ID)
	}
	if sent.Version != 0 {
		details["replicaVersion"] = strconv.Itoa(sent.Version)
	}
	if sent.MemberNumber != "" {
		details["membresiaNo"] = sent.MemberNumber
	}
	if slices.Contains(holding, refusal.Incident) {
		details[incident.Held] = "sí"
	}
	c.Incidents.Report(incident.Report{
		Code: refusal.Incident, Subject: subject, Cause: cause, Context: details,
		Message: "No se aplicó " + name + " del sistema privado. " + payload.Explain(refusal),
	})
}

func (ch *Channel) clear(pointer store.Pointer, codes []incident.Code) {
	ch.Incidents.Clear(incident.Clearance{Codes: codes, Subject: strconv.Itoa(int(pointer)), Cause: cause})
}
