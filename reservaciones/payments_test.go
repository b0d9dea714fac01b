package reservaciones_test

import (
	"crypto/rand"
	"encoding/json"
	"fmt"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/espejo-replica/espejo/internal/dbtest"
	"github.com/espejo-replica/espejo/internal/envelope"
	"github.com/espejo-replica/espejo/internal/incident"
	"github.com/espejo-replica/espejo/internal/peer"
)

var onHold = paidOnline.with(doc{"apartarMinutos": 15})

// report says something of a reference of the booking's own, under a new key.
func (c *club) report(id int, reference, amount, state string) reply {
	return c.call(fmt.Sprint("reservaciones/", id, "/pago"), rand.Text(), doc{"referencia": fmt.Sprint(reference, "-", id), "importe": amount, "estado": state})
}

// accounts gives "id motivo" for each booking that a payments command lists.
func (c *club) accounts(command string) (lines []string) {
	c.t.Helper()
	code, output := runAt(c.t, c.db, c.clock, "", "payments", command, "--json")
	require.Zero(c.t, code, output)
	var listed []struct {
		IDReservacion int
		Motivo        string
	}
	require.NoError(c.t, json.Unmarshal([]byte(output), &listed))
	for _, each := range listed {
		lines = append(lines, fmt.Sprint(each.IDReservacion, " ", each.Motivo))
	}
	return lines
}

func (c *club) settle(id int, flags ...string) {
	c.t.Helper()
	code, output := runAt(c.t, c.db, c.clock, "", append([]string{"payments", "settle", fmt.Sprint(id), "--reason", "hablado con el socio"}, flags...)...)
	require.Zero(c.t, code, output)
}

// reviews gives "subject cause" for each open E7.
func (c *club) reviews() (open []string) {
	for _, report := range c.Open(incident.NeedsPerson) {
		open = append(open, report.Subject+" "+report.Cause)
	}
	return open
}

func (c *club) awaitStanding(id int, want string) {
	c.t.Helper()
	require.EventuallyWithT(c.t, func(t *assert.CollectT) { assert.Equal(t, want, c.read(id).standing()) }, patience, pause)
}

// story gives "tipo|actor" for each entry of a reservation's history.
func (c *club) story(id int) []string {
	return c.db.Rows(c.t, "SELECT tipo, actor FROM espejo_historial WHERE idReservacion = ? ORDER BY id", id)
}

func TestTheFrontDeskGetsAHoldOnlyOnceItIsPaid(t *testing.T) {
	eachClub(t, func(t *testing.T, c *club) {
		for _, bad := range []doc{order().with(doc{"apartarMinutos": 15}), onHold.with(doc{"apartarMinutos": 0}), onHold.with(doc{"apartarMinutos": 121})} {
			assert.Contains(t, c.refuses(envelope.ErrInvalid, func() reply { return c.book(bad) }).badFields(), "apartarMinutos")
		}
		held := c.ok(c.with(peer.Caller{Name: "web"}).book(onHold)).Datos
		id, cancelled := held.IDReservacion, c.booked(onHold)
		assert.Equal(t, new("2027-12-20T21:15:00-06:00"), held.ApartadaHasta)
		assert.Equal(t, []any{1, []string{"1 ", "2 "}}, []any{c.free("2027-12-30", "2028-01-02")[1], c.accounts("holds")})

		c.handOut()
		assert.Equal(t, "GUARDADO/PENDIENTE Cancelado", c.ok(c.cancel(cancelled)).standing())
		assert.Equal(t, "GUARDADO/INCIERTO Pendiente", c.report(id, "ch_1", total, "INCIERTO").standing())
		assert.Equal(t, "GUARDADO/INCIERTO Pendiente", c.report(id, "ch_2", "1.00", "RECHAZADO").standing())
		assert.Equal(t, "GUARDADO/PENDIENTE Pendiente", c.report(id, "ch_1", "0", "RECHAZADO").standing())
		assert.Zero(t, count(t, c.db, "rsv_replicacion"))

		paid := c.ok(c.report(id, "ch_2", total, "CONFIRMADO")).Datos
		assert.Equal(t, []any{total, (*string)(nil), "Pendiente|Pendiente"}, []any{paid.Pagado, paid.ApartadaHasta, c.states(id)})
		assert.Equal(t, []string{"ch_1-1|INCIERTO", "ch_2-1|RECHAZADO", "ch_1-1|RECHAZADO", "ch_2-1|CONFIRMADO"}, c.db.Rows(t, "SELECT referencia, estado FROM espejo_pagos ORDER BY idPago"))
		const byID = "|sitio"
		assert.Equal(t, []string{"vendida|web", "pago" + byID, "pago" + byID, "pago" + byID, "pago" + byID}, c.story(id))
		assert.Equal(t, []string{"vendida" + byID, "cancelada" + byID}, c.story(cancelled))
		assert.Empty(t, c.accounts("holds"))
		assert.Zero(t, c.Raised(incident.NeedsPerson)+c.Raised(incident.LatePayment))
	})
}

