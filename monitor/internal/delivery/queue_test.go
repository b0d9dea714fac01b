package delivery_test

import (
	"context"
	"errors"
	"fmt"
	"net"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.uber.org/zap"

	"github.com/espejo-replica/espejo/internal/database"
	"github.com/espejo-replica/espejo/internal/dbtest"
	"github.com/espejo-replica/espejo/monitor/internal/delivery"
	"github.com/espejo-replica/espejo/monitor/internal/notice"
	"github.com/espejo-replica/espejo/monitor/internal/tables"
)

func TestMain(m *testing.M) { dbtest.Main(m) }

// post is a queue, and a server that answers as the test says.
type post struct {
	*delivery.Queue
	t  *testing.T
	db *dbtest.Database

	answer   func(delivery.Parcel) error
	mu       sync.Mutex
	attempts []string
}

func each(t *testing.T, test func(*testing.T, *post)) {
	t.Parallel()
	dbtest.Each(t, func(t *testing.T, db *dbtest.Database) {
		require.NoError(t, db.Prepare(t.Context(), tables.Migrations))
		p := &post{t: t, db: db, answer: taken}
		p.Queue = delivery.NewQueue(db.DB, delivery.Mail, p, zap.NewNop())
		test(t, p)
	})
}

func taken(delivery.Parcel) error { return nil }
func away(delivery.Parcel) error {
	return &net.OpError{Op: "dial", Err: errors.New("connection refused")}
}

func (p *post) Send(_ context.Context, parcel delivery.Parcel) error {
	p.mu.Lock()
	p.attempts = append(p.attempts, parcel.To)
	p.mu.Unlock()
	return p.answer(parcel)
}

func (p *post) add(destinations ...string) {
	p.t.Helper()
	for _, to := range destinations {
		require.NoError(p.t, p.db.Write(p.t.Context(), func(tx *database.Tx) error { return p.Add(tx, delivery.NewParcel(to, notice.Message{})) }))
	}
}

// flush returns the destinations that were tried.
func (p *post) flush() []string {
	p.t.Helper()
	p.attempts = nil
	_, err := p.Flush(p.t.Context())
	require.NoError(p.t, err)
	return p.attempts
}

// shift sets a time of every parcel, from now.
func (p *post) shift(column string, by time.Duration) {
	p.t.Helper()
	p.db.Exec(p.t, "UPDATE espejo_avisos SET "+column+" = "+p.db.NowPlus(by))
}

func (p *post) backlog() delivery.Backlog {
	p.t.Helper()
	backlog, err := p.Backlog(p.t.Context())
	require.NoError(p.t, err)
	return backlog
}

func TestAParcelIsKeptWholeUntilItIsTaken(t *testing.T) {
	each(t, func(t *testing.T, p *post) {
		parcel := delivery.NewParcel("a", notice.Message{Subject: "año 🙂", Text: "'?\\\n", HTML: "<p>@x"})
		require.NoError(t, p.db.Write(t.Context(), func(tx *database.Tx) error { return p.Add(tx, parcel) }))
		p.answer = func(got delivery.Parcel) error {
			require.Equal(t, parcel, got)
			require.EqualValues(t, 1, p.backlog().Count)
			return nil
		}
		require.Len(t, p.flush(), 1)
		require.Zero(t, p.backlog())
	})
}

func TestAnOutageCostsOneAttemptAndKeepsTheOrder(t *testing.T) {
	each(t, func(t *testing.T, p *post) {
		p.answer = away
		p.add("a", "b", "c")
		p.shift("creadoEn", -48*time.Hour)
		require.Equal(t, []string{"a"}, p.flush())
		require.Empty(t, p.flush())
		require.Equal(t, delivery.Backlog{Count: 3, Failure: "No hay conexión con el servidor."}, p.backlog())

		p.answer = taken
		p.add("d")
		require.Equal(t, []string{"a", "b", "c", "d"}, p.flush())
	})
}

func TestARefusedAddressHoldsUpNobodyAndIsGivenUpAfterADay(t *testing.T) {
	each(t, func(t *testing.T, p *post) {
		p.answer = func(parcel delivery.Parcel) error {
			if parcel.To == "ok" {
				return nil
			}
			return delivery.RefusalError{Cause: errors.New("no"), Final: parcel.To == "gone"}
		}
		p.add("gone", "full", "ok")
		p.shift("creadoEn", -23*time.Hour)
		require.Equal(t, []string{"gone", "full", "ok"}, p.flush())
		p.add("ok")
		require.Equal(t, []string{"ok"}, p.flush())

		p.shift("creadoEn", -25*time.Hour)
		p.shift("intentarEn", -time.Second)
		require.Equal(t, []string{"gone", "full"}, p.flush())
		require.Equal(t, []string{"full"}, p.db.Rows(t, "SELECT destino FROM espejo_avisos"))
	})
}

func TestWhatWaitsIsTriedAgainAtStart(t *testing.T) {
	each(t, func(t *testing.T, p *post) {
		p.add("a")
		p.shift("intentarEn", time.Hour)
		ctx, stop := context.WithTimeout(t.Context(), time.Minute)
		defer stop()
		p.answer = func(delivery.Parcel) error {
			stop()
			return nil
		}
		p.Run(ctx)
		require.Zero(t, p.backlog(), "what was taken as the process stopped is not sent again")
	})
}

func TestAKilledCopysParcelIsTakenUpWhenItsLeaseEnds(t *testing.T) {
	each(t, func(t *testing.T, p *post) {
		p.add("a")
		p.shift("leaseHasta", time.Hour)
		require.Empty(t, p.flush())
		p.shift("leaseHasta", -time.Second)
		require.Equal(t, []string{"a"}, p.flush())
	})
}

func TestCopiesSendEachParcelOnce(t *testing.T) {
	each(t, func(t *testing.T, p *post) {
		var want []string
		for i := range 30 {
			want = append(want, fmt.Sprint(i))
		}
		p.add(want...)
		var copies sync.WaitGroup
		for range 4 {
			copies.Go(func() {
				_, err := delivery.NewQueue(p.db.DB, delivery.Mail, p, zap.NewNop()).Flush(t.Context())
				assert.NoError(t, err)
			})
		}
		copies.Wait()
		require.ElementsMatch(t, want, p.attempts)
	})
}

func TestAChannelSendsOnlyItsOwn(t *testing.T) {
	each(t, func(t *testing.T, p *post) {
		p.add("a")
		p.Queue = delivery.NewQueue(p.db.DB, delivery.Webhook, p, zap.NewNop())
		p.add("b")
		require.Equal(t, []string{"b"}, p.flush())
	})
}
