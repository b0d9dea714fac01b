package reservaciones_test

import (
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"net/http"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/espejo-replica/espejo/internal/dbtest"
	"github.com/espejo-replica/espejo/internal/envelope"
	"github.com/espejo-replica/espejo/internal/money"
)

func (c *club) refund(folio, sale, amount any) reply {
	return c.call("tx/devolucion", "", doc{"id_externo": folio, "venta": sale, "importe": amount})
}

func (c *club) adjustSale(tx int, amount string) string {
	code, output := run(c.t, c.db, "", "points", "adjust", fmt.Sprint(tx), amount, "--reason", "se tecleó mal")
	return fmt.Sprint(code, " ", output)
}

type pointsPage struct {
	Saldo       int
	Siguiente   *string
	Movimientos []struct {
		Tx, Puntos    int
		Tipo, Importe string
		Fecha         time.Time
	}
}

func (c *club) points(query string) pointsPage {
	c.t.Helper()
	var body struct{ Datos pointsPage }
	require.NoError(c.t, json.Unmarshal([]byte(c.ok(c.call("puntos?"+query, "", nil)).Body), &body))
	return body.Datos
}

func TestARefundTakesBackItsPointsOnce(t *testing.T) {
	eachClub(t, func(t *testing.T, c *club) {
		c.ok(c.sell("T-1", "1001", "1,500.50"))
		c.db.Exec(t, "UPDATE wd_membresia SET membresiaEstado = 'Inactivo' WHERE membresiaNo = '1001'")
		const receipt = `{"ok": true, "data": {"duplicado": %t, "tx": 2, "puntos_otorgados": %d, "saldo": 999, "fan": {"id": "1001", "correo": "socio1001@example.com"}}}`
		assert.JSONEq(t, fmt.Sprintf(receipt, false, -501), c.refund("T-1", "T-1", "$500.75").Body)
		assert.JSONEq(t, fmt.Sprintf(receipt, true, 0), c.refund("T-1", nil, "mil").Body)
		assert.Equal(t, 1, c.ok(c.sell("T-1", "1001", 1)).Data.Tx, "the sale keeps its key")

		assert.Contains(t, c.refuses(envelope.ErrForbidden, func() reply { return c.refund("D-2", "T-1", "999.76") }).Error.Message, "999.75")
		c.refuses(envelope.ErrNoBooking, func() reply { return c.refund("D-2", "t-1", 1) })
		c.refuses(envelope.ErrNoBooking, func() reply { return c.as("otra").refund("T-1", "T-1", 1) })
		assert.Len(t, c.refuses(envelope.ErrInvalid, func() reply { return c.refund("", nil, -5) }).badFields(), 3)
		assert.Equal(t, -999, c.ok(c.refund("D-2", "T-1", 999.75)).Data.Puntos)
		c.refuses(envelope.ErrNoBooking, func() reply { return c.refund("D-3", "D-2", 1) })
		assert.False(t, c.ok(c.sell("D-2", "1002", 1)).Data.Duplicado, "a refund's key is no sale's")
	})
}

func TestAdjustingSetsTheAmountBeforeRefunds(t *testing.T) {
	eachClub(t, func(t *testing.T, c *club) {
		c.ok(c.sell("T-1", "1001", 1000))
		c.ok(c.refund("D-1", "T-1", 300.5))
		assert.Equal(t, "0 Sale 1 went from 1000.00 to 500.00 (entry 3), before refunds of 300.50: -500 points. Member 1001 now has 199.\n", c.adjustSale(1, "500"))
		assert.Contains(t, c.adjustSale(1, "500"), "nothing changed")
		assert.Regexp(t, "^1 .*entry 2 is a refund: adjust its sale, 1", c.adjustSale(2, "5"))
		assert.Contains(t, c.adjustSale(1, "0"), "-199 points. Member 1001 now has 0.")
		c.refuses(envelope.ErrForbidden, func() reply { return c.refund("D-2", "T-1", 0.01) })

		// As the first release adjusts: it knows of no refund.
		c.db.Script(t, `INSERT INTO espejo_puntos (txAjustada, motivo, idMembresia, membresiaNo, importe, puntos) VALUES (1, 'x', 1, '1001', '400.00', 400);
			UPDATE espejo_saldos SET saldo = saldo + 400`)
		assert.Equal(t, 89, c.ok(c.refund("D-2", "T-1", 10)).Data.Saldo)
	})
}

func TestASaleAlwaysKeepsThePointsOfWhatRemains(t *testing.T) {
	t.Parallel()
	c, dice := start(t, withCatalogue(t, dbtest.SQLite(t)), nil), rand.New(rand.NewPCG(14, 2))
	amount, refunded := money.Cents(2050), money.Cents(0)
	c.ok(c.sell("T-1", "1001", amount.String()))
	for step := range 60 {
		if part := 1 + money.Cents(dice.IntN(400)); step%6 == 5 {
			amount = max(0, refunded+money.Cents(dice.IntN(1500)-200))
			require.Regexp(t, "^0 ", c.adjustSale(1, amount.String()))
		} else if r := c.refund(step, "T-1", part.String()); part > amount-refunded {
			require.ErrorIs(t, r.Error, envelope.ErrForbidden)
		} else {
			c.ok(r)
			refunded += part
		}
		require.Equal(t, fmt.Sprintf("%d|%[1]d", max(0, amount-refunded)/100), c.db.Row(t, "SELECT SUM(puntos), (SELECT saldo FROM espejo_saldos) FROM espejo_puntos"))
	}
}

