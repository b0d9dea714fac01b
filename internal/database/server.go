package database

import (
	"context"
	"database/sql"
	"database/sql/driver"
	"fmt"
	"sync"
	"sync/atomic"
	"time"

	"github.com/go-sql-driver/mysql"
)

// crowdedWait is how long a statement waits for a server that has no connection to spare.
const crowdedWait = 20 * time.Second

// server is what the pools of one process that use the same MySQL account have in common.
type server struct {
	// clustered is set once a connection has found a Galera node.
	clustered atomic.Bool
	pools     sync.Map     // *sql.DB to its size
	retiredAt atomic.Int64 // connections from before this time.Since(began) are not used again
	// Those whom the server refused try again in single file, and newcomers join the queue.
	waiting atomic.Int32
	turn    chan struct{}
}

var (
	servers sync.Map
	began   = time.Now()
)

func serverOf(config *mysql.Config) *server {
	found, _ := servers.LoadOrStore(config.User+"@"+config.Addr, &server{turn: make(chan struct{}, 1)})
	return found.(*server)
}

// retire closes the idle connections now, and the others as their work ends.
func (s *server) retire() {
	s.retiredAt.Store(int64(time.Since(began)))
	for pool, size := range s.pools.Range {
		pool.(*sql.DB).SetMaxIdleConns(0)
		pool.(*sql.DB).SetMaxIdleConns(size.(int))
	}
}

// connect waits for a free connection when the server refuses one more, and frees those of this process.
func (s *server) connect(ctx context.Context, connector driver.Connector) (driver.Conn, error) {
	if s.waiting.Load() == 0 {
		if conn, err := connector.Connect(ctx); !crowded(err) {
			return conn, err
		}
	}
	s.waiting.Add(1)
	defer s.waiting.Add(-1)
	ctx, cancel := context.WithTimeout(ctx, crowdedWait)
	defer cancel()
	select {
	case s.turn <- struct{}{}:
		defer func() { <-s.turn }()
	case <-ctx.Done():
		return nil, errCrowded
	}
	for pause := 2 * time.Millisecond; ; pause = min(2*pause, 250*time.Millisecond) {
		conn, err := connector.Connect(ctx)
		if !crowded(err) {
			return conn, err
		}
		s.retire()
		select {
		case <-time.After(pause):
		case <-ctx.Done():
			return nil, fmt.Errorf("%w: %w", errCrowded, err)
		}
	}
}
