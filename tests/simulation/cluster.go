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
	toDatabase *hop
	underFault sync.Mutex
}

// cluster is two gateways, each with its own copy of both channels, and one monitor, database and SMTP server.
// Every connection between them is a hop.
type cluster struct {
	servers  *servers
	database *dbtest.Database // on the first primary, so only for setting up
	sql      *sql.DB          // the administrator's, through a hop that has no faults
	mailbox  *rig.Mailbox
	settings rig.Settings // of commands

	nodes                  []*node // in starting order
	doors                  [copies]*hop
	httpHops, databaseHops []*hop
	smtpHop                *hop
}

func startCluster(t *testing.T, galera bool) *cluster {
	t.Helper()
	c := &cluster{servers: startServers(t, galera), mailbox: rig.NewMailbox(t)}
	c.openDatabase(t)
	mail := c.mailbox.Settings()
	c.smtpHop = newHop(t, "monitor to SMTP", always(net.JoinHostPort(mail["MAIL_HOST"], mail["MAIL_PORT"])))
	mail["MAIL_HOST"], mail["MAIL_PORT"], _ = net.SplitHostPort(c.smtpHop.addr)

	monitor, toMonitor := c.add(t, 0, rig.Monitor, rig.Monitor, mail.With(rig.Settings{"ADMIN_ADDR": rig.FreeAddr(t), "ADMIN_PASSWORD": consolePassword}))
	toMonitor.toMonitor, c.databaseHops[0].toMonitor = true, true
	for i := range copies {
		suffix, urls := "-"+strconv.Itoa(i+1), rig.Settings{"MONITOR_URL": toMonitor.url()}
		_, toCatalogos := c.add(t, i, rig.Catalogos, rig.Catalogos+suffix, urls)
		// One copy has the default pools, and the other has more. Both run on every core, as their races are the point.
		own := rig.Settings{"DB_CONEXIONES": [copies]string{"", "34"}[i], "GOMAXPROCS": ""}
		_, toReservaciones := c.add(t, i, rig.Reservaciones, rig.Reservaciones+suffix, urls.With(own))
		urls = urls.With(rig.Settings{"CATALOGOS_URL": toCatalogos.url(), "RESERVACIONES_URL": toReservaciones.url()})
		_, c.doors[i] = c.add(t, i, rig.Gateway, rig.Gateway+suffix, urls)
		monitor.Settings = monitor.Settings.With(urls, rig.Settings{"ESPEJO_URL": c.doors[i].url(), "MONITOR_URL": ""}) // it probes the last copy
	}
	c.servers.catchUp(t) // with the accounts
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
	db := c.servers.all[0].Database(t).WithPortal(t)
	c.database = db
	var rows []string
	for number := firstMember; number <= firstMember+members; number++ {
		rows = append(rows, fmt.Sprintf("('%d')", number))
	}
	db.Exec(t, "INSERT IGNORE INTO wd_membresia (membresiaNo) VALUES "+strings.Join(rows, ","))
	admin := newHop(t, "", c.servers.of(0)).addr
	host, port, _ := net.SplitHostPort(admin)
	c.settings = rig.Defaults().With(db.Settings, rig.Settings{
		"GATEWAY_SECRETO_INTERNO": rig.InternalSecret, "REPLICACION_LEASE": fmt.Sprint(lease.Seconds()),
		"REPLICACION_CATALOGOS_LOCK_TIMEOUT": "1", "SINCRONIZACION_RATE_LIMIT": "0", "API_RATE_LIMIT": "0",
		"REPLICACION_MEMBRESIAS_HABILITADA": "true", "API_ANTICIPO_MINIMO": "1", "DB_HOST": host, "DB_PORT": port,
		"GOMAXPROCS": "1", // a second thread would mostly spin
	})

	var params map[string]string
	if c.servers.galera {
		params = map[string]string{"wsrep_sync_wait": "1"}
	}
	c.sql = openSQL(t, admin, db.Config.Database, params)
}

