package history_test

import (
	"errors"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"gorm.io/gorm"

	"github.com/espejo-replica/espejo/internal/clock"
	"github.com/espejo-replica/espejo/internal/database"
	"github.com/espejo-replica/espejo/internal/dbtest"
	"github.com/espejo-replica/espejo/reservaciones"
	"github.com/espejo-replica/espejo/reservaciones/internal/history"
)

func TestMain(m *testing.M) { dbtest.Main(m) }

const patience = time.Minute

// A process is one copy of the service's log and feed, on a pool of one connection.
type process struct {
	t        *testing.T
	db       *dbtest.Database
	pool     *database.DB
	clock    *clock.Manual
	log      *history.Log
	feed     *history.Feed
	draining chan struct{}
}

func startProcess(t *testing.T, db *dbtest.Database) *process {
	t.Helper()
	pool, err := database.Open(db.Config, database.Pool{Connections: 1})
	require.NoError(t, err)
	t.Cleanup(func() { require.NoError(t, pool.Close()) })
	require.NoError(t, pool.Prepare(t.Context(), reservaciones.Service().Needs.Migrations))
	p := &process{t: t, db: db, pool: pool, clock: clock.NewManual(time.Date(2027, 1, 1, 0, 0, 0, 0, time.UTC)), draining: make(chan struct{})}
	p.log = history.New(p.clock)
	p.feed = history.NewFeed(p.log, pool, pool, p.draining)
	return p
}

func eachProcess(t *testing.T, test func(t *testing.T, p *process)) {
	t.Helper()
	t.Parallel()
	dbtest.Each(t, func(t *testing.T, db *dbtest.Database) { test(t, startProcess(t, db.WithPortal(t))) })
}

func entriesOf(ids ...int) (entries []history.Entry) {
	for _, id := range ids {
		entries = append(entries, history.Entry{Kind: history.Changed, Actor: history.FrontDesk, Numbers: history.Numbers{ID: id, MemberID: 1}})
	}
	return entries
}

func upTo(last int) (ids []int) {
	for id := range last {
		ids = append(ids, id+1)
	}
	return ids
}

// record may run on any goroutine.
func (p *process) record(ids ...int) {
	p.clock.Advance(time.Millisecond)
	assert.NoError(p.t, p.pool.Write(p.t.Context(), func(tx *database.Tx) error { return p.log.Record(tx, entriesOf(ids...)...) }))
}

func (p *process) refuse(version int, reason string) {
	assert.NoError(p.t, p.pool.Write(p.t.Context(), func(tx *database.Tx) error {
		return p.log.Refuse(tx, version, history.Entry{Numbers: history.Numbers{ID: 1, Pointer: 500}, Reason: reason})
	}))
}

func (p *process) read(query history.Query) (ids []int, cursor string) {
	if query.Limit == 0 {
		query.Limit = 200
	}
	page, err := p.feed.Read(p.t.Context(), query)
	assert.NoError(p.t, err)
	for _, event := range page.Events {
		ids = append(ids, event.ReservationID)
	}
	return ids, page.Cursor
}

func (p *process) expect(after string, ids ...int) (cursor string) {
	p.t.Helper()
	got, cursor := p.read(history.Query{After: after})
	require.Equal(p.t, ids, got)
	return cursor
}

func (p *process) expectOvertaken(after string) {
	p.t.Helper()
	_, err := p.feed.Read(p.t.Context(), history.Query{After: after, Limit: 1})
	require.ErrorIs(p.t, err, history.ErrOvertaken)
}

func TestAnEntryThatCommitsLateIsStillRead(t *testing.T) {
	t.Parallel()
	p := startProcess(t, dbtest.MySQL(t).WithPortal(t))
	slow := startProcess(t, p.db)
	var cursor string
	require.NoError(t, slow.pool.Write(t.Context(), func(tx *database.Tx) error {
		p.record(1)
		err := slow.log.Record(tx, entriesOf(2)...)
		p.record(3)
		cursor = p.expect("", 1, 3)
		return err
	}))
	p.expect(slow.expect(cursor, 2))
	p.expect("", 1, 3, 2)
}

func TestReadersOfSeveralCopiesGetEachEventOnceAndInOneOrder(t *testing.T) {
	eachProcess(t, func(t *testing.T, p *process) { followWriters(t, 15, p.db, p.db) })
}

func TestReadersOfAClusterGetEachEventOnceAndInOneOrder(t *testing.T) {
	dbtest.Slow(t)
	t.Parallel()
	first, second := dbtest.Galera(t)
	db := first.Database(t).WithPortal(t)
	followWriters(t, 150, db, db.On(t, second))
}

