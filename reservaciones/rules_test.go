package reservaciones_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/espejo-replica/espejo/internal/envelope"
	"github.com/espejo-replica/espejo/internal/incident"
	"github.com/espejo-replica/espejo/internal/peer"
)

func (c *club) command(code int, line string) string {
	c.t.Helper()
	got, output := runAt(c.t, c.db, c.clock, "", strings.Fields(line)...)
	require.Equal(c.t, code, got, output)
	return output
}

// The sample order has the nights of Thursday 2027-12-30 to Saturday 2028-01-01.
func TestEachRuleBindsAStayThatHasOneOfItsNights(t *testing.T) {
	eachClub(t, func(t *testing.T, c *club) {
		for i, each := range []struct{ rule, code string }{
			{"--closed --from 2028-01-01", "CERRADO"}, {"--closed --from 2028-01-02", ""}, {"--closed --to 2027-12-30", "CERRADO"},
			{"--closed --weekdays sáb", "CERRADO"}, {"--closed --weekdays sun,mon", ""}, {"--closed --room-type 2", ""},
			{"--min-nights 4 --from 2027-12-31 --to 2027-12-31", "ESTANCIA_MINIMA"}, {"--min-nights 3 --max-nights 3", ""},
			{"--max-nights 2", "ESTANCIA_MAXIMA"}, {"--max-guests 1", "OCUPACION_MAXIMA"}, {"--max-guests 2", ""},
			{"--opens-days 0", "FUERA_DE_PLAZO"}, {"--opens-days 9999", ""},
		} {
			c.command(0, "rules add "+each.rule)
			if each.code == "" {
				c.ok(c.quote(order()))
			} else {
				refused := c.refuses(envelope.ErrNotAllowed, func() reply { return c.book(order()) })
				require.Len(t, refused.Error.Fields, 1, each.rule)
				assert.Equal(t, each.code, refused.Error.Fields[0].Code, each.rule)
				assert.Equal(t, refused.Error.Fields, c.quote(order()).Error.Fields, each.rule)
			}
			c.command(0, fmt.Sprint("rules remove ", i+1))
		}
		assert.Equal(t, "There are no rules.\n", c.command(0, "rules list"))
		assert.Equal(t, 26, strings.Count(c.command(0, "rules list --all"), "operador"))
		for _, bad := range []string{"", "--closed --from 24/12/2027", "--keep 0", "--min-nights 61", "--closed --weekdays x", "--closed --from 2028-01-02 --to 2028-01-01"} {
			c.command(2, "rules add "+bad)
		}
		c.command(1, "rules add --closed --room-type 99")
		c.command(1, "rules remove 1")
	})
}

func TestReadsShowTheStrictestRule(t *testing.T) {
	eachClub(t, func(t *testing.T, c *club) {
		stock := c.free("2027-12-30", "2027-12-31")[1]
		for _, rule := range []string{"--keep 1 --min-nights 2 --max-guests 4", "--keep 2 --min-nights 3 --max-nights 9 --max-guests 5 --to 2027-12-30", "--closed --from 2027-12-31"} {
			c.command(0, "rules add --room-type 1 "+rule)
		}
		assert.Equal(t, []int{stock - 2, 0}, []int{c.free("2027-12-30", "2027-12-31")[1], c.free("2027-12-30", "2028-01-01")[1]})
		assert.Regexp(t, fmt.Sprintf(`"disponibles":%d,"minimoNoches":3,"maximoNoches":9,.*"disponibles":0,"minimoNoches":2,"maximoNoches":60,`, stock-2),
			c.call("calendario?desde=2027-12-30&hasta=2028-01-01&idTipoHabitacion=1", "", nil).Body)
		assert.Contains(t, c.call("catalogo", "", nil).Body, `"maximoPersonas":4`)
	})
}

func TestAMembersShareHoldsUnderARaceAndIsHiddenFromVisitors(t *testing.T) {
	eachClub(t, func(t *testing.T, c *club) {
		c.command(0, "rules add --rooms-per-member 2")
		sold := 0
		for _, r := range atOnce(5, func(int) reply { return c.book(order()) }) {
			if r.Error.Code == "" {
				sold++
			} else {
				assert.Equal(t, map[string]string{"habitaciones": "LIMITE_POR_SOCIO"}, r.badFields())
			}
		}
		assert.Equal(t, 2, sold)
		c.ok(c.with(peer.Caller{Public: true}).quote(order()))
		c.ok(c.call("reservaciones/1/cotizacion", "", doc{"llegada": "2027-12-31", "salida": "2028-01-02"}))
	})
}

