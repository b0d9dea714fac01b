package reservaciones_test

import (
	"fmt"
	"math/rand/v2"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/espejo-replica/espejo/internal/dbtest"
)

// model is the rules of prices and stock, written night by night with no thought for cost.
// Nights are counted from today: 11 is New Year's Eve.
type model struct {
	*rand.Rand
	perStay  bool
	rooms    map[int]int
	packages map[int]modelPackage
	prices   map[modelPrice]int
	taken    map[[2]int]int // by room type and night
}

type modelPackage struct{ first, last, fewest, most int }

type modelPrice struct {
	table string
	id    int
	of    any // a rate, or a package's room type
	year  int
}

type modelLine struct{ roomType, rooms, pack, extra, extras int }

type modelOrder struct {
	rate               string
	arrival, departure int
	lines              []modelLine
}

const (
	modelIDs    = 3
	modelNights = 24
)

var rates = []string{"Socio", "Invitado"}

func night(index int) time.Time { return today.AddDate(0, 0, index) }
func date(index int) string     { return night(index).Format(time.DateOnly) }
func pesos(cents int) string    { return fmt.Sprintf("%d.%02d", cents/100, cents%100) }

// newModel stores a random catalogue, in which some prices are missing and some have no year.
func newModel(t *testing.T, db *dbtest.Database, seed uint64, perStay bool) *model {
	m := &model{rand.New(rand.NewPCG(seed, 0)), perStay, map[int]int{}, map[int]modelPackage{}, map[modelPrice]int{}, map[[2]int]int{}}
	for id := 1; id <= modelIDs; id++ {
		m.rooms[id], m.packages[id] = 8+m.IntN(12), modelPackage{m.IntN(8), 14 + m.IntN(12), 1 + m.IntN(2), 4 + m.IntN(4)}
		db.Exec(t, "INSERT INTO rsv_tipohabitacion VALUES (?, 'Tipo', ?, 'Hotel 1', NULL, 'Activo', 1, 1)", id, m.rooms[id])
		p := m.packages[id]
		db.Exec(t, "INSERT INTO rsv_paquete VALUES (?, 'Paquete', ?, ?, NULL, '', ?, ?, NULL, 'Activo')", id, date(p.first), date(p.last), p.fewest, p.most)
		db.Exec(t, "INSERT INTO rsv_extras VALUES (?, 'Extra', 1, 1, 'Activo')", id)
	}
	for id := 1; id <= modelIDs; id++ {
		for _, year := range []any{nil, 2026, 2027, 2028} {
			price := func(table string, id int, of, first, second any) {
				if m.IntN(10) == 0 {
					return
				}
				cents := m.IntN(999999)
				db.Exec(t, "INSERT INTO "+table+" VALUES (NULL, ?, ?, ?, ?)", first, second, year, pesos(cents))
				if year, ok := year.(int); ok {
					m.prices[modelPrice{table, id, of, year}] = cents
				}
			}
			for _, rate := range rates {
				price("rsv_tipohabitacionprecio", id, rate, id, rate)
				price("rsv_extraprecio", id, rate, id, rate)
			}
			for roomType := 1; roomType < modelIDs; roomType++ { // the last type has no package
				price("rsv_tipohabitacionpaquete", id, roomType, roomType, id)
			}
		}
	}
	return m
}

func (m *model) draw() modelOrder {
	o := modelOrder{rate: rates[m.IntN(2)], arrival: m.IntN(modelNights)}
	o.departure = o.arrival + 1 + m.IntN(6)
	for range 1 + m.IntN(2) {
		o.lines = append(o.lines, modelLine{1 + m.IntN(modelIDs), 1 + m.IntN(3), max(0, m.IntN(10)-6), m.IntN(modelIDs + 1), 1 + m.IntN(3)})
	}
	return o
}

func (o modelOrder) body() doc {
	var rooms []doc
	for _, l := range o.lines {
		line := room(doc{"idTipoHabitacion": l.roomType, "cantidad": l.rooms})
		if l.pack != 0 {
			line["idPaquete"] = l.pack
		}
		if l.extra != 0 {
			line["extras"] = []doc{{"idExtra": l.extra, "cantidad": l.extras}}
		}
		rooms = append(rooms, line)
	}
	return order(rooms...).with(doc{"tipo": o.rate, "llegada": date(o.arrival), "salida": date(o.departure)})
}

// hold takes the order's rooms, or with -1 gives them back.
func (m *model) hold(o modelOrder, sign int) {
	for _, l := range o.lines {
		for n := o.arrival; n < o.departure; n++ {
			m.taken[[2]int{l.roomType, n}] += sign * l.rooms
		}
	}
}

func (m *model) left(roomType int, o modelOrder) int {
	left := m.rooms[roomType]
	for n := o.arrival; n < o.departure; n++ {
		left = min(left, m.rooms[roomType]-m.taken[[2]int{roomType, n}])
	}
	return left
}

