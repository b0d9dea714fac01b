package inbound

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/espejo-replica/espejo/internal/database"
	"github.com/espejo-replica/espejo/internal/httpx"
	"github.com/espejo-replica/espejo/internal/incident"
	"github.com/espejo-replica/espejo/internal/peer"
	"github.com/espejo-replica/espejo/reservaciones/internal/held"
	"github.com/espejo-replica/espejo/reservaciones/internal/history"
	"github.com/espejo-replica/espejo/reservaciones/internal/store"
)

// Watcher gives the watcher that applies the channel's held snapshots. It looks through reads.
func (ch *Channel) Watcher(reads *database.DB) *held.Watcher {
	return &held.Watcher{DB: ch.DB, Reads: reads, Clock: ch.Clock, Try: ch.try}
}

// replay passes a held snapshot through the checks of entrante. remove begins the transaction that applies it.
func (ch *Channel) replay(ctx context.Context, s *held.Snapshot, actor history.Actor, remove func(*database.Tx) error) (*change, error) {
	c, err := ch.read(s.Body, actor)
	if err == nil {
		c.begin = remove
		_, err = c.apply(ctx)
	}
	return c, err
}

// try is held.Watcher's Try.
func (ch *Channel) try(ctx context.Context, s *held.Snapshot) (left bool, err error) {
	if s.Expired(ch.Clock.Now()) {
		return false, nil
	}
	c, err := ch.replay(ctx, s, history.Espejo, s.Applied)
	refusal, refused := errors.AsType[httpx.Refusal](err)
	switch {
	case errors.Is(err, errObsolete):
		err = ch.DB.Write(ctx, s.Drop)
	case refused:
		return c.postpone(ctx, s, refusal)
	case err != nil && !errors.Is(err, held.ErrGone) && !database.Transient(err) && database.ObstacleOf(err) == 0:
		return c.postponeFault(ctx, s, err)
	}
	return err == nil, err
}

// postpone gives a snapshot the cause that now stops it. Only a new cause is told.
func (c *change) postpone(ctx context.Context, s *held.Snapshot, refusal httpx.Refusal) (left bool, err error) {
	why, err := c.causeOf(c.DB.Read(ctx), refusal)
	if err != nil || why.Wait == s.Wait {
		return false, err
	}
	err = c.DB.Write(ctx, func(tx *database.Tx) error {
		if err := s.Postpone(tx, why); err != nil {
			return err
		}
		if why.Message != s.Message && refusal.Incident != why.Code {
			if err := c.Journal.Record(tx, c.report(refusal)); err != nil {
				return err
			}
		}
		return c.recordRefusal(tx, refusal)
	})
	return err == nil, err
}

// postponeFault keeps a snapshot that fails for no foreseen cause from being tried in every round.
func (c *change) postponeFault(ctx context.Context, s *held.Snapshot, fault error) (left bool, err error) {
	why := held.Cause{Motivo: httpx.ErrInternal.Motivo, Message: "Falló al aplicarla: " + database.Explain(fault), Wait: held.ForTrial(httpx.ErrInternal.Motivo)}
	if why.Wait == s.Wait {
		return false, nil
	}
	err = c.DB.Write(ctx, func(tx *database.Tx) error {
		if err := s.Postpone(tx, why); err != nil {
			return err
		}
		return c.Journal.Record(tx, incident.Report{
			Code: incident.Unexpected, Subject: peer.Reservaciones, Cause: "retenida",
			Message: fmt.Sprintf("La reservación %d del sistema privado sigue retenida. %s", s.Pointer, why.Message),
		})
	})
	return err == nil, err
}

// ErrOff means that the reverse channel is off.
var ErrOff = errors.New("no snapshot is applied while the reverse channel is off: set REPLICACION_INVERSA_HABILITADA=true")

// Retried is how a retry ended.
type Retried int

// The ends of a retry that leave nothing held.
const (
	Applied Retried = iota + 1
	AppliedBefore
	Obsolete
)

// Retry applies a held snapshot, however old. Its error is ErrOff, held.ErrGone, or the httpx.Refusal that keeps it held.
func (o Operator) Retry(ctx context.Context, pointer store.Pointer) (Retried, error) {
	if !o.On {
		return 0, ErrOff
	}
	s, err := held.Read(o.DB.Read(ctx), pointer)
	if err == nil {
		_, err = o.replay(ctx, s, o.By.Actor, func(tx *database.Tx) error {
			if err := o.By.Unchanged(tx); err != nil { // removing it fails if it has changed since
				return err
			}
			if err := s.Applied(tx); err != nil {
				return err
			}
			return o.History.Record(tx, o.ending(s, history.HeldRetry))
		})
	}
	if errors.Is(err, errObsolete) {
		if err = o.drop(ctx, s, history.HeldRetry); err == nil {
			return Obsolete, nil
		}
	}
	if !errors.Is(err, held.ErrGone) {
		return Applied, err
	}
	if _, err := held.Read(o.DB.Read(ctx), pointer); err == nil { // it was written meanwhile
		return o.Retry(ctx, pointer)
	}
	if version, err := held.AppliedVersion(o.DB.Read(ctx), pointer); err != nil || version > 0 {
		return AppliedBefore, err
	}
	return 0, held.ErrGone
}

// Discard drops a held snapshot for good, or returns held.ErrGone.
func (o Operator) Discard(ctx context.Context, pointer store.Pointer) error {
	return database.Retry(func() error {
		s, err := held.Read(o.DB.Read(ctx), pointer)
		if err != nil {
			return err
		}
		// First, so that the monitor never sees it gone for no known reason.
		if err := o.DB.Write(ctx, func(tx *database.Tx) error { return held.NoteDiscard(tx, pointer, o.Clock.Now()) }); err != nil {
			return err
		}
		if err = o.drop(ctx, s, history.HeldDiscard); errors.Is(err, held.ErrGone) {
			return database.ErrRaced
		}
		return err
	})
}

func (o Operator) drop(ctx context.Context, s *held.Snapshot, act history.Act) error {
	return o.DB.Write(ctx, func(tx *database.Tx) error {
		if err := o.By.Unchanged(tx); err != nil {
			return err
		}
		if err := s.Drop(tx); err != nil {
			return err
		}
		return o.History.Record(tx, o.ending(s, act))
	})
}

// ending is the entry for a snapshot that a command took out of those held.
func (o Operator) ending(s *held.Snapshot, act history.Act) history.Entry {
	return history.Operation(o.By.Actor, act, history.Numbers{Pointer: s.Pointer, Folio: s.Folio, Member: s.Member}, history.Changes{}.With("retenida.replicaVersion", fmt.Sprint(s.Version), ""))
}

// Prune drops the held snapshots that came before a time, since they are members' data too. A person is told of each.
func (ch *Channel) Prune(ctx context.Context, before time.Time) error {
	if totals, err := held.Count(ch.DB.Read(ctx), before); err != nil || totals.Held == 0 || totals.Oldest >= before.Unix() {
		return err
	}
	return ch.DB.Write(ctx, func(tx *database.Tx) error {
		dropped, err := held.DropSome(tx, before, sweepRows)
		if err != nil {
			return err
		}
		reports := make([]incident.Report, len(dropped))
		for i := range dropped {
			reports[i] = dropped[i].Report(0)
			reports[i].Cause = "sin_retener"
			reports[i].Message += " Espejo ya no la guarda: si sigue vigente, envíela otra vez desde el sistema privado, y cierre este aviso a mano."
		}
		return ch.Journal.Record(tx, reports...)
	})
}
