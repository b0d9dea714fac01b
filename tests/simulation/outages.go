package simulation

import (
	"fmt"
	"net/http"
	"slices"
	"sync"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/espejo-replica/espejo/internal/dbtest"
	"github.com/espejo-replica/espejo/tests/rig"
	"github.com/espejo-replica/espejo/tests/simulation/internal/check"
)

const (
	// scarceConnections is each account's limit during that fault: fewer than a channel's pools ask for.
	scarceConnections = "2"
	// A denial lasts at least shortestDenial, and goes on until its service has not been ready for unreadyStreak.
	shortestDenial = 13 * time.Second
	unreadyStreak  = 2 * time.Second
)

// outages are the faults of the database. Those that stop all writes are kept short.
func (c *chaos) outages() []faultKind {
	writers := slices.DeleteFunc(c.services(), func(n *node) bool { return n.Program == rig.Gateway })
	oneAtATime := new(sync.Mutex)
	kinds := []faultKind{
		kind("read-only database", 2*time.Second, c.setting("read_only = 1", "read_only = 0", func() {})),
		kind("connection limit", 3*time.Second,
			c.setting("max_user_connections = "+scarceConnections, "max_user_connections = "+ampleConnections, c.severDatabase)),
		kind("writes denied to a service", time.Second, each(writers, func(n *node) fault { return c.deny(n, oneAtATime) })...),
		// At times past the 20 s after which the server ends a silent transaction.
		kind("dark connection", 24*time.Second, slices.Concat(each(c.databaseHops, darkenAt("")), each(c.databaseHops, darkenAt("COMMIT")))...),
	}
	if c.servers.galera { // at times past the 5 s after which the others go on without it
		kinds = append(kinds, kind("a node is lost", 7*time.Second, each(c.servers.all, c.loseNode)...), kind("the cluster splits", 9*time.Second, each(c.servers.all, c.isolate)...))
	} else {
		kinds = append(kinds, kind("kill -9 of the database", time.Second/2, c.killDatabase(func() {})))
	}
	if c.servers.pair != nil {
		kinds = append(kinds, kind("failover", time.Second, c.killDatabase(func() {
			require.NoError(c.t, c.servers.pair.Promote())
			c.servers.primary.Store(c.servers.pair.Primary)
		})))
	}
	return kinds
}

func (c *chaos) outage(begin, end func()) fault {
	return fault{"the database", &c.servers.underFault, true, func(_ *check.Fault, last func()) {
		begin()
		last()
		end()
	}}
}

func (c *chaos) killDatabase(then func()) fault {
	return c.outage(func() {
		c.servers.primary.Load().Kill()
		then()
	}, func() { c.servers.restore(c.t) })
}

func (c *chaos) loseNode(node *dbtest.Server) fault {
	return c.outage(node.Kill, func() { require.NoError(c.t, node.Rejoin()) })
}

// isolate cuts a node off from the other two, while its copy of Espejo still reaches it.
func (c *chaos) isolate(node *dbtest.Server) fault {
	const isolated = "SET GLOBAL wsrep_provider_options = 'gmcast.isolate=%d'"
	return c.outage(func() { require.NoError(c.t, node.Exec("", fmt.Sprintf(isolated, 1))) }, func() {
		require.NoError(c.t, node.Exec("", fmt.Sprintf(isolated, 0)))
		c.servers.catchUp(c.t)
	})
}

func (c *chaos) setting(bad, good string, then func()) fault {
	return c.outage(func() {
		c.servers.set(c.t, bad)
		then()
	}, func() { c.servers.set(c.t, good) })
}

func (c *chaos) severDatabase() {
	for _, h := range c.databaseHops {
		h.sever()
	}
}

func darkenAt(text string) func(*hop) fault {
	return func(h *hop) fault {
		// It may hold up a report, which first reads its member, or the monitor's wait for a lock.
		return fault{h.name, new(sync.Mutex), true, func(_ *check.Fault, last func()) {
			dark := &darkness{[]byte(text), make(chan struct{})}
			h.trap.Store(dark)
			last()
			h.trap.CompareAndSwap(dark, nil)
			close(dark.ended)
		}}
	}
}

// deny takes the right to write from one process for long enough that it must notice, while the others work on.
func (c *chaos) deny(n *node, exclusive *sync.Mutex) fault {
	writes, account := "INSERT, UPDATE, DELETE ON "+n.Settings["DB_DATABASE"]+".*", n.Settings["DB_USERNAME"]
	readyz := n.URL() + "/readyz"
	return fault{n.name, exclusive, n.Program == rig.Monitor, func(record *check.Fault, _ func()) {
		c.servers.grant(c.t, "REVOKE", writes, "FROM", account)
		n.toDatabase.sever() // a connection keeps the privileges that it began with
		denial := check.Denial{Process: n.name, Start: record.Start, From: c.journal.now()}
		for now := denial.From; now < max(denial.From+shortestDenial, denial.LastReady+unreadyStreak); now = c.journal.now() {
			if rig.Answers(readyz, http.StatusOK)() {
				denial.LastReady = now
			}
			if denial.LastReady > denial.From+check.ReadyGrace {
				break
			}
			time.Sleep(200 * time.Millisecond)
		}
		c.servers.grant(c.t, "GRANT", writes, "TO", account)
		n.toDatabase.sever()
		denial.End = c.journal.now()
		c.journal.with(func(h *check.History) { h.Denials = append(h.Denials, denial) })
	}}
}