func TestAChangeIsQuotedAndToldToReception(t *testing.T) {
	eachClub(t, func(t *testing.T, c *club) {
		all := c.free("2027-12-30", "2028-01-02")[1]
		id := c.booked(order(room(doc{"cantidad": all})))
		path, shorter := fmt.Sprint("reservaciones/", id), doc{"llegada": "2027-12-30", "salida": "2027-12-31"}
		quote := c.ok(c.call(path+"/cotizacion", "", shorter))
		assert.Equal(t, "3000.30", quote.Datos.Importe)
		assert.Contains(t, quote.Body, `"diferencia":"-`)
		require.ErrorIs(t, c.as("agencia").call(path+"/cotizacion", "", shorter).Error, envelope.ErrNoBooking)

		c.phpSale(1, 1, "2027-12-29", "2027-12-30", "Reservado", "Activo")
		earlier := doc{"llegada": "2027-12-29", "salida": "2027-12-30"}
		require.ErrorIs(t, c.call(path+"/cotizacion", "", earlier).Error, envelope.ErrNoRooms)
		c.ok(c.call(path+"/solicitudes", "solicitud-1", earlier.with(doc{"tipo": "CAMBIAR"})))
		assert.Contains(t, c.Open(incident.MemberRequest)[0].Message, "costaría $3,000.30, y no había cupo")

		c.ok(c.call(path+"/solicitudes", "solicitud-2", doc{"tipo": "CAMBIAR", "llegada": "2027-12-30", "salida": "2028-01-02", "notas": "Una cuna"}))
		require.Len(t, c.Open(incident.MemberRequest), 1, "the same dates answer nothing")
		c.command(0, "requests grant 2 --reason Apartada")
		assert.Contains(t, c.read(id).Body, `"estado":"ATENDIDA","motivo":"Apartada"`)
		c.db.Exec(t, "UPDATE rsv_reservacion SET idMembresia = 2 WHERE idReservacion = ?", id)
		assert.Nil(t, c.with(peer.Caller{AllMembers: true}).read(id).Datos.Solicitud)
	})
}

func TestAnEndedBookingSaysWhy(t *testing.T) {
	eachClub(t, func(t *testing.T, c *club) {
		cancelled, discarded, rejected := c.booked(order()), c.booked(order()), c.booked(order())
		assert.NotContains(t, c.read(cancelled).Body, `"motivo"`)
		c.ok(c.cancel(cancelled))
		c.command(0, "outbox discard "+c.markOf(discarded))
		c.handOut()
		c.verdict(rejected, "SIN_CUPO")
		for id, why := range map[int]string{cancelled: "CANCELADA", discarded: "DESCARTADA", rejected: "SIN_CUPO"} {
			assert.Contains(t, c.read(id).Body, `"motivo":"`+why+`"`)
		}
	})
}

func TestAnExtraMayCoverPartOfTheStay(t *testing.T) {
	eachClub(t, func(t *testing.T, c *club) {
		withExtra := func(dates doc) doc { return order(room(doc{"extras": []doc{dates.with(doc{"idExtra": 1})}})) }
		c.booked(withExtra(doc{"desde": "2027-12-31", "hasta": "2028-01-01"}))
		assert.Equal(t, "2027-12-31|2027-12-31|1", c.db.Row(t,
			"SELECT reservacionHabitacionExtraFechaInicio, reservacionHabitacionExtraFechaFin, reservacionHabitacionExtraNoDias FROM rsv_reservacionhabitacionextra"))
		for field, dates := range map[string]doc{"desde": {"desde": "2027-12-29"}, "hasta": {"hasta": "2028-01-03"}} {
			assert.Equal(t, map[string]string{"habitaciones.0.extras.0." + field: envelope.FieldOutOfRange}, c.book(withExtra(dates)).badFields())
		}
	})
}
