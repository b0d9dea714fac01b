// Package replicatest runs the service on a real database, for the tests of both directions of
// replication. It stands in for the front desk, the PHP portal and the operator.
package replicatest

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/espejo-replica/espejo/internal/app"
	"github.com/espejo-replica/espejo/internal/app/apptest"
	"github.com/espejo-replica/espejo/internal/cli"
	"github.com/espejo-replica/espejo/internal/clock"
	"github.com/espejo-replica/espejo/internal/database"
	"github.com/espejo-replica/espejo/internal/dbtest"
	"github.com/espejo-replica/espejo/internal/incident"
	"github.com/espejo-replica/espejo/internal/peer"
	"github.com/espejo-replica/espejo/internal/portal"
	"github.com/espejo-replica/espejo/internal/settings"
	"github.com/espejo-replica/espejo/reservaciones"
)

// Began is what a Portal's clock says at first, six hours west of UTC.
const Began = "2026-08-18 16:58:09"

// Portal is one copy of the service, with the reverse channel on unless its settings say otherwise.
type Portal struct {
	*apptest.App
	DB    *dbtest.Database
	Clock *clock.Manual

	t      testing.TB
	source settings.Source
	told   int // incidents that NewIncidents has returned
}

// Each runs test on a new Portal over each kind of database.
func Each(t *testing.T, test func(t *testing.T, p *Portal)) {
	t.Helper()
	t.Parallel()
	dbtest.Each(t, func(t *testing.T, db *dbtest.Database) { test(t, Start(t, Seed(t, db), nil)) })
}

// Both returns a Portal over each kind of database, for a fuzz target.
func Both(f *testing.F) []*Portal {
	f.Helper()
	return []*Portal{Start(f, Seed(f, dbtest.SQLite(f)), nil), Start(f, Seed(f, dbtest.MySQL(f)), nil)}
}

// Seed gives an empty database members 1001 to 1020, room types 1 and 2, package 12 and extra 1.
func Seed(t testing.TB, db *dbtest.Database) *dbtest.Database {
	t.Helper()
	db.WithPortal(t).Script(t, `
		INSERT INTO rsv_tipohabitacion (idTipoHabitacion, tipoHabitacionAlias, tipoHabitacionCantidad, tipoHabitacionHotel, tipoHabitacionEstado)
			VALUES (1, 'Villa', 1, 'Hotel 1', 'Activo'), (2, 'Cabaña', 0, 'Hotel 2', 'Eliminado');
		INSERT INTO rsv_paquete (idPaquete, paqueteAlias, paqueteEstado) VALUES (12, 'Primavera', 'Inactivo');
		INSERT INTO rsv_extras (idExtra, extraAlias, extraEstado) VALUES (1, 'Desayuno', 'Eliminado')`)
	return db
}

// Start runs a copy of the service on db.
func Start(t testing.TB, db *dbtest.Database, values map[string]string) *Portal {
	t.Helper()
	return start(t, db, values, reservaciones.Service())
}

// Parts are what a bare channel is built of.
type Parts struct {
	Routes     app.Routes
	DB         *database.DB
	Schema     *portal.Schema
	Clock      clock.Clock
	Incidents  incident.Reporter
	Journal    incident.Journal
	Conditions *incident.Conditions
}

// StartBare runs only what mount wires, on a pool of one connection and with no background work.
func StartBare(t testing.TB, db *dbtest.Database, mount func(Parts)) (*Portal, *database.DB) {
	t.Helper()
	pool, err := database.Open(db.Config, database.Pool{Connections: 1, LockWait: time.Second, Prepared: true})
	require.NoError(t, err)
	t.Cleanup(func() { require.NoError(t, pool.Close()) })
	schema := portal.NewSchema(db.DB, reservaciones.Service().Needs)
	schema.Guide(pool)
	require.NoError(t, schema.Prepare(t.Context()))
	return start(t, db, nil, apptest.Stub(peer.Reservaciones, func(
		routes app.Routes, now clock.Clock, incidents incident.Reporter, journal incident.Journal, courier *incident.Courier, conditions *incident.Conditions,
	) {
		courier.Open(db.DB)
		mount(Parts{routes, pool, schema, now, incidents, journal, conditions})
	})), pool
}

func start(t testing.TB, db *dbtest.Database, values map[string]string, service app.Service) *Portal {
	t.Helper()
	began, err := time.ParseInLocation(time.DateTime, Began, time.FixedZone("Club", -6*60*60))
	require.NoError(t, err)
	now := clock.NewManual(began)
	source := settings.Source{values, db.Settings, {"REPLICACION_INVERSA_HABILITADA": "true"}}
	return &Portal{App: apptest.Start(t, source, now, service).AwaitReady(t), DB: db, Clock: now, t: t, source: source}
}

