package database

import (
	"context"
	"fmt"
	"time"
)

// SQLite tells whether this is the embedded database.
func (db *DB) SQLite() bool { return db.config.Connection == "sqlite" }

func (db *DB) pick(mysql, sqlite string) string {
	if db.SQLite() {
		return sqlite
	}
	return mysql
}

// ForUpdate ends a SELECT that locks its rows. A SQLite writer already holds the whole file.
func (db *DB) ForUpdate() string { return db.pick(" FOR UPDATE", "") }

// SkipLocked is ForUpdate that passes over the rows that others hold.
func (db *DB) SkipLocked() string { return db.pick(" FOR UPDATE SKIP LOCKED", "") }

// Returning ends an INSERT that gives back a column of its rows. On MySQL, which takes MariaDB's
// clause for a comment, the INSERT gives no rows.
func (db *DB) Returning(column string) string {
	return db.pick(" /*M! RETURNING "+column+" */", " RETURNING "+column)
}

// Now is SQL for the database's own time: MySQL's default zone, or UTC on SQLite.
func (db *DB) Now() string { return db.pick("NOW(6)", "strftime('%Y-%m-%d %H:%M:%f', 'now')") }

// NowPlus is SQL for Now moved by d, which may be negative.
func (db *DB) NowPlus(d time.Duration) string {
	if db.SQLite() {
		return fmt.Sprintf("strftime('%%Y-%%m-%%d %%H:%%M:%%f', 'now', '%+.3f seconds')", d.Seconds())
	}
	return fmt.Sprintf("(NOW(6) + INTERVAL %d MICROSECOND)", d.Microseconds())
}

// SecondsSince is SQL for the whole seconds from a time that Now stored until now.
func (db *DB) SecondsSince(column string) string {
	return db.pick("TIMESTAMPDIFF(SECOND, "+column+", NOW(6))", "(unixepoch('now') - unixepoch("+column+"))")
}

// Tables lists the database's tables and views.
func (db *DB) Tables(ctx context.Context) ([]string, error) {
	var names []string
	err := db.Read(ctx).Raw(db.pick("SHOW TABLES", "SELECT name FROM sqlite_master WHERE type IN ('table', 'view')")).Scan(&names).Error
	if err != nil {
		return nil, fmt.Errorf("list tables: %w", err)
	}
	return names, nil
}
