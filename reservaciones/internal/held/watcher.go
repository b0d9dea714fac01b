package held

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"sync"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/espejo-replica/espejo/internal/clock"
	"github.com/espejo-replica/espejo/internal/database"
	"github.com/espejo-replica/espejo/reservaciones/internal/store"
)

const (
	// Interval is how often Tick is to be called. Every thoroughTicks of them it also does what costs more.
	Interval      = 2 * time.Second
	thoroughTicks = 4
	// pageRows bounds what is in memory, and how long one wait keeps the others from their turn.
	pageRows = 1000
	// trialFailures in a row end the trials of one wait until the next thorough round.
	trialFailures = 10
	// settling leaves a snapshot that came obsolete in sight for a moment, as its reply says that it is held.
	settling = 5 * time.Second
)

// Watcher has snapshots tried again once what they wait for has changed. All that it must know is in
// the database, so copies may run side by side. It is not safe for concurrent use.
type Watcher struct {
	DB, Reads *database.DB
	Clock     clock.Clock
	// Try applies a snapshot or gives it its new cause. It tells whether the snapshot has left its wait.
	Try func(context.Context, *Snapshot) (left bool, err error)

	ticks   int
	crowded bool                   // the last round had more than a page of waits
	tried   map[Wait]store.Pointer // where the trials of each wait stopped
}

// group is the snapshots that share a wait.
type group struct {
	Wait  Wait
	Size  int
	First store.Pointer
}

// Tick runs the round that is due, if any.
func (w *Watcher) Tick(ctx context.Context) error {
	thorough := w.ticks%thoroughTicks == 0
	if w.ticks++; w.crowded && !thorough {
		return nil
	}
	return w.Round(ctx, thorough)
}

// Round goes on until nothing more can be applied. A thorough one also makes trials, and drops what is obsolete.
func (w *Watcher) Round(ctx context.Context, thorough bool) error {
	for since := time.Now(); ; {
		r := round{Watcher: w, thorough: thorough, since: freshSince(w.Clock.Now())}
		if err := r.run(ctx); err != nil || !r.unfinished {
			return cmp.Or(err, r.failure)
		}
		if thorough = time.Since(since) > thoroughTicks*Interval; thorough { // a backlog must not put off the trials
			since = time.Now()
		}
	}
}

// round is one pass over the waits.
type round struct {
	*Watcher
	thorough   bool
	since      int64
	unfinished bool  // a wait that is over has more snapshots
	failure    error // the first of a single snapshot, which holds up no other
}

func (r *round) run(ctx context.Context) error {
	if r.thorough {
		if err := r.dropObsolete(ctx); err != nil {
			return err
		}
	}
	look := survey{q: r.Reads.Read(ctx)}
	for after := Wait(""); ; {
		var page []group
		err := look.q.Model(&Snapshot{}).Select("espera AS wait, COUNT(*) AS size, MIN(idReservacionPrivado) AS first").
			Where("espera > ? AND recibida >= ?", after, r.since).Group("espera").Order("espera").Limit(pageRows).Scan(&page).Error
		if err != nil {
			return fmt.Errorf("read what snapshots wait for: %w", err)
		}
		due, err := look.over(page)
		if err != nil {
			return err
		}
		if err := r.tryGroups(ctx, due); err != nil {
			return err
		}
		if len(page) < pageRows {
			r.crowded = after != ""
			return nil
		}
		after = page[len(page)-1].Wait
	}
}

func (r *round) tryGroups(ctx context.Context, due []group) (err error) {
	var lone []store.Pointer
	for _, g := range due {
		switch kind, _ := g.Wait.parts(); {
		case kind == forTrial && !r.thorough:
		case g.Size == 1:
			lone = append(lone, g.First)
		default:
			err = r.tryGroup(ctx, g, kind == forTrial)
		}
		if err != nil {
			return err
		}
	}
	_, err = r.tryAll(ctx, lone)
	return err
}

// tryGroup tries a page of one wait's snapshots, from where it last stopped, so that each has its turn.
// Trials go on only while they succeed.
func (r *round) tryGroup(ctx context.Context, g group, trial bool) error {
	var pointers []store.Pointer
	err := r.Reads.Read(ctx).Model(&Snapshot{}).Where("espera = ? AND recibida >= ?", g.Wait, r.since).
		Order(fmt.Sprintf("idReservacionPrivado <= %d, idReservacionPrivado", r.tried[g.Wait])).Limit(pageRows).Pluck("idReservacionPrivado", &pointers).Error
	if err != nil {
		return fmt.Errorf("list held snapshots: %w", err)
	}
	delete(r.tried, g.Wait)
	for next := trialFailures; len(pointers) > 0; {
		if !trial {
			next = len(pointers)
		}
		batch := pointers[:min(next, len(pointers))]
		left, err := r.tryAll(ctx, batch)
		if err != nil || left == 0 {
			if r.tried == nil {
				r.tried = map[Wait]store.Pointer{}
			}
			r.tried[g.Wait] = batch[len(batch)-1]
			return err
		}
		pointers, next = pointers[len(batch):], max(2*left, trialFailures)
	}
	r.unfinished = r.unfinished || g.Size > pageRows
	return nil
}

// tryAll counts the snapshots that left their wait. It leaves the front desk about half of its connections,
// and stops only if the database is lost.
func (r *round) tryAll(ctx context.Context, pointers []store.Pointer) (left int, lost error) {
	var mutex sync.Mutex
	workers, ctx := errgroup.WithContext(ctx)
	workers.SetLimit((r.DB.Connections() + 1) / 2)
	for _, pointer := range pointers {
		workers.Go(func() error {
			moved, err := r.try(ctx, pointer)
			if database.Unavailable(err) || ctx.Err() != nil {
				return cmp.Or(err, ctx.Err())
			}
			mutex.Lock()
			defer mutex.Unlock()
			if r.failure = cmp.Or(r.failure, err); moved {
				left++
			}
			return nil
		})
	}
	lost = workers.Wait()
	return left, lost
}

func (r *round) try(ctx context.Context, pointer store.Pointer) (left bool, err error) {
	s, err := Read(r.DB.Read(ctx), pointer)
	if err == nil {
		left, err = r.Try(ctx, s)
	}
	if errors.Is(err, ErrGone) { // another copy came first
		return true, nil
	}
	return left, err
}

// dropObsolete is for a snapshot that came after a newer one, or raced with it. Its cause may never be mended.
func (r *round) dropObsolete(ctx context.Context) error {
	const obsolete = `recibida <= ? AND replicaVersion <= (SELECT reservacionVersionReplica FROM rsv_reservacion r
		WHERE r.idReservacionPrivado = espejo_retenidas.idReservacionPrivado AND reservacionMaestro = 'Privado')`
	var (
		pointers []store.Pointer
		found    []Snapshot
	)
	q, settled := r.Reads.Read(ctx), r.Clock.Now().Add(-settling).Unix()
	// The first query reads only indexes. The second adds the turns, for the few that it found.
	err := q.Model(&Snapshot{}).Where(obsolete, settled).Limit(pageRows).Pluck("idReservacionPrivado", &pointers).Error
	if err == nil && len(pointers) > 0 {
		err = q.Select("Pointer", "Turn").Where(obsolete, settled).Find(&found, "idReservacionPrivado IN "+database.List(pointers)).Error
	}
	if err != nil {
		return fmt.Errorf("look for obsolete snapshots: %w", err)
	}
	for _, s := range found {
		if err := r.DB.Write(ctx, s.Drop); err != nil && !errors.Is(err, ErrGone) {
			return err
		}
	}
	return nil
}
