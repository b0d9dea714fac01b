package reservaciones_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/espejo-replica/espejo/internal/envelope"
	"github.com/espejo-replica/espejo/internal/incident"
)

var paidOnline = order().with(doc{"pagoEnLinea": true})

func (c *club) states(id int) string {
	return c.db.Row(c.t, "SELECT reservacionEstado, replicacionEstado FROM rsv_reservacion JOIN rsv_replicacion USING (idReservacion) WHERE idReservacion = ?", id)
}

func TestABookingThatTheFrontDeskHasNotSeenIsCancelledOnce(t *testing.T) {
	eachClub(t, func(t *testing.T, c *club) {
		id := c.booked(order(room(doc{"cantidad": 3})))
		for _, repeat := range []bool{false, true} {
			r := c.ok(c.cancel(id))
			assert.Equal(t, []any{"GUARDADO Cancelado", repeat}, []any{r.standing(), r.Datos.Duplicado})
		}
		assert.Equal(t, "Cancelado|Descartado", c.states(id))
		assert.Equal(t, 3, c.free("2027-12-30", "2028-01-02")[1])
	})
}

func TestABookingThatWasHandedOutIsNotCancelled(t *testing.T) {
	eachClub(t, func(t *testing.T, c *club) {
		id := c.booked(order())
		c.handOut()
		assert.Equal(t, id, c.refuses(envelope.ErrStateChanged, func() reply { return c.cancel(id) }).Error.Booking)
		c.db.Exec(t, "UPDATE rsv_replicacion SET replicacionEstado = 'Pendiente' WHERE idReservacion = ?", id) // requeued
		c.refuses(envelope.ErrStateChanged, func() reply { return c.cancel(id) })
	})
}

func TestABookingThatTheFrontDeskAnsweredIsNotCancelled(t *testing.T) {
	eachClub(t, func(t *testing.T, c *club) {
		accepted, rejected := c.booked(order()), c.booked(order())
		c.handOut()
		c.verdict(accepted, "OK")
		c.verdict(rejected, "SIN_CUPO")
		assert.Equal(t, "CONFIRMADO", c.refuses(envelope.ErrForbidden, func() reply { return c.cancel(accepted) }).Progreso.Principal)
		c.refuses(envelope.ErrForbidden, func() reply { return c.cancel(rejected) })
		assert.Equal(t, 2, c.free("2027-12-30", "2028-01-02")[1])
	})
}

func TestCancellingABookingThatFailedClearsItsIncident(t *testing.T) {
	eachClub(t, func(t *testing.T, c *club) {
		id := c.booked(order())
		c.handOut()
		c.verdict(id, "ERROR")
		assert.Equal(t, "GUARDADO Pendiente!", c.read(id).standing())
		assert.Equal(t, "GUARDADO Cancelado", c.ok(c.cancel(id)).standing())
		assert.Equal(t, "Cancelado|Descartado", c.states(id))
		c.AwaitClearance(t, incident.ErrorVerdict, c.markOf(id))
	})
}

func TestABookingIsEitherCancelledOrHandedOut(t *testing.T) {
	eachClub(t, func(t *testing.T, c *club) {
		for range 25 {
			id := c.booked(order(room(doc{"idTipoHabitacion": 2})))
			race := atOnce(2, func(i int) reply {
				if i == 0 {
					return c.cancel(id)
				}
				return c.call("/reservaciones/replicacion/pendientes", "", nil)
			})
			if len(c.ok(race[1]).Data.Items) == 0 {
				c.ok(race[0])
				require.Equal(t, "Cancelado|Descartado", c.states(id))
			} else {
				require.ErrorIs(t, race[0].Error, envelope.ErrStateChanged)
				require.Equal(t, "Pendiente|Procesando", c.states(id))
				c.verdict(id, "OK")
			}
		}
	})
}

func TestAnIntegrationSeesOnlyItsOwnBookings(t *testing.T) {
	eachClub(t, func(t *testing.T, c *club) {
		own := c.booked(paidOnline)
		c.phpSale(1, 1, "2028-03-01", "2028-03-02", "Pendiente", "Activo")
		for caller, id := range map[*club]int{c.as("SITIO"): own, c: own + 1, c.as("sitio"): 1 << 40} {
			c.refuses(envelope.ErrNoBooking, func() reply { return caller.read(id) })
			c.refuses(envelope.ErrNoBooking, func() reply { return caller.cancel(id) })
			c.refuses(envelope.ErrNoBooking, func() reply { return caller.pay(id, "llave-uno", total, "CONFIRMADO") })
		}
	})
}

func TestABookingPaidOnlineIsConfirmedOnceAcceptedAndPaid(t *testing.T) {
	eachClub(t, func(t *testing.T, c *club) {
		id := c.booked(paidOnline)
		assert.Equal(t, "GUARDADO/PENDIENTE Pendiente", c.read(id).standing())
		assert.Equal(t, "GUARDADO/INCIERTO Pendiente", c.pay(id, "llave-1", total, "INCIERTO").standing())
		c.verdict(id, "OK")
		assert.Equal(t, "GUARDADO/INCIERTO Reservado", c.read(id).standing())
		for _, repeat := range []bool{false, true} {
			r := c.pay(id, "llave-2", total, "CONFIRMADO")
			assert.Equal(t, []any{"CONFIRMADO/CONFIRMADO Reservado", repeat}, []any{r.standing(), r.Datos.Duplicado})
		}
		late := c.call("reservaciones/1/pago", "llave-3", doc{"referencia": "ch_llave-2", "importe": total, "estado": "INCIERTO"})
		require.ErrorIs(t, late.Error, envelope.ErrForbidden)
		assert.Equal(t, "CONFIRMADO/CONFIRMADO Reservado", c.read(id).standing())
		assert.Zero(t, c.Raised(incident.NeedsPerson))
		assert.Regexp(t, "folio 70001, membresía 1001. .*ch_llave-2, de 3100.55", c.AwaitReport(t, incident.LatePayment, c.markOf(id)).Message)
		assert.Equal(t, 1, c.Raised(incident.LatePayment))
	})
}

