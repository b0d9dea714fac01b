package agent

import (
	"context"
	"encoding/hex"
	"errors"
	"fmt"
	"maps"
	"slices"
	"time"

	"go.uber.org/zap"
	"golang.org/x/sync/errgroup"

	"github.com/espejo-replica/espejo/gateway/client"
	"github.com/espejo-replica/espejo/gateway/client/reservaciones"
	"github.com/espejo-replica/espejo/internal/wire"
)

const (
	inFlight     = 16
	longestRetry = 30 * time.Second
)

// step is what to do with a reservation.
type step int

const (
	adopt step = iota // the portal has this very content
	push
	hold // it would undo what the portal knows and the records do not
)

// decide also gives the version that the record gets. inherited says that an earlier sender may have sent the reservation.
func decide(hash string, last record, known, inherited bool, portal reservaciones.State) (step, int) {
	version := int(last.version)
	switch ahead := int(portal.Version) > version || !known && portal.PrivateID != 0; {
	case portal.Hash == hash && int(portal.Version) >= version:
		return adopt, int(portal.Version)
	case ahead && (known || !inherited):
		return hold, int(portal.Version) + 1
	case hash == hex.EncodeToString(last.hash[:]) && int(portal.Version) < version:
		return push, version
	}
	return push, max(version, int(portal.Version)) + 1
}

// parcel is a snapshot that is recorded and ready to go.
type parcel struct {
	*reservation
	version  int
	restored bool
	err      error
}

// send records what a look found, and then sends it.
func (s *sender) send(ctx context.Context, l *look) error {
	added, ended := l.holdRemovals()
	portal, err := s.states(ctx, slices.Sorted(maps.Keys(l.changed)))
	if err == nil {
		err = s.reopenVerdicts(ctx, l, portal)
	}
	if err != nil {
		return err
	}
	var (
		entries []entry
		parcels []parcel
	)
	for _, id := range slices.Sorted(maps.Keys(l.changed)) {
		r, w := l.changed[id], l.waits[id]
		last, known := s.book.get(id)
		e := entry{id: id, record: record{hash: r.hash(), departure: r.departure, takesRooms: r.takesRooms(), deleted: l.standIns[id]}}
		next, version := decide(hex.EncodeToString(e.hash[:]), last, known, id <= s.inherited, portal[id])
		if next == hold && (!w.confirmed || w.kind == removed) {
			added[id] = wait{kind: undoing, detail: fmt.Sprintf("%s: %s en el portal, %s en recepción", r.describe(), portal[id].State, headerOf(r.header).text(headerState))}
			continue
		}
		if e.version = int32(version); l.removes(r) && !w.confirmed { //nolint:gosec // the portal's versions have 31 bits
			e.removedAt = s.clock.Now().Unix()
		}
		if s.checkSnapshot(r.body(version, false)) == nil {
			e.header = r.header
		}
		if entries = append(entries, e); next != adopt {
			parcels = append(parcels, parcel{reservation: r, version: version, restored: next == hold})
		}
		if w.kind == undoing || w.kind == lost {
			ended = append(ended, id)
		}
	}
	if err := s.record(ctx, entries, parcels); err != nil {
		return err
	}
	err = s.deliver(ctx, parcels)
	if err := s.settle(ctx, added, ended); err != nil {
		return err
	}
	for _, id := range ended {
		delete(l.waits, id)
	}
	maps.Copy(l.waits, added)
	s.reportWaits(l.waits)
	return err
}

func (s *sender) record(ctx context.Context, entries []entry, parcels []parcel) error {
	if len(entries) == 0 {
		return nil
	}
	if err := s.turn.in(ctx, writing, func(tx session) error { return saveEntries(tx, entries) }); err != nil {
		return err
	}
	going := map[int]retry{}
	for _, p := range parcels {
		going[p.id] = s.due[p.id]
	}
	for _, e := range entries {
		s.book.edit(e.id, func(r *record) { *r = e.record })
		delete(s.due, e.id)
	}
	maps.Copy(s.due, going)
	return nil
}

// deliver stops at a fault of the whole link. What it has not delivered stays due.
func (s *sender) deliver(ctx context.Context, parcels []parcel) error {
	errUntried := errors.New("untried")
	flight, sending := errgroup.WithContext(ctx)
	flight.SetLimit(inFlight)
	for i := range parcels {
		p := &parcels[i]
		p.err = errUntried
		request := client.Request{Method: wire.Entrante.Method, Path: wire.Entrante.Path, Body: p.body(p.version, p.restored), Isolated: s.due[p.id].failures > 0}
		flight.Go(func() error {
			if sending.Err() != nil {
				return nil
			}
			_, err := s.client.Call(ctx, request, nil)
			refusal, answered := errors.AsType[*client.ReplyError](err)
			if err != nil && (!answered || refusal.Motivo == "limite_excedido" || client.ActionFor(err) == client.Probe) {
				return err
			}
			p.err = err
			return nil
		})
	}
	linkFault, sent := flight.Wait(), 0
	for _, p := range parcels {
		switch action := client.ActionFor(p.err); {
		case errors.Is(p.err, errUntried):
		case action == client.Retry:
			failures := s.due[p.id].failures + 1
			s.due[p.id] = retry{
				at: time.Now().Add(min(shortestCycle<<min(failures-1, 5), longestRetry)), failures: failures, err: fmt.Errorf("reservation %d: %w", p.id, p.err),
			}
		case action == client.Close:
			delete(s.due, p.id)
			sent++
		default:
			delete(s.due, p.id)
			s.log.Warn("refused", zap.Int(reservationKey, p.id), zap.String("motivo", motivoOf(p.err)))
			linkFault = errors.Join(linkFault, s.noteRefusal(ctx, p.id, p.err))
		}
	}
	if s.loaded != nil && sent > 0 {
		*s.loaded += sent
		s.log.Info("loading", zap.Int("sent", *s.loaded))
	}
	return linkFault
}

func motivoOf(err error) string {
	if refusal, refused := errors.AsType[*client.ReplyError](err); refused {
		return refusal.Motivo
	}
	return ""
}
