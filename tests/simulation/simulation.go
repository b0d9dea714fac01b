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

// Plan says what to simulate.
type Plan struct {
	Seed     uint64
	Duration time.Duration
	// Galera puts each copy of Espejo on its own node of a cluster, in place of both on a primary with a replica.
	Galera bool
	// Agent runs the real agent on a real database, in place of a model of the front desk.
	Agent bool
}

func (p Plan) name() string {
	name := fmt.Sprint(p.Seed)
	if p.Galera {
		name += "-galera"
	}
	if p.Agent {
		name += "-agent"
	}
	return name
}

// frontDesk is the other end of the link. The model knows every version that it made, so more rules can judge it.
type frontDesk interface {
	// open reports whether the portal got the first rates.
	open(context.Context) bool
	keepInStep(context.Context)
	actors() []actor
	faults(*chaos) []faultKind
	// wrapUp follows the last fault.
	wrapUp()
	settled(context.Context) bool
	// audit makes its own last checks, and reports whether all settled again.
	audit(ctx context.Context, dice *rand.Rand, settle func() bool) bool
	record(*check.History)
}

// Run simulates for a duration, and then settles and checks. The test fails only if the simulation cannot run.
func Run(t *testing.T, plan Plan) Report {
	t.Helper()
	journal, calendar := newJournal(), new(calendar)
	cluster := startCluster(t, plan.Galera)
	wire := newWire(cluster, journal, dice(plan.Seed, "wire"))
	site := &site{wire: wire, journal: journal, calendar: calendar, keys: cluster.createKeys(t), db: cluster.sql}
	var (
		desk      frontDesk
		followers []*follower
	)
	if plan.Agent { // with no followers, since a restore ends their cursors
		desk = newRealDesk(t, cluster, wire, calendar)
	} else {
		desk, followers = newDesk(t, plan.Seed, cluster, wire, calendar), site.followers()
	}

	// Actors begin new work while trading lasts, and see their work through while the run does.
	running, stop := context.WithTimeout(t.Context(), plan.Duration+4*settleTime)
	var link, actors sync.WaitGroup
	defer link.Wait()
	defer stop()
	require.True(t, desk.open(running), "the first rates")
	link.Go(func() { desk.keepInStep(running) })

	trading, endTrading := context.WithTimeout(running, plan.Duration)
	defer endTrading()
	chaos := &chaos{cluster: cluster, t: t, wire: wire, journal: journal, site: &site.open}
	for _, a := range append(cast(site, newManager(t, cluster, journal, calendar), followers, plan), desk.actors()...) {
		actors.Go(func() { a.act(trading, running, dice(plan.Seed, a.name)) })
	}
	chaos.run(trading, dice(plan.Seed, "faults"), desk.faults(chaos))
	report, calmSince := Report{Plan: plan}, time.Now()
	settling, cancel := context.WithTimeout(running, settleTime)
	defer cancel()
	actors.Wait()
	wire.strays.Wait()
	desk.wrapUp()

	settled := func() bool { return cluster.settled(running) && desk.settled(running) }
	report.Settled, report.SettledIn = awaitSettled(settling, settled), time.Since(calmSince)
	report.Settled = report.Settled && desk.audit(running, dice(plan.Seed, "audit"), func() bool { return awaitSettled(running, settled) })
	report.Unfinished = cluster.unfinished(t.Context())
	stop()
	link.Wait()
	report.Settled = readLast(t, site, followers) && report.Settled
	cluster.shutDown(t, journal)

	var err error
	report.Portal, err = check.ReadPortal(t.Context(), cluster.sql)
	require.NoError(t, err)
	report.History = journal.close(desk, cluster)
	if report.Violations = check.Run(report.History, report.Portal); !report.Settled || len(report.Violations) > 0 {
		report.Logs = cluster.keepLogs(t, plan.name())
	}
	return report
}

// readLast has the site read the last events and every account, and reports false if it could not.
func readLast(t *testing.T, site *site, followers []*follower) bool {
	t.Helper()
	ctx, cancel := context.WithTimeout(t.Context(), settleTime)
	defer cancel()
	portal, err := check.ReadPortal(ctx, site.db)
	require.NoError(t, err)
	done := site.readAccounts(ctx, portal)
	for _, f := range followers {
		done = f.finish(ctx) && done
	}
	return done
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
