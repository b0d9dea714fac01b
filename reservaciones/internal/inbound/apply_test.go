package inbound_test

import (
	"fmt"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/espejo-replica/espejo/internal/app/apptest"
	"github.com/espejo-replica/espejo/internal/database"
	"github.com/espejo-replica/espejo/internal/dbtest"
	"github.com/espejo-replica/espejo/internal/incident"
	"github.com/espejo-replica/espejo/reservaciones/internal/history"
	"github.com/espejo-replica/espejo/reservaciones/internal/inbound"
	"github.com/espejo-replica/espejo/reservaciones/internal/replicatest"
)

func startBare(t testing.TB, db *dbtest.Database) (*portal, *database.DB) {
	t.Helper()
	p, channel := startChannel(t, db)
	return p, channel.DB
}

func startChannel(t testing.TB, db *dbtest.Database) (p *portal, channel *inbound.Channel) {
	t.Helper()
	p, _ = replicatest.StartBare(t, db, func(parts replicatest.Parts) {
		channel = &inbound.Channel{DB: parts.DB, Limits: parts.Schema.Limits, Clock: parts.Clock, Incidents: parts.Incidents, Journal: parts.Journal, History: history.New(parts.Clock)}
		channel.Mount(parts.Routes)
	})
	return p, channel
}

// atOnce sends the bodies together, through two copies of the service in turn, and counts the outcomes.
func atOnce(t *testing.T, p *portal, count int, bodyOf func(i int) body) map[string]int {
	t.Helper()
	copies, replies := []*portal{p, replicatest.Start(t, p.DB, nil)}, make([]replicatest.Reply, count)
	var senders sync.WaitGroup
	start := make(chan struct{})
	for i := range count {
		sent := bodyOf(i).JSON()
		senders.Go(func() {
			<-start
			replies[i] = copies[i%2].Call(t.Context(), entrante, sent)
		})
	}
	close(start)
	senders.Wait()
	outcomes := map[string]int{}
	for _, reply := range replies {
		outcomes[reply.Outcome()]++
	}
	return outcomes
}

func TestOnePointerSentManyTimesAtOnceMakesOneReservation(t *testing.T) {
	replicatest.Each(t, func(t *testing.T, p *portal) {
		outcomes := atOnce(t, p, 32, func(i int) body { return snapshot(1 + i/8) })
		assert.Equal(t, map[string]int{"200": 4, "409 version_obsoleta": 28}, outcomes)
		assert.Len(t, detail(t, p), 4*3)
	})
}

func TestVersionsSentAtOnceEndOnTheHighest(t *testing.T) {
	replicatest.Each(t, func(t *testing.T, p *portal) {
		outcomes := atOnce(t, p, 24, func(i int) body { return snapshot(7).Version(1+i).Rooms(roomOf(1, 1+i), roomOf(2+i)) })
		assert.Equal(t, 24, outcomes["200"]+outcomes["409 version_obsoleta"], outcomes)
		assert.Equal(t, "24|"+replicatest.Hash(24), stored(t, p, 7, "reservacionVersionReplica, reservacionHashReplica"))
		live := slices.DeleteFunc(detail(t, p), func(row string) bool { return strings.HasSuffix(row, "Cancelado") })
		assert.Equal(t, []string{"extra|1|24", "package|1|24|Activo", "room|1|Activo", "room|25|Activo"}, live)
	})
}

func TestChecksHoldUnderTheRowsLock(t *testing.T) {
	t.Parallel()
	p := replicatest.Start(t, replicatest.Seed(t, dbtest.MySQL(t)), nil)
	pointer := 0
	for meanwhile, outcome := range map[string]string{
		"reservacionMaestro = 'Portal'":                          "409 maestria_portal",
		"reservacionVersionReplica = 4":                          "409 version_obsoleta",
		"reservacionHashReplica = '" + replicatest.Hash(4) + "'": "200 sin_cambios",
		"idMembresia = 2, reservacionVersionReplica = 2":         "422 membresia_distinta",
		"idReservacionPrivado = NULL":                            "200",
	} {
		pointer++
		id := string(p.Expect("200", entrante, snapshot(pointer)).Data)
		commit := p.DB.Hold(t, "UPDATE rsv_reservacion SET "+meanwhile+" WHERE idReservacionPrivado = ?", pointer)
		replied := make(chan replicatest.Reply)
		go func() { replied <- p.Post(entrante, snapshot(pointer).Version(4)) }()
		p.AwaitLockWait("%FOR UPDATE")
		commit()
		reply := <-replied
		assert.Equal(t, outcome, reply.Outcome(), meanwhile)
		if outcome == "200" {
			assert.NotEqual(t, id, string(reply.Data), "the reservation that was unlinked is another one")
		}
	}
}

func TestASnapshotThatRacesItsVerdictMakesNoTwin(t *testing.T) {
	replicatest.Each(t, func(t *testing.T, p *portal) {
		for booking := replicatest.Booking(1); booking <= 20; booking++ {
			p.Book("Procesando", 1, booking)
			answered := make(chan string)
			go func() { answered <- p.Post("veredicto", booking.Verdict("OK")).Outcome() }()
			var reply replicatest.Reply
			for deadline := time.Now().Add(apptest.Patience); time.Now().Before(deadline); {
				if reply = p.Post(entrante, snapshot(booking.Pointer())); reply.Motivo != "maestria_portal" {
					break
				}
			}
			require.Equal(t, "200", <-answered)
			require.JSONEq(t, fmt.Sprintf(`{"idReservacionPortal": %d}`, booking.ID()), string(reply.Data))
		}
		assert.Len(t, detail(t, p), 20*3)
		assert.Empty(t, p.NewIncidents())
	})
}

