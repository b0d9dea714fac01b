package shadow

import (
	"context"
	"errors"
	"net/http"
	"os"
	"slices"
	"sync"
	"time"

	"go.uber.org/zap"

	"github.com/espejo-replica/espejo/deploy/internal/doctor"
	"github.com/espejo-replica/espejo/internal/app"
	"github.com/espejo-replica/espejo/internal/cli"
	"github.com/espejo-replica/espejo/internal/database"
	"github.com/espejo-replica/espejo/internal/judge"
	"github.com/espejo-replica/espejo/internal/peer"
	"github.com/espejo-replica/espejo/internal/portal"
	"github.com/espejo-replica/espejo/internal/settings"
	"github.com/espejo-replica/espejo/internal/wire"
)

const (
	queueLength = 4096
	caseTimeout = 10 * time.Second
	// columnsAge is how long the columns are trusted, and databasePause how long a database that failed is left alone.
	columnsAge    = 10 * time.Second
	databasePause = time.Second
)

// Why an exchange goes unjudged, beside what the services say.
const (
	errBacklog  judge.Unjudged = "it came faster than it could be judged"
	errPartial  judge.Unjudged = "its body or its reply was cut short or too large to keep"
	errNotDone  judge.Unjudged = "PHP did not admit it, or failed"
	errDatabase judge.Unjudged = "the database could not be read"
)

// judged are the routes that the PHP portal has.
var judged = []wire.Route{wire.Pendientes, wire.Veredicto, wire.Entrante, wire.Estado, wire.Aplicar, wire.CatalogoEstado}

// bench judges exchanges one at a time, after their replies have gone.
type bench struct {
	source settings.Source
	zone   *time.Location
	db     *database.DB
	log    *zap.Logger
	door   judge.Func
	seats  map[string]*seat // by service
	queue  chan *copies
	tally  *tally

	failedAt time.Time // of the database
}

// seat is one service's judge.
type seat struct {
	judge  judge.Func
	schema *portal.Schema
	readAt time.Time
}

func newBench(env *cli.Env, services []app.Service, log *zap.Logger) (*bench, error) {
	if err := app.CheckSettings(env.Source, services); err != nil {
		return nil, err
	}
	calendar, err := env.Calendar()
	if err != nil {
		return nil, err
	}
	config, err := cli.Config[database.Config](env)
	if err != nil {
		return nil, err
	}
	if config.Connection == "sqlite" {
		if _, err := os.Stat(config.Database); err != nil { // opening it would create it
			return nil, cli.Usagef("DB_DATABASE must be the PHP portal's database: %v", err)
		}
	}
	b := &bench{source: env.Source, zone: calendar.Now().Location(), log: log, seats: map[string]*seat{}, queue: make(chan *copies, queueLength), tally: newTally(log)}
	if b.db, err = database.Open(config, database.Pool{Connections: 1}); err != nil {
		return nil, err
	}
	for _, service := range services {
		if service.Judge == nil {
			continue
		}
		rule, err := service.Judge(env.Source)
		if err != nil {
			return nil, errors.Join(err, b.db.Close())
		}
		b.seats[service.Name] = &seat{judge: rule, schema: portal.NewSchema(b.db, service.Needs)}
	}
	b.door = b.seats[peer.Gateway].judge
	b.seats[peer.Reservaciones].schema.Guide(b.db)
	return b, nil
}

// offer never waits.
func (b *bench) offer(c *copies) {
	b.tally.see(c.route)
	select {
	case b.queue <- c:
	default:
		c.body.take()
		c.reply.take()
	}
}

// start judges in the background. stop waits for the queue to empty, for drainTime at most.
func (b *bench) start() (stop func()) {
	ctx, cancel := context.WithCancel(context.Background())
	var judging sync.WaitGroup
	stopping := make(chan struct{})
	judging.Go(func() {
		for ctx.Err() == nil {
			select {
			case c := <-b.queue:
				b.hear(ctx, c)
			case <-stopping:
				if len(b.queue) == 0 {
					return
				}
			}
		}
	})
	return func() {
		close(stopping)
		time.AfterFunc(drainTime, cancel)
		judging.Wait()
	}
}

func (b *bench) hear(ctx context.Context, c *copies) {
	defer func() {
		if cause := recover(); cause != nil { // the traffic matters more than any judgement
			b.log.Error("the judge failed", zap.String("route", nameOf(c.route)), zap.Stack("stack"))
		}
	}()
	ctx, cancel := context.WithTimeout(ctx, caseTimeout)
	defer cancel()
	e, whole := c.exchange()
	e.At = e.At.In(b.zone)
	// Only these show that PHP admitted the request and worked on it.
	if !e.Accepted() && e.Status != http.StatusConflict && e.Status != http.StatusUnprocessableEntity {
		b.tally.add(e.Route, nil, errNotDone)
		return
	} else if !whole {
		b.tally.add(e.Route, nil, errPartial)
		return
	}
	findings, _ := b.door(judge.Case{Exchange: e})
	for i := range findings {
		if findings[i].Remedy == nil && b.tally.isNew(e.Route, findings[i]) { // the search is too slow to repeat
			findings[i].Example, findings[i].Remedy = doctor.Admitting(ctx, b.source, e)
		}
	}
	more, err := b.askService(ctx, e)
	b.tally.add(e.Route, slices.Concat(c.misrouted, findings, more), err)
}

func (b *bench) askService(ctx context.Context, e judge.Exchange) (findings []judge.Finding, err error) {
	if time.Since(b.failedAt) < databasePause {
		return nil, errDatabase
	}
	s := b.seats[e.Route.Service]
	if time.Since(s.readAt) > columnsAge {
		if err = s.schema.Refresh(ctx); err == nil {
			s.readAt = time.Now()
		}
	}
	if err == nil {
		err = b.db.Snapshot(ctx, func(tx *database.Tx) (err error) {
			findings, err = s.judge(judge.Case{Exchange: e, Tx: tx, Limits: s.schema.Limits()})
			return err
		})
	}
	switch {
	case errors.As(err, new(database.SchemaError)):
		findings = []judge.Finding{{Kind: judge.Rows, Detail: err.Error(), Remedy: []string{"espejo doctor"}}}
	case err != nil && !errors.As(err, new(judge.Unjudged)):
		if time.Since(b.failedAt) > time.Minute {
			b.log.Warn("exchanges go unjudged", zap.Error(err))
		}
		b.failedAt = time.Now()
	}
	return findings, err
}
