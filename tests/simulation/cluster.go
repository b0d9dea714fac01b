package simulation

import (
	"context"
	"database/sql"
	"fmt"
	"net"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/go-sql-driver/mysql"
	"github.com/stretchr/testify/require"

	"github.com/espejo-replica/espejo/internal/dbtest"
	"github.com/espejo-replica/espejo/tests/rig"
	"github.com/espejo-replica/espejo/tests/simulation/internal/check"
)

const (
	copies      = 2
	lease       = 2 * time.Second
	firstMember = 1001
	members     = 500
	stranger    = "1501" // one member more, who never books
)

// node is one process.
type node struct {
	*rig.Process
	name       string
	underFault sync.Mutex
}

// cluster is two gateways, each with its own copy of both channels, and one monitor, database and SMTP server.
// Every connection between them is a hop.
type cluster struct {
	server   *dbtest.Server
	sql      *sql.DB // direct, as the PHP portal has it
	mailbox  *rig.Mailbox
	settings rig.Settings // of commands

	nodes                  []*node // in starting order
	doors                  [copies]*hop
	httpHops, databaseHops []*hop
	smtpHop                *hop
}

func startCluster(t *testing.T) *cluster {
	t.Helper()
	c := &cluster{server: dbtest.OwnServer(t), mailbox: rig.NewMailbox(t)}
	c.openDatabase(t)
	mail := c.mailbox.Settings()
	c.smtpHop = newHop(t, "monitor to SMTP", net.JoinHostPort(mail["MAIL_HOST"], mail["MAIL_PORT"]))
	mail["MAIL_HOST"], mail["MAIL_PORT"], _ = net.SplitHostPort(c.smtpHop.Listen)

	monitor, toMonitor := c.add(t, rig.Monitor, rig.Monitor, mail)
	toMonitor.toMonitor, c.databaseHops[0].toMonitor = true, true
	for i := range copies {
		suffix, urls := "-"+strconv.Itoa(i+1), rig.Settings{"MONITOR_URL": toMonitor.url()}
		_, toCatalogos := c.add(t, rig.Catalogos, rig.Catalogos+suffix, urls)
		_, toReservaciones := c.add(t, rig.Reservaciones, rig.Reservaciones+suffix, urls)
		urls = urls.With(rig.Settings{"CATALOGOS_URL": toCatalogos.url(), "RESERVACIONES_URL": toReservaciones.url()})
		_, c.doors[i] = c.add(t, rig.Gateway, rig.Gateway+suffix, urls)
		monitor.Settings = monitor.Settings.With(urls, rig.Settings{"ESPEJO_URL": c.doors[i].url(), "MONITOR_URL": ""}) // it probes the last copy
	}
	for _, n := range c.nodes {
		n.Launch(t) // all at once, so that the copies race to migrate
	}
	for _, n := range c.nodes {
		n.AwaitOK(t, "/readyz")
	}
	return c
}

func (c *cluster) openDatabase(t *testing.T) {
	t.Helper()
	db := c.server.Database(t).WithPortal(t)
	var rows []string
	for number := firstMember; number <= firstMember+members; number++ {
		rows = append(rows, fmt.Sprintf("(%d, '%d')", number-firstMember+1, number))
	}
	db.Exec(t, "INSERT IGNORE INTO wd_membresia (idMembresia, membresiaNo) VALUES "+strings.Join(rows, ","))
	c.settings = rig.Defaults().With(db.Settings, rig.Settings{
		"GATEWAY_SECRETO_INTERNO": rig.InternalSecret, "REPLICACION_LEASE": fmt.Sprint(lease.Seconds()),
		"REPLICACION_CATALOGOS_LOCK_TIMEOUT": "1", "SINCRONIZACION_RATE_LIMIT": "0", "API_RATE_LIMIT": "0",
	})

	config := mysql.NewConfig()
	config.User, config.Net, config.Addr, config.DBName = db.Config.Username, "tcp", c.databaseAddr(), db.Config.Database
	config.InterpolateParams, config.Logger = true, &mysql.NopLogger{}
	connector, err := mysql.NewConnector(config)
	require.NoError(t, err)
	c.sql = sql.OpenDB(connector)
	t.Cleanup(func() { c.sql.Close() })
}

