package weekly

import (
	"strconv"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.uber.org/zap"

	"github.com/espejo-replica/espejo/internal/app"
	"github.com/espejo-replica/espejo/internal/app/apptest"
	"github.com/espejo-replica/espejo/internal/clock"
	"github.com/espejo-replica/espejo/internal/database"
	"github.com/espejo-replica/espejo/internal/dbtest"
	"github.com/espejo-replica/espejo/internal/httpx"
	"github.com/espejo-replica/espejo/internal/incident"
	"github.com/espejo-replica/espejo/internal/peer"
	"github.com/espejo-replica/espejo/internal/summary"
	"github.com/espejo-replica/espejo/monitor/internal/delivery"
	"github.com/espejo-replica/espejo/monitor/internal/incidents"
	"github.com/espejo-replica/espejo/monitor/internal/tables"
)

func TestMain(m *testing.M) { dbtest.Main(m) }

// Monday, 15 March 2027, at the hour when the summary is due.
var due = time.Date(2027, time.March, 15, dueHour, 0, 0, 0, time.FixedZone("Club", -6*60*60))

type club struct {
	db    *dbtest.Database
	clock *clock.Manual
	down  atomic.Bool
	peers peer.Directory
}

func each(t *testing.T, test func(t *testing.T, c *club)) {
	t.Parallel()
	dbtest.Each(t, func(t *testing.T, db *dbtest.Database) {
		require.NoError(t, db.Prepare(t.Context(), tables.Migrations))
		c := &club{db: db, clock: clock.NewManual(due)}
		rates := apptest.Stub(peer.Catalogos, func(routes app.Routes, peers peer.Directory) {
			c.peers = peers
			summary.Mount(routes, db.DB, c.clock, func(_ *database.Tx, _ time.Time, report *summary.Report) error {
				if c.down.Load() {
					return httpx.ErrUnavailable
				}
				report.Rates = &summary.Rates{Changes: report.From.Day()}
				return nil
			})
		})
		apptest.Start(t, nil, nil, rates).AwaitReady(t)
		test(t, c)
	})
}

func (c *club) sender() *Sender {
	queue := delivery.NewQueue(c.db.DB, delivery.Mail, nil, zap.NewNop())
	return &Sender{DB: c.db.DB, Queue: queue, Peers: c.peers, Clock: c.clock, To: []string{"gerencia@example.com"}}
}

func (c *club) queued(t *testing.T, column string) []string {
	return c.db.Rows(t, "SELECT "+column+" FROM espejo_avisos ORDER BY id")
}

func TestEachWeekIsSentOnceHoweverManyCopiesRun(t *testing.T) {
	each(t, func(t *testing.T, c *club) {
		for _, at := range []time.Time{due.Add(-time.Minute), due, due.AddDate(0, 0, 6)} {
			c.clock.Set(at)
			var copies sync.WaitGroup
			for range 4 {
				copies.Go(func() { assert.NoError(t, c.sender().Check(t.Context())) })
			}
			copies.Wait()
		}
		assert.Equal(t, []string{
			"[Espejo] Resumen del 01/03/2027 al 07/03/2027", "[Espejo] Resumen del 08/03/2027 al 14/03/2027",
		}, c.queued(t, "asunto"))
	})
}

func TestItCountsTheWeeksIncidentsAndKeepsTheirCodesAsText(t *testing.T) {
	each(t, func(t *testing.T, c *club) {
		store := incidents.NewStore(c.db.DB, c.clock, incidents.Timing{})
		for i, daysAgo := range []int{8, 7, 1, 0} {
			c.clock.Set(due.AddDate(0, 0, -daysAgo))
			report := incident.Report{Code: "<b>", Subject: strconv.Itoa(i)}
			require.NoError(t, store.Record(t.Context(), incident.Batch{Events: []incident.Event{{Report: &report}}}))
		}
		require.NoError(t, c.sender().Check(t.Context()))
		text := c.queued(t, "texto")[0]
		assert.Contains(t, text, "* <b> · Aviso del sistema privado: 2\n* Siguen sin resolver: 4\n")
		assert.Contains(t, text, "retirados: 8\n", "the catalogues were asked for the week that began on the 8th")
		assert.Contains(t, c.queued(t, "html")[0], "<li>&lt;b&gt; · ")
	})
}

func TestItWaitsAnHourForAServiceAndThenSaysThatItsPartIsMissing(t *testing.T) {
	each(t, func(t *testing.T, c *club) {
		c.down.Store(true)
		sender := c.sender()
		require.Error(t, sender.Check(t.Context()))
		c.clock.Advance(patience - time.Second)
		require.Error(t, sender.Check(t.Context()))
		require.Empty(t, c.queued(t, "id"))
		c.clock.Advance(time.Second)
		require.NoError(t, sender.Check(t.Context()))
		assert.Contains(t, c.queued(t, "texto")[0], "Tarifas\n* Sin datos del servicio catalogos.")
	})
}
