package simulation

import (
	"bytes"
	"fmt"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/Shopify/toxiproxy/v2"
	"github.com/Shopify/toxiproxy/v2/toxics"
	"github.com/rs/zerolog"
	"github.com/stretchr/testify/require"

	"github.com/espejo-replica/espejo/tests/rig"
)

// hop is a TCP link that passes through toxiproxy.
type hop struct {
	*toxiproxy.Proxy
	requests, replies *weather
	toMonitor         bool // incidents travel on it
	underFault        sync.Mutex
}

var proxyServer = sync.OnceValue(func() *toxiproxy.ApiServer {
	toxics.Register("weather", new(weather))
	return toxiproxy.NewServer(toxiproxy.NewMetricsContainer(nil), zerolog.Nop())
})

func newHop(t testing.TB, name, upstream string) *hop {
	t.Helper()
	h := &hop{Proxy: toxiproxy.NewProxy(proxyServer(), name, rig.FreeAddr(t), upstream)}
	add := func(direction string) *weather {
		toxic, err := h.Toxics.AddToxicJson(strings.NewReader(fmt.Sprintf(`{"type": "weather", "stream": %q}`, direction)))
		require.NoError(t, err)
		return toxic.Toxic.(*weather)
	}
	h.requests, h.replies = add("upstream"), add("downstream")
	require.NoError(t, h.Start())
	t.Cleanup(h.Stop)
	return h
}

func (h *hop) url() string { return "http://" + h.Listen }

// weather is a toxic that stays in place and is switched from outside. Adding or removing toxiproxy's
// own blocks for as long as any connection has an end that does not read, as a frozen process has.
type weather struct {
	delay       atomic.Int64 // a time.Duration
	drop        atomic.Bool  // cut a connection instead of passing its next bytes
	cutAtCommit atomic.Bool  // pass a COMMIT, and cut before its reply
}

// Pipe implements toxics.Toxic.
func (w *weather) Pipe(stub *toxics.ToxicStub) {
	defer func() {
		stub.Close()
		for range stub.Input { // drained, so that the link's reader can end
		}
	}()
	for chunk := range stub.Input {
		if w.drop.Load() {
			return
		}
		if delay := w.delay.Load(); delay > 0 {
			time.Sleep(time.Duration(delay) - time.Since(chunk.Timestamp))
		}
		last := w.cutAtCommit.Load() && bytes.HasSuffix(chunk.Data, []byte("COMMIT"))
		if stub.Output <- chunk; last {
			return
		}
	}
}
