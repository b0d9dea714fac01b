package incident

import (
	"context"
	"maps"
	"sync"
)

// Tally is a Monitor that tells nobody, and keeps its open incidents in memory.
// With it, a service that has no monitor logs each condition once.
type Tally struct {
	mu   sync.Mutex
	open map[string]Open
}

// Record implements Monitor.
func (t *Tally) Record(_ context.Context, batch Batch) error {
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.open == nil {
		t.open = map[string]Open{}
	}
	for _, event := range batch.Events {
		if event.Clear != nil {
			maps.DeleteFunc(t.open, func(_ string, o Open) bool { return event.Clear.Matches(o.Code, o.Subject, o.Cause) })
			continue
		}
		report, signature := *event.Report, event.Report.Signature()
		report.Occurrences = event.Count(t.open[signature].Occurrences)
		t.open[signature] = Open{Report: report}
	}
	return nil
}

// Compare implements Monitor.
func (t *Tally) Compare(_ context.Context, set Set) (Wanted, error) {
	t.mu.Lock()
	defer t.mu.Unlock()
	over, wanted := set.Against(maps.Values(t.open))
	for _, clearance := range over {
		delete(t.open, Report{Code: clearance.Codes[0], Subject: clearance.Subject, Cause: clearance.Cause}.Signature())
	}
	return wanted, nil
}

// Open gives the unresolved incidents, each with its count as Occurrences.
func (t *Tally) Open() (reports []Report) {
	t.mu.Lock()
	defer t.mu.Unlock()
	for _, open := range t.open {
		reports = append(reports, open.Report)
	}
	return reports
}
