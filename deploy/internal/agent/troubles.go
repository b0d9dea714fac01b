package agent

import (
	"context"
	"maps"
	"slices"
	"sync"
	"time"

	"go.uber.org/zap"

	"github.com/espejo-replica/espejo/internal/wire"
)

// lasting is how long a fault must go on before a person is told.
const lasting = 15 * time.Second

// troubles is how the agent stands, as its parts report it.
type troubles struct {
	log *zap.Logger
	// changed signals that the portal should hear now.
	changed chan struct{}

	mutex    sync.Mutex
	progress wire.AgentState
	open     map[string]trouble // by cause
}

type trouble struct {
	wire.AgentTrouble
	since time.Time
}

func newTroubles(log *zap.Logger) *troubles {
	return &troubles{log: log, changed: make(chan struct{}, 1), open: map[string]trouble{}}
}

// note records the last outcome of some work. The faults that stopping causes are none.
func (t *troubles) note(ctx context.Context, cause string, err error) {
	switch {
	case ctx.Err() != nil:
	case err == nil:
		t.set(wire.AgentTrouble{Cause: cause}, time.Time{})
	default:
		t.set(wire.AgentTrouble{Cause: cause, Detail: err.Error()}, time.Now())
	}
}

// waiting records that some reservations wait for a person, who is told at once.
func (t *troubles) waiting(cause string, count int, detail string) {
	if count == 0 {
		detail = ""
	}
	t.set(wire.AgentTrouble{Cause: cause, Count: count, Detail: detail}, time.Time{})
}

func (t *troubles) set(now wire.AgentTrouble, since time.Time) {
	t.mutex.Lock()
	defer t.mutex.Unlock()
	was, known := t.open[now.Cause]
	switch over := now.Count == 0 && now.Detail == ""; {
	case over && known:
		delete(t.open, now.Cause)
		t.log.Info("recovered", zap.String("causa", now.Cause))
		t.signal()
	case over:
	case known:
		t.open[now.Cause] = trouble{now, was.since}
	default:
		t.open[now.Cause] = trouble{now, since}
		t.log.Warn("trouble", zap.String("causa", now.Cause), zap.Int("reservations", now.Count), zap.String("detail", now.Detail))
		t.signal()
	}
}

func (t *troubles) signal() {
	select {
	case t.changed <- struct{}{}:
	default:
	}
}

func (t *troubles) update(change func(*wire.AgentState)) {
	t.mutex.Lock()
	defer t.mutex.Unlock()
	change(&t.progress)
}

func (t *troubles) begin() {
	t.update(func(s *wire.AgentState) { *s = wire.AgentState{Working: true} })
	t.signal()
}

// finish keeps only the trouble that an agent without the turn can have.
func (t *troubles) finish() {
	t.mutex.Lock()
	defer t.mutex.Unlock()
	t.progress = wire.AgentState{}
	maps.DeleteFunc(t.open, func(cause string, _ trouble) bool { return cause != wire.CannotRead })
}

func (t *troubles) state() wire.AgentState {
	t.mutex.Lock()
	defer t.mutex.Unlock()
	state := t.progress
	for _, cause := range slices.Sorted(maps.Keys(t.open)) {
		if time.Since(t.open[cause].since) >= lasting {
			state.Troubles = append(state.Troubles, t.open[cause].AgentTrouble)
		}
	}
	return state
}
