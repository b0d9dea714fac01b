package inbound_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/espejo-replica/espejo/internal/dbtest"
	"github.com/espejo-replica/espejo/reservaciones/internal/replicatest"
)

func TestHandoverPassesWhatWasAcceptedWhileTheChannelWasOff(t *testing.T) {
	replicatest.Each(t, func(t *testing.T, p *portal) {
		const accepted, noPointer, purged, waiting, failed, full replicatest.Booking = 1, 2, 3, 4, 5, 6
		off := replicatest.Start(t, p.DB, map[string]string{"REPLICACION_INVERSA_HABILITADA": "false"})
		p.Book("Procesando", 1, accepted, noPointer, purged, waiting)
		p.Book("Error", 1, failed)
		p.Book("SinCupo", 1, full)
		off.Expect("200", "veredicto", accepted.Verdict("OK"))
		off.Expect("200", "veredicto", noPointer.Verdict("OK").With(body{"idReservacionRemoto": absent}))
		p.DB.Exec(t, "DELETE FROM rsv_replicacion WHERE idReplicacion = ?", purged.Mark())
		p.DB.Exec(t, "UPDATE rsv_reservacion SET idReservacionPrivado = idReservacion WHERE idReservacion >= ?", purged.ID())
		p.Expect("409 maestria_portal", entrante, snapshot(accepted.Pointer()))

		before := p.Dump()
		assert.JSONEq(t, `{"traspasadas": 2, "sinPuntero": [202]}`, p.Run(1, "reservations handover --dry-run --json"))
		assert.Contains(t, p.Run(1, "reservations handover --dry-run"), "that would be passed to the front desk: 2")
		assert.Equal(t, before, p.Dump())

		assert.Contains(t, p.Run(1, "reservations handover"), "idReservacion 202")
		assert.Equal(t, []string{"201", "203"}, p.DB.Rows(t, "SELECT idReservacion FROM rsv_reservacion WHERE reservacionMaestro = 'Privado' ORDER BY 1"))
		p.Expect("200", entrante, snapshot(accepted.Pointer()))

		p.Set(noPointer, "idReservacionPrivado = 8")
		assert.JSONEq(t, `{"traspasadas": 1, "sinPuntero": []}`, p.Run(0, "reservations handover --json"))
	})
}

func TestRewindLetsARestoredSystemSendEverythingAgain(t *testing.T) {
	replicatest.Each(t, func(t *testing.T, p *portal) {
		p.Expect("200", entrante, snapshot(7).Version(9))
		p.Book("Replicado", 1, 1)
		p.Set(1, "idReservacionPrivado = 8, reservacionVersionReplica = 2")
		rows := make([]string, 1500) // more than one batch
		for i := range rows {
			rows[i] = fmt.Sprintf("(1, 'Reservado', 'Socio', '2027-03-12', '2027-03-15', 0, 0, %d, 'Privado', 2)", 1000+i)
		}
		p.DB.Exec(t, `INSERT INTO rsv_reservacion (idMembresia, reservacionEstado, reservacionTipo, reservacionFechaLlegada, reservacionFechaSalida,
			reservacionImporte, reservacionNoHabitaciones, idReservacionPrivado, reservacionMaestro, reservacionVersionReplica) VALUES `+strings.Join(rows, ","))

		assert.JSONEq(t, `{"rebobinadas": 1501}`, p.Run(0, "reservations rewind --dry-run --json"))
		assert.Equal(t, "409 version_obsoleta", p.Post(entrante, snapshot(7)).Outcome())
		assert.Equal(t, "Reservations rewound: 1501\n", p.Run(0, "reservations rewind"))
		assert.Equal(t, "8", p.DB.Row(t, "SELECT idReservacionPrivado FROM rsv_reservacion WHERE reservacionVersionReplica > 0 OR reservacionHashReplica IS NOT NULL"))
		assert.JSONEq(t, `{"rebobinadas": 0}`, p.Run(0, "reservations rewind --json"))
		assert.Equal(t, "200", p.Post(entrante, snapshot(7).Version(9).With(body{version: 1})).Outcome())
	})
}

func TestMoveAnswersE2(t *testing.T) {
	replicatest.Each(t, func(t *testing.T, p *portal) {
		p.Expect("200", entrante, snapshot(7))
		moved := snapshot(7).Version(4).With(body{member: "1002"})
		p.Expect("422 membresia_distinta", entrante, moved)
		assert.Contains(t, p.Run(1, "reservations move 7 9999"), `no member with the number "9999"`)
		assert.Contains(t, p.Run(0, "reservations move 7 1002"), "Reservation 7 (portal id 1) now belongs to member 1002")
		p.Expect("200", entrante, moved)
		assert.Equal(t, "2", stored(t, p, 7, "idMembresia"))
	})
}

func TestUnlinkFreesAnIDThatWasReused(t *testing.T) {
	replicatest.Each(t, func(t *testing.T, p *portal) {
		p.Expect("200", entrante, snapshot(7))
		assert.Contains(t, p.Run(0, "reservations unlink 7"), "its reservation 1")
		p.Expect("200", entrante, snapshot(7).Version(1).With(body{member: "1003"}))
		assert.Equal(t, []string{"1|Reservado|NULL|Portal|0", "3|Reservado|7|Privado|1"}, p.DB.Rows(t,
			"SELECT idMembresia, reservacionEstado, idReservacionPrivado, reservacionMaestro, reservacionVersionReplica FROM rsv_reservacion ORDER BY 1"))
	})
}

func TestCommandsNameWhatIsWrongWithAnID(t *testing.T) {
	t.Parallel()
	p := replicatest.Start(t, dbtest.SQLite(t), nil)
	assert.Contains(t, p.Run(1, "reservations unlink 7"), "no reservation has the private id 7")
	assert.Contains(t, p.Run(1, "reservations move 7 1001"), "no reservation has the private id 7")
	assert.Contains(t, p.Run(2, "reservations move 7"), "accepts 2 arg(s)")
	for _, id := range []string{"0", "x", "2147483648"} {
		assert.Contains(t, p.Run(2, "reservations unlink "+id), "is not an id")
	}
}
