package agent

import (
	"context"
	"database/sql"
	"encoding/hex"
	"fmt"
	"maps"
	"slices"
	"time"

	"go.uber.org/zap"

	"github.com/espejo-replica/espejo/gateway/client/reservaciones"
	"github.com/espejo-replica/espejo/internal/wire"
)

const (
	shortestCycle = time.Second
	compareEvery  = 30 * time.Second
	pastEvery     = time.Hour
	// restFactor leaves nine tenths of the database's time to the front desk.
	restFactor = 9
)

// sender makes the portal equal to the views, one cycle after another.
type sender struct {
	*agent
	turn    *turn
	book    *book
	rates   rates
	members members

	// inherited is the highest id that the portal may know from an earlier sender.
	inherited    int
	highestKnown int
	raiseIDs     string
	// due are the reservations that the portal may lack, although they equal their records.
	due map[int]retry

	comparedAt time.Time
	// currentReached is where a look at the current stays was cut short, and the next goes on.
	currentReached int
	// pastDue is when the ended stays are next read, and pastReached how far that has got.
	pastDue     time.Time
	pastReached int
	loaded      *int
	// busy is the database's time that this cycle has used.
	busy time.Duration
}

// retry is when a reservation may next be tried.
type retry struct {
	at       time.Time
	failures int
	err      error
	// reopened says that its verdict has been repeated for this try.
	reopened bool
}

func (a *agent) newSender(ctx context.Context, t *turn) (*sender, error) {
	s := &sender{agent: a, turn: t, due: map[int]retry{}, loaded: new(0)}
	var (
		inherited    sql.NullInt64
		acknowledged int
	)
	err := t.in(ctx, snapshot, func(tx session) (err error) {
		if s.book, err = readBook(tx); err != nil {
			return err
		}
		return tx.row("SELECT heredados, reconocidos FROM espejo_agente_turno").Scan(&inherited, &acknowledged)
	})
	if err == nil {
		s.inherited = int(inherited.Int64)
		err = s.findLost(ctx, acknowledged, !inherited.Valid)
	}
	if err != nil {
		return nil, err
	}
	return s, nil
}

func (s *sender) run(ctx context.Context) {
	for ctx.Err() == nil {
		began := time.Now()
		s.busy = 0
		hurry, err := s.cycle(ctx)
		for _, cause := range []string{wire.CannotRead, wire.CannotSend} {
			if err != nil && causeOf(err) == cause {
				s.troubles.note(ctx, cause, err)
			} else if err == nil || cause == wire.CannotRead {
				s.troubles.note(ctx, cause, nil)
			}
		}
		cycle := (1 + restFactor) * s.busy
		if !hurry || err != nil {
			cycle = max(cycle, shortestCycle)
		}
		lag := max(cycle, time.Since(began)).Round(100 * time.Millisecond).Seconds()
		s.troubles.update(func(state *wire.AgentState) {
			if state.Lag, state.ComparedAt, state.Loaded = lag, s.comparedAt, nil; s.loaded != nil {
				state.Loaded = new(*s.loaded)
			}
		})
		pause(ctx, cycle-time.Since(began))
	}
}

// inView reads one consistent view, and counts its time.
func (s *sender) inView(ctx context.Context, read func(*look, session) error) (l *look, err error) {
	defer func(began time.Time) { s.busy += time.Since(began) }(time.Now())
	err = s.turn.in(ctx, snapshot, func(tx session) (err error) {
		defer func() { s.busy -= *tx.visiting }()
		if l, err = s.newLook(tx); err != nil {
			return err
		}
		if err := read(l, tx); err != nil {
			return err
		}
		return l.countRemovals(tx)
	})
	return l, err
}

