package incident

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"
	"unicode/utf8"

	"github.com/stretchr/testify/require"
	"go.uber.org/zap"
	"go.uber.org/zap/zaptest/observer"
)

// monitor takes batches while it is up, and keeps every attempt.
type monitor struct {
	mu              sync.Mutex
	down            bool
	attempts, taken []Batch
}

func (m *monitor) deliver(_ context.Context, batch Batch) error {
	m.mu.Lock()
	defer m.mu.Unlock()
	if m.attempts = append(m.attempts, batch); m.down {
		return errors.New("connection refused")
	}
	m.taken = append(m.taken, batch)
	return nil
}

func (m *monitor) comeBack() {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.down = false
}

func spell(batches ...Batch) (events []string) {
	for _, batch := range batches {
		for _, event := range batch.Events {
			if event.Report != nil {
				events = append(events, fmt.Sprintf("%s %s x%d", event.Report.Code, event.Report.Subject, 1+event.Repeats))
			} else {
				events = append(events, "clear "+event.Clear.Subject)
			}
		}
	}
	return events
}

// during runs a queue, on a clock that moves only when everything waits, until work ends.
func during(t *testing.T, m *monitor, log *zap.Logger, work func(*Queue)) (queue *Queue) {
	t.Helper()
	synctest.Test(t, func(t *testing.T) {
		ctx, stop := context.WithCancel(t.Context())
		queue = NewQueue(log, m.deliver)
		var running sync.WaitGroup
		running.Go(func() { queue.Run(ctx) })
		work(queue)
		stop()
		running.Wait()
	})
	return queue
}

func TestReportsOutliveAnOutageInOrder(t *testing.T) {
	m, raise := &monitor{down: true}, Report{Code: "R4", Subject: "7"}
	during(t, m, zap.NewNop(), func(q *Queue) {
		q.Report(raise)
		time.Sleep(time.Minute)
		q.Report(raise)
		q.Report(raise)
		q.Clear(Clearance{Codes: []Code{"R4"}, Subject: "7"})
		q.Report(raise)
		m.comeBack()
		time.Sleep(time.Minute)
	})
	require.Equal(t, []string{"R4 7 x1", "R4 7 x2", "clear 7", "R4 7 x1"}, spell(m.taken...))
	require.EqualValues(t, 60, m.taken[0].Events[0].AgeSeconds)
	for _, attempt := range m.attempts {
		require.Equal(t, spell(m.taken[attempt.Number-1]), spell(attempt), "a number always means the same events")
	}
}

func TestAMonitorThatHangsDelaysNoReporter(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		ctx, stop := context.WithCancel(t.Context())
		queue := NewQueue(zap.NewNop(), func(ctx context.Context, _ Batch) error {
			<-ctx.Done()
			return ctx.Err()
		})
		var running sync.WaitGroup
		running.Go(func() { queue.Run(ctx) })
		queue.Report(Report{Code: "E1"})
		time.Sleep(time.Second)
		began := time.Now()
		for i := range 10_000 {
			queue.Report(Report{Code: "E1", Subject: fmt.Sprint(i)})
		}
		require.Zero(t, time.Since(began), "this clock moves only while everything waits")
		stop()
		running.Wait()
	})
}

func TestAStoppingQueueDeliversWhatItHolds(t *testing.T) {
	m := new(monitor)
	during(t, m, zap.NewNop(), func(q *Queue) {
		for i := range 1200 {
			q.Report(Report{Code: "E1", Subject: fmt.Sprint(i)})
		}
	})
	require.Len(t, spell(m.taken...), 1200)
}

func TestAFullQueueCountsWhatItDropsAndLogsEverything(t *testing.T) {
	const flood = 20_000
	core, logs := observer.New(zap.InfoLevel)
	m, long := &monitor{down: true}, strings.Repeat("x", 1000)
	queue := during(t, m, zap.New(core), func(q *Queue) {
		for i := range 2 * clearanceBudget {
			q.Clear(Clearance{Codes: []Code{"R4"}, Subject: fmt.Sprint("otra", i)})
		}
		for i := range flood {
			q.Report(Report{Code: "E1", Subject: fmt.Sprint(i), Cause: long, Message: long + long, Context: map[string]string{"a": long, "b": long, "c": long[:990]}})
		}
		q.Clear(Clearance{Codes: []Code{"E1"}, Subject: "0"})
		m.comeBack()
	})
	events := spell(m.taken...)
	kept := len(events) - clearanceBudget - 1
	require.GreaterOrEqual(t, kept, 10_000)
	require.Positive(t, queue.Dropped())
	require.EqualValues(t, flood-kept, queue.Dropped())
	require.Equal(t, "clear 0", events[len(events)-1], "what closes a waiting report always fits")
	require.Equal(t, flood, logs.FilterMessage("incident").Len())
}

func FuzzBounded(f *testing.F) {
	for _, seed := range []string{"", "a\xff", strings.Repeat("ñ", 200), strings.Repeat("🙂", 600), strings.Repeat("\xffa", 900)} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		bounded := Report{Code: Code(text), Subject: text, Cause: text, Message: text}.Bounded()
		for part, limit := range map[*string]int{(*string)(&bounded.Code): maxCode, &bounded.Subject: maxKey, &bounded.Message: maxMessage} {
			require.True(t, utf8.ValidString(*part))
			require.LessOrEqual(t, len(*part), limit)
		}
		require.Equal(t, bounded, bounded.Bounded(), "the monitor bounds again what a service has bounded")
		require.NotEqual(t, Key(text+"\xfe"), Key(text+"\xff"))
	})
}
