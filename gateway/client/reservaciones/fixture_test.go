package reservaciones_test

import (
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"net/http"
	"net/http/httptest"
	"slices"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/espejo-replica/espejo/gateway/client"
	"github.com/espejo-replica/espejo/gateway/client/reservaciones"
)

// link is a client, the scripted gateway that it calls, and its alerts.
type link struct {
	*client.Client
	alerts chan error
}

func connect(t *testing.T, cfg client.Config, gateway http.HandlerFunc) link {
	t.Helper()
	server := httptest.NewServer(gateway)
	t.Cleanup(server.Close)
	alerts := make(chan error, 1000)
	cfg.URL, cfg.Secret = server.URL, "secret"
	cfg.Alert = func(err error) {
		select {
		case alerts <- err:
		default:
		}
	}
	c, err := client.New(cfg)
	require.NoError(t, err)
	t.Cleanup(c.Close)
	return link{c, alerts}
}

var quick = client.Config{MinBackoff: time.Millisecond, MaxBackoff: 5 * time.Millisecond}

func respond(w http.ResponseWriter, status int, motivo, data string) {
	w.WriteHeader(status)
	_, _ = fmt.Fprintf(w, `{"success":%t,"motivo":%q,"message":"m","data":%s}`, status == http.StatusOK, motivo, data)
}

func decode[T any](r *http.Request) (value T) {
	_ = json.NewDecoder(r.Body).Decode(&value)
	return value
}

// background runs a loop until the test ends, and then waits for it to stop.
func background(t *testing.T, loop func(context.Context)) {
	t.Helper()
	ctx, cancel := context.WithCancel(context.Background())
	stopped := make(chan struct{})
	go func() {
		defer close(stopped)
		loop(ctx)
	}()
	t.Cleanup(func() {
		cancel()
		next(t, stopped)
	})
}

func next[T any](t *testing.T, events <-chan T) (event T) {
	t.Helper()
	select {
	case event = <-events:
	case <-time.After(time.Minute):
		t.Fatal("nothing happened for a minute")
	}
	return event
}

// outbox keeps the version of each open mark, and tells of each one that it closes or parks.
type outbox struct {
	mu     sync.Mutex
	open   map[int64]int64
	events chan string
}

func newOutbox(ids ...int64) *outbox {
	o := &outbox{open: map[int64]int64{}, events: make(chan string, len(ids)+100)}
	for _, id := range ids {
		o.change(id)
	}
	return o
}

func (o *outbox) change(id int64) {
	o.mu.Lock()
	defer o.mu.Unlock()
	o.open[id]++
}

func (o *outbox) Open(_ context.Context, after int64, limit int) ([]int64, error) {
	o.mu.Lock()
	defer o.mu.Unlock()
	ids := slices.DeleteFunc(slices.Sorted(maps.Keys(o.open)), func(id int64) bool { return id <= after })
	return ids[:min(limit, len(ids))], nil
}

func (o *outbox) Load(_ context.Context, id int64) (reservaciones.Snapshot, error) {
	o.mu.Lock()
	defer o.mu.Unlock()
	return reservaciones.Snapshot{PrivateID: id, Version: o.open[id], Rooms: []reservaciones.Room{}}, nil
}

func (o *outbox) Close(_ context.Context, id, version int64) error {
	o.settle("closed", id, version)
	return nil
}

func (o *outbox) Park(_ context.Context, id, version int64, _ error) error {
	o.settle("parked", id, version)
	return nil
}

func (o *outbox) settle(how string, id, version int64) {
	o.mu.Lock()
	defer o.mu.Unlock()
	if o.open[id] == version {
		delete(o.open, id)
		o.events <- fmt.Sprintf("%s %d v%d", how, id, version)
	}
}