func TestAtItsDeadlineAHoldExpiresUnlessItsPaymentIsInDoubt(t *testing.T) {
	dbtest.Slow(t)
	eachClub(t, func(t *testing.T, c *club) {
		suite := onHold.with(doc{"habitaciones": []doc{room(doc{"idTipoHabitacion": 2})}})
		uncertain, wrong, refunded, abandoned := c.booked(suite), c.booked(suite), c.booked(suite), c.booked(onHold)
		later := c.booked(suite.with(doc{"apartarMinutos": 16}))
		c.ok(c.report(uncertain, "ch_1", "6000", "INCIERTO"))
		c.report(wrong, "ch_2", "5999", "CONFIRMADO")
		c.report(refunded, "ch_3", "1", "CONFIRMADO")

		c.clock.Advance(15 * time.Minute)
		c.awaitStanding(abandoned, "GUARDADO/PENDIENTE Cancelado")
		assert.Equal(t, []any{true, 3}, []any{c.read(abandoned).Datos.Vencida, c.free("2027-12-30", "2028-01-02")[1]})
		assert.Equal(t, []string{"vendida|sitio", "vencida|espejo"}, c.story(abandoned))
		assert.Equal(t, []string{"apartado 1 apartado_sin_resolver", "apartado 2 PAGO_NO_VERIFICADO", "apartado 3 PAGO_NO_VERIFICADO"}, c.reviews())
		assert.Equal(t, "GUARDADO/INCIERTO Pendiente!", c.read(uncertain).standing())

		c.ok(c.report(uncertain, "ch_1", "6000", "RECHAZADO"))
		c.settle(refunded, "--unpaid")
		c.settle(wrong)
		c.awaitStanding(uncertain, "GUARDADO/PENDIENTE Cancelado")
		c.awaitStanding(refunded, "GUARDADO/PENDIENTE Cancelado")
		assert.Equal(t, []string{"GUARDADO/CONFIRMADO Pendiente", "5999.00", "Pendiente|Pendiente"},
			[]string{c.read(wrong).standing(), c.read(wrong).Datos.Pagado, c.states(wrong)})
		assert.Equal(t, "GUARDADO/PENDIENTE Pendiente", c.read(later).standing())
		assert.Equal(t, 1, count(t, c.db, "rsv_replicacion"))
	})
}

func TestAPaymentThatRacesTheDeadlineEndsOneWay(t *testing.T) {
	eachClub(t, func(t *testing.T, c *club) {
		const holds = 8
		for range holds {
			c.booked(onHold.with(doc{"habitaciones": []doc{room(doc{"idTipoHabitacion": 2})}}))
		}
		c.clock.Advance(15 * time.Minute)
		require.Eventually(t, func() bool { return c.read(1).Datos.Vencida }, patience, time.Millisecond) // the sweep has begun
		for i, r := range atOnce(holds, func(i int) reply { return c.report(i+1, "ch_1", "6000", "CONFIRMADO") }) {
			stored := c.db.Row(t, `SELECT reservacionEstado, estado, (SELECT COUNT(*) FROM rsv_replicacion k WHERE k.idReservacion = r.idReservacion)
				FROM rsv_reservacion r JOIN espejo_pagos p ON p.idReservacion = r.idReservacion WHERE r.idReservacion = ?`, i+1)
			if r.Error.Code == "" {
				assert.Equal(t, "Pendiente|CONFIRMADO|1", stored)
				continue
			}
			require.ErrorIs(t, r.Error, envelope.ErrStateChanged)
			assert.Equal(t, "Cancelado|CONFIRMADO|0", stored)
			assert.Contains(t, c.AwaitReport(t, incident.NeedsPerson, fmt.Sprint("apartado ", i+1)).Message, "Fue vencida, y el club tiene 6000.00 por devolver")
		}
	})
}

func TestAPaidBookingWhoseTotalChangesIsInReviewUntilThatIsSettled(t *testing.T) {
	dbtest.Slow(t)
	eachClub(t, func(t *testing.T, c *club) {
		raised, lowered, restored := c.booked(paidOnline), c.booked(paidOnline), c.booked(paidOnline)
		retotal := func(id int, amount string) {
			c.db.Exec(t, "UPDATE rsv_reservacion SET reservacionImporte = ? WHERE idReservacion = ?", amount, id)
		}
		for id, amount := range map[int]string{raised: "4000", lowered: "3000", restored: "3100.56"} {
			c.ok(c.report(id, "ch_1", total, "CONFIRMADO"))
			c.verdict(id, "OK")
			retotal(id, amount)
			assert.Equal(t, []string{"GUARDADO/EN_REVISION Reservado!", total}, []string{c.read(id).standing(), c.read(id).Datos.Pagado})
		}
		for id := 1; id <= 3; id++ {
			assert.Equal(t, "total_cambiado", c.AwaitReport(t, incident.NeedsPerson, c.markOf(id)).Cause)
		}
		assert.Equal(t, []string{"1 total_cambiado", "2 total_cambiado", "3 total_cambiado"}, c.accounts("list"))

		assert.Contains(t, c.report(raised, "ch_2", "4000", "CONFIRMADO").Error.Message, "faltan 899.45")
		assert.Equal(t, "4000.00", c.ok(c.report(raised, "ch_2", "899.45", "CONFIRMADO")).Datos.Pagado)
		c.settle(lowered)
		retotal(restored, total)
		for id := 1; id <= 3; id++ {
			assert.Equal(t, "CONFIRMADO/CONFIRMADO Reservado", c.read(id).standing())
		}
		assert.Empty(t, c.reviews())
		assert.Empty(t, c.accounts("list"))
		assert.Regexp(t, "^operador", c.story(lowered)[len(c.story(lowered))-1])

		for want, args := range map[string][]string{"nothing about": {"2", "--reason", "x"}, "no booking": {"9", "--reason", "x"}, "--reason": {"2"}} {
			code, output := run(t, c.db, "", append([]string{"payments", "settle"}, args...)...)
			assert.NotZero(t, code)
			assert.Contains(t, output, want)
		}
	})
}

