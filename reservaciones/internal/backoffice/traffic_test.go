package backoffice_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/espejo-replica/espejo/internal/clock"
	"github.com/espejo-replica/espejo/internal/database"
	"github.com/espejo-replica/espejo/internal/dbtest"
	"github.com/espejo-replica/espejo/internal/portal"
	"github.com/espejo-replica/espejo/internal/summary"
	"github.com/espejo-replica/espejo/reservaciones"
	"github.com/espejo-replica/espejo/reservaciones/internal/backoffice"
	"github.com/espejo-replica/espejo/reservaciones/internal/history"
	"github.com/espejo-replica/espejo/reservaciones/internal/outbox"
)

func TestMain(m *testing.M) { dbtest.Main(m) }

func TestOnlyThePeriodsDaysAreCounted(t *testing.T) {
	dbtest.Each(t, func(t *testing.T, db *dbtest.Database) {
		const day = 24 * time.Hour
		require.NoError(t, portal.NewSchema(db.WithPortal(t).DB, reservaciones.Service().Needs).Prepare(t.Context()))
		db.Exec(t, `INSERT INTO rsv_reservacion (idMembresia, reservacionEstado, reservacionTipo, reservacionFechaLlegada, reservacionFechaSalida,
			reservacionImporte, reservacionNoHabitaciones) VALUES (1, 'Reservado', 'Socio', '2027-03-12', '2027-03-15', 1, 1)`)
		noon := time.Date(2027, time.March, 10, 12, 0, 0, 0, time.FixedZone("Club", -6*60*60))
		// The period is the two days before today.
		for _, each := range []struct {
			ago, wait time.Duration
			kind      history.Kind
			mark, pay string
		}{
			{3 * day, time.Hour, history.Received, outbox.Replicated, "CONFIRMADO"},
			{2 * day, 10 * time.Minute, history.Received, outbox.Replicated, "CONFIRMADO"},
			{2 * day, 50 * time.Minute, history.Changed, outbox.Replicated, "INCIERTO"},
			{day, 20 * time.Minute, history.Changed, outbox.Replicated, "CONFIRMADO"},
			{day, 0, history.Sold, outbox.NoRooms, "RECHAZADO"},
			{0, 0, history.Received, outbox.Replicated, "CONFIRMADO"},
		} {
			require.NoError(t, db.Write(t.Context(), func(tx *database.Tx) error {
				return history.New(clock.NewManual(noon.Add(-each.ago))).Record(tx, history.Entry{Kind: each.kind})
			}))
			db.Exec(t, "INSERT INTO rsv_replicacion (idReservacion, replicacionEstado, replicacionFechaAlta, replicacionFechaCierre) VALUES (1, ?, "+
				db.NowPlus(-each.ago)+", "+db.NowPlus(each.wait-each.ago)+")", each.mark)
			db.Exec(t, "INSERT INTO espejo_pagos (idReservacion, referencia, importe, estado, instante) VALUES (1, ?, 100.10, ?, ?)",
				each.ago.String(), each.pay, noon.Add(-each.ago).UTC().Format(time.DateTime))
		}

		found, err := backoffice.Traffic(db.Read(t.Context()), noon, summary.Ending(noon.Add(-day), 2))
		require.NoError(t, err)
		assert.InDelta(t, 20*60, found.MedianSeconds, 1, "each age is cut to whole seconds")
		assert.InDelta(t, 50*60, found.LongestSeconds, 1)
		found.MedianSeconds, found.LongestSeconds = 0, 0
		assert.Equal(t, &summary.Reservations{
			Days:      []summary.Day{{Date: "2027-03-08", Received: 1, Changed: 1, Offered: 2}, {Date: "2027-03-09", Changed: 1, Offered: 2}},
			Confirmed: 3, Rejected: 1, Payments: 2, Paid: "200.20",
		}, found)
	})
}