func (m *model) fits(l modelLine, o modelOrder) bool {
	p, nights := m.packages[l.pack], o.departure-o.arrival
	_, now := m.prices[modelPrice{"rsv_tipohabitacionpaquete", l.pack, l.roomType, 2027}]
	_, later := m.prices[modelPrice{"rsv_tipohabitacionpaquete", l.pack, l.roomType, 2028}]
	return (now || later) && o.arrival >= p.first && o.departure-1 <= p.last && nights >= p.fewest && nights <= p.most
}

// outcome is the order's total, or else the code of its refusal.
func (m *model) outcome(o modelOrder) (amount, code string) {
	sum, priced := 0, true
	for _, l := range o.lines {
		if l.pack != 0 && !m.fits(l, o) {
			return "", "DESCUENTO_NO_APLICABLE"
		}
		for n := o.arrival; n < o.departure; n++ {
			charge := func(table string, id int, of any, times int) {
				cents, ok := m.prices[modelPrice{table, id, of, night(n).Year()}]
				sum, priced = sum+cents*times, priced && ok
			}
			if l.pack == 0 {
				charge("rsv_tipohabitacionprecio", l.roomType, o.rate, l.rooms)
			} else if !m.perStay || n == o.arrival {
				charge("rsv_tipohabitacionpaquete", l.pack, l.roomType, l.rooms)
			}
			if l.extra != 0 {
				charge("rsv_extraprecio", l.extra, o.rate, l.extras)
			}
		}
	}
	if !priced {
		return "", "CONFIGURACION_INCOMPLETA"
	}
	m.hold(o, 1)
	defer m.hold(o, -1)
	for _, l := range o.lines {
		if m.left(l.roomType, o) < 0 {
			return "", "HORARIO_NO_DISPONIBLE"
		}
	}
	return pesos(sum), ""
}

func TestPricesAndStockFollowANightByNightModel(t *testing.T) {
	dbtest.Slow(t)
	t.Parallel()
	for seed, packagePrice := range []string{"noche", "estancia", "noche", "estancia"} {
		t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) {
			dbtest.Each(t, func(t *testing.T, db *dbtest.Database) {
				m := newModel(t, db.WithPortal(t), uint64(seed), packagePrice == "estancia")
				seen := m.exercise(t, start(t, db, map[string]string{"API_PAQUETE_PRECIO": packagePrice}), 250)
				for _, outcome := range []string{"across New Year", "with a package", "DESCUENTO_NO_APLICABLE", "CONFIGURACION_INCOMPLETA", "HORARIO_NO_DISPONIBLE"} {
					assert.Positive(t, seen[outcome], "the run never met: %s", outcome)
				}
			})
		})
	}
}

// exercise books, cancels, rejects and sells from PHP at random, and counts the outcomes that it met.
func (m *model) exercise(t *testing.T, c *club, steps int) map[string]int {
	var ids []int
	sold, seen := map[int]modelOrder{}, map[string]int{}
	for step := range steps {
		o := m.draw()
		free := c.free(date(o.arrival), date(o.departure))
		for roomType := range m.rooms {
			require.Equal(t, max(0, m.left(roomType, o)), free[roomType], "step %d, type %d, %+v", step, roomType, o)
		}
		switch action := m.IntN(10); {
		case action == 0:
			state, roomState := []string{"Pendiente", "Reservado", "Cancelado", "Rechazado"}[m.IntN(4)], []string{"Activo", "Cancelado"}[m.IntN(2)]
			o.lines = o.lines[:1]
			c.phpSale(o.lines[0].roomType, o.lines[0].rooms, date(o.arrival), date(o.departure), state, roomState)
			if (state == "Pendiente" || state == "Reservado") && roomState == "Activo" {
				m.hold(o, 1)
			}
		case action <= 2 && len(ids) > 0:
			id := ids[0]
			if ids = ids[1:]; action == 1 {
				c.ok(c.cancel(id))
			} else {
				c.verdict(id, "SIN_CUPO")
			}
			m.hold(sold[id], -1)
		default:
			amount, code := m.outcome(o)
			quoted, booked := c.quote(o.body()), c.book(o.body())
			require.Equal(t, []string{amount, code, amount, code},
				[]string{quoted.Datos.Importe, quoted.Error.Code, booked.Datos.Importe, booked.Error.Code}, "step %d, %+v", step, o)
			if seen[code]++; code != "" {
				continue
			}
			id := booked.Datos.IDReservacion
			require.Equal(t, booked.Body, c.read(id).Body)
			ids, sold[id] = append(ids, id), o
			m.hold(o, 1)
			seen["across New Year"] += night(o.departure-1).Year() - night(o.arrival).Year()
			seen["with a package"] += o.lines[0].pack
		}
	}
	return seen
}
