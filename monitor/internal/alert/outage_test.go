package alert_test

import (
	"context"
	"errors"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"go.uber.org/zap"

	"github.com/espejo-replica/espejo/internal/clock"
	"github.com/espejo-replica/espejo/internal/dbtest"
	"github.com/espejo-replica/espejo/monitor/internal/alert"
	"github.com/espejo-replica/espejo/monitor/internal/delivery"
	"github.com/espejo-replica/espejo/monitor/internal/incidents"
	"github.com/espejo-replica/espejo/monitor/internal/tables"
)

func TestMain(m *testing.M) { dbtest.Main(m) }

type server struct {
	failure error
	taken   []string
}

func (s *server) Send(_ context.Context, parcel delivery.Parcel) error {
	if s.failure == nil {
		code, _, _ := strings.Cut(parcel.Subject, " ·")
		s.taken = append(s.taken, parcel.To+" "+code)
	}
	return s.failure
}

func TestAnOutageIsToldFromMemoryAndRecordedAfterwards(t *testing.T) {
	dbtest.Each(t, func(t *testing.T, db *dbtest.Database) {
		ctx, now, smtp := t.Context(), clock.NewManual(time.Date(2027, time.March, 12, 0, 0, 0, 0, time.UTC)), new(server)
		queue, store := delivery.NewQueue(db.DB, delivery.Mail, smtp, zap.NewNop()), incidents.NewStore(db.DB, now, incidents.Timing{})
		outage := alert.Outage{Remind: time.Hour, Announcer: &alert.Announcer{Store: store, Clock: now, Log: zap.NewNop(), Audiences: []alert.Audience{
			{Queue: queue, To: []string{"sistemas"}}, {Queue: queue, To: []string{"recepcion"}, Codes: alert.ReceptionCodes},
		}}}
		downAfter := func(wait time.Duration) []string {
			now.Advance(wait)
			smtp.taken = nil
			outage.Down(ctx, store.Purge(ctx)) // it has no tables yet
			return smtp.taken
		}
		smtp.failure = errors.New("connection refused")
		downAfter(0)
		smtp.failure = nil
		require.Equal(t, []string{"sistemas [Espejo] E10"}, downAfter(time.Minute))
		outage.Up(ctx) // too soon: nothing can be stored
		require.Empty(t, downAfter(time.Hour-time.Second))
		require.Equal(t, []string{"sistemas [Espejo] Recordatorio: E10"}, downAfter(time.Second))

		smtp.taken = nil
		require.NoError(t, db.Prepare(ctx, tables.Migrations))
		outage.Up(ctx)
		outage.Up(ctx)
		_, err := outage.Announcer.Announce(ctx)
		require.NoError(t, err)
		_, err = queue.Flush(ctx)
		require.NoError(t, err)
		require.Equal(t, []string{"sistemas [Espejo] Resuelto: E10"}, smtp.taken)
		found, err := store.List(ctx, incidents.Filter{All: true})
		require.NoError(t, err)
		require.Len(t, found, 1)
		require.Equal(t, 61*time.Minute, found[0].ResolvedAt.Sub(found[0].OpenedAt))
	})
}