// raceRefunds sends refunds of cents, which move no balance, to each club in turn. As a till does, it retries a 500.
func raceRefunds(t *testing.T, sale string, clubs ...*club) {
	clubs[0].ok(clubs[0].sell(sale, "1001", "0.90"))
	outcomes := map[string]int{}
	for _, r := range atOnce(12, func(i int) (r reply) {
		for deadline := time.Now().Add(patience); r.Status == 0 || r.Status == http.StatusInternalServerError && time.Now().Before(deadline); {
			r = clubs[i%len(clubs)].refund(fmt.Sprint(sale, "/", i/2), sale, "0.30")
		}
		return r
	}) {
		outcomes[fmt.Sprint(r.Status, r.Data.Duplicado)]++
	}
	assert.Equal(t, map[string]int{"200 false": 3, "200 true": 3, "409 false": 6}, outcomes)
}

func TestSimultaneousRefundsNeverPassTheSale(t *testing.T) {
	eachClub(t, func(t *testing.T, c *club) { raceRefunds(t, "T-1", c) })
}

func TestRefundsOnTwoNodesOfAClusterNeverPassTheSale(t *testing.T) {
	dbtest.Slow(t)
	first, second := dbtest.Galera(t)
	db := withCatalogue(t, first.Database(t))
	one := start(t, db, nil)
	other := start(t, db.On(t, second), nil)
	for round := range 10 {
		raceRefunds(t, fmt.Sprint("T-", round), one, other)
	}
}

func TestAMembersPointsComeNewestFirstInPages(t *testing.T) {
	eachClub(t, func(t *testing.T, c *club) {
		c.ok(c.sell("T-1", "1001", "1,500.50"))
		c.ok(c.sell("T-2", "1002", 7))
		c.ok(c.refund("D-1", "T-1", "500.75"))
		c.adjustSale(1, "1000")
		c.ok(c.as("otra").sell("T-1", "1001", 20))

		first := c.points("membresiaNo=1001&limite=2")
		require.NotNil(t, first.Siguiente)
		c.ok(c.sell("T-3", "1001", 1))
		second := c.points("membresiaNo=1001&limite=2&despues=" + *first.Siguiente)
		var lines []string
		for _, each := range append(first.Movimientos, second.Movimientos...) {
			lines = append(lines, fmt.Sprintf("%d %s %s %d", each.Tx, each.Tipo, each.Importe, each.Puntos))
			assert.WithinDuration(t, time.Now(), each.Fecha, 30*time.Minute, "whatever the database's zone")
		}
		assert.Equal(t, []string{"5 VENTA 20.00 20", "4 AJUSTE 1000.00 -500", "3 DEVOLUCION -500.75 -501", "1 VENTA 1500.50 1500"}, lines)
		assert.Equal(t, []int{519, 520}, []int{first.Saldo, second.Saldo})
		assert.Nil(t, second.Siguiente)

		assert.Contains(t, c.call("puntos?membresiaNo=1003", "", nil).Body, `"datos":{"membresiaNo":"1003","saldo":0,"movimientos":[],"siguiente":null}`)
		for _, number := range []string{"4242", "%FF", "%F0%9F%8C%99", "%00"} {
			assert.ErrorIs(t, c.call("puntos?membresiaNo="+number, "", nil).Error, envelope.ErrNoMember, number)
		}
		for _, rest := range []string{"", "1001&limite=0", "1001&limite=201", "1001&limite=x", "1001&despues=x", "1001&despues=-1"} {
			assert.ErrorIs(t, c.call("puntos?membresiaNo="+rest, "", nil).Error, envelope.ErrBadQuery, rest)
		}
	})
}

func TestTheLedgersIndexByMemberBearsBeingMadeTwice(t *testing.T) {
	t.Parallel()
	c := start(t, withCatalogue(t, dbtest.MySQL(t)), nil)
	script, err := os.ReadFile("migrations/mysql/00010_devoluciones.sql")
	require.NoError(t, err)
	c.db.Script(t, string(script))
	c.db.Script(t, "INSERT INTO espejo_puntos (idMembresia, membresiaNo, importe, puntos) VALUES (1, '1001', 1, 1)"+
		strings.Repeat(", (2, '1002', 1, 1)", 2000)+"; ANALYZE TABLE espejo_puntos")
	plan := c.db.Row(t, "EXPLAIN FORMAT=TRADITIONAL SELECT * FROM espejo_puntos WHERE idMembresia = 1 AND tx < 9999 ORDER BY tx DESC LIMIT 51")
	assert.Regexp(t, `\|idMembresia\|\d+\|`, plan)
	assert.NotContains(t, plan, "filesort")
}

func TestTheCalendarsPricesAddUpToAQuote(t *testing.T) {
	t.Parallel()
	c := start(t, withCatalogue(t, dbtest.SQLite(t)), nil)
	var body struct {
		Datos struct {
			Tipos []struct {
				Noches []struct{ PrecioSocio string }
			}
		}
	}
	r := c.ok(c.call("calendario?desde=2027-12-30&hasta=2028-01-02&idTipoHabitacion=1", "", nil))
	require.NoError(t, json.Unmarshal([]byte(r.Body), &body))
	var sum money.Cents
	for _, night := range body.Datos.Tipos[0].Noches {
		price, err := money.Parse(night.PrecioSocio)
		require.NoError(t, err)
		sum += price
	}
	assert.Equal(t, []string{"CONSULTADO", c.ok(c.quote(order())).Datos.Importe}, []string{r.Progreso.Principal, sum.String()})
}
