package database

import (
	"context"
	"fmt"
	"strings"
	"time"

	"github.com/go-json-experiment/json"
)

// Dialect writes the SQL in which the databases differ.
type Dialect struct{ sqlite bool }

// SQLite tells whether this is the embedded database.
func (d Dialect) SQLite() bool { return d.sqlite }

func (d Dialect) pick(mysql, sqlite string) string {
	if d.sqlite {
		return sqlite
	}
	return mysql
}

// ForUpdate ends a SELECT that locks its rows. A SQLite writer already holds the whole file.
func (d Dialect) ForUpdate() string { return d.pick(" FOR UPDATE", "") }

// NoWait is ForUpdate that fails at once at a row that another holds.
func (d Dialect) NoWait() string { return d.pick(" FOR UPDATE NOWAIT", "") }

// SkipLocked is ForUpdate that passes over the rows that others hold.
func (d Dialect) SkipLocked() string { return d.pick(" FOR UPDATE SKIP LOCKED", "") }

// Returning ends an INSERT that gives back a column of its rows. On MySQL, which takes MariaDB's
// clause for a comment, the INSERT gives no rows.
func (d Dialect) Returning(column string) string {
	return d.pick(" /*M! RETURNING "+column+" */", " RETURNING "+column)
}

// Integers is a table whose column value has the given integers. They travel as one argument, and the server
// looks each up without first planning a range for it, as it does after IN.
func (d Dialect) Integers(values []int) (table, argument string) {
	text, _ := json.Marshal(values) // integers cannot fail
	return d.pick("JSON_TABLE(?, '$[*]' COLUMNS (value BIGINT PATH '$'))", "json_each(?)"), string(text)
}

// Now is SQL for the database's own time: MySQL's default zone, or UTC on SQLite.
func (d Dialect) Now() string { return d.pick("NOW(6)", "strftime('%Y-%m-%d %H:%M:%f', 'now')") }

// NowPlus is SQL for Now moved by span, which may be negative.
func (d Dialect) NowPlus(span time.Duration) string {
	if d.sqlite {
		return fmt.Sprintf("strftime('%%Y-%%m-%%d %%H:%%M:%%f', 'now', '%+.3f seconds')", span.Seconds())
	}
	return fmt.Sprintf("(NOW(6) + INTERVAL %d MICROSECOND)", span.Microseconds())
}

// SecondsSince is SQL for the whole seconds from a time that Now stored until now.
func (d Dialect) SecondsSince(column string) string {
	return d.pick("TIMESTAMPDIFF(SECOND, "+column+", NOW(6))", "(unixepoch('now') - unixepoch("+column+"))")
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

// InsertIgnore begins an INSERT that passes over the rows whose key is taken.
func (d Dialect) InsertIgnore() string {
	if d.SQLite() {
		return "INSERT OR IGNORE"
	}
	return "INSERT IGNORE"
}

// OnDuplicate ends an INSERT that writes some columns over those of the row with the same key.
func (d Dialect) OnDuplicate(key string, columns ...string) string {
	start, format := " ON DUPLICATE KEY UPDATE ", "%[1]s=VALUES(%[1]s)"
	if d.SQLite() {
		start, format = " ON CONFLICT ("+key+") DO UPDATE SET ", "%[1]s=excluded.%[1]s"
	}
	assignments := make([]string, len(columns))
	for i, column := range columns {
		assignments[i] = fmt.Sprintf(format, column)
	}
	return start + strings.Join(assignments, ",")
}
