package reservaciones

import (
	"errors"
	"maps"
	"sync"
	"time"

	"github.com/espejo-replica/espejo/gateway/client"
)

// schedule says when each mark may be tried. It holds only marks in flight, failing, or settled during
// this pass, and losing it costs nothing but an early retry.
type schedule struct {
	client *client.Client

	mu          sync.Mutex
	marks       map[int64]*turn
	linkPauses  *client.Backoff
	pausedUntil time.Time
}

type turn struct {
	busy     bool // in flight, or settled since this pass listed it
	settled  bool
	listed   bool // by this pass
	failures int
	pauses   *client.Backoff
	due      time.Time
}

func newSchedule(c *client.Client) *schedule {
	return &schedule{client: c, marks: map[int64]*turn{}, linkPauses: c.NewBackoff()}
}

// beginPass forgets settled marks only now: a list read before they settled would send them again.
func (s *schedule) beginPass() {
	s.mu.Lock()
	defer s.mu.Unlock()
	maps.DeleteFunc(s.marks, func(_ int64, t *turn) bool { return t.settled })
	for _, t := range s.marks {
		t.listed = false
	}
}

// forgetUnlisted drops the failing marks that the caller has closed or parked on its own.
func (s *schedule) forgetUnlisted() {
	s.mu.Lock()
	defer s.mu.Unlock()
	maps.DeleteFunc(s.marks, func(_ int64, t *turn) bool { return !t.listed && !t.busy })
}

// claim takes a mark that is due, until release, settled or failed.
func (s *schedule) claim(id int64) (failures int, due bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	t := s.marks[id]
	if t == nil {
		t = &turn{}
		s.marks[id] = t
	}
	t.listed = true
	if t.busy || time.Now().Before(t.due) {
		return 0, false
	}
	t.busy = true
	return t.failures, true
}

func (s *schedule) release(id int64) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.marks[id].busy = false
}

func (s *schedule) settled(id int64) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.marks[id].settled = true
	s.linkPauses.Reset()
}

func (s *schedule) failed(id int64, err error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	now, t := time.Now(), s.marks[id]
	if t.pauses == nil {
		t.pauses = s.client.NewBackoff()
	}
	t.busy, t.failures, t.due = false, t.failures+1, now.Add(t.pauses.Next(err))
	if concernsEveryMark(err) && !now.Before(s.pausedUntil) {
		s.pausedUntil = now.Add(s.linkPauses.Next(err))
	}
}

// concernsEveryMark leaves out the Retry-After of a 409 or a plain 503, which may be about one locked row.
func concernsEveryMark(err error) bool {
	var refusal *client.ReplyError
	overRate := errors.As(err, &refusal) && (refusal.Motivo == "limite_excedido" || refusal.Status == 429)
	return overRate || errors.Is(err, client.ErrBreakerOpen) || client.ActionFor(err) == client.Probe
}

func (s *schedule) paused() bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	return time.Now().Before(s.pausedUntil)
}

// rest is how long to wait before the next pass.
func (s *schedule) rest(interval time.Duration) time.Duration {
	s.mu.Lock()
	defer s.mu.Unlock()
	return max(interval, time.Until(s.pausedUntil))
}
