package simulation

import (
	"time"

	"github.com/stretchr/testify/require"

	"github.com/espejo-replica/espejo/tests/rig"
	"github.com/espejo-replica/espejo/tests/simulation/internal/check"
)

// restoreEvery leaves time for one restore to be dealt with before the next, and for trade in between.
const restoreEvery = 70 * time.Second

// whileStopped ends some processes, and starts them again once work is done and their last requests have arrived.
func (c *chaos) whileStopped(nodes []*node, record *check.Fault, work func()) {
	for _, n := range nodes {
		n.underFault.Lock()
		defer n.underFault.Unlock()
	}
	for _, n := range nodes {
		n.terminate(c.t, record)
	}
	arrived := time.After(longestDetour)
	work()
	<-arrived
	c.relaunch(nodes...)
}

// restorePortal opens the site again at once, without the manual's wait for the agent.
func (d *realDesk) restorePortal(c *chaos) fault {
	return fault{"the portal's database", &c.restoring, true, func(record *check.Fault, last func()) {
		c.servers.underFault.Lock()
		lost := check.Span{Start: c.journal.now()}
		rig.Await(c.t, "a node that has every commit", func() bool { return succeeds(c.t.Context(), c.sql, "SELECT 1 FROM rsv_replicacion LIMIT 1") })
		backup := c.servers.primary.Load().BackUp(c.t, c.database.Config.Database)
		c.servers.underFault.Unlock()
		last()

		c.site.Lock()
		defer c.site.Unlock()
		c.whileStopped(c.services(), record, func() {
			c.servers.underFault.Lock()
			defer c.servers.underFault.Unlock()
			c.servers.primary.Load().Client(c.t, "mariadb", backup)
			c.servers.catchUp(c.t)
			lost.End = c.journal.now()
		})
		c.journal.with(func(h *check.History) { h.Restores = append(h.Restores, lost) })
	}}
}

// restoreDesk raises the counters to what they were, as the manual says to. The person in keepInStep then confirms.
func (d *realDesk) restoreDesk(c *chaos) fault {
	const counters = `SELECT CONCAT('ALTER TABLE ', TABLE_NAME, ' AUTO_INCREMENT = ', AUTO_INCREMENT, ';') FROM information_schema.TABLES
		WHERE TABLE_SCHEMA = DATABASE() AND AUTO_INCREMENT > 0 UNION ALL SELECT CONCAT('UPDATE rsv_folio SET siguiente = ', siguiente, ';') FROM rsv_folio`
	return fault{"the desk's database", &c.restoring, false, func(record *check.Fault, last func()) {
		tables := d.Tables.Config.Database
		d.serverFault.Lock()
		backup := d.server.BackUp(c.t, tables, d.Link.Config.Database)
		d.serverFault.Unlock()
		last()

		d.program.open.Lock()
		defer d.program.open.Unlock()
		c.whileStopped(d.agents, record, func() {
			d.serverFault.Lock()
			defer d.serverFault.Unlock()
			raise := d.server.Client(c.t, "mariadb", counters, "--skip-column-names", tables)
			d.server.Client(c.t, "mariadb", backup)
			d.server.Client(c.t, "mariadb", raise, tables)
			require.True(c.t, d.program.storeRates(c.t.Context()))
		})
	}}
}
