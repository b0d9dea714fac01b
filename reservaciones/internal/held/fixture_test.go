package held_test

import (
	"fmt"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/espejo-replica/espejo/internal/dbtest"
	"github.com/espejo-replica/espejo/reservaciones/internal/held"
	"github.com/espejo-replica/espejo/reservaciones/internal/history"
	"github.com/espejo-replica/espejo/reservaciones/internal/inbound"
	"github.com/espejo-replica/espejo/reservaciones/internal/replicatest"
)

func TestMain(m *testing.M) { dbtest.Main(m) }

type body = replicatest.Body

const (
	member   = replicatest.Header + "membresiaNo"
	folio    = replicatest.Header + "reservacionNo"
	roomType = replicatest.Room + "idTipoHabitacion"

	noMember = "422 membresia_no_localizada"
	byRule   = "422 rechazo_base"
)

var snapshot = replicatest.Snapshot

// stranger is a snapshot of member N<pointer>, whom the portal lacks, under the folio 70000+pointer.
func stranger(pointer int) body {
	return snapshot(pointer).With(body{member: fmt.Sprint("N", pointer), folio: 70000 + pointer})
}

// club is a channel whose rounds the test runs.
type club struct {
	*replicatest.Portal
	t       testing.TB
	channel *inbound.Channel
	watcher *held.Watcher
}

func start(t testing.TB, db *dbtest.Database) *club {
	t.Helper()
	c := &club{t: t}
	c.Portal, _ = replicatest.StartBare(t, db, func(parts replicatest.Parts) {
		c.channel = &inbound.Channel{DB: parts.DB, Limits: parts.Schema.Limits, Clock: parts.Clock, Incidents: parts.Incidents, Journal: parts.Journal, History: history.New(parts.Clock)}
		parts.Conditions.Watch(held.Condition(db.DB, parts.Clock))
		c.channel.Mount(parts.Routes)
		c.watcher = c.channel.Watcher(c.channel.DB)
	})
	return c
}

func each(t *testing.T, test func(t *testing.T, c *club)) {
	t.Helper()
	t.Parallel()
	dbtest.Each(t, func(t *testing.T, db *dbtest.Database) { test(t, start(t, replicatest.Seed(t, db))) })
}

// incidents lists the open ones, each as "code subject".
func (c *club) incidents() (open []string) {
	for _, report := range c.Open() {
		open = append(open, fmt.Sprint(report.Code, " ", report.Subject))
	}
	slices.Sort(open)
	return open
}

func (c *club) send(outcome string, sent body) replicatest.Reply {
	c.t.Helper()
	reply := c.Post("entrante", sent)
	require.Equal(c.t, outcome, reply.Outcome(), reply.Message)
	return reply
}

func (c *club) round() {
	c.t.Helper()
	require.NoError(c.t, c.watcher.Round(c.t.Context(), true))
}

// admit adds members as PHP would, and lets a round pass.
func (c *club) admit(numbers ...string) {
	c.t.Helper()
	for _, number := range numbers {
		c.DB.Exec(c.t, "INSERT INTO wd_membresia (membresiaNo) VALUES (?)", number)
	}
	c.round()
}

func (c *club) held() []string {
	c.t.Helper()
	return c.DB.Rows(c.t, "SELECT idReservacionPrivado, replicaVersion, motivo FROM espejo_retenidas ORDER BY 1")
}

func (c *club) versions() []string {
	c.t.Helper()
	return c.DB.Rows(c.t, "SELECT idReservacionPrivado, reservacionVersionReplica FROM rsv_reservacion WHERE idReservacionPrivado > 0 ORDER BY 1")
}

// story is a pointer's history, with "operador" for any operator's name.
func (c *club) story(pointer int) []string {
	c.t.Helper()
	return c.DB.Rows(c.t, "SELECT tipo, CASE WHEN actor LIKE 'operador%' THEN 'operador' ELSE actor END, motivo FROM espejo_historial"+
		" WHERE idReservacionPrivado = ? ORDER BY id", pointer)
}

func (c *club) dropIndex(name, table string) {
	c.t.Helper()
	if c.DB.SQLite() {
		c.DB.Exec(c.t, "DROP INDEX "+name)
	} else {
		c.DB.Exec(c.t, "DROP INDEX "+name+" ON "+table)
	}
}

// occurrences sums the counts of the open incidents.
func (c *club) occurrences() (sum int) {
	for _, report := range c.Open() {
		sum += int(report.Occurrences)
	}
	return sum
}
