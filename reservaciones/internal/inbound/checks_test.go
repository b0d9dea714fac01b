package inbound_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/espejo-replica/espejo/internal/dbtest"
	"github.com/espejo-replica/espejo/internal/incident"
	"github.com/espejo-replica/espejo/internal/peer"
	"github.com/espejo-replica/espejo/reservaciones/internal/replicatest"
)

func TestMain(m *testing.M) { dbtest.Main(m) }

type (
	body   = replicatest.Body
	portal = replicatest.Portal
)

const (
	entrante = "entrante"

	header  = replicatest.Header
	room    = replicatest.Room
	pack    = replicatest.Package
	extra   = replicatest.Extra
	member  = header + "membresiaNo"
	hash    = "reservacionHashReplica"
	version = "replicaVersion"
)

var (
	snapshot = replicatest.Snapshot
	roomOf   = replicatest.RoomOf
	absent   = replicatest.Absent
)

// stored returns some columns of the reservation that has a pointer.
func stored(t *testing.T, p *portal, pointer int, columns string) string {
	t.Helper()
	return p.DB.Row(t, "SELECT "+columns+" FROM rsv_reservacion WHERE idReservacionPrivado = ?", pointer)
}

func TestTheFirstCheckThatFailsGivesTheReply(t *testing.T) {
	replicatest.Each(t, func(t *testing.T, p *portal) {
		p.Expect("200", entrante, snapshot(7).Version(5))
		p.DB.Exec(t, "UPDATE rsv_reservacion SET reservacionMaestro = 'Portal'")
		p.Expect("200", entrante, snapshot(8))
		// This fails every check, and each step mends only the first that it failed.
		sent := snapshot(7).Version(5).With(body{header + "reservacionTipo": "Otro", member: "9999", room + "idTipoHabitacion": 9})
		step := func(mend body, outcome string, incidents ...string) replicatest.Reply {
			t.Helper()
			sent = sent.With(mend)
			p.Expect("409 version_obsoleta", entrante, snapshot(8)) // the order holds within a run of obsolete ones too
			reply := p.Expect(outcome, entrante, sent)
			require.Equal(t, incidents, p.NewIncidents())
			return reply
		}
		step(nil, "422 contrato", "E1 7 entrante")
		assert.JSONEq(t, `{"membresiaNo": "9999"}`, string(step(body{header + "reservacionTipo": "Socio"}, "422 membresia_no_localizada", "R4 7 entrante").Contexto))
		step(body{member: "1002"}, "409 maestria_portal", "E6 7 entrante")
		p.DB.Exec(t, "UPDATE rsv_reservacion SET reservacionMaestro = 'Privado'")
		assert.JSONEq(t, `{"replicaVersion": 5, "reservacionVersionReplica": 5}`, string(step(nil, "409 version_obsoleta").Contexto))
		assert.JSONEq(t, `{"idReservacionPortal": 1}`, string(step(body{version: 6}, "200 sin_cambios").Data))
		step(body{version: 7, hash: replicatest.Hash(7)}, "422 membresia_distinta", "E2 7 entrante")
		step(body{member: "1001"}, "422 catalogo_desconocido", "R9 7 entrante")
		assert.JSONEq(t, `{"idReservacionPortal": 1}`, string(step(body{room + "idTipoHabitacion": 2}, "200").Data))
	})
}

func TestTheMemberIsFoundAsTextInAnyState(t *testing.T) {
	replicatest.Each(t, func(t *testing.T, p *portal) {
		p.DB.Exec(t, `INSERT INTO wd_membresia (idMembresia, membresiaNo, membresiaEstado)
			VALUES (31, 'Ab1', 'Inactivo'), (32, 'Ñu-2', 'Activo'), (33, '0077', 'Activo'), (34, '12x', 'Activo')`)
		pointer := 0
		for number, id := range map[any]string{1001: "1", " 1002 ": "2", "aB1": "31", "ñU-2": "32", "0077": "33"} {
			pointer++
			p.Expect("200", entrante, snapshot(pointer).With(body{member: number}))
			assert.Equal(t, id, stored(t, p, pointer, "idMembresia"), number)
		}
		for _, number := range []any{77, 12, 0, "01001", "áb1", "Nu-2", "_u-2", "ñ%", "1001' OR '1'='1", "1001\x00", "🌴"} {
			p.Expect("422 membresia_no_localizada", entrante, snapshot(99).With(body{member: number}))
		}
	})
}

func TestMasteryOfThePortalRaisesE6OnlyWithNoOpenMark(t *testing.T) {
	replicatest.Each(t, func(t *testing.T, p *portal) {
		const booking = replicatest.Booking(1)
		p.Book("Pendiente", 0, booking)
		p.Set(booking, "idReservacionPrivado = 7")
		for state, incidents := range map[string][]string{
			"Pendiente": nil, "Procesando": nil, "Replicado": {"E6 7 entrante"}, "Error": {"E6 7 entrante"},
		} {
			p.DB.Exec(t, "UPDATE rsv_replicacion SET replicacionEstado = ?", state)
			p.Expect("409 maestria_portal", entrante, snapshot(7))
			assert.Equal(t, incidents, p.NewIncidents(), state)
		}
	})
}

