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

// Relay is a MySQL database reached through a loopback proxy, which can lose the reply to a statement.
type Relay struct {
	*Database
	armed atomic.Pointer[[]byte]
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
	relay := &Relay{Database: open(t, d.server, values)}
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

// LoseNextCommit cuts the connection of the next COMMIT, once the server has stored it.
func (r *Relay) LoseNextCommit() { r.LoseReplyTo("\x03COMMIT") }

// LoseReplyTo cuts the connection of the next statement that has text in it, once the server has run it.
func (r *Relay) LoseReplyTo(text string) { r.armed.Store(new([]byte(text))) }

func (r *Relay) serve(client net.Conn) {
	defer client.Close()
	server, err := net.Dial(r.server.config.Net, r.server.config.Addr)
	if err != nil {
		return
	}
	var doomed atomic.Bool
	go func() {
		defer server.Close()
		_, _ = io.Copy(server, io.TeeReader(client, writerFunc(func(request []byte) (int, error) {
			text := r.armed.Load()
			doomed.Store(text != nil && bytes.Contains(request, *text) && r.armed.CompareAndSwap(text, nil))
			return len(request), nil
		})))
	}()
	_, _ = io.Copy(writerFunc(func(reply []byte) (int, error) {
		if doomed.Load() {
			return 0, net.ErrClosed
		}
		return client.Write(reply)
	}), server)
}

type writerFunc func([]byte) (int, error)

func (f writerFunc) Write(data []byte) (int, error) { return f(data) }
