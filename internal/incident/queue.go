package incident

import (
	"context"
	"sync/atomic"
	"time"

	"go.uber.org/zap"
)

// IntakePath is the monitor's internal route for a Batch.
const IntakePath = "/interno/incidencias"

const (
	queueSize  = 16384
	batchSize  = 500
	gatherTime = 100 * time.Millisecond
	retryPause = time.Second
	flushTime  = 2 * time.Second
)

// Event is a report or a clearance.
type Event struct {
	Report *Report    `json:"reporte,omitempty"`
	Clear  *Clearance `json:"cierre,omitempty"`
}

// Batch is what one delivery carries.
type Batch struct {
	Events []Event `json:"eventos"`
}

// Queue is the Reporter of a service: it logs each report, and delivers it in the background.
type Queue struct {
	log     *zap.Logger
	deliver func(context.Context, Batch) error
	events  chan Event
	dropped atomic.Int64
}

// NewQueue returns a queue that only logs if deliver is nil.
func NewQueue(log *zap.Logger, deliver func(context.Context, Batch) error) *Queue {
	return &Queue{log: log, deliver: deliver, events: make(chan Event, queueSize)}
}

// Report implements Reporter.
func (q *Queue) Report(report Report) {
	q.log.Warn("incident", zap.String("codigo", string(report.Code)), zap.String("causa", report.Cause),
		zap.String("sujeto", report.Subject), zap.String("mensaje", report.Message))
	if !q.offer(Event{Report: &report}) {
		q.dropped.Add(1)
	}
}

// Clear implements Reporter.
func (q *Queue) Clear(clearance Clearance) { q.offer(Event{Clear: &clearance}) }

// Dropped counts the reports that found the queue full.
func (q *Queue) Dropped() int64 { return q.dropped.Load() }

func (q *Queue) offer(event Event) bool {
	if q.deliver == nil {
		return true
	}
	select {
	case q.events <- event:
		return true
	default:
		return false
	}
}

// Run delivers until ctx ends, and then tries once more with what is left.
func (q *Queue) Run(ctx context.Context) {
	var batch Batch
	for pause := gatherTime; ctx.Err() == nil; {
		select {
		case <-time.After(pause):
		case <-ctx.Done():
		}
		if pause = gatherTime; !q.drain(ctx, &batch) {
			pause = retryPause
		}
	}
	last, cancel := context.WithTimeout(context.WithoutCancel(ctx), flushTime)
	defer cancel()
	q.drain(last, &batch)
}

// drain delivers batch and then the rest of the queue. After a failure, batch holds what to try again.
func (q *Queue) drain(ctx context.Context, batch *Batch) bool {
	for {
		for len(batch.Events) < batchSize && len(q.events) > 0 {
			batch.Events = append(batch.Events, <-q.events)
		}
		if len(batch.Events) == 0 {
			return true
		}
		if ctx.Err() != nil || q.deliver(ctx, *batch) != nil {
			return false
		}
		batch.Events = nil
	}
}
