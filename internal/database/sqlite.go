package database

import (
	"context"
	"database/sql"
	"fmt"
	"net/url"
	"path/filepath"
	"sync"
	"time"

	"github.com/libtnb/sqlite"
	"gorm.io/gorm"
)

// turns has one slot for each SQLite file. SQLite's own wait for the write lock sleeps and polls,
// so the pools of one process queue here instead. The file's lock still gives the guarantee.
var turns sync.Map

func (db *DB) openSQLite(pool Pool) error {
	path, err := filepath.Abs(db.config.Database)
	if err != nil {
		return err
	}
	db.config.Database = path
	turn, _ := turns.LoadOrStore(path, make(chan struct{}, 1))
	db.turn = turn.(chan struct{})

	// Two programs that switch a new file to WAL at once fail without waiting.
	err = db.Exclusively(context.Background(), func() (err error) {
		db.writer, err = db.sqlitePool(1, "_journal_mode=WAL&_synchronous=FULL&_foreign_keys=1&_txlock=immediate")
		return err
	})
	if err == nil {
		db.reader, err = db.sqlitePool(min(pool.Connections, 4), "_query_only=1")
	}
	if err != nil {
		return fmt.Errorf("open DB_DATABASE %s (its folder must exist and be writable): %w", path, err)
	}
	return nil
}

func (db *DB) sqlitePool(connections int, options string) (*gorm.DB, error) {
	pool, err := openSQLiteFile(db.config.Database, db.lockWait, options)
	if err != nil {
		return nil, err
	}
	return db.adopt(pool, connections, sqlite.New(sqlite.Config{Conn: pool}))
}

func openSQLiteFile(path string, lockWait time.Duration, options string) (*sql.DB, error) {
	file := url.URL{Scheme: "file", Path: path, RawQuery: fmt.Sprintf("_busy_timeout=%d&%s", lockWait.Milliseconds(), options)}
	return sql.Open(sqlite.DriverName, file.String())
}

// awaitTurn blocks until no other pool of this process is writing the file.
func (db *DB) awaitTurn(ctx context.Context) error {
	select {
	case db.turn <- struct{}{}:
		return nil
	case <-ctx.Done():
		return ctx.Err()
	case <-time.After(db.lockWait):
		return errLockWait
	}
}
