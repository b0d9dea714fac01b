package simulation

import (
	"cmp"
	"slices"
	"strconv"
	"sync"
	"time"

	"github.com/espejo-replica/espejo/tests/simulation/internal/check"
)

// journal keeps the history, and its clock.
type journal struct {
	began time.Time

	mu       sync.Mutex
	history  check.History
	subjects map[string]int
}

func newJournal() *journal {
	began := time.Now()
	return &journal{began: began, history: check.History{Lease: lease, Began: began, Deadlines: map[string]time.Duration{}, Accounts: map[int64]check.Account{}}, subjects: map[string]int{}}
}

func (j *journal) now() time.Duration { return time.Since(j.began) }

// with lends the history to one goroutine at a time.
func (j *journal) with(use func(*check.History)) {
	j.mu.Lock()
	defer j.mu.Unlock()
	use(&j.history)
}

// subject returns a name such as "web-12" that it has not given before.
func (j *journal) subject(prefix string) string {
	j.mu.Lock()
	defer j.mu.Unlock()
	j.subjects[prefix]++
	return prefix + "-" + strconv.Itoa(j.subjects[prefix])
}

// close completes the history, once nothing runs.
func (j *journal) close(desk frontDesk, cluster *cluster) *check.History {
	h := &j.history
	desk.record(h)
	h.Mails = cluster.mails()
	slices.SortFunc(h.Faults, func(a, b check.Fault) int { return cmp.Compare(a.Start, b.Start) })
	return h
}
