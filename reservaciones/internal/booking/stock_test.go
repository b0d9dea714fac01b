package booking

import (
	"context"
	"fmt"
	"os"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/espejo-replica/espejo/internal/clock"
	"github.com/espejo-replica/espejo/internal/database"
	"github.com/espejo-replica/espejo/internal/dbtest"
	"github.com/espejo-replica/espejo/internal/peer"
)

func TestMain(m *testing.M) { dbtest.Main(m) }

const (
	roomTypes = 10
	digits    = "(SELECT 0 n UNION SELECT 1 UNION SELECT 2 UNION SELECT 3 UNION SELECT 4 UNION SELECT 5 UNION SELECT 6 UNION SELECT 7 UNION SELECT 8 UNION SELECT 9)"
)

// hotel has one connection, so that the session's counters see all that a request costs.
type hotel struct {
	*Engine
	db *dbtest.Database
}

// newHotel has 20 of the 50 rooms of each type sold for one stay in March.
func newHotel(t testing.TB, db *dbtest.Database) hotel {
	db.WithPortal(t).Exec(t, `INSERT INTO rsv_tipohabitacion (idTipoHabitacion, tipoHabitacionAlias, tipoHabitacionCantidad, tipoHabitacionHotel, tipoHabitacionEstado)
		SELECT n + 1, 'Tipo', 50, 'Hotel 1', 'Activo' FROM `+digits+" d")
	reads, err := database.Open(db.Config, database.Pool{Connections: 1})
	require.NoError(t, err)
	t.Cleanup(func() { reads.Close() })
	require.NoError(t, reads.Prepare(t.Context(), database.Migrations{Module: peer.Reservaciones, Files: os.DirFS("../..")}))
	h := hotel{New(Options{Reads: reads, Writes: reads, Clock: clock.NewManual(time.Date(2027, 1, 1, 0, 0, 0, 0, time.UTC))}), db}
	h.sell(t, 20*roomTypes, "2027-03-12", "2027-03-15")
	return h
}

// sell adds up to 100,000 reservations of one room, spread over the room types.
func (h hotel) sell(t testing.TB, reservations int, arrival, departure string) {
	last := h.db.Row(t, "SELECT COALESCE(MAX(idReservacion), 0) FROM rsv_reservacion")
	h.db.Exec(t, `INSERT INTO rsv_reservacion (idMembresia, reservacionEstado, reservacionTipo, reservacionFechaLlegada, reservacionFechaSalida,
		reservacionImporte, reservacionNoHabitaciones) SELECT 1, 'Reservado', 'Socio', ?, ?, 1, 1 FROM `+
		fmt.Sprintf("%s a, %[1]s b, %[1]s c, %[1]s d, %[1]s e LIMIT %d", digits, reservations), arrival, departure)
	h.db.Exec(t, `INSERT INTO rsv_reservacionhabitacion (idReservacion, idTipoHabitacion, reservacionHabitacionEstado, reservacionHabitacionTipo,
		reservacionHabitacionFechaLlegada, reservacionHabitacionFechaSalida, reservacionHabitacionNoAdultos, reservacionHabitacionNoMenores,
		reservacionHabitacionCantidad, reservacionHabitacionImporte)
		SELECT idReservacion, idReservacion % 10 + 1, 'Activo', 'Socio', ?, ?, 2, 0, 1, 1 FROM rsv_reservacion WHERE idReservacion > `+last,
		arrival+" 15:00:00", departure+" 12:00:00")
}

func (h hotel) addPast(t testing.TB, reservations int) {
	h.sell(t, reservations, "2026-07-01", "2026-07-04")
}

func (h hotel) ask(t testing.TB, departure string) {
	answer, err := h.availability(context.WithoutCancel(t.Context()), &peer.Request{Query: "llegada=2027-03-12&salida=" + departure})
	require.NoError(t, err)
	require.Len(t, answer.RoomTypes, roomTypes)
	require.Equal(t, 30, answer.RoomTypes[0].Free)
}

// cost gives the SELECTs that work makes on MySQL, and the rows that the server steps over.
func (h hotel) cost(t *testing.T, work func()) (queries, rows int) {
	counter := func(pattern string) (sum int) {
		var name, value string
		require.NoError(t, database.Each(h.Reads.Read(t.Context()), "SHOW SESSION STATUS LIKE '"+pattern+"'", nil, []any{&name, &value}, func() {
			n, _ := strconv.Atoi(value)
			sum += n
		}))
		return sum
	}
	queries, rows = counter("Com_select"), counter("Handler_read%")
	work()
	rows = counter("Handler_read%") - rows
	return counter("Com_select") - queries, rows
}

func TestAvailabilityCostsNoMoreAfterManyPastReservations(t *testing.T) {
	dbtest.Slow(t)
	t.Run("mysql", func(t *testing.T) {
		t.Parallel()
		h := newHotel(t, dbtest.MySQL(t))
		h.addPast(t, 1000)
		queries, rows := h.cost(t, func() { h.ask(t, "2027-03-13") })
		assert.Equal(t, 3, queries, "the room types, the rules and the rooms")
		assert.Greater(t, rows, 20*roomTypes, "the counters see the stays that matter")

		h.addPast(t, 99000)
		laterQueries, laterRows := h.cost(t, func() { h.ask(t, "2027-05-11") })
		t.Logf("rows read: %d with 1,000 past reservations, %d with 100,000", rows, laterRows)
		assert.Equal(t, queries, laterQueries, "nor do more nights take more queries")
		assert.LessOrEqual(t, laterRows, rows)
	})
	t.Run("sqlite", func(t *testing.T) {
		t.Parallel()
		h := newHotel(t, dbtest.SQLite(t))
		h.addPast(t, 1000)
		h.ask(t, "2027-03-13")
		plan := strings.Join(h.db.Rows(t, "EXPLAIN QUERY PLAN "+fmt.Sprintf(occupancyQuery, "(1,2,3)"), 0, "2027-03-13", "2027-03-15"), "\n")
		assert.Contains(t, plan, "SEARCH h USING INDEX ix_habitacion_ocupacion (idTipoHabitacion=? AND reservacionHabitacionFechaSalida>?)")
		assert.NotContains(t, plan, "SCAN")
	})
}

func BenchmarkAvailability(b *testing.B) {
	for name, create := range map[string]func(testing.TB) *dbtest.Database{"mysql": dbtest.MySQL, "sqlite": dbtest.SQLite} {
		for _, past := range []int{1000, 100000} {
			b.Run(fmt.Sprintf("%s/%d-past", name, past), func(b *testing.B) {
				h := newHotel(b, create(b))
				h.addPast(b, past)
				for b.Loop() {
					h.ask(b, "2027-03-15")
				}
			})
		}
	}
}
