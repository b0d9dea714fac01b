package simulation

import (
	"context"
	"database/sql"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/go-sql-driver/mysql"
	"github.com/stretchr/testify/require"

	"github.com/espejo-replica/espejo/internal/dbtest"
	"github.com/espejo-replica/espejo/tests/rig"
	"github.com/espejo-replica/espejo/tests/simulation/internal/check"
)

// realDesk is the manual's example front desk on a server of its own, with a working agent and a standby.
type realDesk struct {
	*rig.Desk
	t       *testing.T
	cluster *cluster
	journal *journal
	program *program

	server      *dbtest.Server
	serverFault sync.Mutex
	agents      []*node
	// sabotage, while it is set, spoils each of the agents' requests.
	sabotage atomic.Pointer[func(*http.Request)]
}

func newRealDesk(t *testing.T, cluster *cluster, wire *wire, calendar *calendar) *realDesk {
	t.Helper()
	d := &realDesk{t: t, cluster: cluster, journal: wire.journal, server: dbtest.Options{Program: dbtest.MariaDB(), Accounts: true}.OwnServer(t)}
	d.Desk = rig.LoadDesk(t, d.server.Database(t), d.server.Database(t), d.listen(wire), nil)
	d.program = newProgram(t, openSQL(t, d.server.Addr(), d.Tables.Config.Database, nil), d.journal, calendar)
	dsn, err := mysql.ParseDSN(d.AgentSettings["PRIVADO_DSN"])
	require.NoError(t, err)
	for _, name := range []string{"agent-1", "agent-2"} {
		toDatabase := newHop(t, name+" to the desk's database", d.server.Addr)
		dsn.Addr = toDatabase.addr
		agent := rig.NewProcess(t, rig.Espejo, d.AgentSettings.With(rig.Settings{"PRIVADO_DSN": dsn.FormatDSN(), "GOMAXPROCS": "1"}))
		agent.Args = []string{"agent"}
		agent.Launch(t)
		d.agents = append(d.agents, &node{Process: agent, name: name, toDatabase: toDatabase})
	}
	cluster.nodes = append(cluster.nodes, d.agents...)
	return d
}

// listen gives the address that the agents take for the portal's. It puts their requests on the wire,
// through one gateway until that one fails, as a load balancer would.
func (d *realDesk) listen(wire *wire) string {
	portal, err := url.Parse(portalURL)
	require.NoError(d.t, err)
	var door atomic.Int64
	leave := func(r *http.Request) { door.Store(int64(r.Context().Value(doorKey{}).(int)+1) % copies) }
	proxy := &httputil.ReverseProxy{
		Transport: wire,
		Rewrite: func(r *httputil.ProxyRequest) {
			r.SetURL(portal)
			if spoil := d.sabotage.Load(); spoil != nil {
				(*spoil)(r.Out)
			}
		},
		ModifyResponse: func(response *http.Response) error {
			if response.StatusCode >= http.StatusInternalServerError {
				leave(response.Request)
			}
			return nil
		},
		ErrorHandler: func(_ http.ResponseWriter, r *http.Request, _ error) {
			leave(r)
			panic(http.ErrAbortHandler)
		},
	}
	front := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		proxy.ServeHTTP(w, r.WithContext(context.WithValue(r.Context(), doorKey{}, int(door.Load()))))
	}))
	d.t.Cleanup(front.Close)
	return front.URL
}

func (d *realDesk) open(ctx context.Context) bool {
	return insist(ctx, func() bool { return d.sealed(ctx) })
}

func (d *realDesk) sealed(ctx context.Context) bool {
	var seal string
	err := d.cluster.sql.QueryRowContext(ctx, "SELECT catalogoReplicacionEstadoHash FROM rsv_catalogoreplicacionestado").Scan(&seal)
	return err == nil && seal == d.program.rates.latest().Hash()
}

// keepInStep is the person who answers E19, and who always confirms.
func (d *realDesk) keepInStep(ctx context.Context) {
	for sleep(ctx, 4*time.Second) {
		d.Agent(d.t, "confirm") // it fails while the database is down
	}
}

