package inbound

import (
	"context"
	"errors"
	"slices"
	"sync"
	"time"

	"github.com/espejo-replica/espejo/internal/database"
)

const (
	// A transaction is shared by at most convoySize snapshots, each of at most convoyRooms rooms.
	convoySize, convoyRooms = 8, 10
	// convoyPatience is how long snapshots wait behind a transaction, which may itself be waiting for a lock.
	convoyPatience = 25 * time.Millisecond
)

// convoy lets the snapshots that arrive during one transaction share the next, with its statements and its commit.
type convoy struct {
	mutex   sync.Mutex
	waiting []seat
	turn    chan struct{} // full while a transaction runs
}

type seat struct {
	*change
	outcome chan error
}

// share stores a change, at once if nothing else is being stored. If a shared transaction fails,
// nobody knows whose fault it was, so each gets ErrRaced and must try alone.
func (v *convoy) share(ctx context.Context, c *change) error {
	own := seat{c, make(chan error, 1)}
	v.mutex.Lock()
	if v.waiting = append(v.waiting, own); v.turn == nil {
		v.turn = make(chan struct{}, 1)
	}
	v.mutex.Unlock()
	select {
	case err := <-own.outcome:
		return err
	case v.turn <- struct{}{}:
		v.lead(ctx, own)
		<-v.turn
	case <-time.After(convoyPatience):
		v.lead(ctx, own)
	}
	return <-own.outcome
}

// lead writes its own change and some that wait, unless another has taken its own already.
func (v *convoy) lead(ctx context.Context, own seat) {
	riders := v.board(own)
	changes := make([]*change, len(riders))
	for i, rider := range riders {
		changes[i] = rider.change
	}
	err := database.ErrRaced // also what the others hear of a panic
	defer func() {
		for _, rider := range riders {
			rider.outcome <- err
		}
	}()
	switch len(changes) {
	case 0:
	case 1:
		err = own.write(ctx, changes...)
	default:
		if shared := own.write(context.WithoutCancel(ctx), changes...); shared == nil || errors.Is(shared, database.ErrCommitUnknown) {
			err = shared
		}
	}
}

func (v *convoy) board(own seat) (riders []seat) {
	v.mutex.Lock()
	defer v.mutex.Unlock()
	if !slices.Contains(v.waiting, own) {
		return nil
	}
	riders = []seat{own}
	v.waiting = slices.DeleteFunc(v.waiting, func(s seat) bool {
		boards := len(riders) < convoySize && !slices.ContainsFunc(riders, func(rider seat) bool { return rider.sent.Pointer == s.sent.Pointer })
		if boards {
			riders = append(riders, s)
		}
		return boards || s == own
	})
	return riders
}
