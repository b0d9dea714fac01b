package incident

import (
	"slices"
	"sync"
	"time"
)

// Reports and clearances have a budget each, so that the clearances of ordinary traffic take no
// report's place while the monitor is down. The first holds 10,000 reports of the largest size.
const (
	reportBudget    = 80 << 20 // bytes
	clearanceBudget = 50_000
	batchSize       = 500
)

type entry struct {
	Event
	at    time.Time
	size  int
	taken bool // in the batch being delivered, which must not change
}

// backlog holds, in order, the events that the monitor has not taken yet.
type backlog struct {
	mu      sync.Mutex
	entries []*entry
	// reported holds, by subject, the waiting reports that no clearance follows.
	reported    map[string][]*entry
	reportBytes int
	clearances  int
}

// addReport counts a repeat on the report that already waits. It returns false if there is no room.
func (b *backlog) addReport(report Report) bool {
	b.mu.Lock()
	defer b.mu.Unlock()
	size := report.size()
	for _, waiting := range b.reported[report.Subject] {
		if !waiting.taken && waiting.Report.Code == report.Code && waiting.Report.Cause == report.Cause {
			b.reportBytes += size - waiting.size
			waiting.Report, waiting.size = &report, size
			waiting.Repeats++
			return true
		}
	}
	if b.reportBytes+size > reportBudget {
		return false
	}
	added := &entry{Event: Event{Report: &report}, at: time.Now(), size: size}
	b.entries = append(b.entries, added)
	b.reported[report.Subject] = append(b.reported[report.Subject], added)
	b.reportBytes += size
	return true
}

// addClearance always finds room for one that may close a waiting report: those are no more than the reports.
func (b *backlog) addClearance(clearance Clearance) {
	b.mu.Lock()
	defer b.mu.Unlock()
	_, closes := b.reported[clearance.Subject]
	if clearance.Subject == "" {
		closes = len(b.reported) > 0
		clear(b.reported)
	}
	delete(b.reported, clearance.Subject)
	if closes || b.clearances < clearanceBudget {
		b.entries = append(b.entries, &entry{Event: Event{Clear: &clearance}, at: time.Now()})
		b.clearances++
	}
}

// next returns the oldest events, and the same ones again until they are released.
func (b *backlog) next() []Event {
	b.mu.Lock()
	defer b.mu.Unlock()
	oldest := b.entries[:min(len(b.entries), batchSize)]
	retry, now := len(oldest) > 0 && oldest[0].taken, time.Now()
	events := make([]Event, 0, len(oldest))
	for _, waiting := range oldest {
		if retry && !waiting.taken {
			break
		}
		waiting.taken, waiting.AgeSeconds = true, int64(now.Sub(waiting.at)/time.Second)
		events = append(events, waiting.Event)
	}
	return events
}

// release forgets the oldest n events.
func (b *backlog) release(n int) {
	b.mu.Lock()
	defer b.mu.Unlock()
	for _, done := range b.entries[:n] {
		if done.Report == nil {
			b.clearances--
			continue
		}
		b.reportBytes -= done.size
		subject := done.Report.Subject
		b.reported[subject] = slices.DeleteFunc(b.reported[subject], func(waiting *entry) bool { return waiting == done })
		if len(b.reported[subject]) == 0 {
			delete(b.reported, subject)
		}
	}
	clear(b.entries[:n])
	b.entries = b.entries[n:]
}

func (b *backlog) empty() bool {
	b.mu.Lock()
	defer b.mu.Unlock()
	return len(b.entries) == 0
}

// reports counts the occurrences that wait.
func (b *backlog) reports() (count int64) {
	b.mu.Lock()
	defer b.mu.Unlock()
	for _, waiting := range b.entries {
		if waiting.Report != nil {
			count += 1 + int64(waiting.Repeats)
		}
	}
	return count
}
