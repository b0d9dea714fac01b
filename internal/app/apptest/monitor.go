package apptest

import (
	"context"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/gin-gonic/gin"
	"github.com/go-json-experiment/json"
	"github.com/stretchr/testify/require"
	"go.uber.org/zap"

	"github.com/espejo-replica/espejo/internal/app"
	"github.com/espejo-replica/espejo/internal/httpx"
	"github.com/espejo-replica/espejo/internal/incident"
	"github.com/espejo-replica/espejo/internal/peer"
)

// standIn takes the monitor's place, and remembers every report and clearance.
type standIn struct {
	tally incident.Tally

	mu     sync.Mutex
	events []incident.Event
}

func (s *standIn) mount(routes app.Routes) {
	routes.POST(incident.IntakePath, httpx.Handle(func(c *gin.Context) (httpx.Reply[struct{}], error) {
		var batch incident.Batch
		if err := json.Unmarshal(peer.From(c.Request.Context()).Body, &batch); err != nil {
			return httpx.Reply[struct{}]{}, err
		}
		s.mu.Lock()
		defer s.mu.Unlock()
		s.events = append(s.events, batch.Events...)
		return httpx.OK("", "", struct{}{}), s.tally.Record(c, batch)
	}))
	routes.POST(incident.ComparePath, httpx.Handle(func(c *gin.Context) (httpx.Reply[incident.Wanted], error) {
		var set incident.Set
		if err := json.Unmarshal(peer.From(c.Request.Context()).Body, &set); err != nil {
			return httpx.Reply[incident.Wanted]{}, err
		}
		s.mu.Lock()
		defer s.mu.Unlock()
		var open []incident.Open
		for _, report := range s.tally.Open() {
			open = append(open, incident.Open{Report: report})
		}
		over, _ := set.Against(slices.Values(open))
		for _, clearance := range over {
			s.events = append(s.events, incident.Event{Clear: &clearance})
		}
		wanted, err := s.tally.Compare(c, set)
		return httpx.OK("", "", wanted), err
	}))
}

// Settle brings the monitor up to date. It may fail, as in a test that has stopped the database.
func (a *App) Settle() {
	ctx, cancel := context.WithTimeout(context.Background(), 10*time.Second)
	defer cancel()
	_ = a.Tell(ctx)
}

// Raised counts the reports of a code so far: each event, and each time that a condition began.
// An event is logged before its request is answered, so this also proves that there was none.
func (a *App) Raised(code incident.Code) int {
	a.Settle()
	return a.Logs.FilterMessage("incident").FilterField(zap.String("codigo", string(code))).Len()
}

// Open gives the stand-in's unresolved incidents of some codes or of all, by subject and cause, once it has had every
// stored event and every condition. Occurrences is each one's count.
func (a *App) Open(codes ...incident.Code) []incident.Report {
	a.Settle()
	open := slices.DeleteFunc(a.monitor.tally.Open(), func(r incident.Report) bool { return codes != nil && !slices.Contains(codes, r.Code) })
	slices.SortFunc(open, func(x, y incident.Report) int {
		return strings.Compare(x.Subject+"\x00"+x.Cause, y.Subject+"\x00"+y.Cause)
	})
	return open
}

// AwaitReport waits for the stand-in monitor to get a report, and returns the latest that matches.
func (a *App) AwaitReport(t testing.TB, code incident.Code, subject string) incident.Report {
	t.Helper()
	return *a.await(t, func(e incident.Event) bool {
		return e.Report != nil && e.Report.Code == code && e.Report.Subject == subject
	}).Report
}

// AwaitClearance waits for the stand-in monitor to get a clearance, or to see a condition end.
func (a *App) AwaitClearance(t testing.TB, code incident.Code, subject string) {
	t.Helper()
	a.await(t, func(e incident.Event) bool {
		return e.Clear != nil && slices.Contains(e.Clear.Codes, code) && e.Clear.Subject == subject
	})
}

func (a *App) await(t testing.TB, matches func(incident.Event) bool) (found incident.Event) {
	t.Helper()
	require.Eventually(t, func() bool {
		a.Settle()
		a.monitor.mu.Lock()
		defer a.monitor.mu.Unlock()
		for _, found = range slices.Backward(a.monitor.events) {
			if matches(found) {
				return true
			}
		}
		return false
	}, Patience, 20*time.Millisecond, "the monitor was not told")
	return found
}
