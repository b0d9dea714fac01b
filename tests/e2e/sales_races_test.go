package e2e

import (
	"errors"
	"fmt"
	"net/http"
	"strconv"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/espejo-replica/espejo/internal/database"
	"github.com/espejo-replica/espejo/internal/dbtest"
	"github.com/espejo-replica/espejo/tests/rig"
)

// salesPair is two processes on one database.
type salesPair struct {
	copies [2]*rig.Deployment
	db     *dbtest.Database
	key    rig.Key
}

func startSalesPair(t *testing.T, db *dbtest.Database, catalogue rig.Doc) salesPair {
	p := salesPair{db: db.WithPortal(t)}
	p.copies[0] = rig.Start(t, rig.Together, db)
	p.key = p.copies[0].Key(t, "sitio")
	p.copies[1] = rig.Start(t, rig.Together, db)
	p.copies[0].Post(t, rig.Aplicar, catalogue).Require(t, 200)
	return p
}

// post may run on any goroutine. The number picks the process.
func (p salesPair) post(t *testing.T, number int, route, idempotencyKey string, body rig.Doc) rig.Reply {
	request := p.copies[number%2].Request(t, http.MethodPost, "/api/v1/"+route, body)
	request.Header.Set("Authorization", "Bearer "+p.key.Key)
	request.Header.Set("Idempotency-Key", idempotencyKey)
	reply, err := rig.Try(request)
	assert.NoError(t, err)
	return reply
}

// insist is post with a partner's retries: on a slow machine, the last of a queue may be told to come again.
func (p salesPair) insist(t *testing.T, number int, route, idempotencyKey string, body rig.Doc) rig.Reply {
	reply := p.post(t, number, route, idempotencyKey, body)
	for tries := 1; tries < 5 && reply.Text("error.reintentable") == "true"; tries++ {
		t.Log("retrying after", reply.Text("error.codigo"))
		reply = p.post(t, number, route, idempotencyKey, body)
	}
	return reply
}

// tallyAtOnce makes n calls at the same moment, and counts what they return.
func tallyAtOnce(n int, call func(i int) string) map[string]int {
	outcomes, gate := make([]string, n), make(chan struct{})
	var running sync.WaitGroup
	for i := range n {
		running.Go(func() {
			<-gate
			outcomes[i] = call(i)
		})
	}
	close(gate)
	running.Wait()
	tally := map[string]int{}
	for _, outcome := range outcomes {
		tally[outcome]++
	}
	return tally
}

const bookingsAndMarks = "SELECT (SELECT COUNT(*) FROM rsv_reservacion), (SELECT COUNT(*) FROM rsv_replicacion)"

func TestFiftyRacersOverTwoProcessesGetThreeRooms(t *testing.T) {
	t.Parallel()
	dbtest.Each(t, func(t *testing.T, db *dbtest.Database) {
		p := startSalesPair(t, db, rig.Catalogue(t).Set("catalogos.tipoHabitacion.0.tipoHabitacionCantidad", 3).Rehash(t))
		booking := rig.Booking(t)
		assert.Equal(t, map[string]int{"Pendiente": 3, "HORARIO_NO_DISPONIBLE": 47}, tallyAtOnce(50, func(i int) string {
			reply := p.insist(t, i, "reservaciones", fmt.Sprint("corredor-", i), booking)
			return reply.Text("datos.estado") + reply.Text("error.codigo")
		}))
		assert.Equal(t, "3|3", db.Row(t, bookingsAndMarks))
	})
}

func TestFiftyCopiesOfABookingOverTwoProcessesBookOnce(t *testing.T) {
	t.Parallel()
	dbtest.Each(t, func(t *testing.T, db *dbtest.Database) {
		p, booking := startSalesPair(t, db, rig.Catalogue(t)), rig.Booking(t)
		assert.Equal(t, map[string]int{"1 false": 1, "1 true": 49}, tallyAtOnce(50, func(i int) string {
			reply := p.insist(t, i, "reservaciones", "una-sola-llave", booking)
			return reply.Text("datos.idReservacion") + " " + reply.Text("datos.duplicado") + reply.Text("error.codigo")
		}))
		assert.Equal(t, "1|1", db.Row(t, bookingsAndMarks))
	})
}