func TestAPaymentOfAnotherAmountStaysInReviewUntilTheRestIsPaid(t *testing.T) {
	eachClub(t, func(t *testing.T, c *club) {
		id := c.booked(paidOnline)
		c.verdict(id, "OK")
		wrong := c.pay(id, "llave-1", "3100.54", "CONFIRMADO")
		require.ErrorIs(t, wrong.Error, envelope.ErrWrongPayment)
		assert.Equal(t, "GUARDADO/EN_REVISION !", wrong.standing())
		assert.Regexp(t, "^Reservación 1 del portal, folio 70001, membresía 1001. .*3100.54 de 3100.55.*ch_llave-1",
			c.AwaitReport(t, incident.NeedsPerson, c.markOf(id)).Message)
		assert.Equal(t, 1, c.Raised(incident.NeedsPerson))

		assert.Equal(t, "GUARDADO/EN_REVISION Reservado!", c.pay(id, "llave-2", "0.01", "INCIERTO").standing())
		assert.Equal(t, "CONFIRMADO/CONFIRMADO Reservado", c.pay(id, "llave-3", "0.01", "CONFIRMADO").standing())
		assert.Equal(t, 3, count(t, c.db, "espejo_pagos"))
	})
}

func TestAPaymentThatABookingDoesNotTakeIsRecordedOnceAndReported(t *testing.T) {
	eachClub(t, func(t *testing.T, c *club) {
		bad := c.refuses(envelope.ErrInvalid, func() reply {
			return c.call("reservaciones/1/pago", "llave-uno", doc{"importe": "3,100.55", "estado": "OK"})
		})
		assert.Len(t, bad.badFields(), 3)
		atDesk, cancelled, rejected := c.booked(order()), c.booked(paidOnline), c.booked(paidOnline)
		c.ok(c.cancel(cancelled))
		c.verdict(rejected, "SIN_CUPO")
		paid := c.booked(paidOnline)
		c.ok(c.pay(paid, "llave-primera", total, "CONFIRMADO"))
		for id, want := range map[int]envelope.Error{
			atDesk: envelope.ErrForbidden, paid: envelope.ErrForbidden, cancelled: envelope.ErrStateChanged, rejected: envelope.ErrStateChanged,
		} {
			key := "llave-" + c.markOf(id)
			first := c.pay(id, key, total, "CONFIRMADO")
			require.ErrorIs(t, first.Error, want)
			assert.Contains(t, c.AwaitReport(t, incident.NeedsPerson, c.markOf(id)).Message, "ch_"+key+", de 3100.55")
			assert.Equal(t, first.Body, c.pay(id, key, total, "CONFIRMADO").Body)
			require.ErrorIs(t, c.report(id, "ch_declinado", "1", "RECHAZADO").Error, want)
			assert.Equal(t, []string{"CONFIRMADO", "RECHAZADO"}, c.db.Rows(t, "SELECT estado FROM espejo_pagos WHERE idReservacion = ? AND respuesta <> '' ORDER BY 1", id))
			assert.Equal(t, total, c.read(id).Datos.PorDevolver)
		}
		assert.Equal(t, 4, c.Raised(incident.NeedsPerson))
		assert.Equal(t, []string{"1 pago_no_aplicado", "2 por_devolver", "3 por_devolver", "4 pago_no_aplicado"}, c.accounts("list"))
	})
}

func TestOfSimultaneousPaymentsOneIsAccepted(t *testing.T) {
	eachClub(t, func(t *testing.T, c *club) {
		id, codes := c.booked(paidOnline), map[string]int{}
		for _, r := range atOnce(10, func(i int) reply { return c.pay(id, "llave-"+string(rune('a'+i)), total, "CONFIRMADO") }) {
			codes[r.Error.Code]++
		}
		assert.Equal(t, map[string]int{"": 1, "OPERACION_NO_PERMITIDA": 9}, codes)
		assert.Equal(t, []any{10, "27904.95"}, []any{count(t, c.db, "espejo_pagos"), c.read(id).Datos.PorDevolver})
	})
}

func TestAPaidBookingThatEndsIsReportedWhoeverEndsIt(t *testing.T) {
	eachClub(t, func(t *testing.T, c *club) {
		other, suite := start(t, c.db, nil), paidOnline.with(doc{"habitaciones": []doc{room(doc{"idTipoHabitacion": 2})}})
		unpaid := c.booked(suite)
		c.ok(c.cancel(unpaid))
		for _, end := range []func(id int){
			func(id int) { c.ok(c.cancel(id)) },
			func(id int) { c.verdict(id, "SIN_CUPO") },
			func(id int) {
				c.db.Exec(t, "UPDATE rsv_reservacion SET reservacionEstado = 'Cancelado' WHERE idReservacion = ?", id)
			},
			func(int) {},
		} {
			id := c.booked(suite)
			c.ok(c.pay(id, "llave-"+c.markOf(id), "6000", "CONFIRMADO"))
			end(id)
		}
		require.Eventually(t, func() bool { return len(c.reviews()) == 3 }, patience, pause)
		for _, each := range []*club{c, other} {
			assert.Equal(t, []string{"2 pagada_cancelada", "3 pagada_rechazada", "4 pagada_cancelada"}, each.reviews())
		}
	})
}
