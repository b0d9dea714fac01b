package simulation

import (
	"context"
	"math/rand/v2"
	"slices"
	"sync"
	"sync/atomic"
	"syscall"
	"testing"
	"time"

	"github.com/espejo-replica/espejo/tests/rig"
	"github.com/espejo-replica/espejo/tests/simulation/internal/check"
)

// A fault starts about every faultPace and lasts up to twice that, so some overlap and some leave calm between.
const faultPace = 1500 * time.Millisecond

// fault is one thing that can go wrong at one place.
type fault struct {
	target         string
	exclusive      *sync.Mutex // a place has one fault at a time
	hindersMonitor bool
	// inflict breaks the target, calls last, and mends it.
	inflict func(record *check.Fault, last func())
}

type faultKind struct {
	name    string
	longest time.Duration
	places  *deck[fault]
	// rest is the least time between two of this kind.
	rest time.Duration
}

// chaos injects the faults.
type chaos struct {
	*cluster
	t       *testing.T
	wire    *wire
	journal *journal
	// site is locked to close the members' site.
	site      *sync.RWMutex
	restoring sync.Mutex
}

func kind(name string, longest time.Duration, places ...fault) faultKind {
	return faultKind{name, longest, &deck[fault]{cards: places}, 0}
}

func (c *chaos) kinds() []faultKind {
	everyHop := slices.Concat(c.httpHops, c.databaseHops, []*hop{c.smtpHop})
	return append(c.outages(),
		kind("kill -9 of a service", 2*time.Second, each(c.services(), c.kill)...),
		kind("SIGTERM", 2*time.Second, each(c.services(), c.terminate)...),
		kind("frozen process", 3*time.Second, each(c.services(), c.freeze)...),
		kind("cut connection", 3*time.Second, each(everyHop, c.cut)...),
		kind("slow connection", 3*time.Second, each(everyHop, slow)...),
		kind("HTTP replies lost", 2*time.Second, each(c.httpHops, loseReplies)...),
		kind("replies to COMMIT lost", 2*time.Second, each(c.databaseHops, loseCommits)...),
		kind("messages repeated", 3*time.Second, switched("callers", &c.wire.repeating)),
		kind("messages reordered", 3*time.Second, switched("callers", &c.wire.reordering)),
		kind("held lock", 7*time.Second, each(lockedRows, c.holdLock)...), // at times past the 5 s that a lock is awaited
		kind("SMTP down", 6*time.Second, c.stopMail()),
	)
}

func each[T any](places []T, at func(T) fault) (faults []fault) {
	for _, place := range places {
		faults = append(faults, at(place))
	}
	return faults
}

// run returns once ctx has ended and every fault is mended.
func (c *chaos) run(ctx context.Context, dice *rand.Rand, ofTheDesk []faultKind) {
	var inFlight sync.WaitGroup
	defer inFlight.Wait()
	kinds, resting := deck[faultKind]{cards: append(c.kinds(), ofTheDesk...)}, map[string]time.Time{}
	for sleep(ctx, between(dice, faultPace/5, 2*faultPace-faultPace/5)) {
		kind := kinds.deal(dice)
		for time.Now().Before(resting[kind.name]) {
			kind = kinds.deal(dice)
		}
		resting[kind.name] = time.Now().Add(kind.rest)
		f, duration := kind.places.deal(dice), between(dice, kind.longest/10, kind.longest)
		inFlight.Go(func() { c.inject(ctx, kind.name, f, duration) })
	}
}

func (c *chaos) inject(ctx context.Context, kind string, f fault, duration time.Duration) {
	f.exclusive.Lock()
	defer f.exclusive.Unlock()
	if ctx.Err() != nil {
		return
	}
	record := check.Fault{Kind: kind, Target: f.target, Start: c.journal.now(), HindersMonitor: f.hindersMonitor}
	f.inflict(&record, func() { sleep(ctx, duration) })
	record.End = c.journal.now()
	c.journal.with(func(h *check.History) { h.Faults = append(h.Faults, record) })
}

