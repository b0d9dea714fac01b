package reservaciones_test

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/espejo-replica/espejo/internal/envelope"
	"github.com/espejo-replica/espejo/internal/incident"
)

func (c *club) ticket(route string, body doc) string {
	c.t.Helper()
	data := c.ok(c.call(route, "", body)).Data
	return fmt.Sprint(data.Duplicado, " ", data.Puntos, " ", data.Saldo, " ", data.Fan.ID)
}

func TestPointsAreSpentOnceAndNeverBelowZero(t *testing.T) {
	eachClub(t, func(t *testing.T, c *club) {
		c.ticket("tx", doc{"id_externo": "1", "fan": "1001", "importe": "100"})
		spend := doc{"id_externo": "1", "fan": "1001", "puntos": 10}
		assert.Equal(t, []string{"false -10 90 1001", "true 0 90 1001"}, []string{c.ticket("tx/canje", spend), c.ticket("tx/canje", spend)})
		codes := map[string]int{}
		for _, r := range atOnce(6, func(i int) reply { return c.call("tx/canje", "", spend.with(doc{"id_externo": i + 2, "puntos": 40})) }) {
			codes[r.Error.Code]++
		}
		assert.Equal(t, map[string]int{"": 2, "OPERACION_NO_PERMITIDA": 4}, codes)

		back := doc{"id_externo": "D-1", "canje": "1"}
		assert.Equal(t, []string{"false 10 20 1001", "true 0 20 1001"}, []string{c.ticket("tx/devolucion", back), c.ticket("tx/devolucion", back)})
		c.refuses(envelope.ErrForbidden, func() reply { return c.call("tx/devolucion", "", back.with(doc{"id_externo": "D-2"})) })
		c.refuses(envelope.ErrNoBooking, func() reply { return c.call("tx/devolucion", "", doc{"id_externo": "D-2", "canje": "99"}) })
		c.refuses(envelope.ErrInvalid, func() reply { return c.call("tx/canje", "", spend.with(doc{"id_externo": "x", "puntos": 0})) })
		assert.Zero(t, c.Raised(incident.NeedsPerson))
	})
}

func TestATillKeyThatComesAgainWithOtherDataIsTold(t *testing.T) {
	eachClub(t, func(t *testing.T, c *club) {
		sale := doc{"id_externo": "T-7", "fan": "1001", "importe": "100"}
		c.ticket("tx", sale)
		c.db.Exec(t, "UPDATE wd_membresia SET membresiaNo = '5001' WHERE membresiaNo = '1001'")
		assert.Equal(t, []any{"true 0 100 5001", 0}, []any{c.ticket("tx", sale), c.Raised(incident.NeedsPerson)})
		c.ticket("tx", sale.with(doc{"importe": "101"}))
		assert.Equal(t, "true 0 100 5001", c.ticket("tx", sale.with(doc{"fan": "1002"})))
		open := c.Open(incident.NeedsPerson)
		require.Len(t, open, 1)
		assert.EqualValues(t, 2, open[0].Occurrences)
		assert.Regexp(t, "T-7 .*membresía 1002, importe 100.00.*membresía 5001", open[0].Message)

		c.ticket("tx", doc{"id_externo": "T-8", "fan": "1002", "importe": "10000000.00"})
		c.refuses(envelope.ErrInvalid, func() reply {
			return c.call("tx", "", doc{"id_externo": "T-9", "fan": "1002", "importe": "10000000.01"})
		})
	})
}

func TestAnAddressFindsItsOneActiveMember(t *testing.T) {
	eachClub(t, func(t *testing.T, c *club) {
		c.db.Exec(t, "UPDATE wd_membresia SET membresiaCorreo = 'casa@example.com' WHERE membresiaNo IN ('1001', '1020')")
		c.db.Exec(t, "UPDATE wd_membresia SET membresiaEstado = 'Inactivo' WHERE membresiaNo = '1020'")
		assert.Equal(t, "1001", c.ok(c.call("fan/resolve", "", doc{"fan": "casa@example.com"})).Data.Fan.ID)
	})
}

func TestMovedPointsTakeTheirRefundsWithThem(t *testing.T) {
	eachClub(t, func(t *testing.T, c *club) {
		c.ticket("tx", doc{"id_externo": "T-1", "fan": "1001", "importe": "100"})
		c.ticket("tx", doc{"id_externo": "T-2", "fan": "1002", "importe": "5"})
		c.db.Exec(t, "DELETE FROM wd_membresia WHERE membresiaNo = '1001'")
		for _, want := range []string{"100 points went from member 1001 to 1002, who now has 105.\n", "0 points went from member 1001 to 1002, who now has 105.\n"} {
			_, output := run(t, c.db, "", "points", "move", "1001", "1002", "--reason", "duplicada")
			assert.Equal(t, want, output)
		}
		assert.Equal(t, "false -30 75 1002", c.ticket("tx/devolucion", doc{"id_externo": "D-1", "venta": "T-1", "importe": "30"}))
		for _, args := range [][]string{{"4242", "1002"}, {"1002", "4242"}, {"1002", "1002"}} {
			code, _ := run(t, c.db, "", "points", "move", args[0], args[1], "--reason", "x")
			assert.Equal(t, 1, code, args)
		}
	})
}