func TestAnOnlineBookingThatIsUnpaidForADayIsReported(t *testing.T) {
	eachClub(t, func(t *testing.T, c *club) {
		c.booked(order())
		c.ok(c.cancel(c.booked(paidOnline)))
		c.ok(c.report(c.booked(paidOnline), "ch_1", total, "CONFIRMADO"))
		unpaid := c.booked(paidOnline)
		c.clock.Advance(time.Second)
		c.booked(paidOnline.with(doc{"habitaciones": []doc{room(doc{"idTipoHabitacion": 2})}}))
		c.clock.Advance(24*time.Hour - time.Second)
		assert.Equal(t, "sin_pago", c.AwaitReport(t, incident.NeedsPerson, c.markOf(unpaid)).Cause)
		require.Eventually(t, func() bool { return count(t, c.db, "espejo_seguimiento WHERE revisarEn IS NOT NULL") == 1 }, patience, pause)
		assert.Equal(t, []string{"4 sin_pago"}, c.reviews())
		assert.Equal(t, []any{"GUARDADO/PENDIENTE Pendiente!", []string{"4 sin_pago"}}, []any{c.read(unpaid).standing(), c.accounts("list")})
	})
}

func TestAHoldInDoubtExpiresThreeDaysLate(t *testing.T) {
	eachClub(t, func(t *testing.T, c *club) {
		short, marker := c.booked(onHold), c.booked(onHold)
		c.report(short, "ch_1", "600", "CONFIRMADO")
		c.clock.Advance(72*time.Hour + 15*time.Minute - time.Second)
		c.awaitStanding(marker, "GUARDADO/PENDIENTE Cancelado")
		assert.Equal(t, "GUARDADO/EN_REVISION Pendiente!", c.read(short).standing())
		c.clock.Advance(time.Second)
		c.awaitStanding(short, "GUARDADO/EN_REVISION Cancelado!")
		assert.Equal(t, []string{"apartado 1 pagada_vencida"}, c.reviews())
	})
}

func TestNoHoldExpiresInTheMinuteAfterAStart(t *testing.T) {
	eachClub(t, func(t *testing.T, c *club) {
		paidInTime, abandoned := c.booked(onHold), c.booked(onHold)
		require.NoError(t, c.Stop())
		c.db.Exec(t, "UPDATE espejo_seguimiento SET plazo = '2027-12-20 00:00:00', revisarEn = '2027-12-20 00:00:00'")

		c = start(t, c.db, nil)
		c.clock.Advance(59 * time.Second)
		visited := c.db.Row(t, "SELECT MAX(cambios) FROM espejo_seguimiento")
		require.Eventually(t, func() bool { return count(t, c.db, "espejo_seguimiento WHERE cambios > 1 + "+visited) == 2 }, patience, pause)
		assert.Equal(t, "GUARDADO/CONFIRMADO Pendiente", c.report(paidInTime, "ch_1", total, "CONFIRMADO").standing())
		c.clock.Advance(time.Second)
		c.awaitStanding(abandoned, "GUARDADO/PENDIENTE Cancelado")
	})
}

func TestAMemberHoldsAtMostFortyRoomsUnpaid(t *testing.T) {
	eachClub(t, func(t *testing.T, c *club) {
		c.db.Exec(t, "UPDATE rsv_tipohabitacion SET tipoHabitacionCantidad = 200")
		suites := func(rooms int) doc {
			return onHold.with(doc{"habitaciones": []doc{room(doc{"idTipoHabitacion": 2, "cantidad": rooms})}})
		}
		var sold []int
		for _, r := range atOnce(4, func(int) reply { return c.book(suites(20)) }) {
			if r.Error.Code == "" {
				sold = append(sold, r.Datos.IDReservacion)
			}
		}
		require.Len(t, sold, 2)
		c.refuses(envelope.ErrNotAllowed, func() reply { return c.book(onHold) })
		assert.Equal(t, []string{"membresía 1001 SOLICITUD_NO_PERMITIDA"}, c.reviews())
		c.booked(suites(20).with(doc{"membresiaNo": "1002"}))
		c.ok(c.report(sold[0], "ch_1", "120000", "CONFIRMADO"))
		c.booked(suites(20))
	})
}