func TestFiftyCopiesOfATillSaleOverTwoProcessesCountOnce(t *testing.T) {
	t.Parallel()
	dbtest.Each(t, func(t *testing.T, db *dbtest.Database) {
		p := startSalesPair(t, db, rig.Catalogue(t))
		assert.Equal(t, map[string]int{"1500 of 1500": 1, "0 of 1500": 49}, tallyAtOnce(50, func(i int) string {
			reply := p.insist(t, i, "tx", "", rig.Doc{"id_externo": "T-9001", "fan": "1001", "importe": "1,500.50"})
			return reply.Text("data.puntos_otorgados") + " of " + reply.Text("data.saldo") + reply.Text("error.codigo")
		}))
		assert.Equal(t, "1|1500", db.Row(t, "SELECT COUNT(*), SUM(puntos) FROM espejo_puntos"))
	})
}

// tariff has three room types of that many rooms. Each edition renames them all, moves a price of each to
// another year, which takes a foreign-key lock, and sets this year's to 1000 plus its own number.
func tariff(t *testing.T, edition, rooms int) rig.Doc {
	var types, prices []any
	for id := 3; id >= 1; id-- {
		types = append(types, map[string]any{
			"idTipoHabitacion": id, "tipoHabitacionAlias": fmt.Sprint("Tipo ", edition), "tipoHabitacionCantidad": rooms,
			"tipoHabitacionHotel": "Hotel 1", "tipoHabitacionEstado": "Activo",
		})
		for _, year := range []int{rig.Year, rig.Year + 1 + edition%2} {
			prices = append(prices, map[string]any{
				"idTipoHabitacion": id, "tipoHabitacionPrecioTipo": "Socio", "tipoHabitacionPrecioAnioAplicacion": year, "tipoHabitacionPrecioImporte": 1000 + edition,
			})
		}
	}
	return rig.Catalogue(t).Set("catalogos.tipoHabitacion", types).Set("catalogos.tipoHabitacionPrecio", prices).
		Set("versiones.tipohabitacion", edition).Rehash(t)
}

var errSoldOut = errors.New("sold out")

// sellAsPHP sells one room for the night of 12 March by plain SQL: it locks the room type, counts,
// calls meanwhile, and inserts.
func sellAsPHP(t *testing.T, db *dbtest.Database, roomType int, meanwhile func()) error {
	return db.WriteOnce(t.Context(), func(tx *database.Tx) error {
		rooms, err := database.Ints(tx, "SELECT tipoHabitacionCantidad FROM rsv_tipohabitacion WHERE idTipoHabitacion = ?"+db.ForUpdate(), roomType)
		if err != nil {
			return err
		}
		taken, err := database.Ints(tx, "SELECT SUM(reservacionHabitacionCantidad) FROM rsv_reservacionhabitacion WHERE idTipoHabitacion = ?", roomType)
		if err != nil {
			return err
		} else if taken[0] >= rooms[0] {
			return errSoldOut
		}
		meanwhile()
		id, err := database.Insert(tx, `INSERT INTO rsv_reservacion (idMembresia, reservacionEstado, reservacionTipo, reservacionFechaLlegada,
			reservacionFechaSalida, reservacionImporte, reservacionNoHabitaciones) VALUES (2, 'Pendiente', 'Socio', ?, ?, 1, 1)`, rig.Day("03-12"), rig.Day("03-13"))
		if err != nil {
			return err
		}
		_, err = database.Exec(tx, `INSERT INTO rsv_reservacionhabitacion (idReservacion, idTipoHabitacion, reservacionHabitacionEstado, reservacionHabitacionTipo,
			reservacionHabitacionFechaLlegada, reservacionHabitacionFechaSalida, reservacionHabitacionNoAdultos, reservacionHabitacionNoMenores,
			reservacionHabitacionCantidad, reservacionHabitacionImporte) VALUES (?, ?, 'Activo', 'Socio', ?, ?, 2, 0, 1, 1)`,
			id, roomType, rig.Day("03-12 15:00:00"), rig.Day("03-13 12:00:00"))
		return err
	})
}

