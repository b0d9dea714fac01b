package outbox_test

import (
	"encoding/json"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/espejo-replica/espejo/internal/dbtest"
	"github.com/espejo-replica/espejo/reservaciones/internal/outbox"
	"github.com/espejo-replica/espejo/reservaciones/internal/replicatest"
)

func TestListShowsTheMarksThatAreOpenOrInError(t *testing.T) {
	replicatest.Each(t, func(t *testing.T, p *portal) {
		assert.JSONEq(t, "[]", p.Run(0, "outbox list --json"))
		assert.Equal(t, "No mark is open or in Error.\n", p.Run(0, "outbox list"))

		for i, state := range []string{"Procesando", "Pendiente", "Procesando", "Replicado", "SinCupo", "Descartado"} {
			p.Book(state, 1+i, booking(1+i))
		}
		p.Set(second, "idMembresia = 999")
		p.Expect("200", veredicto, first.Verdict("ERROR").With(body{"mensaje": "Sin\x1b[2J tarifa"}))
		p.DB.Exec(t, "UPDATE rsv_replicacion SET replicacionFechaAlta = "+p.DB.NowPlus(-5*time.Minute))

		var listed []outbox.Entry
		require.NoError(t, json.Unmarshal([]byte(p.Run(0, "outbox list --json")), &listed))
		for i := range listed {
			assert.InDelta(t, 330, listed[i].AgeSeconds, 31)
			listed[i].AgeSeconds = 0
		}
		assert.Equal(t, []outbox.Entry{
			{ID: 101, ReservationID: 201, State: "Error", Attempts: 1, MemberNumber: "1001", Message: "Sin\x1b[2J tarifa"},
			{ID: 102, ReservationID: 202, State: "Pendiente", Attempts: 2},
			{ID: 103, ReservationID: 203, State: "Procesando", Attempts: 3, MemberNumber: "1001"},
		}, listed)
		assert.Regexp(t, `\n101 +201 +1001 +Error +1 +\dm\d+s +"Sin\\x1b\[2J tarifa"\n`, p.Run(0, "outbox list"))
	})
}

func TestRetryQueuesAMarkInErrorUnlessItsBookingEnded(t *testing.T) {
	replicatest.Each(t, func(t *testing.T, p *portal) {
		p.Book("Error", 2, first, second)
		p.Set(second, "reservacionEstado = 'Cancelado'")
		for range 2 {
			assert.Equal(t, "Mark 101 is queued.\n", p.Run(0, "outbox retry 101"))
		}
		assert.Contains(t, p.Run(1, "outbox retry 102"), "discard mark 102 instead")
		assert.Equal(t, []string{"101#3"}, offered(t, p.Get("pendientes")))
	})
}

func TestRetryRefusesAMarkThatIsNotInError(t *testing.T) {
	replicatest.Each(t, func(t *testing.T, p *portal) {
		p.Book("Procesando", 1, first)
		assert.Contains(t, p.Run(1, "outbox retry 101"), "is with the front desk")
		p.Expect("200", veredicto, first.Verdict("OK"))
		assert.Contains(t, p.Run(1, "outbox retry 101"), "is closed as Replicado")
		assert.Contains(t, p.Run(1, "outbox retry 7"), "there is no mark 7")
		assert.Contains(t, p.Run(2, "outbox retry siete"), "is not an id")
	})
}

func TestDiscardCancelsTheBookingUnlessTheFrontDeskHasIt(t *testing.T) {
	replicatest.Each(t, func(t *testing.T, p *portal) {
		p.Book("Error", 1, first, second)
		p.Book("Pendiente", 0, 3)
		p.Book("Replicado", 1, 4)
		p.Set(second, "reservacionEstado = 'Reservado', reservacionMaestro = 'Privado'")
		for range 2 {
			assert.Equal(t, "Mark 101 is discarded, and reservation 201 is Cancelado.\n", p.Run(0, "outbox discard 101"))
		}
		p.Run(0, "outbox discard 102")
		p.Run(0, "outbox discard 103")
		assert.Contains(t, p.Run(1, "outbox discard 104"), "is closed as Replicado")
		assert.Equal(t,
			[]string{"Descartado|Cancelado|Portal|NULL", "Descartado|Reservado|Privado|NULL", "Descartado|Cancelado|Portal|NULL", "Replicado|Pendiente|Portal|NULL"},
			[]string{p.Standing(1), p.Standing(2), p.Standing(3), p.Standing(4)})
		assert.Empty(t, offered(t, p.Get("pendientes")))
	})
}

func TestAMarkWhoseReservationIsGoneCanBeDiscarded(t *testing.T) {
	t.Parallel()
	p := replicatest.Start(t, replicatest.Seed(t, dbtest.MySQL(t)), nil)
	p.Book("Pendiente", 0, first)
	p.DB.Script(t, "SET foreign_key_checks = 0; DELETE FROM rsv_reservacion")
	assert.Empty(t, offered(t, p.Get("pendientes")))
	p.Expect("422 replicacion_desconocida", veredicto, first.Verdict("OK"))
	assert.Contains(t, p.Run(1, "outbox retry 101"), "reservation 201 no longer exists")
	assert.Contains(t, p.Run(0, "outbox discard 101"), "no longer exists")
	assert.JSONEq(t, "[]", p.Run(0, "outbox list --json"))
}
