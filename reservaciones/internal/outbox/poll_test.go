package outbox_test

import (
	"context"
	"encoding/json"
	"fmt"
	"os"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.uber.org/zap"

	"github.com/espejo-replica/espejo/internal/app/apptest"
	"github.com/espejo-replica/espejo/internal/database"
	"github.com/espejo-replica/espejo/internal/dbtest"
	"github.com/espejo-replica/espejo/internal/incident"
	"github.com/espejo-replica/espejo/reservaciones/internal/history"
	"github.com/espejo-replica/espejo/reservaciones/internal/outbox"
	"github.com/espejo-replica/espejo/reservaciones/internal/replicatest"
)

func TestMain(m *testing.M) { dbtest.Main(m) }

type (
	body    = replicatest.Body
	portal  = replicatest.Portal
	booking = replicatest.Booking
)

// bare is an outbox on one connection, with no background work.
type bare struct {
	*portal
	box      *outbox.Outbox
	pool     *database.DB
	draining chan struct{}
}

func startBare(t testing.TB, db *dbtest.Database) (b bare) {
	t.Helper()
	b.draining = make(chan struct{})
	b.portal, b.pool = replicatest.StartBare(t, db, func(parts replicatest.Parts) {
		b.box = outbox.New(outbox.Options{
			DB: parts.DB, Reads: parts.DB, Limits: parts.Schema.Limits, Clock: parts.Clock, Incidents: parts.Incidents, Lease: time.Hour, Reverse: true, Draining: b.draining,
			Journal: parts.Journal, History: history.New(parts.Clock), Log: zap.NewNop(),
		})
		b.box.Mount(parts.Routes)
	})
	return b
}

// offered lists the items of a reply, each as "mark#attempt".
func offered(t *testing.T, reply replicatest.Reply) (marks []string) {
	t.Helper()
	var data struct {
		Items []struct{ IDReplicacion, Intento int }
	}
	assert.Equal(t, "200", reply.Outcome())
	assert.NoError(t, json.Unmarshal(reply.Data, &data))
	for _, item := range data.Items {
		marks = append(marks, fmt.Sprint(item.IDReplicacion, "#", item.Intento))
	}
	return marks
}

// waiting starts a long poll, and returns once the outbox has it.
func (b bare) waiting(t *testing.T, ctx context.Context) <-chan replicatest.Reply {
	t.Helper()
	b.Clock.Advance(time.Second)
	replied := make(chan replicatest.Reply, 1)
	go func() { replied <- b.Call(ctx, "pendientes?wait=30", nil) }()
	require.Eventually(t, func() bool {
		status, err := b.box.Status(t.Context())
		return err == nil && status.LastPoll.Equal(b.Clock.Now())
	}, apptest.Patience, time.Millisecond)
	return replied
}

func endLeasesIn(t *testing.T, p *portal, left time.Duration) {
	t.Helper()
	p.DB.Exec(t, "UPDATE rsv_replicacion SET replicacionLeaseHasta = "+p.DB.NowPlus(left))
}

// addMarks queues a booking's reservation that many more times.
func addMarks(t *testing.T, p *portal, b booking, count int) {
	t.Helper()
	p.DB.Exec(t, "INSERT INTO rsv_replicacion (idReservacion) VALUES "+strings.Repeat(fmt.Sprintf(",(%d)", b.ID()), count)[1:])
}

func TestAnItemIsAsTheManualShowsIt(t *testing.T) {
	example, err := os.ReadFile("../../../docs/examples/pendientes.json")
	require.NoError(t, err)
	replicatest.Each(t, func(t *testing.T, p *portal) {
		p.Book("Pendiente", 0, 1)
		var shown replicatest.Reply
		require.NoError(t, json.Unmarshal(example, &shown))
		reply := p.Get("pendientes")
		assert.Equal(t, shown.Message, reply.Message)
		assert.JSONEq(t, string(shown.Data), string(reply.Data))
		assert.JSONEq(t, `{"items": []}`, string(p.Get("pendientes").Data))

		p.DB.Script(t, "DELETE FROM rsv_reservacionhabitacionpaquete; DELETE FROM rsv_reservacionhabitacionextra")
		endLeasesIn(t, p, 0)
		assert.Contains(t, string(p.Get("pendientes").Data), `"paquetes":[],"extras":[]`)
	})
}

func TestAMarkIsOfferedAgainOnlyWhenItsLeaseEnds(t *testing.T) {
	replicatest.Each(t, func(t *testing.T, p *portal) {
		p.Book("Pendiente", 0, 1)
		leaseLeft := func() int {
			seconds, err := strconv.Atoi(p.DB.Row(t, "SELECT -"+p.DB.SecondsSince("replicacionLeaseHasta")+" FROM rsv_replicacion"))
			require.NoError(t, err)
			return seconds
		}
		assert.Equal(t, []string{"101#1"}, offered(t, p.Get("pendientes")))
		assert.Equal(t, "Procesando|Pendiente|Portal|NULL", p.Standing(1))
		assert.InDelta(t, 100, leaseLeft(), 20)

		endLeasesIn(t, p, time.Minute)
		assert.Empty(t, offered(t, p.Get("pendientes")))
		endLeasesIn(t, p, -time.Millisecond)
		patient := replicatest.Start(t, p.DB, map[string]string{"REPLICACION_LEASE": "1000"})
		assert.Equal(t, []string{"101#2"}, offered(t, patient.Get("pendientes")))
		assert.InDelta(t, 980, leaseLeft(), 20)
	})
}

