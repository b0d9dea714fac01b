package database

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"slices"
	"time"

	"github.com/pressly/goose/v3"
)

const schemaLockWait = time.Minute

// Migrations are one module's own tables: goose files in the folders migrations/mysql and migrations/sqlite.
// MySQL cannot undo DDL, so each statement must bear being run twice. A released file is never edited.
type Migrations struct {
	Module string
	Files  fs.FS
}

func (m Migrations) versionTable() string { return "espejo_" + m.Module + "_migraciones" }

// Age is how long ago the migration with a number was applied.
func (m Migrations) Age(tx *Tx, number int) (time.Duration, error) {
	var seconds int
	if err := tx.Table(m.versionTable()).Select(tx.SecondsSince("tstamp")).Where("version_id = ?", number).Scan(&seconds).Error; err != nil {
		return 0, fmt.Errorf("read %s: %w", m.versionTable(), err)
	}
	return time.Duration(seconds) * time.Second, nil
}

// Prepare brings a module's tables up to date or, with DB_MIGRAR=false, checks that they are.
func (db *DB) Prepare(ctx context.Context, m Migrations) error {
	pending, err := db.Pending(ctx, m)
	if err != nil || !pending {
		return err
	}
	if !db.MayMigrate() {
		return SchemaError(fmt.Sprintf("the espejo_* tables of %s are missing or old, and DB_MIGRAR is false: run the migrate command", m.Module))
	}
	return db.Exclusively(ctx, func() error {
		provider, err := db.provider(m)
		if err == nil {
			_, err = provider.Up(ctx)
		}
		if err != nil {
			return fmt.Errorf("migrate %s: %w", m.Module, err)
		}
		return nil
	})
}

// Pending tells whether a module has migrations to run. Unlike goose's own check, it writes nothing.
func (db *DB) Pending(ctx context.Context, m Migrations) (bool, error) {
	provider, err := db.provider(m)
	if err != nil {
		return false, fmt.Errorf("read the migrations of %s: %w", m.Module, err)
	}
	tables, err := db.Tables(ctx)
	if err != nil || !slices.Contains(tables, m.versionTable()) {
		return true, err
	}
	var applied int64
	if err := db.Read(ctx).Raw("SELECT COALESCE(MAX(version_id), 0) FROM " + m.versionTable()).Scan(&applied).Error; err != nil {
		return false, fmt.Errorf("read %s: %w", m.versionTable(), err)
	}
	sources := provider.ListSources()
	return applied < sources[len(sources)-1].Version, nil
}

func (db *DB) provider(m Migrations) (*goose.Provider, error) {
	files, err := fs.Sub(m.Files, "migrations/"+db.pick("mysql", "sqlite"))
	if err != nil {
		return nil, err
	}
	dialect := goose.DialectMySQL
	if db.SQLite() {
		dialect = goose.DialectSQLite3
	}
	return goose.NewProvider(dialect, db.pools[0], files,
		goose.WithTableName(m.versionTable()), goose.WithDisableGlobalRegistry(true))
}

// Exclusively runs work while no other Espejo changes this database's schema. It must not be nested.
func (db *DB) Exclusively(ctx context.Context, work func() error) error {
	lock := db.lockMySQL
	if db.SQLite() {
		lock = db.lockSQLite
	}
	unlock, err := lock(ctx)
	if err != nil {
		return fmt.Errorf("lock the schema: %w", err)
	}
	return errors.Join(work(), unlock())
}

// lockSQLite holds a write transaction on an empty database beside the real one.
func (db *DB) lockSQLite(ctx context.Context) (unlock func() error, err error) {
	holder, err := openSQLiteFile(db.config.Database+".lock", schemaLockWait, "_txlock=immediate")
	if err != nil {
		return nil, err
	}
	tx, err := holder.BeginTx(context.WithoutCancel(ctx), nil)
	if err != nil {
		return nil, errors.Join(err, holder.Close())
	}
	return func() error { return errors.Join(tx.Rollback(), holder.Close()) }, nil
}