// cycle tells whether work is left over.
func (s *sender) cycle(ctx context.Context) (hurry bool, err error) {
	var roll []wire.Member
	l, err := s.inView(ctx, func(l *look, tx session) (err error) {
		roll, err = s.members.read(tx)
		s.members.fault = err
		return l.readCurrent(tx)
	})
	// After the look, so that they are no older than the reservations that refer to them.
	s.troubles.note(ctx, wire.RatesNotSent, s.sendRates(ctx))
	if err != nil {
		return false, err
	}
	s.troubles.note(ctx, wire.MembersUnsent, s.sendMembers(ctx, roll))
	if err := s.send(ctx, l); err != nil || !l.whole {
		return true, err
	}
	clear(l.changed) // before the next look fills its own
	if err := s.tellLost(ctx, l.waits); err != nil {
		return false, err
	}
	if time.Since(s.comparedAt) >= compareEvery {
		if err := s.compare(ctx, func(_ int, r record) bool { return r.departure >= l.today }); err != nil {
			return false, err
		}
		s.comparedAt = time.Now()
	}
	// The ended stays get twice the database's time that the current ones took.
	for share := 3 * s.busy; !time.Now().Before(s.pastDue) && s.busy <= share; {
		if err := s.stepThroughPast(ctx); err != nil {
			return false, err
		}
	}
	return s.pastReached != 0, s.lastingFailure()
}

func (s *sender) stepThroughPast(ctx context.Context) error {
	var reached int
	l, err := s.inView(ctx, func(l *look, tx session) (err error) {
		reached, err = l.readPast(tx, s.pastReached)
		return err
	})
	if err == nil {
		err = s.send(ctx, l)
	}
	if err == nil {
		err = s.compare(ctx, func(id int, r record) bool {
			return r.departure < l.today && id > s.pastReached && (reached == 0 || id <= reached) && l.changed[id] == nil
		})
	}
	if err != nil {
		return err
	}
	if s.pastReached = reached; reached == 0 {
		s.pastDue, s.loaded = time.Now().Add(pastEvery), nil
	}
	return nil
}

// compare asks the portal about some records, and makes due those that it does not have.
func (s *sender) compare(ctx context.Context, wanted func(int, record) bool) error {
	gone := 0
	for ids := range slices.Chunk(s.book.ids(wanted), page) {
		portal, err := s.states(ctx, ids)
		if err != nil {
			return err
		}
		for _, id := range ids {
			last, _ := s.book.get(id)
			_, due := s.due[id]
			state, version := portal[id], int64(last.version)
			switch equal := state.Version == version && state.Hash == hex.EncodeToString(last.hash[:]); {
			case equal && last.refused: // the portal held it, and has applied it
				if err := s.noteRefusal(ctx, id, nil); err != nil {
					return err
				}
			case equal, due, last.refused && state.Version < version:
			default:
				if s.due[id] = (retry{}); state.Version < version {
					gone++
				}
			}
		}
	}
	if gone > 0 {
		s.refill(gone)
	}
	return nil
}

// refill follows a portal that lacks what it was sent. If it was restored, it also lacks members, old stays and held snapshots.
func (s *sender) refill(gone int) {
	s.log.Warn("the portal lacks reservations that were sent", zap.Int("reservations", gone))
	s.members.sentAt, s.rates.sentAt, s.pastDue = time.Time{}, time.Time{}, time.Time{}
	for _, id := range s.book.ids(func(_ int, r record) bool { return r.refused }) {
		s.due[id] = retry{}
	}
}

func (a *agent) states(ctx context.Context, ids []int) (map[int]reservaciones.State, error) {
	found := make(map[int]reservaciones.State, len(ids))
	for some := range slices.Chunk(ids, reservaciones.MaxIDs) {
		asked := make([]int64, len(some))
		for i, id := range some {
			asked[i] = int64(id)
		}
		states, err := reservaciones.States(ctx, a.client, asked)
		if err != nil {
			return nil, fmt.Errorf("ask the portal's versions: %w", err)
		}
		for _, state := range states {
			found[int(state.PrivateID)] = state
		}
	}
	return found, nil
}

// lastingFailure is that of a reservation which keeps failing while the others go.
func (s *sender) lastingFailure() error {
	const patience = 5
	for _, id := range slices.Sorted(maps.Keys(s.due)) {
		if s.due[id].failures >= patience {
			return s.due[id].err
		}
	}
	return nil
}
