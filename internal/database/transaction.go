package database

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"math/rand/v2"
	"strings"
	"time"

	"gorm.io/gorm"
	"gorm.io/gorm/clause"
)

const writeAttempts = 6

// Tx is a gorm session that knows its dialect: a transaction, or the single statements of Read.
type Tx struct {
	*gorm.DB
	Dialect
	afterCommit []func()
	withCommit  []string
}

// AfterCommit runs act once the transaction is stored, or may be. If only the reply to COMMIT was
// lost, the caller's next try finds the work done and has nothing to tell, so act must not wait for it.
func (tx *Tx) AfterCommit(act func()) { tx.afterCommit = append(tx.afterCommit, act) }

// WithCommit runs a statement as the transaction's last. It takes no parameters, so it may hold only numbers of Espejo's own.
// In a Prepared pool it travels with the COMMIT, and costs no round trip, except on a Galera cluster.
func (tx *Tx) WithCommit(statement string) { tx.withCommit = append(tx.withCommit, statement) }

// Locking starts a query that locks its rows. A SQLite writer already holds the whole file.
func (tx *Tx) Locking() *gorm.DB {
	return tx.Clauses(clause.Locking{Strength: clause.LockingStrengthUpdate})
}

// Read is for single statements that only read.
func (db *DB) Read(ctx context.Context) *Tx {
	return &Tx{DB: db.reader.WithContext(ctx), Dialect: db.Dialect}
}

// Write runs work in a READ COMMITTED transaction (SQLite: BEGIN IMMEDIATE), and again after a
// deadlock or a duplicate key. So work must start afresh each time, and touch nothing but tx.
// A duplicate key that outlasts the retries was no race, but a Refusal.
func (db *DB) Write(ctx context.Context, work func(tx *Tx) error) error {
	return Retry(func() error { return db.WriteOnce(ctx, work) })
}

// Retry is Write's loop, for work that reads before it calls WriteOnce.
func Retry(work func() error) error {
	for attempt := 1; ; attempt++ {
		err := work()
		if attempt == writeAttempts || !lostRace(err) {
			return err
		}
		time.Sleep(rand.N(time.Millisecond << attempt))
	}
}

// WriteOnce is Write without the retries.
func (db *DB) WriteOnce(ctx context.Context, work func(tx *Tx) error) error {
	tx := &Tx{Dialect: db.Dialect}
	err := db.commit(ctx, tx, work)
	db.note(err, "")
	if err == nil || errors.Is(err, ErrCommitUnknown) {
		for _, act := range tx.afterCommit {
			act()
		}
	}
	return err
}

func (db *DB) commit(ctx context.Context, tx *Tx, work func(tx *Tx) error) error {
	if db.SQLite() {
		if err := db.awaitTurn(ctx); err != nil {
			return err
		}
		defer func() { <-db.turn }()
	}
	if tx.DB = db.writer.WithContext(ctx).Begin(); tx.Error != nil {
		return fmt.Errorf("begin: %w", tx.Error)
	}
	defer tx.Rollback() // a lock time-out undoes only its own statement
	if err := work(tx); err != nil {
		return err
	}
	var err error
	// Galera can roll a transaction back between two statements of one request, and still answer both with OK.
	if db.pool.Prepared && !db.SQLite() && !db.server.clustered.Load() && len(tx.withCommit) > 0 {
		_, err = Exec(tx, strings.Join(tx.withCommit, ";")+andCommit)
		tx.withCommit = nil
	}
	for _, statement := range tx.withCommit {
		if _, err := Exec(tx, statement); err != nil {
			return err
		}
	}
	if err == nil {
		err = tx.Commit().Error
	}
	if err != nil && !Contended(err) {
		return fmt.Errorf("%w: %w", ErrCommitUnknown, err)
	}
	return err
}

// Snapshot runs several reads on one consistent view, and takes no lock.
func (db *DB) Snapshot(ctx context.Context, read func(tx *Tx) error) error {
	options := &sql.TxOptions{ReadOnly: true}
	if !db.SQLite() {
		options.Isolation = sql.LevelRepeatableRead
	}
	tx := &Tx{DB: db.reader.WithContext(ctx).Begin(options), Dialect: db.Dialect}
	if tx.Error != nil {
		return fmt.Errorf("begin: %w", tx.Error)
	}
	defer tx.Rollback() // there is nothing to commit, so a connection lost now spoils nothing
	return read(tx)
}