// saleIsWaiting tells whether a sale of Espejo's stands at its room types' lock. Only MySQL shows it.
func saleIsWaiting(t *testing.T, db *dbtest.Database) bool {
	return db.Running(t, "%ORDER BY idTipoHabitacion FOR UPDATE") == 1
}

func TestASaleWaitsForThePHPPortalThatIsSellingTheLastRoom(t *testing.T) {
	t.Parallel()
	dbtest.Each(t, func(t *testing.T, db *dbtest.Database) {
		p, replies := startSalesPair(t, db, tariff(t, 0, 1)), make(chan rig.Reply, 1)
		booking := rig.Booking(t).Delete("importeEsperado")
		require.NoError(t, sellAsPHP(t, db, 1, func() {
			go func() { replies <- p.insist(t, 0, "reservaciones", "la-ultima", booking) }()
			rig.Await(t, "the sale to wait", func() bool { return db.SQLite() || len(replies) > 0 || saleIsWaiting(t, db) })
		}))
		assert.Equal(t, "HORARIO_NO_DISPONIBLE", (<-replies).Text("error.codigo"))
	})
}

func TestSalesBesideCatalogueAppliesAndThePHPPortal(t *testing.T) {
	t.Parallel()
	const rooms, buyers, rounds = 90, 6, 25
	dbtest.Each(t, func(t *testing.T, db *dbtest.Database) {
		p := startSalesPair(t, db, tariff(t, 0, rooms))
		buy := func(buyer, round int) {
			// Two room types, in either order. They cost the same in every edition, so a difference is half an apply.
			first := 1 + (buyer+round)%3
			reply := p.post(t, buyer, "reservaciones", fmt.Sprintf("compra-%d-%d", buyer, round), rig.Doc{
				"membresiaNo": "1001", "llegada": rig.Day("03-12"), "salida": rig.Day("03-13"),
				"habitaciones": []rig.Doc{{"idTipoHabitacion": first, "adultos": 2}, {"idTipoHabitacion": 1 + (first+buyer%2)%3, "adultos": 2}},
			})
			assert.Contains(t, []string{"", "HORARIO_NO_DISPONIBLE"}, reply.Text("error.codigo"))
			assert.Equal(t, reply.Text("datos.habitaciones.0.importe"), reply.Text("datos.habitaciones.1.importe"))
		}
		// Each round starts all its rivals together, so that none can finish before the others begin.
		for round := range rounds {
			apply := p.copies[round%2].Signed(t, http.MethodPost, rig.Aplicar, tariff(t, round+1, rooms))
			tallyAtOnce(buyers+4, func(i int) string {
				if i < buyers {
					buy(i, round)
				} else if i == buyers {
					reply, err := rig.Try(apply)
					assert.NoError(t, err)
					assert.Equal(t, "true", reply.Text("aplicado"), reply.Body)
				} else if err := sellAsPHP(t, db, i-buyers, func() {}); !errors.Is(err, errSoldOut) {
					assert.NoError(t, err)
				}
				return ""
			})
		}
		sold := strconv.Itoa(rooms)
		require.Equal(t, []string{sold, sold, sold},
			db.Rows(t, "SELECT SUM(reservacionHabitacionCantidad) FROM rsv_reservacionhabitacion GROUP BY idTipoHabitacion"))
	})
}
