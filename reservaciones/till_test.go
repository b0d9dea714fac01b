package reservaciones_test

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/espejo-replica/espejo/internal/envelope"
)

func (c *club) sell(folio, fan, amount any) reply {
	return c.call("tx", "", doc{"id_externo": folio, "fan": fan, "importe": amount})
}

func (c *club) resolve(fan any) reply { return c.call("fan/resolve", "", doc{"fan": fan}) }

func TestATillSaleCreditsAPointForEachWholeUnit(t *testing.T) {
	eachClub(t, func(t *testing.T, c *club) {
		c.ok(c.sell("T-1", 1001, 43.99))
		assert.JSONEq(t, `{"ok": true, "data": {"duplicado": false, "tx": 2, "puntos_otorgados": 1500, "saldo": 1543,
			"fan": {"id": "1001", "correo": "socio1001@example.com"}}}`, c.sell("T-2", "1001", "1,500.50").Body)
		for amount, points := range map[any]int{"0.99": 0, "1.500,50": 1500, json.Number("1.500"): 1, 99.999: 99, json.Number("99.99999999999999"): 100} {
			assert.Equal(t, points, c.ok(c.sell(fmt.Sprint(amount), "1002", amount)).Data.Puntos, amount)
		}
	})
}

func TestARefusedTillSaleSaysWhyAndLeavesItsKeyFree(t *testing.T) {
	eachClub(t, func(t *testing.T, c *club) {
		for amount, code := range map[any]string{
			"1.500": envelope.FieldAmbiguous, "mil": envelope.FieldMalformed, true: envelope.FieldMalformed, nil: envelope.FieldMissing,
			0: envelope.FieldOutOfRange, "-5": envelope.FieldOutOfRange, 1e13: envelope.FieldOutOfRange, 0.001: envelope.FieldOutOfRange,
		} {
			r := c.refuses(envelope.ErrInvalid, func() reply { return c.sell("T-1", "1001", amount) })
			assert.Equal(t, map[string]string{"importe": code}, r.badFields(), amount)
		}
		assert.Len(t, c.call("tx", "", doc{}).badFields(), 3)
		c.refuses(envelope.ErrInvalid, func() reply { return c.sell(strings.Repeat("x", 101), "1001", 5) })
		c.refuses(envelope.ErrNoMember, func() reply { return c.sell("T-1", "socio1001@example.com", 5) })
		c.db.Exec(t, "UPDATE wd_membresia SET membresiaEstado = 'Inactivo' WHERE membresiaNo = '1002'")
		c.refuses(envelope.ErrInactiveMember, func() reply { return c.sell("T-1", "1002", 5) })
		assert.False(t, c.ok(c.sell("T-1", "1001", 5)).Data.Duplicado)
	})
}

func TestOnlyATillSalesKeyIsComparedAndExactly(t *testing.T) {
	eachClub(t, func(t *testing.T, c *club) {
		first := c.ok(c.sell("9001", "1001", 100)).Data
		for _, folio := range []string{"a", "A", "á", "a ", "09001", strings.Repeat("🌙", 99) + "1", strings.Repeat("🌙", 99) + "🌞"} {
			assert.False(t, c.ok(c.sell(folio, "1001", 1)).Data.Duplicado, folio)
		}
		assert.False(t, c.ok(c.as("otra").sell("9001", "1002", 1)).Data.Duplicado)
		c.db.Exec(t, "UPDATE wd_membresia SET membresiaEstado = 'Inactivo' WHERE membresiaNo = '1001'")
		want := first
		want.Duplicado, want.Puntos, want.Saldo = true, 0, 107
		for _, r := range []reply{c.sell("9001", "1001", 100), c.sell(9001, "1002", 7), c.sell("9001", nil, "mil")} {
			assert.Equal(t, want, c.ok(r).Data)
		}
	})
}

func TestSimultaneousSalesToOneMemberEachSeeTheirOwnBalance(t *testing.T) {
	eachClub(t, func(t *testing.T, c *club) {
		var balances, want []int
		for i, r := range atOnce(30, func(i int) reply { return c.sell(i, "1001", 10) }) {
			balances, want = append(balances, c.ok(r).Data.Saldo), append(want, 10*(i+1))
		}
		assert.Equal(t, want, slices.Sorted(slices.Values(balances)))
	})
}

