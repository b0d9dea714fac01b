package outbox_test

import (
	"fmt"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/espejo-replica/espejo/internal/dbtest"
	"github.com/espejo-replica/espejo/internal/incident"
	"github.com/espejo-replica/espejo/internal/peer"
	"github.com/espejo-replica/espejo/reservaciones/internal/outbox"
	"github.com/espejo-replica/espejo/reservaciones/internal/replicatest"
)

// eachWatched gives test a function that makes one round of the watchdog, and returns what it raised.
func eachWatched(t *testing.T, test func(t *testing.T, p *portal, round func() []string)) {
	t.Parallel()
	dbtest.Each(t, func(t *testing.T, db *dbtest.Database) {
		b := startBare(t, replicatest.Seed(t, db))
		dog := outbox.Watchdog{Outbox: b.box}
		test(t, b.portal, func() []string {
			require.NoError(t, dog.Check(t.Context()))
			return b.NewIncidents()
		})
	})
}

func age(t *testing.T, p *portal, by time.Duration) {
	t.Helper()
	p.DB.Exec(t, "UPDATE rsv_replicacion SET replicacionFechaAlta = "+p.DB.NowPlus(-by))
}

func TestAMarkThatWaitsTenMinutesRaisesE8UntilItsVerdict(t *testing.T) {
	eachWatched(t, func(t *testing.T, p *portal, round func() []string) {
		p.Book("Pendiente", 0, first)
		p.Book("Procesando", 1, second)
		p.Book("Error", 1, 3)
		age(t, p, 9*time.Minute)
		assert.Empty(t, round())
		age(t, p, 10*time.Minute)
		assert.Equal(t, []string{"E8 101 en_espera", "E8 102 en_espera"}, round())
		assert.Empty(t, round(), "it is told again only after a minute")

		p.Expect("200", veredicto, first.Verdict("OK"))
		p.Clock.Advance(time.Minute)
		assert.Equal(t, []string{"E8 102 en_espera"}, round())
		p.AwaitClearance(t, incident.MarkWaiting, "101")
	})
}

func TestAStartClearsTheE8OfAMarkThatClosedMeanwhile(t *testing.T) {
	eachWatched(t, func(t *testing.T, p *portal, round func() []string) {
		p.Book("Pendiente", 0, 1, 2)
		p.Book("Replicado", 1, 3, 4) // 3 by PHP, with no date
		age(t, p, 20*time.Minute)
		p.DB.Exec(t, "UPDATE rsv_replicacion SET replicacionFechaCierre = replicacionFechaAlta WHERE idReplicacion = 104")
		p.Run(0, "outbox discard 102")
		assert.Equal(t, []string{"E8 101 en_espera"}, round())
		p.AwaitClearance(t, incident.MarkWaiting, "102")
		p.AwaitClearance(t, incident.MarkWaiting, "103")
	})
}

func TestTenMinutesWithNoPollRaiseE9OnceThereHasBeenOne(t *testing.T) {
	eachWatched(t, func(t *testing.T, p *portal, round func() []string) {
		p.Clock.Advance(time.Hour)
		assert.Empty(t, round())
		p.Get("pendientes")
		p.Clock.Advance(10 * time.Minute)
		assert.Equal(t, []string{"E9 reservaciones sin_sondeo"}, round())

		p.Get("pendientes")
		p.Clock.Advance(10*time.Minute - time.Second)
		assert.Empty(t, round())
		p.AwaitClearance(t, incident.NoPoll, peer.Reservaciones)
	})
}

func TestTheLastPollOutlivesItsProcess(t *testing.T) {
	replicatest.Each(t, func(t *testing.T, p *portal) {
		p.Clock.Advance(-time.Hour)
		p.Get("pendientes")
		p.Clock.Advance(time.Minute)
		p.Get("pendientes")
		require.NoError(t, p.Stop())
		report := replicatest.Start(t, p.DB, nil).AwaitReport(t, incident.NoPoll, peer.Reservaciones)
		assert.Contains(t, report.Message, "desde hace 59 minutos")
	})
}

func TestMetricsTellHowTheOutboxStands(t *testing.T) {
	replicatest.Each(t, func(t *testing.T, p *portal) {
		const label = `{service="reservaciones"} `
		assert.Contains(t, p.Metrics(t), "espejo_outbox_last_poll_timestamp_seconds"+label+"0\n")
		p.Book("Pendiente", 0, 1, 2)
		p.Book("Error", 1, 3)
		p.Book("Replicado", 1, 4)
		age(t, p, 400*time.Second)
		p.Get("pendientes?limit=1")
		metrics := p.Metrics(t)
		for _, line := range []string{
			"depth" + label + "2\n", "failed" + label + "1\n", "oldest_seconds" + label + "4",
			fmt.Sprintln("last_poll_timestamp_seconds"+label[:len(label)-1], float64(p.Clock.Now().Unix())),
		} {
			assert.Contains(t, metrics, "espejo_outbox_"+line)
		}
	})
}