func TestTheOldestOpenMarksGoFirst(t *testing.T) {
	replicatest.Each(t, func(t *testing.T, p *portal) {
		for i, closed := range []string{"Replicado", "Error", "SinCupo", "Descartado"} {
			p.Book(closed, 1, booking(1+i))
		}
		p.Book("Pendiente", 0, 5, 7)
		p.Book("Procesando", 2, 6, 8) // with no lease at all
		assert.Equal(t, []string{"105#1", "106#3", "107#1"}, offered(t, p.Get("pendientes?limit=3")))
		assert.Equal(t, []string{"108#3"}, offered(t, p.Get("pendientes?limit=3")))
	})
}

func TestWaitAndLimitAreClampedIntegers(t *testing.T) {
	replicatest.Each(t, func(t *testing.T, p *portal) {
		p.Book("Replicado", 1, 1)
		addMarks(t, p, 1, 300)
		for _, query := range []string{"wait=x", "wait=1.5", "limit=", "limit=1e2", "limit=%zz"} {
			assert.Equal(t, "422 contrato", p.Get("pendientes?"+query).Outcome(), query)
		}
		assert.Len(t, p.Get("pendientes?wait=x&limit=y").Errors, 2)
		for query, count := range map[string]int{"": 50, "limit=201&wait=99999999999999999999": 200, "limit=0&wait=-1": 1} {
			assert.Len(t, offered(t, p.Get("pendientes?"+query)), count, query)
		}
	})
}

func TestTheFifthAttemptRaisesE3AndTheMarkIsStillOffered(t *testing.T) {
	replicatest.Each(t, func(t *testing.T, p *portal) {
		p.Book("Procesando", 3, 1)
		for attempt, incidents := range [][]string{nil, {"E3 101 sin_veredicto"}, {"E3 101 sin_veredicto"}} {
			endLeasesIn(t, p, -time.Second)
			assert.Equal(t, []string{fmt.Sprint("101#", 4+attempt)}, offered(t, p.Get("pendientes")))
			assert.Equal(t, incidents, p.NewIncidents())
		}
	})
}

func TestAMarkThatCannotBeRenderedHoldsUpNoOther(t *testing.T) {
	replicatest.Each(t, func(t *testing.T, p *portal) {
		p.Book("Pendiente", 0, 1, 2, 3, 4, 5, 6, 7)
		lax := "SET SESSION sql_mode = '';"
		if p.DB.SQLite() {
			lax = ""
		}
		p.DB.Script(t, lax+`UPDATE rsv_reservacion SET idMembresia = 999 WHERE idReservacion = 201;
			UPDATE rsv_reservacion SET reservacionFechaLlegada = '0000-00-00' WHERE idReservacion = 202;
			UPDATE rsv_reservacionhabitacionpaquete SET fechaSalida = '2027-03-00 00:00:00' WHERE idReservacionHabitacion = 303;
			UPDATE rsv_reservacionhabitacionextra SET reservacionHabitacionExtraTipoPersona = '' WHERE idReservacionHabitacion = 304;
			UPDATE rsv_reservacionhabitacion SET reservacionHabitacionImporte = 9e15 WHERE idReservacion = 206`)

		assert.Equal(t, []string{"105#1"}, offered(t, p.Get("pendientes?limit=1")))
		assert.Equal(t, []string{"107#1"}, offered(t, p.Get("pendientes")))
		for b, cause := range map[booking]string{1: "idMembresia 999", 2: "reservacionFechaLlegada", 3: "fechaSalida", 4: "TipoPersona", 6: "Importe"} {
			assert.Equal(t, "Error|Pendiente|Portal|NULL", p.Standing(b))
			assert.Contains(t, p.DB.Row(t, "SELECT replicacionMensaje FROM rsv_replicacion WHERE idReplicacion = ?", b.Mark()), cause)
			assert.Contains(t, p.AwaitReport(t, incident.ErrorVerdict, strconv.Itoa(b.Mark())).Message, cause)
		}
	})
}

