// Package database opens MySQL, MariaDB or SQLite, and hides how they differ.
package database

import (
	"cmp"
	"context"
	"database/sql"
	"errors"
	"time"

	"gorm.io/gorm"
	"gorm.io/gorm/logger"
)

// idleTime soon gives back what a burst took: PHP may share the account and its limit.
const idleTime = 5 * time.Second

// Pool sizes one set of connections. Work that must not wait behind other work gets a pool of its own.
type Pool struct {
	// Connections is the most that are open at once; 4 by default.
	Connections int
	// LockWait is how long a statement waits for a lock; 5 s by default. MySQL counts whole seconds.
	LockWait time.Duration
	// Patient lets a statement run for as long as it takes, as a command's may.
	// Otherwise a server that stays silent 20 s past LockWait counts as lost.
	Patient bool
	// Prepared keeps the statements that have arguments prepared on a MySQL server. It pays where
	// a few texts come again and again; a new one costs a round trip more.
	Prepared bool
	// Obstructed, if set, hears of each statement that meets an Obstacle. It must not block.
	Obstructed func(Obstruction)
}

// DB is a pool of connections. Dates travel as strings, never as time.Time.
type DB struct {
	Dialect
	config         Config
	pool           Pool
	lockWait       time.Duration
	server         *server // MySQL only
	reader, writer *gorm.DB
	pools          []*sql.DB
	turn           chan struct{} // SQLite only: held by this process's one writer of the file
}

// Open prepares a pool. It does not reach a MySQL server, which may be down for now.
func Open(config Config, pool Pool) (*DB, error) {
	pool.Connections = cmp.Or(pool.Connections, 4)
	db := &DB{Dialect: Dialect{config.Connection == "sqlite"}, config: config, pool: pool, lockWait: cmp.Or(pool.LockWait, 5*time.Second)}
	open := db.openMySQL
	if db.SQLite() {
		open = db.openSQLite
	}
	if err := open(pool); err != nil {
		return nil, errors.Join(err, db.Close())
	}
	return db, nil
}

// adopt sizes a pool and puts gorm over it.
func (db *DB) adopt(pool *sql.DB, connections int, dialector gorm.Dialector) (*gorm.DB, error) {
	pool.SetMaxOpenConns(connections)
	pool.SetMaxIdleConns(connections)
	if !db.SQLite() {
		pool.SetConnMaxIdleTime(idleTime)
	}
	db.pools = append(db.pools, pool)
	// gorm's own log would print members' data.
	return gorm.Open(dialector, &gorm.Config{SkipDefaultTransaction: true, DisableAutomaticPing: true, Logger: logger.Discard})
}

// Connections is the size of the pool.
func (db *DB) Connections() int { return db.pool.Connections }

// Busy tells whether a statement would now have to wait for a connection.
func (db *DB) Busy() bool {
	stats := db.pools[len(db.pools)-1].Stats()
	return stats.InUse >= stats.MaxOpenConnections
}

// Ping tells whether the database answers.
func (db *DB) Ping(ctx context.Context) error { return db.Read(ctx).Exec("SELECT 1").Error }

// MayMigrate is DB_MIGRAR: whether DDL may run without being asked for.
func (db *DB) MayMigrate() bool { return db.config.Migrate }

// Close ends every connection.
func (db *DB) Close() error {
	var err error
	for _, pool := range db.pools {
		if db.server != nil {
			db.server.pools.Delete(pool)
		}
		err = errors.Join(err, pool.Close())
	}
	return err
}
