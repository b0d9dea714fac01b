package keys

import (
	"context"
	"fmt"
	"sync/atomic"
	"time"

	"github.com/espejo-replica/espejo/internal/database"
	"github.com/espejo-replica/espejo/internal/status"
)

const (
	// Connections is all that a Ring needs, since it reads once at a time.
	Connections = 1
	// trustFor bounds how long a revoked key or a suspended integration goes on working.
	trustFor = 2 * time.Second
	loadTime = 10 * time.Second
)

// Ring is the gateway's copy of all keys. It is read again when it is old or lacks what is asked for,
// so a new key works at once. One reading serves all who wait for it: a flood of made-up keys uses
// one connection, and delays no caller with a real one.
type Ring struct {
	config     database.Config
	migrations database.Migrations
	denials    Denials
	now        func() time.Time
	unkept     atomic.Pointer[error] // why the denials could not last be kept
	latest     atomic.Pointer[reading]

	turn     chan struct{} // held while reading; guards the rest
	db       *database.DB
	prepared bool
}

// reading is one look at the database. After a failure it still holds the keys of the last good one.
type reading struct {
	number  int
	began   time.Time
	err     error
	byHash  map[string]*Key
	origins map[string]bool
}

// NewRing opens nothing yet: the gateway starts whatever the state of this database.
func NewRing(config database.Config, migrations database.Migrations, denials Denials, now func() time.Time) *Ring {
	r := &Ring{config: config, migrations: migrations, denials: denials, now: now, turn: make(chan struct{}, 1)}
	r.latest.Store(new(reading))
	return r
}

// Find returns the key with this secret, or nil if there is none.
func (r *Ring) Find(ctx context.Context, secret string) (*Key, error) {
	hash := hashOf(secret)
	if known := r.latest.Load(); known.err == nil && known.byHash[hash] != nil && r.now().Sub(known.began) < trustFor {
		return known.byHash[hash], nil
	}
	if err := r.Refresh(ctx); err != nil {
		return nil, err
	}
	return r.latest.Load().byHash[hash], nil
}

// Seen tells whether a public key, even a revoked one, listed origin at the last good reading.
func (r *Ring) Seen(origin string) bool { return r.latest.Load().origins[origin] }

// Lists is Seen, but asks the database before it says no.
func (r *Ring) Lists(ctx context.Context, origin string) (bool, error) {
	if r.Seen(origin) {
		return true, nil
	}
	err := r.Refresh(ctx)
	return r.Seen(origin), err
}

// Refresh returns after a reading that began after the call.
func (r *Ring) Refresh(ctx context.Context) error {
	// The reading after the latest may be under way already; the one after that is not.
	freshFrom := r.latest.Load().number + 2
	select {
	case r.turn <- struct{}{}:
		defer func() { <-r.turn }()
	case <-ctx.Done():
		return fmt.Errorf("wait for the keys: %w", ctx.Err())
	}
	next := *r.latest.Load()
	if next.number >= freshFrom {
		return next.err
	}
	next.number, next.began = next.number+1, r.now()
	var keys []Key
	// Others share the result, so this caller's hanging up must not spoil it.
	if keys, next.err = r.load(context.WithoutCancel(ctx)); next.err == nil {
		next.index(keys)
	}
	r.latest.Store(&next)
	return next.err
}

func (r *Ring) load(ctx context.Context) (_ []Key, err error) {
	ctx, cancel := context.WithTimeout(ctx, loadTime)
	defer cancel()
	if r.db == nil {
		if r.db, err = database.Open(r.config, database.Pool{Connections: Connections}); err != nil {
			return nil, err
		}
	}
	if !r.prepared {
		if err := r.db.Prepare(ctx, r.migrations); err != nil {
			return nil, err
		}
		r.prepared = true
	}
	keys, err := List(ctx, r.db)
	if err != nil {
		return nil, err
	}
	mended, unkept := r.denials.Enforce(keys)
	if r.unkept.Store(&unkept); mended != nil {
		_ = restore(ctx, r.db, mended, r.now()) // they are denied either way, and the next reading tries again
	}
	return keys, nil
}

// Faults tells whether the state file cannot be kept.
func (r *Ring) Faults() []status.Fault {
	if unkept := r.unkept.Load(); unkept != nil {
		return status.OfStateFile(*unkept)
	}
	return nil
}

func (r *reading) index(keys []Key) {
	r.byHash, r.origins = make(map[string]*Key, len(keys)), map[string]bool{}
	for i, key := range keys {
		r.byHash[key.hash] = &keys[i]
		for _, origin := range key.Origins {
			r.origins[origin] = true
		}
	}
}

// Close ends the ring's connections. It first notes the last revocations, since a restore may follow.
func (r *Ring) Close() error {
	r.turn <- struct{}{}
	defer func() { <-r.turn }()
	if r.db == nil {
		return nil
	}
	ctx, cancel := context.WithTimeout(context.Background(), time.Second)
	defer cancel()
	_ = r.denials.Note(ctx, r.db) // the database may be why it stops
	return r.db.Close()
}
