package simulation

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"io"
	"math/rand/v2"
	"net/http"
	"sync"
	"sync/atomic"
	"time"

	"github.com/espejo-replica/espejo/tests/simulation/internal/check"
)

const (
	// portalURL is what callers ask for. The wire puts a gateway's address in place of its host.
	portalURL = "http://127.0.0.1"
	// callTimeout is above the 5 s for which a lock is awaited, so that callers see that refusal.
	callTimeout = 8 * time.Second
	// longestDetour is how late a stray copy may leave.
	longestDetour = 3 * time.Second
)

var errHeldBack = errors.New("held back, to arrive late")

// wire carries every caller's requests. It picks a gateway as a load balancer would, repeats and reorders
// POSTs when it is told to, and writes in the journal every exchange, the strays too.
type wire struct {
	doors     [copies]*hop
	journal   *journal
	transport *http.Transport

	repeating, reordering atomic.Bool
	strays                sync.WaitGroup

	mu   sync.Mutex
	dice *rand.Rand
	// subjects are by mark, which is all that a verdict names.
	subjects map[int64]string
}

func newWire(cluster *cluster, journal *journal, dice *rand.Rand) *wire {
	return &wire{doors: cluster.doors, journal: journal, dice: dice, subjects: map[int64]string{}, transport: &http.Transport{MaxIdleConnsPerHost: 64}}
}

type doorKey struct{}

// sticky keeps a step's calls on one copy, so that a fault of the other does not stall all traffic.
func sticky(door int, next step) step {
	return func(ctx context.Context, dice *rand.Rand) { next(context.WithValue(ctx, doorKey{}, door), dice) }
}

// route is the fate of one request.
type route struct {
	door       int
	stray      bool // a copy goes through the other door, after delay
	delay      time.Duration
	onlyStrays bool // the caller sees a time-out
}

func (w *wire) route(method string) route {
	w.mu.Lock()
	defer w.mu.Unlock()
	r := route{door: w.dice.IntN(copies)}
	switch {
	case method != http.MethodPost:
	case w.reordering.Load() && percent(w.dice, 40):
		r.stray, r.delay, r.onlyStrays = true, between(w.dice, 50*time.Millisecond, longestDetour), true
	case w.repeating.Load() && percent(w.dice, 60):
		r.stray, r.delay = true, oneOf(w.dice, 0, 0, between(w.dice, 0, longestDetour))
	}
	return r
}

// RoundTrip implements http.RoundTripper.
func (w *wire) RoundTrip(request *http.Request) (*http.Response, error) {
	var body []byte
	if request.Body != nil {
		body, _ = io.ReadAll(request.Body) // it is in memory
	}
	r := w.route(request.Method)
	if door, sticks := request.Context().Value(doorKey{}).(int); sticks {
		r.door = door
	}
	if r.stray {
		stray := request.Clone(context.WithoutCancel(request.Context()))
		w.strays.Go(func() {
			time.Sleep(r.delay)
			if response, err := w.exchange(stray, body, (r.door+1)%copies); err == nil {
				response.Body.Close()
			}
		})
	}
	if r.onlyStrays {
		return nil, errHeldBack
	}
	return w.exchange(request, body, r.door)
}

func (w *wire) exchange(request *http.Request, body []byte, door int) (*http.Response, error) {
	ctx, cancel := context.WithTimeout(request.Context(), callTimeout)
	defer cancel()
	request = request.Clone(ctx)
	// Without GetBody, net/http cannot repeat a POST behind the journal's back.
	request.URL.Host, request.GetBody = w.doors[door].addr, nil
	if len(body) > 0 {
		request.Body = io.NopCloser(bytes.NewReader(body))
	}

	call := describeRequest(request, body)
	call.Copy, call.Start = door, w.journal.now()
	var reply []byte
	response, err := w.transport.RoundTrip(request)
	if err == nil {
		reply, err = io.ReadAll(response.Body)
		response.Body.Close()
	}
	call.End = w.journal.now()

	var handOuts []check.HandOut
	if err == nil {
		response.Body, call.Status = io.NopCloser(bytes.NewReader(reply)), response.StatusCode
		handOuts = describeReply(&call, reply)
	}
	w.mu.Lock()
	for _, out := range handOuts {
		w.subjects[out.Mark] = out.Subject
	}
	call.Subject = cmp.Or(call.Subject, w.subjects[call.Mark])
	w.mu.Unlock()
	w.journal.with(func(h *check.History) { h.Calls, h.HandOuts = append(h.Calls, call), append(h.HandOuts, handOuts...) })
	if err != nil {
		return nil, err
	}
	return response, nil
}