func TestAnUnknownPointerWaitsForTheMembersVerdict(t *testing.T) {
	replicatest.Each(t, func(t *testing.T, p *portal) {
		p.Expect("200", entrante, snapshot(99))
		p.Book("Pendiente", 0, 1)
		for i, c := range []struct {
			state    string
			attempts int
			member   string
			outcome  string
		}{
			{"Pendiente", 0, "1001", "200"},
			{"Pendiente", 1, "1001", "409 maestria_portal"},
			{"Procesando", 5, "1001", "409 maestria_portal"},
			{"Error", 1, "1001", "200"},
			{"Replicado", 1, "1001", "200"},
			{"Procesando", 1, "1002", "200"},
			{"Procesando", 4, "1001", "409 maestria_portal"},
		} {
			p.DB.Exec(t, "UPDATE rsv_replicacion SET replicacionEstado = ?, replicacionIntentos = ?", c.state, c.attempts)
			p.Expect(c.outcome, entrante, snapshot(1+i).With(body{member: c.member}))
		}
		p.Expect("409 maestria_portal", entrante, snapshot(50).With(body{room + "idTipoHabitacion": 9}))
		p.Expect("200", entrante, snapshot(99).Version(4))
		assert.Empty(t, p.NewIncidents())
	})
}

func TestAnObsoleteSnapshotRaisesE13OnlyIfItLooksLikeARestore(t *testing.T) {
	replicatest.Each(t, func(t *testing.T, p *portal) {
		applied, raised := snapshot(7).Version(5), []string{"E13 7 entrante"}
		p.Expect("200", entrante, applied)
		raises := func(sent body) []string {
			p.Expect("409 version_obsoleta", entrante, sent)
			return p.NewIncidents()
		}
		assert.Empty(t, raises(applied), "a plain retry")
		assert.Equal(t, raised, raises(applied.With(body{hash: replicatest.Hash(1)})), "one version with two contents")
		p.Clock.Advance(10 * time.Minute)
		assert.Empty(t, raises(applied.Version(4)), "a late message")
		p.Clock.Advance(time.Second)
		assert.Equal(t, raised, raises(applied.Version(4)), "too late to be one")
		assert.Empty(t, raises(applied.With(body{version: 4})), "the same content")
	})
}

func TestTheSameHashAdvancesOnlyTheVersion(t *testing.T) {
	replicatest.Each(t, func(t *testing.T, p *portal) {
		first := snapshot(7).Version(7)
		p.Expect("200", entrante, first)
		p.Clock.Advance(time.Minute)
		p.Expect("200 sin_cambios", entrante, first.With(body{version: 9, header + "reservacionEstado": "Cancelado"}))
		p.Expect("409 version_obsoleta", entrante, first.Version(8))
		assert.Equal(t, "9|Reservado|"+replicatest.Began, stored(t, p, 7, "reservacionVersionReplica, reservacionEstado, reservacionFechaReplica"))
	})
}

func TestAnEmptyHashIsNullAndNeverMatches(t *testing.T) {
	replicatest.Each(t, func(t *testing.T, p *portal) {
		p.Expect("200", entrante, snapshot(7).With(body{hash: ""}))
		p.Expect("200", entrante, snapshot(7).With(body{hash: "", version: 4, header + "reservacionEstado": "Cancelado"}))
		assert.Equal(t, "NULL|Cancelado", stored(t, p, 7, "reservacionHashReplica, reservacionEstado"))
	})
}

func TestEveryUnknownCatalogueIDIsNamedOnce(t *testing.T) {
	replicatest.Each(t, func(t *testing.T, p *portal) {
		odd := body{"idTipoHabitacion": 9, "paquetes.0.idPaquete": 1, "extras.1.idExtra": 12}
		reply := p.Expect("422 catalogo_desconocido", entrante, snapshot(7).Rooms(roomOf(1, 1), roomOf(2, 1, 2).With(odd), roomOf(3, 1, 2).With(odd)))
		assert.JSONEq(t, `{"idTipoHabitacion": [9], "idPaquete": [1], "idExtra": [12]}`, string(reply.Contexto))
	})
}

func TestIncidentsNameTheReservationAndEndWhenItApplies(t *testing.T) {
	replicatest.Each(t, func(t *testing.T, p *portal) {
		p.Expect("422 contrato", entrante, snapshot(7).With(body{extra + "idExtra": "x"}))
		assert.Contains(t, p.AwaitReport(t, incident.Malformed, "7").Message,
			"la reservación 7 (folio 70412) del sistema privado. La solicitud no cumple el contrato. habitaciones.0.extras.0.idExtra: Debe ser un entero")
		p.Expect("422 contrato", entrante, body{})
		p.AwaitReport(t, incident.Malformed, peer.Reservaciones)

		p.Expect("200", entrante, snapshot(7))
		p.AwaitClearance(t, incident.Malformed, "7")
	})
}

func TestTheRoutesDoNotExistWhileTheChannelIsOff(t *testing.T) {
	t.Parallel()
	p := replicatest.Start(t, dbtest.SQLite(t), map[string]string{"REPLICACION_INVERSA_HABILITADA": "false"})
	assert.Contains(t, p.Post(entrante, snapshot(7)).Outcome(), "does not serve this route")
	assert.Contains(t, p.Get("estado?ids=7").Outcome(), "does not serve this route")
	assert.Equal(t, "200", p.Get("pendientes").Outcome())
}
