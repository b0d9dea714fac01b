package incident

import (
	"context"
	"crypto/rand"
	"fmt"
	"sync/atomic"
	"time"

	"go.uber.org/zap"
	"golang.org/x/sync/semaphore"
)

const (
	gatherTime = 100 * time.Millisecond
	retryPause = time.Second
	flushTime  = 2 * time.Second
)

// Queue is the Reporter of a service: it logs each report, and delivers it in the background.
type Queue struct {
	log     *zap.Logger
	deliver func(context.Context, Batch) error
	backlog backlog
	arrived chan struct{}
	dropped atomic.Int64

	draining  *semaphore.Weighted
	sender    string
	delivered int64 // batches
}

// NewQueue returns a queue that only logs if deliver is nil.
func NewQueue(log *zap.Logger, deliver func(context.Context, Batch) error) *Queue {
	return &Queue{
		log: log, deliver: deliver, sender: rand.Text(), arrived: make(chan struct{}, 1), draining: semaphore.NewWeighted(1),
		backlog: backlog{reported: map[string][]*entry{}},
	}
}

// Report implements Reporter.
func (q *Queue) Report(report Report) {
	report = report.Bounded()
	Log(q.log, report)
	if q.deliver == nil {
		return
	}
	if !q.backlog.addReport(report) {
		q.dropped.Add(1)
	}
	q.wake()
}

// Tell implements Reporter. Callers that come together share one write.
func (q *Queue) Tell(ctx context.Context, report Report) {
	q.Report(report)
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), flushTime)
	defer cancel()
	// The first batch may be an earlier one's retry. After a failure, Run goes on trying.
	if q.drain(ctx) == nil {
		_ = q.drain(ctx)
	}
}

// Log writes a report's line, without its context or a member's text.
func Log(log *zap.Logger, report Report) {
	log.Warn("incident", zap.String("codigo", string(report.Code)), zap.String("causa", report.Cause),
		zap.String("sujeto", report.Subject), zap.String("mensaje", report.Message))
}

// Clear implements Reporter.
func (q *Queue) Clear(clearance Clearance) {
	if q.deliver == nil {
		return
	}
	q.backlog.addClearance(clearance.bounded())
	q.wake()
}

// Dropped counts the reports that found the queue full.
func (q *Queue) Dropped() int64 { return q.dropped.Load() }

func (q *Queue) wake() {
	select {
	case q.arrived <- struct{}{}:
	default:
	}
}

// Run delivers until ctx ends, and then tries once more with what is left.
func (q *Queue) Run(ctx context.Context) {
	defer q.flush(ctx)
	for failing := false; ; {
		pause := retryPause
		if !failing {
			select {
			case <-q.arrived:
				pause = gatherTime
			case <-ctx.Done():
				return
			}
		}
		select {
		case <-time.After(pause):
		case <-ctx.Done():
			return
		}
		err := q.drain(ctx)
		if err != nil && !failing && ctx.Err() == nil {
			q.log.Warn("incident reports wait for the monitor", zap.Error(err))
		}
		failing = err != nil
	}
}

func (q *Queue) flush(ctx context.Context) {
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), flushTime)
	defer cancel()
	for !q.backlog.empty() {
		if err := q.drain(ctx); err != nil {
			if lost := q.backlog.reports(); lost > 0 {
				q.log.Warn("stopping with incident reports that only this log has", zap.Int64("reports", lost), zap.Error(err))
			}
			return
		}
	}
}

// drain stops after a batch that is not full, so that steady traffic is gathered and not sent event by event.
func (q *Queue) drain(ctx context.Context) error {
	if err := q.draining.Acquire(ctx, 1); err != nil {
		return err
	}
	defer q.draining.Release(1)
	for {
		events := q.backlog.next()
		if len(events) == 0 {
			return nil
		}
		// Each batch is its own sender: one that goes straight to the monitor may overtake one in the journal.
		number := q.delivered + 1
		if err := q.deliver(ctx, Batch{Sender: fmt.Sprint(q.sender, "/", number), Number: number, Events: events}); err != nil {
			return err
		}
		q.delivered++
		q.backlog.release(len(events))
		if len(events) < batchSize {
			if !q.backlog.empty() {
				q.wake()
			}
			return nil
		}
	}
}