func TestNoMarkGoesToTwoPollers(t *testing.T) {
	replicatest.Each(t, func(t *testing.T, p *portal) {
		const marks = 300
		p.Book("Replicado", 1, 1)
		addMarks(t, p, 1, marks)
		p.DB.Exec(t, "UPDATE rsv_replicacion SET replicacionEstado = 'Procesando' WHERE replicacionEstado = 'Pendiente' AND idReplicacion % 3 = 0")
		copies, taken := []*portal{p, replicatest.Start(t, p.DB, nil)}, make([][]string, 8)
		var pollers sync.WaitGroup
		for i := range taken {
			pollers.Go(func() {
				for more := true; more; {
					items := offered(t, copies[i%2].Get("pendientes?limit=7"))
					taken[i], more = append(taken[i], items...), len(items) > 0
				}
			})
		}
		pollers.Wait()
		var want []string
		for i := range marks {
			want = append(want, fmt.Sprint(102+i, "#1"))
		}
		assert.Equal(t, want, slices.Sorted(slices.Values(slices.Concat(taken...))))
	})
}

func TestAPollPassesOverALockedMarkAndLocksNothingElse(t *testing.T) {
	t.Parallel()
	p := replicatest.Start(t, replicatest.Seed(t, dbtest.MySQL(t)), nil)
	p.Book("Pendiente", 0, 1, 2)
	p.DB.Hold(t, "UPDATE rsv_replicacion SET replicacionMensaje = 'x' WHERE idReplicacion = 101")
	p.DB.Hold(t, "UPDATE rsv_reservacion JOIN rsv_reservacionhabitacion USING (idReservacion) SET reservacionNotas = 'x', reservacionHabitacionNotas = 'x'")
	assert.Equal(t, []string{"102#1"}, offered(t, p.Get("pendientes")))
	assert.Empty(t, offered(t, p.Get("pendientes")))
}

// eachIdle runs test on each kind of database, with an outbox whose only mark, 101, is closed.
func eachIdle(t *testing.T, test func(t *testing.T, b bare)) {
	t.Helper()
	t.Parallel()
	dbtest.Each(t, func(t *testing.T, db *dbtest.Database) {
		b := startBare(t, replicatest.Seed(t, db))
		b.Book("Replicado", 1, 1)
		test(t, b)
	})
}

func TestAPollEndsEmptyWhenItsWaitDoes(t *testing.T) {
	eachIdle(t, func(t *testing.T, b bare) { assert.JSONEq(t, `{"items": []}`, string(b.Get("pendientes?wait=1").Data)) })
}

func TestWaitingPollsLeaveTheOnlyConnectionFreeAndEachGetsAMark(t *testing.T) {
	eachIdle(t, func(t *testing.T, b bare) {
		const polls = 20
		replies := make(chan replicatest.Reply)
		for range polls {
			poll := b.waiting(t, t.Context())
			go func() { replies <- <-poll }()
		}
		for i := range polls {
			addMarks(t, b.portal, 1, 1)
			b.box.Wake()
			require.Equal(t, []string{fmt.Sprint(102+i, "#1")}, offered(t, <-replies))
		}
	})
}

func TestAPollThatNobodyWakesSeesANewMarkAndALeaseThatRanOut(t *testing.T) {
	eachIdle(t, func(t *testing.T, b bare) {
		for _, change := range []string{"replicacionEstado = 'Pendiente'", "replicacionLeaseHasta = " + b.DB.Now()} {
			poll := b.waiting(t, t.Context())
			b.DB.Exec(t, "UPDATE rsv_replicacion SET "+change+" WHERE idReplicacion = 101")
			require.Len(t, offered(t, <-poll), 1)
		}
	})
}

func TestAPollerThatHungUpLeasesNothing(t *testing.T) {
	eachIdle(t, func(t *testing.T, b bare) {
		ctx, hangUp := context.WithCancel(t.Context())
		poll := b.waiting(t, ctx)
		hangUp()
		addMarks(t, b.portal, 1, 1)
		<-poll
		b.Call(ctx, "pendientes", nil)
		assert.Equal(t, []string{"102#1"}, offered(t, b.Get("pendientes")))
	})
}

func TestDrainingEndsEveryPollWithAnEmptyList(t *testing.T) {
	eachIdle(t, func(t *testing.T, b bare) {
		polls := []<-chan replicatest.Reply{b.waiting(t, t.Context()), b.waiting(t, t.Context())}
		close(b.draining)
		for _, poll := range polls {
			select {
			case reply := <-poll:
				assert.Empty(t, offered(t, reply))
			case <-time.After(20 * time.Second):
				t.Fatal("the poll went on waiting")
			}
		}
	})
}

func TestStatementsDoNotGrowWithTheMarks(t *testing.T) {
	t.Parallel()
	b := startBare(t, replicatest.Seed(t, dbtest.MySQL(t)))
	cost := func(items int) int {
		return replicatest.Statements(t, b.pool, func() { require.Len(t, offered(t, b.Get("pendientes")), items) })
	}
	assert.Equal(t, 1, cost(0))
	b.Book("Pendiente", 0, 1)
	assert.Equal(t, 14, cost(1))
	b.Book("Pendiente", 0, 2, 3, 4, 5, 6, 7, 8, 9)
	assert.Equal(t, 15, cost(8), "one more counts the detail")
}