// openSQL connects as the administrator.
func openSQL(t *testing.T, addr, database string, params map[string]string) *sql.DB {
	t.Helper()
	config := mysql.NewConfig()
	config.User, config.Net, config.Addr, config.DBName, config.Params = "root", "tcp", addr, database, params
	config.InterpolateParams, config.MultiStatements, config.Logger = true, true, &mysql.NopLogger{}
	connector, err := mysql.NewConnector(config)
	require.NoError(t, err)
	db := sql.OpenDB(connector)
	db.SetMaxIdleConns(8)
	t.Cleanup(func() { db.Close() })
	return db
}

// services are the nodes that are no agents.
func (c *cluster) services() []*node {
	return slices.DeleteFunc(slices.Clone(c.nodes), func(n *node) bool { return n.Program == rig.Espejo })
}

func (c *cluster) node(name string) *node {
	return c.nodes[slices.IndexFunc(c.nodes, func(n *node) bool { return n.name == name })]
}

// add prepares a process with an account and a hop of its own to the database, and returns the hop that leads to it.
func (c *cluster) add(t *testing.T, copyNumber int, program, name string, settings rig.Settings) (*node, *hop) {
	t.Helper()
	toDatabase := newHop(t, name+" to the database", c.servers.of(copyNumber))
	n := &node{name: name, toDatabase: toDatabase, Process: rig.NewProcess(t, program, c.settings.With(c.database.As(t, dbtest.ManualGrant).Settings, settings))}
	n.Settings[dbtest.StateFolder] = t.TempDir()
	n.Settings["DB_HOST"], n.Settings["DB_PORT"], _ = net.SplitHostPort(toDatabase.addr)
	inbound := newHop(t, "callers to "+name, always(n.Settings["HTTP_ADDR"]))
	c.nodes, c.databaseHops, c.httpHops = append(c.nodes, n), append(c.databaseHops, toDatabase), append(c.httpHops, inbound)
	return n, inbound
}

// keys are those of the three integrations. The club's only reads, and sees every member.
type keys struct{ site, tills, club string }

func (c *cluster) createKeys(t *testing.T) keys {
	t.Helper()
	create := func(integration, scopes string) string {
		return rig.CreateKey(t, c.settings, integration, "--scopes", scopes).Key
	}
	return keys{site: create("site", "catalogo,reservaciones,pagos"), tills: create("tills", "tx"), club: create("club", "reservaciones,socios")}
}

func (c *cluster) mails() (texts []string) {
	for _, mail := range c.mailbox.Mails() {
		if mail.To == rig.Operator {
			texts = append(texts, mail.Subject+"\n"+mail.Text)
		}
	}
	return texts
}

// chores are the rows that Espejo has yet to deal with by itself.
var chores = []string{
	"rsv_replicacion WHERE replicacionEstado IN ('Pendiente', 'Procesando')",
	"espejo_seguimiento WHERE revisarEn <= UTC_TIMESTAMP()",
	"rsv_reservacion WHERE reservacionEstado IN ('Cancelado', 'Rechazado') AND idReservacion IN (SELECT abierta FROM espejo_solicitudes)",
	"espejo_retenidas JOIN wd_membresia USING (membresiaNo) WHERE membresiaNo <> '" + stranger + "'",
	"espejo_reservaciones_reportes",
	"espejo_incidencias WHERE aviso > '' AND avisadaEn = 0 AND resueltaEn = 0",
	"espejo_avisos",
}

// unfinished names a chore that is left, if there is one.
func (c *cluster) unfinished(ctx context.Context) string {
	for _, rows := range chores {
		var left int
		if err := c.sql.QueryRowContext(ctx, "SELECT COUNT(*) FROM "+rows).Scan(&left); err != nil || left > 0 {
			return fmt.Sprintf("%d rows of %s", left, rows)
		}
	}
	return ""
}

// conditionTime is ample for each condition to be compared once more.
const conditionTime = 4 * time.Second

// settled reports whether nothing is unfinished, even once the conditions have been compared.
func (c *cluster) settled(ctx context.Context) bool {
	return c.unfinished(ctx) == "" && sleep(ctx, conditionTime) && c.unfinished(ctx) == ""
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
func (c *cluster) keepLogs(t *testing.T, name string) string {
	t.Helper()
	folder := filepath.Join(rig.Root(t), "bin", "simulation-logs", name)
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
