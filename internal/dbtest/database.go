package dbtest

import (
	"crypto/rand"
	"database/sql"
	_ "embed"
	"fmt"
	"maps"
	"net"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/espejo-replica/espejo/internal/database"
	"github.com/espejo-replica/espejo/internal/portal"
	"github.com/espejo-replica/espejo/internal/settings"
)

// existingPortal is a database as the PHP portal made it.
//
//go:embed portal.sql
var existingPortal string

// StateFolder is the setting that says where Espejo keeps its file about a database.
const StateFolder = "STATE_DIRECTORY"

// Database is a test's own database, with a pool for what the test does behind Espejo's back.
type Database struct {
	*database.DB
	Config database.Config
	// Settings are the DB_* values that reach it, and a StateFolder of its own.
	Settings map[string]string

	server *Server
}

func open(t testing.TB, server *Server, values map[string]string) *Database {
	t.Helper()
	config, err := settings.Parse[database.Config](settings.Source{values})
	require.NoError(t, err)
	db, err := database.Open(config, database.Pool{Connections: 8, LockWait: time.Minute, Patient: true})
	require.NoError(t, err)
	t.Cleanup(func() { require.NoError(t, db.Close()) })
	return &Database{DB: db, Config: config, Settings: values, server: server}
}

// WithPortal gives the database the portal's tables, and members 1001 to 1020 with ids 1 to 20.
func (d *Database) WithPortal(t testing.TB) *Database {
	t.Helper()
	if d.SQLite() {
		require.NoError(t, portal.CreateMissing(t.Context(), d.DB))
	} else {
		d.Script(t, existingPortal)
	}
	var members []string
	for number := 1001; number <= 1020; number++ {
		members = append(members, fmt.Sprintf("('%d', 'Socio %[1]d', 'socio%[1]d@example.com')", number))
	}
	d.Script(t, "INSERT INTO wd_membresia (membresiaNo, membresiaNombre, membresiaCorreo) VALUES "+strings.Join(members, ","))
	return d
}

// ManualGrant is what docs/deployment.md grants Espejo's account.
const ManualGrant = "SELECT, INSERT, UPDATE, DELETE, CREATE, ALTER, INDEX, REFERENCES"

// As returns the same MySQL database through a new account that has only those privileges on it, such as
// "SELECT, INSERT". The server needs Options.Accounts. Script still runs as the administrator.
func (d *Database) As(t testing.TB, privileges string) *Database {
	t.Helper()
	require.True(t, d.server.HasAccounts(), "this server was started without Options.Accounts")
	user, password := "espejo_"+strings.ToLower(rand.Text()[:12]), rand.Text()
	d.Script(t, fmt.Sprintf("CREATE USER %s IDENTIFIED BY '%s'; GRANT %s ON %s.* TO %[1]s", user, password, privileges, d.Config.Database))
	values := maps.Clone(d.Settings)
	values["DB_USERNAME"], values["DB_PASSWORD"] = user, password
	return open(t, d.server, values)
}

// Server is the server of a MySQL database.
func (d *Database) Server() *Server { return d.server }

// On returns the same database on a server that has a copy of it.
func (d *Database) On(t testing.TB, server *Server) *Database {
	t.Helper()
	values := maps.Clone(d.Settings)
	values["DB_HOST"], values["DB_PORT"], _ = net.SplitHostPort(server.Addr())
	return open(t, server, values)
}

// DSN reaches a MySQL database. It has parseTime, as DSNs in the field often do.
func (d *Database) DSN() string {
	config := d.server.config.Clone()
	config.DBName, config.User, config.Passwd, config.ParseTime = d.Config.Database, d.Config.Username, string(d.Config.Password), true
	return config.FormatDSN()
}

// Exec runs one statement.
func (d *Database) Exec(t testing.TB, statement string, args ...any) {
	t.Helper()
	require.NoError(t, d.WriteOnce(t.Context(), func(tx *database.Tx) error { return tx.Exec(statement, args...).Error }))
}

// Script runs several statements.
func (d *Database) Script(t testing.TB, script string) {
	t.Helper()
	if d.SQLite() {
		d.Exec(t, script)
		return
	}
	require.NoError(t, d.server.Exec(d.Config.Database, script))
}

// Rows returns a query's rows as text, with columns joined by "|" and NULL spelt out.
func (d *Database) Rows(t testing.TB, query string, args ...any) []string {
	t.Helper()
	rows, err := d.Read(t.Context()).Raw(query, args...).Rows()
	require.NoError(t, err)
	defer rows.Close()
	columns, err := rows.Columns()
	require.NoError(t, err)
	cells, targets := make([]sql.NullString, len(columns)), make([]any, len(columns))
	for i := range cells {
		targets[i] = &cells[i]
	}
	var lines []string
	for rows.Next() {
		require.NoError(t, rows.Scan(targets...))
		texts := make([]string, len(cells))
		for i, cell := range cells {
			if texts[i] = cell.String; !cell.Valid {
				texts[i] = "NULL"
			}
		}
		lines = append(lines, strings.Join(texts, "|"))
	}
	require.NoError(t, rows.Err())
	return lines
}

// Row is Rows for a query that must give exactly one.
func (d *Database) Row(t testing.TB, query string, args ...any) string {
	t.Helper()
	rows := d.Rows(t, query, args...)
	require.Len(t, rows, 1, query)
	return rows[0]
}

// Dump returns every row of some tables, to compare before and after.
func (d *Database) Dump(t testing.TB, tables ...string) []string {
	t.Helper()
	var lines []string
	for _, table := range tables {
		lines = append(append(lines, table), d.Rows(t, "SELECT * FROM "+table+" ORDER BY 1")...)
	}
	return lines
}

// Running counts the other connections to this MySQL database whose statement is LIKE pattern.
func (d *Database) Running(t testing.TB, pattern string) int {
	t.Helper()
	return len(d.Rows(t, "SELECT 1 FROM information_schema.PROCESSLIST WHERE DB = DATABASE() AND ID <> CONNECTION_ID() AND INFO LIKE ?", pattern))
}

// Hold runs a statement in a transaction that stays open until commit is called or the test ends.
// On SQLite that holds the whole file.
func (d *Database) Hold(t testing.TB, statement string, args ...any) (commit func()) {
	t.Helper()
	held, release, done := make(chan error), make(chan struct{}), make(chan struct{})
	go func() {
		defer close(done)
		defer close(held)
		_ = d.WriteOnce(t.Context(), func(tx *database.Tx) error { // the test's end rolls it back
			if !tx.SQLite() {
				tx.Exec("SET wait_timeout = 3600") // as PHP's connection would have
			}
			held <- tx.Exec(statement, args...).Error
			<-release
			return nil
		})
	}()
	commit = sync.OnceFunc(func() {
		close(release)
		<-done
	})
	t.Cleanup(commit)
	err, began := <-held
	require.True(t, began, "the transaction did not begin")
	require.NoError(t, err)
	return commit
}