func (c *cluster) databaseAddr() string {
	return net.JoinHostPort(c.settings["DB_HOST"], c.settings["DB_PORT"])
}

// add prepares a process with a hop of its own to the database, and returns the hop that leads to it.
func (c *cluster) add(t *testing.T, program, name string, settings rig.Settings) (*node, *hop) {
	t.Helper()
	toDatabase := newHop(t, name+" to the database", c.databaseAddr())
	n := &node{name: name, Process: rig.NewProcess(t, program, c.settings.With(settings))}
	n.Settings[dbtest.StateFolder] = t.TempDir()
	n.Settings["DB_HOST"], n.Settings["DB_PORT"], _ = net.SplitHostPort(toDatabase.Listen)
	inbound := newHop(t, "callers to "+name, n.Settings["HTTP_ADDR"])
	c.nodes, c.databaseHops, c.httpHops = append(c.nodes, n), append(c.databaseHops, toDatabase), append(c.httpHops, inbound)
	return n, inbound
}

// keys are those of the two integrations.
type keys struct{ site, tills string }

func (c *cluster) createKeys(t *testing.T) keys {
	t.Helper()
	return keys{site: rig.CreateKey(t, c.settings, "site").Key, tills: rig.CreateKey(t, c.settings, "tills", "--scopes", "tx").Key}
}

func (c *cluster) mails() (texts []string) {
	for _, mail := range c.mailbox.Mails() {
		texts = append(texts, mail.Subject+"\n"+mail.Text)
	}
	return texts
}

// settled reports whether no mark is open, and the desk's notes have been mailed.
func (c *cluster) settled(ctx context.Context, journal *journal) bool {
	var open int
	err := c.sql.QueryRowContext(ctx, "SELECT COUNT(*) FROM rsv_replicacion WHERE replicacionEstado IN ('Pendiente', 'Procesando')").Scan(&open)
	mailed, owed := check.MailedNotes(c.mails()), false
	journal.with(func(h *check.History) {
		owed = slices.ContainsFunc(h.Calls, func(call check.Call) bool { return call.Kind == check.Note && call.OK() && !mailed[call.Subject] })
	})
	return err == nil && open == 0 && !owed
}

// shutDown ends every process, the monitor last, so that each can deliver what it has left.
func (c *cluster) shutDown(t *testing.T, journal *journal) {
	t.Helper()
	for _, n := range slices.Backward(c.nodes) {
		fault := check.Fault{Kind: "the last SIGTERM", Target: n.name, Start: journal.now()}
		n.terminate(t, &fault)
		if fault.End = journal.now(); fault.UnexpectedEnd != "" {
			journal.with(func(h *check.History) { h.Faults = append(h.Faults, fault) })
		}
	}
}

// keepLogs copies every process's whole log to a folder that outlives the run.
func (c *cluster) keepLogs(t *testing.T, seed uint64) string {
	t.Helper()
	folder := filepath.Join(rig.Root(t), "bin", "simulation-logs", strconv.FormatUint(seed, 10))
	require.NoError(t, os.MkdirAll(folder, 0o750))
	for _, n := range c.nodes {
		require.NoError(t, os.WriteFile(filepath.Join(folder, n.name+".log"), []byte(n.Log(t)), 0o600))
	}
	return folder
}

// alive notes in fault if the process has ended by itself.
func (n *node) alive(t *testing.T, fault *check.Fault) bool {
	t.Helper()
	running := n.Running()
	if !running {
		fault.UnexpectedEnd = fmt.Sprintf("it had exited with code %d: %s", n.Wait(t), n.lastWords(t))
	}
	return running
}

func (n *node) terminate(t *testing.T, fault *check.Fault) {
	t.Helper()
	if !n.alive(t, fault) {
		return
	}
	if code := n.Terminate(t); code != 0 {
		fault.UnexpectedEnd = fmt.Sprintf("it exited with code %d on SIGTERM: %s", code, n.lastWords(t))
	}
}

func (n *node) lastWords(t *testing.T) string {
	t.Helper()
	log := n.Log(t)
	return log[max(0, len(log)-2000):]
}
