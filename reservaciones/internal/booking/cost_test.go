package booking

import (
	"os"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/espejo-replica/espejo/internal/database"
	"github.com/espejo-replica/espejo/internal/dbtest"
	"github.com/espejo-replica/espejo/internal/peer"
)

// newOnlineHotel is a hotel whose sales are all made through the API, by recordSales.
func newOnlineHotel(t *testing.T) hotel {
	t.Parallel()
	h := newHotel(t, dbtest.MySQL(t))
	require.NoError(t, h.Reads.Prepare(t.Context(), database.Migrations{Module: peer.Reservaciones, Files: os.DirFS("../..")}))
	h.Writes = h.Reads
	h.recordSales(t, "1")
	return h
}

// recordSales stores each new reservation as the first version did a paid sale, and has the engine inherit it.
func (h hotel) recordSales(t *testing.T, watch string) {
	h.db.Exec(t, `INSERT INTO espejo_pagos (idReservacion, referencia, importe, estado)
		SELECT idReservacion, 'ch', 1, 'CONFIRMADO' FROM rsv_reservacion WHERE idReservacion > ?`, h.inherited)
	h.db.Exec(t, `INSERT INTO espejo_ventas SELECT idReservacion, idReservacion, 'sitio', idReservacion, 'CONFIRMADO', `+watch+`
		FROM rsv_reservacion WHERE idReservacion > ?`, h.inherited)
	require.NoError(t, h.InheritSales(t.Context()))
}

func TestTheWatchersCostNoMoreAfterManyPastBookings(t *testing.T) {
	dbtest.Slow(t)
	h := newOnlineHotel(t)
	watch := func() {
		require.NoError(t, h.InheritSales(t.Context()))
		require.NoError(t, h.WatchDeadlines(t.Context()))
		require.NoError(t, h.WatchPayments(t.Context()))
	}
	var rows [2]int
	for i, past := range []int{2000, 18000} {
		h.addPast(t, past)
		h.recordSales(t, "0")
		_, rows[i] = h.cost(t, watch)
	}
	t.Logf("rows read: %d with 2,000 past bookings, %d with 20,000", rows[0], rows[1])
	assert.Greater(t, rows[0], 20*roomTypes, "the counters see the bookings that matter")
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
	assert.Equal(t, [2]int{8, 8}, queries)
}