// Statements counts what work sends to a MySQL server through the one connection of pool.
func Statements(t testing.TB, pool *database.DB, work func()) int {
	t.Helper()
	return counted(t, pool, "Questions", work) - 1
}

// RowsRead is Statements for the rows that the server reads, and a few that counting them costs.
func RowsRead(t testing.TB, pool *database.DB, work func()) int {
	t.Helper()
	return counted(t, pool, "Handler_read%", work)
}

func counted(t testing.TB, pool *database.DB, counters string, work func()) int {
	t.Helper()
	connections, err := pool.Read(t.Context()).DB.DB()
	require.NoError(t, err)
	connections.SetConnMaxLifetime(0) // a new connection would start its count again
	connections.SetConnMaxIdleTime(0)
	require.NoError(t, pool.Read(t.Context()).Exec("SET wait_timeout = 3600").Error)
	asked := func() (sum int) {
		var count int
		require.NoError(t, database.Each(pool.Read(t.Context()), "SHOW SESSION STATUS LIKE '"+counters+"'", nil, []any{new(string), &count}, func() { sum += count }))
		return sum
	}
	before := asked()
	work()
	return asked() - before
}

// Reply is an answer of a replication route.
type Reply struct {
	Code     int
	Motivo   string
	Message  string
	Data     json.RawMessage
	Contexto json.RawMessage
	Errors   map[string][]string
}

// Outcome is the status and the motivo: "200", "409 version_obsoleta".
func (r Reply) Outcome() string { return strings.TrimSpace(strconv.Itoa(r.Code) + " " + r.Motivo) }

// Call may run on any goroutine. With no body it is a GET; route may have a query.
func (p *Portal) Call(ctx context.Context, route string, body []byte) (reply Reply) {
	request := peer.Request{Method: http.MethodPost, Body: body}
	if body == nil {
		request.Method = http.MethodGet
	}
	request.Path, request.Query, _ = strings.Cut("/reservaciones/replicacion/"+route, "?")
	response, err := p.Peer(peer.Reservaciones).Do(ctx, request)
	if err == nil {
		err = json.Unmarshal(response.Body, &reply)
	}
	if err != nil {
		return Reply{Motivo: err.Error()}
	}
	return reply
}

// Get calls pendientes or estado.
func (p *Portal) Get(route string) Reply { return p.Call(p.t.Context(), route, nil) }

// Post calls entrante or veredicto.
func (p *Portal) Post(route string, body Body) Reply {
	return p.Call(p.t.Context(), route, body.JSON())
}

// Expect posts a body that must have this Outcome. If that is a refusal, nothing may be written.
func (p *Portal) Expect(outcome, route string, body Body) Reply {
	p.t.Helper()
	before := p.Dump()
	reply := p.Post(route, body)
	require.Equal(p.t, outcome, reply.Outcome(), "%s %v", reply.Message, reply.Errors)
	if reply.Code != http.StatusOK {
		require.Equal(p.t, before, p.Dump(), "a refusal wrote")
	}
	return reply
}

// Dump returns every reservation, with its detail and its marks.
func (p *Portal) Dump() []string {
	p.t.Helper()
	return p.DB.Dump(p.t, portal.Reservations, portal.Rooms, portal.RoomPackages, portal.RoomExtras, portal.Marks)
}

// NewIncidents lists those raised since the last call, each as "code subject cause".
func (p *Portal) NewIncidents() (raised []string) {
	p.Settle()
	for _, entry := range p.Logs.FilterMessage("incident").All()[p.told:] {
		fields := entry.ContextMap()
		raised = append(raised, fmt.Sprint(fields["codigo"], " ", fields["sujeto"], " ", fields["causa"]))
	}
	p.told += len(raised)
	return raised
}

// AwaitLockWait returns once a statement on this MySQL database is asking for a row's lock.
func (p *Portal) AwaitLockWait(statement string) {
	p.t.Helper()
	require.Eventually(p.t, func() bool { return p.DB.Running(p.t, statement) > 0 }, apptest.Patience, 5*time.Millisecond)
}

// Run runs a command that must exit with code, and returns all that it printed.
func (p *Portal) Run(code int, line string) string {
	p.t.Helper()
	var printed bytes.Buffer
	root := app.NewProgram("espejo", "", &cli.Env{Source: p.source, Clock: p.Clock}, reservaciones.Service())
	root.SetOut(&printed)
	root.SetErr(&printed)
	require.Equal(p.t, code, cli.Run(p.t.Context(), root, strings.Fields(line)), &printed)
	return printed.String()
}