func (n *node) fault(inflict func(*check.Fault, func())) fault {
	return fault{n.name, &n.underFault, n.Program == rig.Monitor, inflict}
}

// relaunch waits for a sign of life, after which a SIGTERM is handled. It does not wait for readiness: the database may be down too.
func (c *chaos) relaunch(nodes ...*node) {
	logged := map[*node]int{}
	for _, n := range nodes {
		if n.Program == rig.Espejo { // an agent serves nothing
			logged[n] = len(n.Log(c.t))
		}
		n.Launch(c.t)
	}
	for _, n := range nodes {
		if before, isAgent := logged[n]; isAgent {
			rig.Await(c.t, n.name+" to log", func() bool { return len(n.Log(c.t)) > before })
		} else {
			n.AwaitOK(c.t, "/healthz")
		}
	}
}

func (c *chaos) kill(n *node) fault {
	return n.fault(func(record *check.Fault, last func()) {
		if n.alive(c.t, record) {
			record.Killed = n.name
			n.Kill()
		}
		last()
		c.relaunch(n)
	})
}

func (c *chaos) terminate(n *node) fault {
	return n.fault(func(record *check.Fault, last func()) {
		record.Terminated = n.name
		n.terminate(c.t, record)
		last()
		c.relaunch(n)
	})
}

func (c *chaos) freeze(n *node) fault {
	f := n.fault(func(_ *check.Fault, last func()) {
		n.Signal(syscall.SIGSTOP)
		last()
		n.Signal(syscall.SIGCONT)
	})
	f.hindersMonitor = n.Program != rig.Gateway // a frozen channel delivers nothing either
	return f
}

func (c *chaos) stopMail() fault {
	return fault{"the SMTP server", new(sync.Mutex), false, func(_ *check.Fault, last func()) {
		c.mailbox.Stop()
		last()
		c.mailbox.Start(c.t)
	}}
}

func (h *hop) fault(begin, end func()) fault {
	return fault{h.name, &h.underFault, h.toMonitor, func(_ *check.Fault, last func()) {
		begin()
		last()
		end()
	}}
}

func (c *chaos) cut(h *hop) fault {
	return h.fault(h.close, func() { h.open(c.t) })
}

func slow(h *hop) fault {
	return h.fault(func() { h.delay.Store(int64(300 * time.Millisecond)) }, func() { h.delay.Store(0) })
}

func loseReplies(h *hop) fault {
	return h.fault(func() { h.dropReplies.Store(true) }, func() { h.dropReplies.Store(false) })
}

func loseCommits(h *hop) fault {
	return h.fault(func() { h.cutAtCommit.Store(true) }, func() { h.cutAtCommit.Store(false) })
}

func switched(target string, on *atomic.Bool) fault {
	return fault{target, new(sync.Mutex), false, func(_ *check.Fault, last func()) {
		on.Store(true)
		last()
		on.Store(false)
	}}
}

// lockedRows are what a stuck PHP request or a person's open transaction might hold.
var lockedRows = []string{
	"rsv_tipohabitacion WHERE idTipoHabitacion = 1",
	"rsv_catalogoreplicacionestado",
	"rsv_tipohabitacionprecio",
	"rsv_reservacion ORDER BY idReservacion DESC LIMIT 20",
	"rsv_replicacion ORDER BY idReplicacion DESC LIMIT 20",
	"espejo_saldos ORDER BY idMembresia LIMIT 5",
}

func (c *chaos) holdLock(rows string) fault {
	return fault{rows, new(sync.Mutex), false, func(_ *check.Fault, last func()) {
		rig.Await(c.t, "a lock on "+rows, func() bool { // the database may be down, or pick this for a deadlock's victim
			tx, err := c.sql.BeginTx(c.t.Context(), readCommitted)
			if err != nil {
				return false
			}
			defer tx.Rollback() //nolint:errcheck // the database may have been killed meanwhile
			if _, err = tx.ExecContext(c.t.Context(), "SELECT * FROM "+rows+" FOR UPDATE"); err == nil {
				last()
			}
			return err == nil
		})
	}}
}