// followWriters has four writers record some entries each, while two readers change servers at every call.
func followWriters(t *testing.T, each int, servers ...*dbtest.Database) {
	t.Helper()
	const writers = 4
	var (
		running sync.WaitGroup
		seen    [2][]int
	)
	copies := []*process{startProcess(t, servers[0]), startProcess(t, servers[1])}
	for r := range seen {
		running.Go(func() {
			query := history.Query{Limit: 7, Wait: patience}
			for turn := r; len(seen[r]) < writers*each; turn++ {
				ids, cursor := copies[turn%2].read(query)
				if !assert.NotEmpty(t, ids) {
					return
				}
				seen[r], query.After = append(seen[r], ids...), cursor
			}
		})
	}
	for w := range writers {
		writer := startProcess(t, servers[w%2])
		running.Go(func() {
			for n := range each {
				writer.record(w*each + n + 1)
			}
		})
	}
	running.Wait()
	require.ElementsMatch(t, upTo(writers*each), seen[0])
	require.Equal(t, seen[0], seen[1])
}

func TestNeitherARefusalNorWhatWasRolledBackIsAnEvent(t *testing.T) {
	eachProcess(t, func(t *testing.T, p *process) {
		p.refuse(3, "membresia_distinta")
		require.Error(t, p.pool.Write(t.Context(), func(tx *database.Tx) error {
			return errors.Join(p.log.Record(tx, entriesOf(1)...), errors.New("undone"))
		}))
		p.record(2)
		p.expect("", 2)
	})
}

func TestARepeatedRefusalIsRecordedOnceUntilTheReservationChanges(t *testing.T) {
	eachProcess(t, func(t *testing.T, p *process) {
		var running sync.WaitGroup
		for range 4 {
			other := startProcess(t, p.db)
			running.Go(func() { other.refuse(3, "a") })
		}
		running.Wait()
		p.refuse(4, "a")
		p.refuse(3, "a")
		p.refuse(3, "b")
		require.NoError(t, p.pool.Write(t.Context(), func(tx *database.Tx) error {
			return p.log.Record(tx, history.Entry{Kind: history.Changed, Numbers: history.Numbers{ID: 1, Pointer: 500}})
		}))
		p.refuse(3, "b")
		require.Equal(t, []string{"rehusada|a", "rehusada|a", "rehusada|b", "cambiada|", "rehusada|b"},
			p.db.Rows(t, "SELECT tipo, motivo FROM espejo_historial ORDER BY id"))
	})
}

func TestAReaderFindsItsOwnBehindABacklogAndItsCursorPassesTheRest(t *testing.T) {
	dbtest.Slow(t)
	eachProcess(t, func(t *testing.T, p *process) {
		p.record(upTo(5200)...)
		ids, cursor := p.read(history.Query{Only: gorm.Expr("h.idReservacion IN (3, 5100)")})
		require.Equal(t, []int{3, 5100}, ids)
		p.expect(cursor)
	})
}

func TestAWaitHoldsNoConnectionAndEndsWithAnEventOrTheDrain(t *testing.T) {
	eachProcess(t, func(t *testing.T, p *process) {
		answers := make(chan []int)
		wait := func(after string) {
			ids, _ := p.read(history.Query{After: after, Wait: time.Hour})
			answers <- ids
		}
		go wait(p.expect(""))
		time.Sleep(20 * time.Millisecond) // either order is right; this makes the wait the likely one
		p.record(1)
		require.Equal(t, []int{1}, <-answers)
		go wait(p.expect("", 1))
		close(p.draining)
		require.Empty(t, <-answers)
	})
}

func TestPruningKeepsWhatIsRecentAndOvertakesOnlyCursorsThatMissedSomething(t *testing.T) {
	eachProcess(t, func(t *testing.T, p *process) {
		prune := func() { require.NoError(t, p.log.Prune(t.Context(), p.pool, p.clock.Now())) }
		began, start := p.clock.Now(), p.expect("")
		p.record(1)
		first := p.expect("", 1)
		p.refuse(3, "a")
		p.record(2)
		prune()
		p.expectOvertaken(start)
		second := p.expect(first, 2)
		require.Equal(t, "0", p.db.Row(t, "SELECT COUNT(*) FROM espejo_historial_rehusos"))

		p.clock.Advance(24 * time.Hour)
		p.record(9) // by a wrong clock
		p.clock.Set(began.Add(time.Hour))
		p.record(upTo(520)...) // that nobody reads
		p.record(3)
		prune()
		require.Equal(t, []string{"9", "3"}, p.db.Rows(t, "SELECT idReservacion FROM espejo_historial ORDER BY id"))
		p.expectOvertaken(second)
		last := p.expect("", 3)

		p.clock.Advance(48 * time.Hour)
		prune()
		require.Equal(t, last, p.expect(last))
	})
}

func TestACursorFromBeforeARestoreIsOvertakenEvenWhenItsPlaceIsGivenAgain(t *testing.T) {
	eachProcess(t, func(t *testing.T, p *process) {
		p.record(1)
		saved := p.expect("", 1)
		p.record(2)
		lost := p.expect(saved, 2)
		p.db.Script(t, "DELETE FROM espejo_historial WHERE idReservacion = 2; UPDATE espejo_historial_eventos SET ultimo = 1")
		p.expectOvertaken(lost)
		p.record(3, 4)
		p.expectOvertaken(lost)
		p.expect(saved, 3, 4)
	})
}
