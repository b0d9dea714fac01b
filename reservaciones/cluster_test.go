package reservaciones_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/espejo-replica/espejo/internal/dbtest"
	"github.com/espejo-replica/espejo/internal/envelope"
)

func TestOnAClusterAHoldIsEitherPaidOrEnded(t *testing.T) {
	dbtest.Slow(t)
	t.Parallel()
	const holds = 20
	first, second := dbtest.Galera(t)
	db := withCatalogue(t, first.Database(t))
	ending := start(t, db, nil)
	paying := start(t, db.On(t, second), nil)
	var ids []int
	for range 2 * holds {
		ids = append(ids, ending.booked(onHold.with(doc{"habitaciones": []doc{room(doc{"idTipoHabitacion": 2})}})))
	}
	paying.awaitStanding(ids[len(ids)-1], "GUARDADO/PENDIENTE Pendiente")

	outcomes := map[string]int{}
	// judge requires what the payment's reply calls for. A paid booking may be cancelled next, and then its mark is too.
	judge := func(id int, payment reply) {
		want := []string{"Pendiente|CONFIRMADO|Pendiente", "Cancelado|CONFIRMADO|Descartado"}
		if payment.Error.Code != "" {
			require.ErrorIs(t, payment.Error, envelope.ErrStateChanged)
			want = []string{"Cancelado|CONFIRMADO|none"}
		}
		stored := paying.db.Row(t, `SELECT reservacionEstado, estado, COALESCE(replicacionEstado, 'none') FROM rsv_reservacion
			JOIN espejo_pagos USING (idReservacion) LEFT JOIN rsv_replicacion USING (idReservacion) WHERE idReservacion = ?`, id)
		assert.Contains(t, want, stored)
		outcomes[stored]++
	}
	payments := map[int]reply{}
	for _, id := range ids[:holds] {
		race := atOnce(2, func(i int) reply {
			if i == 0 {
				return ending.cancel(id)
			}
			return paying.report(id, "ch_1", "6000", "CONFIRMADO")
		})
		ending.ok(race[0])
		payments[id] = race[1]
	}

	due := ids[holds:]
	ending.clock.Advance(15 * time.Minute)
	require.Eventually(t, func() bool { return ending.read(due[0]).Datos.Vencida }, patience, time.Millisecond) // the sweep has begun
	for i, r := range atOnce(holds, func(i int) reply { return paying.report(due[i], "ch_1", "6000", "CONFIRMADO") }) {
		payments[due[i]] = r
	}
	require.Eventually(t, func() bool { return count(t, paying.db, "espejo_seguimiento WHERE revisarEn IS NOT NULL") == 0 }, patience, pause)
	for id, payment := range payments {
		judge(id, payment)
	}
	assert.Zero(t, count(t, paying.db, "espejo_seguimiento JOIN rsv_replicacion USING (idReservacion) WHERE vencida"))
	t.Log(outcomes)
}
