package outbox_test

import (
	"fmt"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/espejo-replica/espejo/internal/incident"
	"github.com/espejo-replica/espejo/internal/peer"
	"github.com/espejo-replica/espejo/reservaciones/internal/replicatest"
)

// eachWatched gives test a function that lists the open incidents.
func eachWatched(t *testing.T, test func(t *testing.T, p *portal, round func() []string)) {
	replicatest.Each(t, func(t *testing.T, p *portal) {
		test(t, p, func() (open []string) {
			for _, report := range p.Open() {
				open = append(open, fmt.Sprint(report.Code, " ", report.Subject, " ", report.Cause))
			}
			return open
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

		p.Expect("200", veredicto, first.Verdict("OK"))
		assert.Equal(t, []string{"E8 102 en_espera"}, round())
		p.Run(0, "outbox discard 102")
		assert.Empty(t, round())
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
