package database

import (
	"context"
	"database/sql/driver"
	"strings"
	"time"
)

const (
	// keptStatements a connection stay far below max_prepared_stmt_count, which the whole server shares.
	keptStatements = 48
	// A longer statement is a batch, whose text seldom comes again.
	longestKept = 4096
)

// serverConn is all that database/sql asks of the MySQL driver's connection.
type serverConn interface {
	driver.Conn
	driver.ConnBeginTx
	driver.ConnPrepareContext
	driver.ExecerContext
	driver.QueryerContext
	driver.NamedValueChecker
	driver.SessionResetter
	driver.Validator
}

// session is a connection that tells of the obstacles that it meets, and may keep its statements prepared.
// A sql.Stmt would not do: preparing one from within a transaction waits for a second connection.
type session struct {
	serverConn
	db       *DB
	openedAt time.Duration
	kept     map[string]driver.Stmt
	// committed is set if the last statement ended with andCommit.
	committed bool
}

const andCommit = ";COMMIT"

func (c *session) BeginTx(ctx context.Context, options driver.TxOptions) (driver.Tx, error) {
	c.committed = false
	tx, err := c.serverConn.BeginTx(ctx, options)
	return sessionTx{tx, c}, err
}

// sessionTx sends no second COMMIT.
type sessionTx struct {
	driver.Tx
	session *session
}

func (tx sessionTx) Commit() error {
	if tx.session.committed {
		return nil
	}
	return tx.Tx.Commit()
}

func (c *session) QueryContext(ctx context.Context, query string, args []driver.NamedValue) (rows driver.Rows, err error) {
	statement, err := c.prepared(ctx, query, args)
	if statement != nil {
		rows, err = statement.(driver.StmtQueryContext).QueryContext(ctx, args)
	} else if err == nil {
		rows, err = c.serverConn.QueryContext(ctx, query, args)
	}
	c.db.note(err, query)
	return rows, err
}

func (c *session) ExecContext(ctx context.Context, query string, args []driver.NamedValue) (result driver.Result, err error) {
	statement, err := c.prepared(ctx, query, args)
	if statement != nil {
		result, err = statement.(driver.StmtExecContext).ExecContext(ctx, args)
	} else if err == nil {
		result, err = c.serverConn.ExecContext(ctx, query, args)
	}
	c.db.note(err, query)
	c.committed = err == nil && strings.HasSuffix(query, andCommit)
	return result, err
}

func (c *session) IsValid() bool {
	return int64(c.openedAt) > c.db.server.retiredAt.Load() && c.serverConn.IsValid()
}

// prepared returns nil for a statement that is to go as text. So does one that the server would not
// prepare, as when it has too many: if the fault is the statement's own, it shows again. On a cluster all go as
// text: a node that rolls a transaction back while it prepares reports nothing, and the rest would commit alone.
func (c *session) prepared(ctx context.Context, query string, args []driver.NamedValue) (driver.Stmt, error) {
	if !c.db.pool.Prepared || c.db.server.clustered.Load() || len(args) == 0 || len(query) > longestKept {
		return nil, nil
	}
	if statement, kept := c.kept[query]; kept {
		return statement, nil
	}
	statement, err := c.PrepareContext(ctx, query)
	if Transient(err) {
		return nil, err
	}
	if err != nil {
		return nil, nil
	}
	for text, evicted := range c.kept {
		if len(c.kept) < keptStatements {
			break
		}
		_ = evicted.Close() // it fails only on a lost connection, which the next statement reports
		delete(c.kept, text)
	}
	c.kept[query] = statement
	return statement, nil
}
