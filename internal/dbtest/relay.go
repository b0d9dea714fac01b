package dbtest

import (
	"bytes"
	"io"
	"maps"
	"net"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/require"
)

// Relay is a MySQL database reached through a loopback proxy, which can misbehave as a network does.
type Relay struct {
	*Database
	armed, dark   atomic.Pointer[[]byte]
	target        atomic.Pointer[Server]
	losingCommits atomic.Bool
	ended         <-chan struct{}
}

// Relayed returns another way to a MySQL database.
func (d *Database) Relayed(t testing.TB) *Relay {
	t.Helper()
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	require.NoError(t, err)
	t.Cleanup(func() { require.NoError(t, listener.Close()) })
	values := maps.Clone(d.Settings)
	delete(values, "DB_SOCKET")
	values["DB_HOST"], values["DB_PORT"], _ = net.SplitHostPort(listener.Addr().String())
	relay := &Relay{Database: open(t, d.server, values), ended: t.Context().Done()}
	relay.LeadTo(d.server)
	go func() {
		for {
			client, err := listener.Accept()
			if err != nil {
				return
			}
			go relay.serve(client)
		}
	}()
	return relay
}

// LoseCommits cuts the connection of every COMMIT, once the server has stored it. The next alone might be background work's.
func (r *Relay) LoseCommits() (mend func()) {
	r.losingCommits.Store(true)
	return func() { r.losingCommits.Store(false) }
}

// LoseReplyTo cuts the connection of the next statement that has text in it, once the server has run it.
func (r *Relay) LoseReplyTo(text string) { r.armed.Store(new([]byte(text))) }

// LeadTo sends new connections to another server, as a name in DNS does. The open ones stay where they are.
func (r *Relay) LeadTo(server *Server) { r.target.Store(server) }

// GoDarkAt passes nothing more to the server, not even its closing, on the next connection whose statement has text in it.
func (r *Relay) GoDarkAt(text string) { r.dark.Store(new([]byte(text))) }

// Dark tells whether that statement has come.
func (r *Relay) Dark() bool { return r.dark.Load() == nil }

func fires(trap *atomic.Pointer[[]byte], request []byte) bool {
	text := trap.Load()
	return text != nil && bytes.Contains(request, *text) && trap.CompareAndSwap(text, nil)
}

func (r *Relay) serve(client net.Conn) {
	defer client.Close()
	target := r.target.Load().config
	server, err := net.Dial(target.Net, target.Addr)
	if err != nil {
		return
	}
	var doomed atomic.Bool
	go func() {
		defer server.Close()
		_, _ = io.Copy(server, io.TeeReader(client, writerFunc(func(request []byte) (int, error) {
			commits := bytes.Contains(bytes.TrimSuffix(request, []byte("READ COMMITTED")), []byte("COMMIT"))
			if doomed.Store(fires(&r.armed, request) || commits && r.losingCommits.Load()); fires(&r.dark, request) {
				<-r.ended
				return 0, net.ErrClosed
			}
			return len(request), nil
		})))
	}()
	_, _ = io.Copy(writerFunc(func(reply []byte) (int, error) {
		if doomed.Load() { // a request may hold several statements, and this is only the first one's reply
			_ = server.(interface{ CloseWrite() error }).CloseWrite()
			_, _ = io.Copy(io.Discard, server)
			return 0, net.ErrClosed
		}
		return client.Write(reply)
	}), server)
}

type writerFunc func([]byte) (int, error)

func (f writerFunc) Write(data []byte) (int, error) { return f(data) }
