package simulation

import (
	"bytes"
	"net"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/espejo-replica/espejo/tests/rig"
)

// hop is a TCP link that can misbehave. Every byte of a run crosses one, so it does no more than copy.
type hop struct {
	name, addr string
	upstream   func() string // asked for each connection, as DNS would be
	toMonitor  bool          // incidents travel on it
	underFault sync.Mutex

	delay       atomic.Int64 // a time.Duration, each way
	dropReplies atomic.Bool  // cut a connection instead of passing its next reply
	cutAtCommit atomic.Bool  // pass a COMMIT, and cut before its reply
	trap        atomic.Pointer[darkness]

	listener net.Listener
	links    sync.Map // of *link
}

// darkness swallows one connection, from its next request that ends with at. Neither end hears even of the other's closing.
type darkness struct {
	at    []byte
	ended chan struct{}
}

type link struct {
	client, server net.Conn
	doomed         atomic.Bool
	dark           atomic.Pointer[darkness]
}

func newHop(t testing.TB, name string, upstream func() string) *hop {
	t.Helper()
	h := &hop{name: name, addr: rig.FreeAddr(t), upstream: upstream}
	h.open(t)
	t.Cleanup(h.close)
	return h
}

func always(addr string) func() string { return func() string { return addr } }

func (h *hop) url() string { return "http://" + h.addr }

func (h *hop) open(t testing.TB) {
	t.Helper()
	var listener net.Listener
	require.Eventually(t, func() bool { // a child that is being forked may still hold the old one
		listener, _ = net.Listen("tcp", h.addr)
		return listener != nil
	}, rig.Patience, time.Millisecond, "listen on %s", h.addr)
	h.listener = listener
	go func() {
		for client, err := listener.Accept(); err == nil; client, err = listener.Accept() {
			go h.serve(client)
		}
	}()
}

func (h *hop) close() {
	h.listener.Close()
	h.sever()
}

// sever cuts the connections that are open.
func (h *hop) sever() {
	for each := range h.links.Range {
		each.(*link).close()
	}
}

func (l *link) close() {
	l.client.Close()
	l.server.Close()
}

func (h *hop) serve(client net.Conn) {
	server, err := net.Dial("tcp", h.upstream())
	if err != nil {
		client.Close()
		return
	}
	l := &link{client: client, server: server}
	h.links.Store(l, true)
	defer h.links.Delete(l)
	go h.pipe(l, server, client, func([]byte) bool { return !l.doomed.Load() && !h.dropReplies.Load() })
	h.pipe(l, client, server, func(request []byte) bool {
		if trap := h.trap.Load(); trap != nil && bytes.HasSuffix(request, trap.at) && h.trap.CompareAndSwap(trap, nil) {
			l.dark.Store(trap)
			return false
		}
		if h.cutAtCommit.Load() && bytes.HasSuffix(request, []byte("COMMIT")) {
			l.doomed.Store(true)
		}
		return true
	})
}

func (h *hop) pipe(l *link, from, to net.Conn, passes func([]byte) bool) {
	defer l.close()
	for buffer := make([]byte, 32<<10); ; {
		n, err := from.Read(buffer)
		if err != nil || l.dark.Load() != nil || !passes(buffer[:n]) {
			break
		}
		time.Sleep(time.Duration(h.delay.Load()))
		if _, err := to.Write(buffer[:n]); err != nil {
			break
		}
	}
	if dark := l.dark.Load(); dark != nil {
		<-dark.ended
	}
}
