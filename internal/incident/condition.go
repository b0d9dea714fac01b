package incident

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	"go.uber.org/zap"
)

const (
	// restFactor keeps a condition with a large set to a small share of the time.
	restFactor  = 20
	longestRest = 20 * time.Second
	syncTimeout = time.Minute
)

// Condition is something that needs a person for as long as a query finds it.
type Condition struct {
	// Name is the same in every copy of the service, and in no other condition.
	Name string
	// Codes and Causes are its Scope: it resolves every open incident there that Holds does not give.
	Codes  []Code
	Causes []string
	// Remind has people reminded while it lasts. Otherwise they are only when a report's Occurrences grows.
	Remind bool
	Every  time.Duration
	// Holds gives found all that holds now, each with a subject and a cause. After an error nothing changes.
	Holds func(ctx context.Context, found func(Report)) error
	// Dismissed, if set, gives the subjects that a person has lately put aside. Their end is no news.
	Dismissed func(context.Context) ([]string, error)
}

// Sync makes the monitor's open incidents those that hold. The monitor gets a digest of each, and asks for the news.
func (c Condition) Sync(ctx context.Context, monitor Monitor, log *zap.Logger) error {
	set := Set{Condition: c.Name, AsOf: time.Now().UnixMicro(), Scope: Scope{c.Codes, c.Causes}, Remind: c.Remind}
	reports, err := c.look(ctx, &set)
	if err != nil {
		return err
	}
	wanted, err := monitor.Compare(ctx, set)
	if err != nil {
		return err
	}
	number := set.AsOf
	for some := range slices.Chunk(wanted.Reports, batchSize) {
		number++
		batch := Batch{Sender: set.Condition, Number: number}
		for _, want := range some {
			var report Report
			if err := json.Unmarshal(reports[want.Index], &report); err != nil {
				return err
			}
			report.Occurrences = want.Occurrences
			batch.Events = append(batch.Events, Event{Report: &report, Holds: true})
			if want.New {
				Log(log, report)
			}
		}
		if err := monitor.Record(ctx, batch); err != nil {
			return err
		}
	}
	return nil
}

// look fills the set, and gives its reports as JSON, in which a backlog takes a third of the memory.
func (c Condition) look(ctx context.Context, set *Set) (reports []jsontext.Value, err error) {
	var wrong error
	err = c.Holds(ctx, func(report Report) {
		if !set.Has(report.Code, report.Cause) {
			wrong = fmt.Errorf("%s with the cause %q is outside the condition's scope", report.Code, report.Cause)
		}
		report = report.Bounded()
		text, _ := json.Marshal(report) // a bounded report is valid UTF-8
		reports, set.Holding = append(reports, text), append(set.Holding, report.Digest())
	})
	if err = cmp.Or(err, wrong); err == nil && c.Dismissed != nil {
		set.Dismissed, err = c.Dismissed(ctx)
	}
	return reports, err
}

// Conditions keeps a service's conditions in step with the monitor.
type Conditions struct {
	service string
	monitor Monitor
	log     *zap.Logger
	start   func(func(context.Context))
	syncs   []func(context.Context) error
}

// NewConditions takes the function that runs a loop in the background.
func NewConditions(service string, monitor Monitor, log *zap.Logger, start func(func(context.Context))) *Conditions {
	return &Conditions{service: service, monitor: monitor, log: log, start: start}
}

// Watch syncs a condition from the start, and then once an interval. Call it before anything runs.
func (c *Conditions) Watch(condition Condition) {
	condition.Name = c.service + "/" + condition.Name
	var turn sync.Mutex
	syncOnce := func(ctx context.Context) error {
		turn.Lock()
		defer turn.Unlock()
		ctx, cancel := context.WithTimeout(ctx, syncTimeout)
		defer cancel()
		return condition.Sync(ctx, c.monitor, c.log)
	}
	c.syncs = append(c.syncs, syncOnce)
	c.start(func(ctx context.Context) {
		for failing := false; ; {
			began := time.Now()
			err := syncOnce(ctx)
			if err != nil && !failing && ctx.Err() == nil {
				c.log.Warn("the monitor cannot be told of a condition", zap.String("condition", condition.Name), zap.Error(err))
			}
			rest := condition.Every
			if failing = err != nil; !failing {
				rest = max(rest, min(restFactor*time.Since(began), longestRest))
			}
			select {
			case <-time.After(rest):
			case <-ctx.Done():
				return
			}
		}
	})
}

// Sync syncs every condition now.
func (c *Conditions) Sync(ctx context.Context) (err error) {
	for _, syncOnce := range c.syncs {
		err = errors.Join(err, syncOnce(ctx))
	}
	return err
}