func TestNoRoomTypeIsLockedAndNoRoomIsLacking(t *testing.T) {
	t.Parallel()
	p := replicatest.Start(t, replicatest.Seed(t, dbtest.MySQL(t)), nil)
	p.DB.Hold(t, "UPDATE rsv_tipohabitacion SET tipoHabitacionCantidad = 0")
	p.Expect("200", entrante, snapshot(7))
	p.Expect("200", entrante, snapshot(7).Version(4).Rooms(roomOf(1), roomOf(2)))
}

func TestContentionThatPersistsIs503(t *testing.T) {
	t.Parallel()
	dbtest.Each(t, func(t *testing.T, db *dbtest.Database) {
		p, _ := startBare(t, replicatest.Seed(t, db))
		p.Expect("200", entrante, snapshot(7))
		commit := db.Hold(t, "UPDATE rsv_reservacion SET reservacionNotas = NULL")
		p.Expect("503 interno", entrante, snapshot(7).Version(4))
		commit()
		p.Expect("200", entrante, snapshot(7).Version(4))
		assert.Empty(t, p.NewIncidents())
	})
}

func TestAFaultHalfWayIs500AndLeavesNothing(t *testing.T) {
	replicatest.Each(t, func(t *testing.T, p *portal) {
		p.Expect("200", entrante, snapshot(7))
		p.DB.Exec(t, "CREATE TRIGGER broken BEFORE INSERT ON rsv_reservacionhabitacionextra FOR EACH ROW BEGIN INSERT INTO lost_table VALUES (1); END")
		for _, sent := range []body{snapshot(8), snapshot(7).Version(4).Rooms(roomOf(1, 1))} {
			assert.NotContains(t, p.Expect("500 interno", entrante, sent).Message, "lost_table")
			assert.Equal(t, []string{"E11 reservaciones /reservaciones/replicacion/entrante"}, p.NewIncidents())
		}
	})
}

func TestEveryRouteIs503WhileTheDatabaseIsDown(t *testing.T) {
	dbtest.Slow(t)
	t.Parallel()
	server := dbtest.OwnServer(t)
	p := replicatest.Start(t, replicatest.Seed(t, server.Database(t)), nil)
	const booking = replicatest.Booking(1)
	p.Expect("200", entrante, snapshot(7))
	p.Book("Pendiente", 0, booking)
	outcomes := func() []string {
		return []string{
			p.Post(entrante, snapshot(7).Version(4)).Outcome(), p.Get("estado?ids=7").Outcome(),
			p.Get("pendientes?wait=30").Outcome(), p.Post("veredicto", booking.Verdict("OK")).Outcome(),
		}
	}

	p.DB.Hold(t, "UPDATE rsv_reservacion SET reservacionNotas = NULL")
	midway := make(chan string)
	go func() { midway <- p.Post(entrante, snapshot(7).Version(4)).Outcome() }()
	p.AwaitLockWait("%FOR UPDATE")
	server.Kill()
	assert.Equal(t, slices.Repeat([]string{"503 interno"}, 5), append(outcomes(), <-midway))
	assert.Equal(t, "422 contrato", p.Post(entrante, snapshot(0)).Outcome())

	require.NoError(t, server.Start())
	assert.Equal(t, slices.Repeat([]string{"200"}, 4), outcomes())
	assert.Equal(t, []string{"E1 reservaciones entrante"}, p.NewIncidents())
}

func TestALostReplyToTheCommitIs503AndStillEndsTheIncidents(t *testing.T) {
	t.Parallel()
	relay := replicatest.Seed(t, dbtest.MySQL(t)).Relayed(t)
	p, _ := startBare(t, relay.Database)
	p.Expect("422 contrato", entrante, snapshot(7).With(body{extra + "idExtra": "x"}))
	mend := relay.LoseCommits()
	assert.Equal(t, "503 interno", p.Post(entrante, snapshot(7)).Outcome())
	mend()
	p.Expect("409 version_obsoleta", entrante, snapshot(7))
	assert.Empty(t, p.Open(incident.Malformed))
}

func TestStatementsDoNotGrowWithTheRooms(t *testing.T) {
	t.Parallel()
	p, pool := startBare(t, replicatest.Seed(t, dbtest.MySQL(t)))
	cost := func(outcome string, sent body) int {
		return replicatest.Statements(t, pool, func() { require.Equal(t, outcome, p.Post(entrante, sent).Outcome()) })
	}
	dearer := body{"reservacionHabitacionImporte": 1, "paquetes.0.importeHabitacionPaquete": 1, "extras.0.reservacionHabitacionExtraImporte": 1}
	costs := func(rooms int) []int {
		first := snapshot(rooms).Rooms(manyRooms(rooms, nil)...)
		return []int{
			cost("200", first), cost("200", first.Version(4)),
			cost("200", first.Version(5).Rooms(manyRooms(rooms, dearer)...)), cost("200", first.Version(6).Rooms()),
			cost("409 version_obsoleta", first), cost("409 version_obsoleta", first), cost("200", first.Version(7).Rooms()),
		}
	}
	few := costs(2) // the digest is a statement, but it travels with the COMMIT
	assert.Equal(t, few, costs(500))
	assert.LessOrEqual(t, few[0], 11, "new; MySQL takes one more than MariaDB, which returns the rooms' ids")
	assert.Equal(t, []int{7, 10, 9, 1, 1, 8}, few[1:], "only the header changed; every row changed; every room dropped; obsolete twice; the header after those")
}
