package booking

import (
	"context"
	"fmt"
	"math/rand/v2"
	"testing"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/espejo-replica/espejo/internal/clock"
	"github.com/espejo-replica/espejo/internal/database"
	"github.com/espejo-replica/espejo/internal/dbtest"
	"github.com/espejo-replica/espejo/internal/envelope"
	"github.com/espejo-replica/espejo/internal/peer"
)

const wholeYear = "desde=2027-01-01&hasta=2028-01-02"

type calendarRow struct {
	ID     int `json:"idTipoHabitacion"`
	Nights []struct {
		Date string `json:"fecha"`
		Free int    `json:"disponibles"`
	} `json:"noches"`
}

func (h hotel) calendarText(t testing.TB, query string) []byte {
	t.Helper()
	render, err := h.calendar(context.WithoutCancel(t.Context()), &peer.Request{Query: query})
	require.NoError(t, err)
	return render(nil)
}

func (h hotel) calendarRows(t testing.TB, query string) []calendarRow {
	t.Helper()
	var sheet struct {
		Rows []calendarRow `json:"tipos"`
	}
	require.NoError(t, json.Unmarshal(h.calendarText(t, query), &sheet))
	return sheet.Rows
}

func (h hotel) addPrices(t testing.TB) {
	h.db.Exec(t, `INSERT INTO rsv_tipohabitacionprecio (idTipoHabitacion, tipoHabitacionPrecioTipo, tipoHabitacionPrecioAnioAplicacion, tipoHabitacionPrecioImporte)
		SELECT idTipoHabitacion, rate, since, amount FROM rsv_tipohabitacion, (SELECT 'Socio' rate, 2027 since, 1000.10 amount
		UNION SELECT 'Invitado', 2027, 1500 UNION SELECT 'Socio', 2028, 1100.35 UNION SELECT 'Invitado', 2028, -1) p`)
}

func TestACalendarsNightHasItsYearsPricesOrNone(t *testing.T) {
	dbtest.Each(t, func(t *testing.T, db *dbtest.Database) {
		h := newHotel(t, db)
		h.addPrices(t)
		assert.JSONEq(t, `{"tipos": [{"idTipoHabitacion": 2, "noches": [
			{"fecha": "2027-12-31", "disponibles": 50, "minimoNoches": 1, "maximoNoches": 60, "precioSocio": "1000.10", "precioInvitado": "1500.00"},
			{"fecha": "2028-01-01", "disponibles": 50, "minimoNoches": 1, "maximoNoches": 60, "precioSocio": "1100.35", "precioInvitado": null}]}]}`,
			string(h.calendarText(t, "desde=2027-12-31&hasta=2028-01-02&idTipoHabitacion=2")))
	})
}

func TestTheCalendarAgreesWithAvailabilityOnEveryNight(t *testing.T) {
	dbtest.Each(t, func(t *testing.T, db *dbtest.Database) {
		h, dice := newHotel(t, db), rand.New(rand.NewPCG(14, 1))
		march := stay{arrival: time.Date(2027, time.March, 1, 0, 0, 0, 0, time.UTC)}
		for range 8 {
			first := dice.IntN(20)
			h.sell(t, 1+dice.IntN(40), day(march.night(first)), day(march.night(first+1+dice.IntN(9))))
		}
		db.Script(t, `UPDATE rsv_reservacion SET reservacionEstado = 'Cancelado' WHERE idReservacion % 7 = 0;
			UPDATE rsv_tipohabitacion SET tipoHabitacionCantidad = 5, tipoHabitacionOrden = 'Z' WHERE idTipoHabitacion = 1;
			UPDATE rsv_tipohabitacion SET tipoHabitacionEstado = 'Inactivo' WHERE idTipoHabitacion = 4`)

		rows := h.calendarRows(t, "desde=2027-03-05&hasta=2027-03-20")
		for night := range 15 {
			date := day(march.night(4 + night))
			want, err := h.availability(t.Context(), &peer.Request{Query: "llegada=" + date + "&salida=" + day(march.night(5+night))})
			require.NoError(t, err)
			require.Len(t, rows, len(want.RoomTypes))
			for i, row := range rows {
				assert.Equal(t, fmt.Sprint(want.RoomTypes[i].ID, date, want.RoomTypes[i].Free), fmt.Sprint(row.ID, row.Nights[night].Date, row.Nights[night].Free))
			}
		}
	})
}

func TestACalendarsRange(t *testing.T) {
	h := newHotel(t, dbtest.SQLite(t))
	h.Clock = clock.NewManual(time.Date(2027, time.January, 1, 21, 0, 0, 0, time.FixedZone("", -6*60*60))) // the 2nd in UTC
	for query, nights := range map[string]int{
		wholeYear: 366, "desde=2026-12-01&hasta=2027-01-03": 2, "desde=2026-12-01&hasta=2027-01-01": 0,
		"desde=2020-01-01&hasta=2020-02-01": 0, "desde=9999-12-30&hasta=9999-12-31": 1,
	} {
		assert.Len(t, h.calendarRows(t, query)[roomTypes-1].Nights, nights, query)
	}
	for query, want := range map[string]envelope.Error{
		"": envelope.ErrBadQuery, "desde=2027-02-30&hasta=2027-03-05": envelope.ErrBadQuery, "desde=2027-03-05&hasta=2027-03-05": envelope.ErrBadQuery,
		"desde=2027-01-01&hasta=2028-01-03": envelope.ErrBadQuery, "desde=0001-01-01&hasta=9999-12-31": envelope.ErrBadQuery,
		wholeYear + "&idTipoHabitacion=99": envelope.ErrUnknownFilter, wholeYear + "&idTipoHabitacion=x": envelope.ErrUnknownFilter,
	} {
		_, err := h.calendar(t.Context(), &peer.Request{Query: query})
		assert.ErrorIs(t, err, want, query)
	}
}

func TestAYearsCalendarTakesThreeStatements(t *testing.T) {
	h := newHotel(t, dbtest.MySQL(t))
	require.NoError(t, h.Reads.Snapshot(t.Context(), func(*database.Tx) error { return nil })) // the connection's own set-up comes first
	selects := func() (count int) {
		var name string
		require.NoError(t, database.Each(h.Reads.Read(t.Context()), "SHOW SESSION STATUS LIKE 'Com_select'", nil, []any{&name, &count}, func() {}))
		return count
	}
	before := selects()
	h.calendarText(t, wholeYear)
	assert.Equal(t, 3, selects()-before)
}

// BenchmarkCalendar sets 366 nights of ten room types beside the availability of one stay.
func BenchmarkCalendar(b *testing.B) {
	h := newHotel(b, dbtest.MySQL(b))
	h.addPrices(b)
	b.Run("availability", func(b *testing.B) {
		for b.Loop() {
			h.ask(b, "2027-03-15")
		}
	})
	b.Run("year", func(b *testing.B) {
		for b.Loop() {
			h.calendarText(b, wholeYear)
		}
	})
}