func (d *realDesk) actors() []actor {
	p := d.program
	return []actor{
		{"clerk", 10 * time.Millisecond, gated(&p.open, p.work)},
		{"night audit", time.Second, gated(&p.open, p.workInBulk)},
		{"revenue manager", 2 * time.Second, gated(&p.open, p.changeRates)},
	}
}

// wrapUp has the portal compare now, as it would within five minutes.
func (d *realDesk) wrapUp() {
	rig.Command{Settings: d.cluster.settings}.Run(d.t, "reservations", "drift")
}

func (d *realDesk) settled(ctx context.Context) bool {
	rows, err := check.ReadDesk(ctx, d.program.db)
	if err != nil {
		return false
	}
	equal, err := check.Mirrors(ctx, d.cluster.sql, rows)
	if !equal {
		sleep(ctx, 3*time.Second) // these reads are heavy
	}
	return err == nil && equal && d.sealed(ctx)
}

func (d *realDesk) record(h *check.History) {
	rows, err := check.ReadDesk(d.t.Context(), d.program.db)
	require.NoError(d.t, err)
	h.Agent, h.DeskRows = true, rows
}

func (d *realDesk) faults(c *chaos) []faultKind {
	hops := []*hop{d.agents[0].toDatabase, d.agents[1].toDatabase}
	restores := kind("restore", 4*time.Second, d.restorePortal(c), d.restoreDesk(c))
	restores.rest = restoreEvery
	return []faultKind{
		kind("an agent is killed or stopped", 2*time.Second, append(each(d.agents, c.kill), each(d.agents, c.terminate)...)...),
		kind("an agent is frozen", 14*time.Second, each(d.agents, c.freeze)...), // at times past the 10 s of its turn
		kind("kill -9 of the desk's database", time.Second, d.killDatabase()),
		kind("the desk's connection is cut", 3*time.Second, append(each(hops, c.cut), each(hops, loseCommits)...)...),
		kind("rows are edited in the portal", time.Second, each(portalEdits, d.editPortal)...),
		restores,
	}
}

func (d *realDesk) killDatabase() fault {
	return fault{"the desk's database", &d.serverFault, false, func(_ *check.Fault, last func()) {
		d.server.Kill()
		last()
		require.NoError(d.t, d.server.Start())
	}}
}

// mirrored is some of the latest reservations that the desk has sent.
const mirrored = "(SELECT * FROM (SELECT idReservacion FROM rsv_reservacion WHERE reservacionVersionReplica > 0 ORDER BY 1 DESC LIMIT 40, 10) few)"

// portalEdits leave the totals and states of members' bookings alone, which would change what their payments deserve.
var portalEdits = []string{
	"UPDATE rsv_reservacion SET reservacionNoHabitaciones = reservacionNoHabitaciones + 5 WHERE idReservacion IN " + mirrored,
	"UPDATE rsv_reservacion SET reservacionEstado = 'Cancelado', reservacionImporte = 1 WHERE reservacionNotas LIKE 'desk-%' AND idReservacion IN " + mirrored,
	"UPDATE rsv_reservacionhabitacion SET reservacionHabitacionEstado = 'Cancelado' WHERE idReservacion IN " + mirrored,
	"DELETE extra FROM rsv_reservacionhabitacionextra extra JOIN rsv_reservacionhabitacion USING (idReservacionHabitacion) WHERE idReservacion IN " + mirrored,
}

func (d *realDesk) editPortal(statement string) fault {
	return fault{strings.Join(strings.Fields(statement)[:4], " "), new(sync.Mutex), false, func(*check.Fault, func()) {
		rig.Await(d.t, "an edit in the portal", func() bool { return succeeds(d.t.Context(), d.cluster.sql, statement) })
	}}
}

// succeeds runs a script in one transaction.
func succeeds(ctx context.Context, db *sql.DB, script string) bool {
	tx, err := db.BeginTx(ctx, readCommitted)
	if err != nil {
		return false
	}
	defer tx.Rollback() //nolint:errcheck // nothing to undo after a commit
	_, err = tx.ExecContext(ctx, script)
	return err == nil && tx.Commit() == nil
}
