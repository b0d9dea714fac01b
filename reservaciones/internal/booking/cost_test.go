package booking

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/espejo-replica/espejo/internal/dbtest"
	"github.com/espejo-replica/espejo/internal/incident"
	"github.com/espejo-replica/espejo/internal/peer"
)

// newOnlineHotel is a hotel whose sales are all made through the API, by recordSales.
func newOnlineHotel(t *testing.T) hotel {
	t.Parallel()
	h := newHotel(t, dbtest.MySQL(t))
	h.recordSales(t, "1")
	return h
}

// recordSales stores each new reservation as a sale that is paid in full.
func (h hotel) recordSales(t *testing.T, watch string) {
	const fresh = " FROM rsv_reservacion r WHERE idReservacion NOT IN (SELECT idReservacion FROM espejo_ventas)"
	h.db.Exec(t, `INSERT INTO espejo_pagos (idReservacion, tipo, referencia, importe, estado, instante)
		SELECT idReservacion, 'PAGO', 'ch', reservacionImporte, 'CONFIRMADO', '2026-01-01'`+fresh)
	h.db.Exec(t, `INSERT INTO espejo_seguimiento (idReservacion, idMembresia, idHabitacion, llegada, vencida, total, cambios, enLinea)
		SELECT idReservacion, idMembresia, (SELECT MIN(idReservacionHabitacion) FROM rsv_reservacionhabitacion h WHERE h.idReservacion = r.idReservacion),
		reservacionFechaLlegada, 0, reservacionImporte, 0, 1`+fresh)
	h.db.Exec(t, "INSERT INTO espejo_ventas SELECT idReservacion, idReservacion, 'sitio', idReservacion, "+watch+fresh)
}

func TestTheWatcherCostsNoMoreWithManyPaidBookings(t *testing.T) {
	dbtest.Slow(t)
	h := newOnlineHotel(t)
	var rows [2]int
	for i, more := range []int{2000, 18000} {
		h.sell(t, more, "2027-07-01", "2027-07-04")
		h.recordSales(t, "1")
		_, rows[i] = h.cost(t, func() {
			require.NoError(t, h.Watcher().Look(t.Context()))
			require.NoError(t, h.waiting(t.Context(), func(report incident.Report) { t.Errorf("it waits: %v", report) }))
		})
	}
	t.Logf("rows read: %d with 2,000 paid bookings, %d with 20,000", rows[0], rows[1])
	assert.Greater(t, rows[0], 250, "the counters see the batch")
	assert.LessOrEqual(t, rows[1], rows[0])
}

func TestALongerPageTakesNoMoreStatements(t *testing.T) {
	h := newOnlineHotel(t)
	var queries [2]int
	for i, limit := range []string{"1", "200"} {
		queries[i], _ = h.cost(t, func() {
			found, err := h.mine(t.Context(), &peer.Request{Integration: "sitio", Query: "membresiaNo=1001&limite=" + limit})
			require.NoError(t, err)
			require.Len(t, found.Reservations, []int{1, 200}[i])
		})
	}
	assert.Equal(t, [2]int{9, 9}, queries)
}
