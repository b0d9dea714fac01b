// Package load holds the benchmark's workloads and drives them in a closed loop.
// A wrong reply, or wrong stored totals, fails the run.
package load

import (
	"context"
	"database/sql"
	"math"
	"os/exec"
	"slices"
	"time"

	"golang.org/x/sync/errgroup"
)

// A Target is what a workload runs against.
type Target struct {
	Addr   string // host:port; empty for the floor, which is the workload's SQL with no HTTP
	Secret string // signs replication requests
	Key    string // the member API's
	// Console is host:port, and its password is Secret.
	Console string
	// Command prepares a run of espejo with the portal's settings.
	Command func(args ...string) *exec.Cmd
	DB      *sql.DB
	SQLite  bool
}

// A Workload is ready to run: each of its workers calls do, over and over.
type Workload struct {
	Workers int
	do      operation
	// verify, if any, checks the stored result of that many operations.
	verify func(done int) error
}

// An operation performs and checks a worker's nth request, and returns how long the target took.
type operation func(w *worker, n int) (time.Duration, error)

// A worker is one connection.
type worker struct {
	client
	index     int
	done      int
	latencies []time.Duration
}

// A Driver runs a workload in rounds, so that several targets can take turns.
type Driver struct {
	workload Workload
	workers  []*worker
	elapsed  time.Duration
}

// Result sums up the rounds.
type Result struct {
	Requests  int
	PerSecond float64
	P50, P99  time.Duration
}

// WarmUp returns a driver that has run the workload for d without counting it.
func WarmUp(ctx context.Context, t Target, workload Workload, d time.Duration) (*Driver, error) {
	driver := &Driver{workload: workload}
	for i := range workload.Workers {
		driver.workers = append(driver.workers, &worker{client: client{Target: t}, index: i})
	}
	err := driver.Round(ctx, d)
	driver.elapsed = 0
	for _, w := range driver.workers {
		w.latencies = w.latencies[:0]
	}
	return driver, err
}

// Round runs every worker for length, and at least once.
func (d *Driver) Round(ctx context.Context, length time.Duration) error {
	group, ctx := errgroup.WithContext(ctx)
	start := time.Now()
	for _, w := range d.workers {
		group.Go(func() error {
			defer w.close() // the server may drop a connection that idles between rounds
			for more := true; more; more = ctx.Err() == nil && time.Since(start) < length {
				took, err := d.workload.do(w, w.done)
				if err != nil {
					return err
				}
				w.done++
				w.latencies = append(w.latencies, took)
			}
			return ctx.Err()
		})
	}
	err := group.Wait()
	d.elapsed += time.Since(start)
	return err
}

// Finish checks what the target stored. It follows at least one Round.
func (d *Driver) Finish() (Result, error) {
	var latencies []time.Duration
	done := 0
	for _, w := range d.workers {
		latencies = append(latencies, w.latencies...)
		done += w.done
	}
	if d.workload.verify != nil {
		if err := d.workload.verify(done); err != nil {
			return Result{}, err
		}
	}
	slices.Sort(latencies)
	count := float64(len(latencies))
	percentile := func(p float64) time.Duration { return latencies[int(math.Ceil(p*count))-1] }
	return Result{len(latencies), count / d.elapsed.Seconds(), percentile(0.50), percentile(0.99)}, nil
}
