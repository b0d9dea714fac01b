package reservaciones_test

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/espejo-replica/espejo/gateway/client"
	"github.com/espejo-replica/espejo/gateway/client/reservaciones"
)

func startPusher(t *testing.T, l link, marks reservaciones.Outbox) {
	t.Helper()
	background(t, (&reservaciones.Pusher{Client: l.Client, Outbox: marks, Interval: time.Millisecond}).Run)
}

func TestPusherFollowsTheActionTable(t *testing.T) {
	for _, row := range []struct {
		status   int
		motivo   string
		event    string
		attempts int
		alerted  bool
	}{
		{200, "", "closed 1 v1", 1, false},
		{200, "sin_cambios", "closed 1 v1", 1, false},
		{200, "version_anterior", "closed 1 v1", 2, true},
		{409, "version_obsoleta", "closed 1 v1", 1, false},
		{409, "maestria_portal", "closed 1 v1", 2, false},
		{409, "contencion", "closed 1 v1", 2, false},
		{422, "membresia_no_localizada", "parked 1 v1", 1, true},
		{429, "limite_excedido", "closed 1 v1", 2, false},
		{401, "firma_invalida", "closed 1 v1", 2, true},
		{403, "ip_no_permitida", "closed 1 v1", 2, true},
		{404, "no_encontrado", "closed 1 v1", 2, true},
		{307, "", "closed 1 v1", 2, true},
		{503, "interno", "closed 1 v1", 2, false},
	} {
		t.Run(fmt.Sprint(row.status, " ", row.motivo), func(t *testing.T) {
			var attempts atomic.Int32
			l := connect(t, quick, func(w http.ResponseWriter, _ *http.Request) {
				if attempts.Add(1) == 1 {
					respond(w, row.status, row.motivo, "{}")
					return
				}
				respond(w, 200, "", "{}")
			})
			marks := newOutbox(1)
			startPusher(t, l, marks)

			assert.Equal(t, row.event, next(t, marks.events))
			assert.EqualValues(t, row.attempts, attempts.Load())
			if row.alerted {
				require.ErrorContains(t, next(t, l.alerts), "reservation 1")
			} else {
				assert.Empty(t, l.alerts)
			}
		})
	}
}

func TestAChangeDuringASendIsSentNext(t *testing.T) {
	marks := newOutbox(1)
	l := connect(t, quick, func(w http.ResponseWriter, r *http.Request) {
		if decode[reservaciones.Snapshot](r).Version == 1 {
			marks.change(1)
		}
		respond(w, 200, "", "{}")
	})
	startPusher(t, l, marks)
	assert.Equal(t, "closed 1 v2", next(t, marks.events))
}

// The breaker, once open, would stay so for an hour, and the time-out is as long: any delay that the
// poisoned reservation caused would outlast the test.
func TestOnePoisonedReservationDelaysNoOther(t *testing.T) {
	for name, poison := range map[string]struct {
		reply    http.HandlerFunc
		attempts int
	}{
		"refused":       {func(w http.ResponseWriter, _ *http.Request) { respond(w, 422, "contrato", "null") }, 1},
		"never ceded":   {func(w http.ResponseWriter, _ *http.Request) { respond(w, 409, "maestria_portal", "null") }, 7},
		"always a 500":  {func(w http.ResponseWriter, _ *http.Request) { respond(w, 500, "interno", "null") }, 7},
		"always cut":    {func(http.ResponseWriter, *http.Request) { panic(http.ErrAbortHandler) }, 7},
		"never answers": {func(_ http.ResponseWriter, r *http.Request) { <-r.Context().Done() }, 1},
	} {
		t.Run(name, func(t *testing.T) {
			tried := make(chan struct{}, 100)
			cfg := client.Config{MinBackoff: time.Microsecond, MaxBackoff: time.Hour, Timeout: time.Hour}
			l := connect(t, cfg, func(w http.ResponseWriter, r *http.Request) {
				if decode[reservaciones.Snapshot](r).PrivateID != 1 {
					respond(w, 200, "", "{}")
					return
				}
				tried <- struct{}{}
				poison.reply(w, r)
			})
			marks := newOutbox(1)
			startPusher(t, l, marks)
			for range poison.attempts {
				next(t, tried)
			}
			if name == "refused" {
				require.Equal(t, "parked 1 v1", next(t, marks.events))
			}

			for id := int64(2); id < 10; id++ {
				marks.change(id)
				require.Equal(t, fmt.Sprintf("closed %d v1", id), next(t, marks.events))
			}
			if poison.attempts > 5 {
				require.ErrorContains(t, next(t, l.alerts), "reservation 1")
			}
		})
	}
}

func TestPusherSendsEachMarkOnceAcrossPages(t *testing.T) {
	var sent sync.Map
	l := connect(t, quick, func(w http.ResponseWriter, r *http.Request) {
		_, twice := sent.LoadOrStore(decode[reservaciones.Snapshot](r).PrivateID, true)
		assert.False(t, twice)
		respond(w, 200, "", "{}")
	})
	ids := make([]int64, 1100)
	for i := range ids {
		ids[i] = int64(i + 1)
	}
	marks := newOutbox(ids...)
	startPusher(t, l, marks)
	for range ids {
		require.Contains(t, next(t, marks.events), "closed")
	}
}

func TestAFaultOfTheLinkStopsThePassAndKeepsEveryMark(t *testing.T) {
	for motivo, want := range map[string]struct{ status, attempts int }{
		"firma_invalida": {401, 1}, "limite_excedido": {503, 1}, "interno": {503, 5},
	} {
		var attempts atomic.Int32
		l := connect(t, client.Config{MinBackoff: time.Hour}, func(w http.ResponseWriter, _ *http.Request) {
			attempts.Add(1)
			respond(w, want.status, motivo, "null")
		})
		marks := newOutbox(1, 2, 3, 4, 5, 6, 7, 8)
		err := (&reservaciones.Pusher{Client: l.Client, Outbox: marks, Workers: 1}).Once(context.Background())
		require.ErrorContains(t, err, motivo)
		assert.EqualValues(t, want.attempts, attempts.Load(), motivo)
		assert.Len(t, marks.open, 8)
	}
}

// flakyOutbox fails the first call of each of its methods.
type flakyOutbox struct {
	*outbox
	listed, loaded, closed atomic.Bool
}

var errDisk = errors.New("disk")

func (o *flakyOutbox) Open(ctx context.Context, after int64, limit int) ([]int64, error) {
	if !o.listed.Swap(true) {
		return nil, errDisk
	}
	return o.outbox.Open(ctx, after, limit)
}

func (o *flakyOutbox) Load(ctx context.Context, id int64) (reservaciones.Snapshot, error) {
	if !o.loaded.Swap(true) {
		return reservaciones.Snapshot{}, errDisk
	}
	return o.outbox.Load(ctx, id)
}

func (o *flakyOutbox) Close(ctx context.Context, id, version int64) error {
	if !o.closed.Swap(true) {
		return errDisk
	}
	return o.outbox.Close(ctx, id, version)
}

func TestAFaultOfTheOutboxParksNothing(t *testing.T) {
	l := connect(t, quick, func(w http.ResponseWriter, _ *http.Request) { respond(w, 200, "", "{}") })
	marks := &flakyOutbox{outbox: newOutbox(1)}
	startPusher(t, l, marks)
	assert.Equal(t, "closed 1 v1", next(t, marks.events))
	for _, step := range []string{"list", "load", "close"} {
		require.ErrorContains(t, next(t, l.alerts), step)
	}
}
