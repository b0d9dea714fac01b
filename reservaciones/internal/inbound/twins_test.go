package inbound_test

import (
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/espejo-replica/espejo/internal/dbtest"
	"github.com/espejo-replica/espejo/internal/incident"
	"github.com/espejo-replica/espejo/reservaciones/internal/replicatest"
)

// unlinked stores the snapshot's stay as bookings that the front desk accepted without giving their ids.
func unlinked(p *portal, bookings ...replicatest.Booking) {
	p.Book("Replicado", 1, bookings...)
	for _, b := range bookings {
		p.Set(b, "reservacionEstado = 'Reservado'")
	}
}

func TestOnlyANewReservationBesideAConfirmedOneWithoutAPointerIsATwin(t *testing.T) {
	replicatest.Each(t, func(t *testing.T, p *portal) {
		for i, difference := range []string{
			"idMembresia = 2", "reservacionEstado = 'Cancelado'", "reservacionEstado = 'Pendiente'", "idReservacionPrivado = 99",
			"reservacionFechaLlegada = '2027-03-11'", "reservacionFechaSalida = '2027-03-16'",
		} {
			unlinked(p, replicatest.Booking(1+i))
			p.Set(replicatest.Booking(1+i), difference)
		}
		p.Expect("200", entrante, snapshot(7))
		unlinked(p, 50)
		p.Expect("200", entrante, snapshot(7).Version(4))
		assert.Empty(t, p.NewIncidents())

		p.Expect("200", entrante, snapshot(8))
		assert.Equal(t, []string{"E6 8 posible_gemela"}, p.NewIncidents())
		report := p.AwaitReport(t, incident.Contradiction, "8")
		assert.Contains(t, report.Message, "«espejo reservations link 250 8 --replace»")
		assert.Equal(t, map[string]string{"idReservacionPrivado": "8", "idReservacion": "251", "idReservacionGemela": "250", "membresiaNo": "1001"}, report.Context)
	})
}

func TestATwinThatWasHeldIsToldWhoeverAppliesIt(t *testing.T) {
	t.Parallel()
	dbtest.Each(t, func(t *testing.T, db *dbtest.Database) {
		p, channel := startChannel(t, replicatest.Seed(t, db))
		p.Expect("200", entrante, snapshot(6))
		unlinked(p, 1)
		for _, pointer := range []int{6, 7, 8, 9} {
			p.Expect("422 catalogo_desconocido", entrante, withGaps(pointer).Version(4).With(body{"habitaciones": filtered(roomOf(1).With(body{"idTipoHabitacion": 3}))}))
		}
		p.NewIncidents()
		p.DB.Exec(t, "UPDATE rsv_tipohabitacion SET idTipoHabitacion = 3 WHERE idTipoHabitacion = 2")
		p.Run(0, "held retry 7")
		p.Run(0, "held discard 9")
		for range 3 {
			require.NoError(t, channel.Watcher(channel.DB).Round(t.Context(), true))
		}
		assert.Equal(t, "4", stored(t, p, 6, "reservacionVersionReplica"))
		var twins []string
		for _, report := range p.Open(incident.Contradiction) {
			twins = append(twins, report.Subject+" "+report.Cause)
		}
		assert.Equal(t, []string{"7 posible_gemela", "8 posible_gemela"}, twins)
	})
}

func TestLookingForATwinStartsFromTheShorterIndex(t *testing.T) {
	t.Parallel()
	const many = 4096
	for name, c := range map[string]struct{ pointer, member string }{
		"many without a pointer": {"NULL", "1002"}, "a member with many": {"idReservacionPrivado + %d", "1001"},
	} {
		p, pool := startBare(t, replicatest.Seed(t, dbtest.MySQL(t)))
		p.Expect("200", entrante, snapshot(2))
		for rows := 1; rows < many; rows *= 2 {
			p.DB.Exec(t, `INSERT INTO rsv_reservacion (idMembresia, reservacionEstado, reservacionTipo, reservacionFechaLlegada, reservacionFechaSalida,
				reservacionImporte, reservacionNoHabitaciones, idReservacionPrivado) SELECT 1, 'Reservado', 'Socio', '2020-01-01', '2020-01-02', 0, 0, `+
				strings.ReplaceAll(c.pointer, "%d", strconv.Itoa(rows))+" FROM rsv_reservacion")
		}
		read := replicatest.RowsRead(t, pool, func() { require.Equal(t, "200", p.Post(entrante, snapshot(1).With(body{member: c.member})).Outcome()) })
		assert.Less(t, read, many/10, name)
	}
}
