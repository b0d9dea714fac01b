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
	"github.com/espejo-replica/espejo/reservaciones/internal/held"
	"github.com/espejo-replica/espejo/reservaciones/internal/history"
	"github.com/espejo-replica/espejo/reservaciones/internal/payload"
)

// recordTimeout bounds the wait for the history of a refusal that stands without it.
const recordTimeout = 5 * time.Second

var errNotHeld = errors.New("a refused snapshot could not be held")

func raising(code incident.Code, refusal httpx.Refusal) httpx.Refusal {
	refusal.Incident = code
	return refusal
}

// refuse does all that must precede the reply of a refusal, and returns that or errNotHeld.
func (c *change) refuse(ctx context.Context, refusal httpx.Refusal, body []byte) error {
	holds := slices.Contains(held.Codes, refusal.Incident)
	if refusal.Incident != "" && !holds {
		c.Incidents.Tell(ctx, c.report(refusal))
	}
	switch {
	case c.sent.Pointer == 0 || errors.Is(refusal, errObsolete) && refusal.Incident == "":
	case holds:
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
	kept := c.refused(why)
	kept.Body = body
	return c.DB.Write(ctx, func(tx *database.Tx) error {
		if err := held.Keep(tx, *kept, c.now); err != nil {
			return err
		}
		return c.recordRefusal(tx, refusal)
	})
}

// causeOf finds what a refused snapshot has to wait for.
func (c *change) causeOf(q *database.Tx, refusal httpx.Refusal) (why held.Cause, err error) {
	why = held.Cause{Motivo: refusal.Motivo, Message: payload.Explain(refusal), Wait: held.ForTrial(refusal.Message)}
	if slices.Contains(held.Codes, refusal.Incident) {
		why.Code = refusal.Incident
	}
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
		why.Wait, err = held.ForClash(q, c.sealed(nil).Header, why.Wait)
	}
	return why, err
}

func (c *change) recordRefusal(tx *database.Tx, refusal httpx.Refusal) error {
	numbers := history.Numbers{ID: c.stored.ID, Pointer: c.sent.Pointer, Folio: c.sent.Number, Member: c.sent.MemberNumber}
	return c.History.Refuse(tx, c.sent.Version, history.Entry{Numbers: numbers, Reason: refusal.Motivo})
}

func (c *change) refused(why held.Cause) *held.Snapshot {
	return &held.Snapshot{Pointer: c.sent.Pointer, Version: c.sent.Version, Folio: c.sent.Number, Member: c.sent.MemberNumber, Cause: why}
}

// report is the event of a refusal that needs a person. One that is held has held.Condition instead.
func (c *change) report(refusal httpx.Refusal) incident.Report {
	return c.refused(held.Cause{Code: refusal.Incident, Motivo: refusal.Motivo, Message: payload.Explain(refusal)}).Report(c.stored.ID)
}