func TestResolveFindsOneMemberByNumberOrAddress(t *testing.T) {
	eachClub(t, func(t *testing.T, c *club) {
		c.ok(c.sell("T-1", "1001", 12))
		c.db.Script(t, `UPDATE wd_membresia SET membresiaCorreo = 'casa@example.com' WHERE membresiaNo IN ('1002', '1003');
			UPDATE wd_membresia SET membresiaCorreo = NULL WHERE membresiaNo = '1004';
			UPDATE wd_membresia SET membresiaCorreo = 'Muñoz@example.com' WHERE membresiaNo = '1005'`)
		before := c.db.Dump(t, salesTables...)
		for _, fan := range []any{1001, " 1001 ", "Socio1001@Example.com"} {
			assert.JSONEq(t, `{"ok": true, "data": {"saldo": 12, "fan": {"id": "1001", "correo": "socio1001@example.com"}}}`, c.resolve(fan).Body)
		}
		assert.JSONEq(t, `{"ok": true, "data": {"saldo": 0, "fan": {"id": "1004", "correo": null}}}`, c.resolve("1004").Body)
		assert.Equal(t, "1005", c.ok(c.resolve("MUÑOZ@example.com")).Data.Fan.ID)
		assert.Equal(t, map[string]string{"fan": envelope.FieldAmbiguous}, c.resolve("casa@example.com").badFields())
		for _, fan := range []string{"munoz@example.com", "%@example.com", "100_", "1001x"} {
			assert.ErrorIs(t, c.resolve(fan).Error, envelope.ErrNoMember, fan)
		}
		assert.Equal(t, before, c.db.Dump(t, salesTables...))
	})
}

func TestAdjustingASaleAppendsTheDifference(t *testing.T) {
	eachClub(t, func(t *testing.T, c *club) {
		c.ok(c.sell("T-1", "1001", 1500))
		c.ok(c.sell("T-2", "1001", 20))
		adjust := func(args ...string) string {
			code, output := run(t, c.db, "", append([]string{"points", "adjust"}, args...)...)
			return fmt.Sprint(code, " ", output)
		}
		assert.Equal(t, "0 Sale 1 went from 1500.00 to 150.75 (entry 3): -1350 points. Member 1001 now has 170.\n", adjust("1", "150.75", "--reason", "se tecleó mal"))
		assert.Equal(t, "0 Sale 1 is already of 150.75: nothing changed.\n", adjust("1", "$150.75", "--reason", "otra vez"))
		assert.JSONEq(t, `{"tx": 1, "entry": 4, "member": "1001", "from": "150.75", "to": "0.00", "points": -150, "balance": 20}`,
			strings.TrimPrefix(adjust("1", "0", "--reason", "devolución", "--json"), "0 "))

		for want, args := range map[string][]string{
			"^1 .*there is no till sale 99":   {"99", "5", "--reason", "x"},
			"^1 .*adjust its sale, 1":         {"3", "5", "--reason", "x"},
			"^2 .*--reason: the reason must":  {"1", "5"},
			"^2 .*thousands or decimals":      {"1", "1.500", "--reason", "x"},
			`^2 .*was given as tx, not "T-1"`: {"T-1", "5", "--reason", "x"},
			"^2 .*1 to 500 characters.*$":     {"1", "5", "--reason", strings.Repeat("x", 501)},
		} {
			assert.Regexp(t, "(?s)"+want, adjust(args...))
		}
		require.Equal(t, []string{"1500.00|1500|NULL|NULL", "20.00|20|NULL|NULL", "150.75|-1350|1|se tecleó mal", "0.00|-150|1|devolución"},
			c.db.Rows(t, "SELECT importe, puntos, txAjustada, motivo FROM espejo_puntos ORDER BY tx"))
		repeat := c.ok(c.sell("T-1", "1001", 1500)).Data
		assert.Equal(t, []any{true, 1, 20}, []any{repeat.Duplicado, repeat.Tx, repeat.Saldo})
	})
}
