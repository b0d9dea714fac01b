// Package upload reads request bodies within a fixed amount of memory, however many arrive at once.
package upload

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"time"

	"golang.org/x/sync/semaphore"
)

// Units of size.
const (
	KiB = 1 << 10
	MiB = 1 << 20
)

const (
	// free is what a body may hold without a lane: about what its connection costs anyway.
	free = 16 * KiB
	// step is how much must arrive within one Reader.Pace.
	step = 64 * KiB
)

// ErrTooLarge means that the body passes its limit. Any other error of this package is transient.
var ErrTooLarge = errors.New("the body passes its limit")

// Reader shares memory among bodies. A body moves to a wider lane only when it has filled the last,
// so one that is merely announced holds nothing, and large ones never take the room of small ones.
// Lanes are always entered in the same order, so bodies cannot deadlock.
type Reader struct {
	// Pace is how long each 64 KiB may take to arrive, and Queue how long a body waits for a lane.
	Pace, Queue time.Duration

	lanes []lane
}

type lane struct {
	widest int64
	room   *semaphore.Weighted
}

// NewReader returns a Reader for bodies of up to 32 MiB, which holds at most 112 MiB in its lanes.
func NewReader() *Reader {
	return &Reader{Pace: 15 * time.Second, Queue: 30 * time.Second, lanes: []lane{
		{256 * KiB, semaphore.NewWeighted(32 * MiB)},
		{1 * MiB, semaphore.NewWeighted(16 * MiB)},
		{32 * MiB, semaphore.NewWeighted(64 * MiB)},
	}}
}

// Body is a whole request body. Its room stays taken until Release, which bounds the work on it too.
type Body struct {
	Bytes []byte

	room *semaphore.Weighted
}

// Release gives the body's room back.
func (b *Body) Release() {
	if b.room != nil {
		b.room.Release(int64(cap(b.Bytes)))
	}
	*b = Body{}
}

// Read returns the request's body, of at most limit bytes.
func (u *Reader) Read(w http.ResponseWriter, r *http.Request, limit int64) (Body, error) {
	size := r.ContentLength
	switch {
	case size == 0:
		return Body{}, nil
	case size > limit:
		return Body{}, ErrTooLarge
	case size < 0:
		size = limit
	}
	body := Body{Bytes: make([]byte, 0, min(size, free))}
	if err := u.fill(r.Context(), &body, u.paced(w, r), size); err != nil {
		body.Release()
		return Body{}, err
	}
	w.Header().Del(connection)
	return body, nil
}

// Measure tells only whether the body passes limit. It keeps none of it, and reads none if its length is declared.
func (u *Reader) Measure(w http.ResponseWriter, r *http.Request, limit int64) error {
	size := r.ContentLength
	if size < 0 {
		var err error
		if size, err = io.Copy(io.Discard, io.LimitReader(u.paced(w, r), limit+1)); err != nil {
			return fmt.Errorf("read the body: %w", err)
		}
	}
	if size > limit {
		return ErrTooLarge
	}
	return nil
}

func (u *Reader) fill(ctx context.Context, body *Body, from io.Reader, size int64) error {
	for lanes := u.lanes; ; {
		have := len(body.Bytes)
		if int64(have) == size {
			return atEnd(from)
		}
		if have == cap(body.Bytes) {
			if err := u.widen(ctx, body, lanes[0].room, min(size, lanes[0].widest)); err != nil {
				return err
			}
			lanes = lanes[1:]
		}
		n, err := from.Read(body.Bytes[have:cap(body.Bytes)])
		body.Bytes = body.Bytes[:have+n]
		if errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return fmt.Errorf("read the body: %w", err)
		}
	}
}

func atEnd(from io.Reader) error {
	switch _, err := io.ReadFull(from, make([]byte, 1)); {
	case err == nil:
		return ErrTooLarge
	case errors.Is(err, io.EOF):
		return nil
	default:
		return fmt.Errorf("read the body: %w", err)
	}
}

func (u *Reader) widen(ctx context.Context, body *Body, room *semaphore.Weighted, size int64) error {
	if !room.TryAcquire(size) {
		ctx, cancel := context.WithTimeout(ctx, u.Queue)
		defer cancel()
		if err := room.Acquire(ctx, size); err != nil {
			return fmt.Errorf("too many large bodies at once: %w", err)
		}
	}
	wider := append(make([]byte, 0, size), body.Bytes...)
	body.Release()
	*body = Body{Bytes: wider, room: room}
	return nil
}

// pacedBody fails when the sender stalls or only trickles, so that it cannot keep a lane.
type pacedBody struct {
	body       io.Reader
	connection *http.ResponseController
	pace       time.Duration
	due        int // bytes still owed by the present deadline
}

func (u *Reader) paced(w http.ResponseWriter, r *http.Request) *pacedBody {
	return &pacedBody{body: r.Body, connection: http.NewResponseController(w), pace: u.Pace}
}

func (p *pacedBody) Read(into []byte) (int, error) {
	if p.due <= 0 {
		if err := p.connection.SetReadDeadline(time.Now().Add(p.pace)); err != nil {
			return 0, err
		}
		p.due = step
	}
	n, err := p.body.Read(into)
	if p.due -= n; n == len(into) {
		p.due = 0 // a wait for the next lane may follow, and that time is not the sender's
	}
	return n, err
}
