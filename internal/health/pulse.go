// Package health finds out whether a service can write to its database, with traffic or without.
package health

import (
	"context"
	"math"
	"math/rand/v2"
	"strings"
	"sync"
	"time"

	"github.com/espejo-replica/espejo/internal/database"
)

const (
	beatInterval = 5 * time.Second
	// hurriedInterval follows a failure, so that both the alarm and the recovery come soon.
	hurriedInterval = time.Second
	beatTimeout     = 8 * time.Second
	// lasting is how long failures must go on to count: a failover or a restart of the server takes less.
	lasting = 5 * time.Second
	// memory is how long work that failed counts, when no beat can show that its obstacle remains.
	memory = 20 * time.Second
	// fillerBytes is more than a full disk leaves free inside a table.
	fillerBytes = 1 << 20
)

// streak is a run of failures.
type streak struct {
	first, last time.Time
	err         error
}

func (s *streak) add(began time.Time, err error) {
	if s.err == nil {
		s.first = began
	}
	s.last, s.err = time.Now(), err
}

func (s *streak) lasts() bool { return s.err != nil && s.last.Sub(s.first) >= lasting }

// Pulse knows whether a service's writes work: by a write of its own every few seconds, and by
// the obstacles that the service's work meets.
type Pulse struct {
	table string

	mu          sync.Mutex
	beats, work streak
	proven      bool // some beat has succeeded
	// suspect is the obstruction that the beats look for, until one finds it gone.
	suspect database.Obstruction
}

// NewPulse returns the pulse of a service, whose migrations make its table.
func NewPulse(service string) *Pulse { return &Pulse{table: "espejo_" + service + "_pulso"} }

// Note hears of work that met an obstacle.
func (p *Pulse) Note(met database.Obstruction) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if time.Since(p.work.last) > memory {
		p.work = streak{}
	}
	p.work.add(time.Now(), met.Err)
	// The statement that tells more is followed by its transaction's failure.
	if met.Statement != "" || database.ObstacleOf(met.Err) != database.NoPrivilege {
		p.suspect = met
	}
}

// Err is why the service cannot write, or nil.
func (p *Pulse) Err(context.Context) error {
	p.mu.Lock()
	defer p.mu.Unlock()
	switch {
	case p.beats.lasts(), p.beats.err != nil && !p.proven:
		return p.beats.err
	case p.work.lasts() && time.Since(p.work.last) <= memory:
		return p.work.err
	}
	return nil
}

// Run beats until ctx ends. No work on db may queue for the lock of a row.
func (p *Pulse) Run(ctx context.Context, db *database.DB) {
	for {
		pause := beatInterval
		if p.troubled() {
			pause = hurriedInterval
		}
		select {
		case <-time.After(pause):
			p.Beat(ctx, db)
		case <-ctx.Done():
			return
		}
	}
}

func (p *Pulse) troubled() bool {
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.beats.err != nil
}

// Beat tries one write.
func (p *Pulse) Beat(ctx context.Context, db *database.DB) {
	p.mu.Lock()
	began, suspect := time.Now(), p.suspect
	p.mu.Unlock()
	err := p.write(ctx, db, suspect)

	p.mu.Lock()
	defer p.mu.Unlock()
	if err != nil {
		p.beats.add(began, err)
		return
	}
	if p.work.last.Before(began) {
		p.suspect = database.Obstruction{}
		if p.beats.err != nil { // the beats met what the work did, and it is gone
			p.work = streak{}
		}
	}
	p.beats, p.proven = streak{}, true
}

// beat is a row that lives for one transaction. Its id is random, so that no copy waits for another.
type beat struct {
	ID     int64  `gorm:"column:id;primaryKey;autoIncrement:false"`
	Filler string `gorm:"column:relleno"`
}

func (p *Pulse) write(ctx context.Context, db *database.DB, suspect database.Obstruction) error {
	ctx, cancel := context.WithTimeout(ctx, beatTimeout)
	defer cancel()
	if suspect.Statement != "" {
		if err := db.Denied(ctx, suspect.Statement); err != nil {
			return err
		}
	}
	row := beat{ID: 1 + rand.Int64N(math.MaxInt64)}
	if database.ObstacleOf(suspect.Err) == database.NoSpace {
		row.Filler = strings.Repeat("x", fillerBytes)
	}
	return db.Write(ctx, func(tx *database.Tx) error {
		if err := tx.Table(p.table).Create(&row).Error; err != nil {
			return err
		}
		return tx.Table(p.table).Delete(&row).Error
	})
}
