package database

import (
	"context"
	"database/sql"
	"fmt"
	"math/rand/v2"
	"time"

	"gorm.io/gorm"
)

const writeAttempts = 6

// Write runs work in a READ COMMITTED transaction (SQLite: BEGIN IMMEDIATE), and again after a
// deadlock or a duplicate key. So work must start afresh each time, and touch nothing but tx.
func (db *DB) Write(ctx context.Context, work func(tx *gorm.DB) error) error {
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
func (db *DB) WriteOnce(ctx context.Context, work func(tx *gorm.DB) error) error {
	if db.SQLite() {
		if err := db.awaitTurn(ctx); err != nil {
			return err
		}
		defer func() { <-db.turn }()
	}
	return transact(db.writer.WithContext(ctx).Begin(), work)
}

// Snapshot runs several reads on one consistent view, and takes no lock.
func (db *DB) Snapshot(ctx context.Context, read func(tx *gorm.DB) error) error {
	options := &sql.TxOptions{ReadOnly: true}
	if !db.SQLite() {
		options.Isolation = sql.LevelRepeatableRead
	}
	return transact(db.reader.WithContext(ctx).Begin(options), read)
}

func transact(tx *gorm.DB, work func(tx *gorm.DB) error) error {
	if tx.Error != nil {
		return fmt.Errorf("begin: %w", tx.Error)
	}
	defer tx.Rollback() // a lock time-out undoes only its own statement
	if err := work(tx); err != nil {
		return err
	}
	err := tx.Commit().Error
	if err != nil && !Contended(err) {
		return fmt.Errorf("%w: %w", ErrCommitUnknown, err)
	}
	return err
}
