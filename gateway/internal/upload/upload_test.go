package upload

import (
	"bytes"
	"context"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"strings"
	"testing"
	"testing/iotest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// untimed is a connection whose deadlines never come.
type untimed struct{ *httptest.ResponseRecorder }

func (untimed) SetReadDeadline(time.Time) error { return nil }

func read(u *Reader, from io.Reader, declared, limit int) (Body, error) {
	r := httptest.NewRequest(http.MethodPost, "/", from)
	r.ContentLength = int64(declared)
	return u.Read(untimed{httptest.NewRecorder()}, r, int64(limit))
}

func sized(u *Reader, size int) (Body, error) {
	return read(u, bytes.NewReader(make([]byte, size)), size, 32*MiB)
}

func assertEmpty(t *testing.T, u *Reader) {
	t.Helper()
	for i, room := range []int64{32 * MiB, 16 * MiB, 64 * MiB} {
		assert.True(t, u.lanes[i].room.TryAcquire(room), "lane %d still holds a body", i)
	}
}

// A body is read whole if and only if it fits, and no outcome keeps any room.
func FuzzRead(f *testing.F) {
	for _, size := range []uint32{0, 1, free, free + 1, 256 * KiB, 256*KiB + 1, MiB, MiB + 1} {
		f.Add(size, size, true, false)
		f.Add(size+1, size, true, false)
		f.Add(size, uint32(MiB), false, false)
		f.Add(size+1, uint32(2*MiB), false, true)
	}
	pattern := bytes.Repeat([]byte("0123456"), 2*MiB/7+1)
	f.Fuzz(func(t *testing.T, size, limit uint32, chunked, cut bool) {
		u, sent, declared := NewReader(), pattern[:size%(2*MiB)], int(size%(2*MiB))
		from := iotest.HalfReader(bytes.NewReader(sent))
		if cut {
			declared++
			from = io.MultiReader(from, iotest.ErrReader(io.ErrUnexpectedEOF))
		}
		least := declared
		if chunked {
			least, declared = len(sent), -1
		}
		body, err := read(u, from, declared, int(limit%(32*MiB)))
		switch {
		case least > int(limit%(32*MiB)):
			assert.ErrorIs(t, err, ErrTooLarge)
		case cut:
			assert.ErrorIs(t, err, io.ErrUnexpectedEOF)
		default:
			require.NoError(t, err)
			assert.True(t, bytes.Equal(sent, body.Bytes))
		}
		body.Release()
		assertEmpty(t, u)
	})
}

func TestLargeBodiesQueueAndSmallOnesPassThem(t *testing.T) {
	u := NewReader()
	u.Queue = time.Millisecond
	require.True(t, u.lanes[2].room.TryAcquire(64*MiB))
	_, err := sized(u, MiB+1)
	require.ErrorIs(t, err, context.DeadlineExceeded)
	for _, size := range []int{2 * KiB, 200 * KiB, MiB} {
		body, err := sized(u, size)
		require.NoError(t, err)
		body.Release()
	}

	u.Queue = time.Minute
	time.AfterFunc(10*time.Millisecond, func() { u.lanes[2].room.Release(64 * MiB) })
	body, err := sized(u, MiB+1)
	require.NoError(t, err)
	body.Release()
	assertEmpty(t, u)
}

func TestABodyThatIsOnlyAnnouncedHoldsNoRoom(t *testing.T) {
	u := NewReader()
	from, sender := io.Pipe()
	done := make(chan error)
	go func() {
		_, err := read(u, from, 32*MiB, 32*MiB)
		done <- err
	}()
	_, err := sender.Write(make([]byte, free-1))
	require.NoError(t, err)
	assertEmpty(t, u)
	sender.CloseWithError(io.ErrUnexpectedEOF)
	assert.ErrorIs(t, <-done, io.ErrUnexpectedEOF)
}

func TestASenderThatTricklesLosesItsLane(t *testing.T) {
	u := NewReader()
	u.Pace = 100 * time.Millisecond
	done := make(chan error, 1)
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		_, err := u.Read(w, r, MiB)
		done <- err
	}))
	defer server.Close()
	conn, err := net.Dial("tcp", server.Listener.Addr().String())
	require.NoError(t, err)
	defer conn.Close()
	fmt.Fprintf(conn, "POST / HTTP/1.1\r\nHost: a\r\nContent-Length: %d\r\n\r\n%s", MiB, strings.Repeat("x", 2*free))
	for range 3000 {
		select {
		case err := <-done:
			assert.ErrorIs(t, err, os.ErrDeadlineExceeded)
			assertEmpty(t, u)
			return
		case <-time.After(10 * time.Millisecond):
			fmt.Fprint(conn, "x")
		}
	}
	t.Fatal("the body was still being read")
}
