// Package simulation tries to break Espejo's guarantees. It runs two copies of the real programs on one
// database under a club's traffic, injects faults, lets everything settle, and has package check judge the result.
//
// The seed fixes the schedule of faults and each actor's dice. How processes interleave is the machine's.
package simulation

import (
	"context"
	"fmt"
	"math/rand/v2"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/espejo-replica/espejo/tests/simulation/internal/check"
)

// settleTime bounds the wait for both sides to agree. What is still open then, the checker finds.
const settleTime = 2 * time.Minute

// visitors only read. As on a real site, they make most of the calls.
const visitors = 16

// Plan says what to simulate.
type Plan struct {
	Seed     uint64
	Duration time.Duration
	// Galera puts each copy of Espejo on its own node of a cluster, in place of both on a primary with a replica.
	Galera bool
}

func (p Plan) name() string {
	if p.Galera {
		return fmt.Sprint(p.Seed, "-galera")
	}
	return fmt.Sprint(p.Seed)
}

// Run simulates for a duration, and then settles and checks. The test fails only if the simulation cannot run.
func Run(t *testing.T, plan Plan) Report {
	t.Helper()
	seed, duration := plan.Seed, plan.Duration
	journal := newJournal()
	cluster := startCluster(t, plan.Galera)
	wire := newWire(cluster, journal, dice(seed, "wire"))
	calendar := new(calendar)
	desk := newDesk(t, seed, wire, journal, calendar)
	site := &site{wire: wire, journal: journal, calendar: calendar, keys: cluster.createKeys(t), db: cluster.sql}
	followers := site.followers()

	// Actors begin new work while trading lasts, and see their work through while the run does.
	running, stop := context.WithTimeout(t.Context(), duration+settleTime)
	var link, actors sync.WaitGroup
	defer link.Wait()
	defer stop()
	require.NoError(t, desk.rates.sendFirst(running))
	link.Go(func() { desk.keepInStep(running) })

	trading, endTrading := context.WithTimeout(running, duration)
	defer endTrading()
	for _, a := range cast(site, desk, followers, plan) {
		actors.Go(func() { a.act(trading, running, dice(seed, a.name)) })
	}
	newChaos(t, cluster, wire, journal).run(trading, dice(seed, "faults"))
	actors.Wait()
	wire.strays.Wait()

	settled := awaitSettled(running, func() bool { return desk.settled(running) && cluster.settled(running, journal) })
	stop()
	link.Wait()
	reading, stopReading := context.WithTimeout(t.Context(), settleTime)
	defer stopReading()
	for _, f := range followers {
		settled = f.finish(reading) && settled
	}
	cluster.shutDown(t, journal)

	portal, err := check.ReadPortal(t.Context(), cluster.sql)
	require.NoError(t, err)
	history := journal.close(desk, cluster)
	report := Report{Plan: plan, Settled: settled, History: history, Portal: portal, Violations: check.Run(history, portal)}
	if !settled || len(report.Violations) > 0 {
		report.Logs = cluster.keepLogs(t, plan.name())
	}
	return report
}

// actor repeats a step, with a pause in between.
type actor struct {
	name  string
	pause time.Duration
	step  func(context.Context, *rand.Rand)
}

func cast(site *site, desk *desk, followers []*follower, plan Plan) []actor {
	late := newLatecomers(desk, site.db)
	actors := []actor{
		{"member 1", 0, site.book}, {"member 2", 0, site.book}, {"member 3", 0, sticky(0, site.book)}, {"member 4", 0, sticky(1, site.book)},
		{"holder 1", 0, site.hold}, {"holder 2", 0, site.hold}, {"holder 3", 0, sticky(0, site.hold)}, {"holder 4", 0, sticky(1, site.hold)},
		{"till 1", 0, site.ringUp}, {"till 2", 0, sticky(0, site.ringUp)}, {"till 3", 0, sticky(1, site.ringUp)},
		{"new member", 200 * time.Millisecond, late.member}, {"new room type", 2 * time.Second, late.roomType},
		{"clerk", 5 * time.Millisecond, desk.work},
		{"careless clerk", 300 * time.Millisecond, desk.blunder},
		{"supervisor", time.Second, desk.supervise},
		{"revenue manager", 700 * time.Millisecond, desk.rates.change},
	}
	for i := range visitors {
		actors = append(actors, actor{fmt.Sprint("visitor ", i+1), 0, sticky(i%copies, site.browse)})
	}
	for _, f := range followers {
		actors = append(actors, actor{f.seen.Name, 30 * time.Millisecond, f.follow})
	}
	if !plan.Galera { // its locks would not reach the other node
		php := &phpPortal{db: site.db, journal: site.journal, calendar: site.calendar}
		actors = append(actors, actor{"php portal", 40 * time.Millisecond, php.sell})
	}
	return actors
}

func (a actor) act(trading, running context.Context, dice *rand.Rand) {
	for sleep(trading, a.pause) {
		a.step(running, dice)
	}
}

// awaitSettled asks twice in a row, so that the last incidents have time to be delivered.
func awaitSettled(ctx context.Context, settled func() bool) bool {
	for streak := 0; streak < 2; {
		if !sleep(ctx, time.Second) {
			return false
		}
		if streak++; !settled() {
			streak = 0
		}
	}
	return true
}

// insist tries until done, and reports false if ctx ends first.
func insist(ctx context.Context, done func() bool) bool {
	for !done() {
		if !sleep(ctx, 50*time.Millisecond) {
			return false
		}
	}
	return true
}

// sleep reports false if ctx ends first.
func sleep(ctx context.Context, pause time.Duration) bool {
	select {
	case <-ctx.Done():
	case <-time.After(pause):
	}
	return ctx.Err() == nil
}
