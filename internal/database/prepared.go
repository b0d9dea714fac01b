package database

import (
	"context"
	"database/sql/driver"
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

// preparing keeps a connection's statements prepared, which spares the server their parsing.
// A sql.Stmt would not do: preparing one from within a transaction waits for a second connection.
type preparing struct {
	serverConn
	kept map[string]driver.Stmt
}

func (c *preparing) QueryContext(ctx context.Context, query string, args []driver.NamedValue) (driver.Rows, error) {
	if statement := c.prepared(ctx, query, args); statement != nil {
		return statement.(driver.StmtQueryContext).QueryContext(ctx, args)
	}
	return c.serverConn.QueryContext(ctx, query, args)
}

func (c *preparing) ExecContext(ctx context.Context, query string, args []driver.NamedValue) (driver.Result, error) {
	if statement := c.prepared(ctx, query, args); statement != nil {
		return statement.(driver.StmtExecContext).ExecContext(ctx, args)
	}
	return c.serverConn.ExecContext(ctx, query, args)
}

// prepared returns nil for a statement that is to go as text. So does one that the server would not
// prepare, as when it has too many: if the fault is the statement's own, it shows again.
func (c *preparing) prepared(ctx context.Context, query string, args []driver.NamedValue) driver.Stmt {
	if len(args) == 0 || len(query) > longestKept {
		return nil
	}
	if statement, kept := c.kept[query]; kept {
		return statement
	}
	statement, err := c.PrepareContext(ctx, query)
	if err != nil {
		return nil
	}
	for text, evicted := range c.kept {
		if len(c.kept) < keptStatements {
			break
		}
		_ = evicted.Close() // it fails only on a lost connection, which the next statement reports
		delete(c.kept, text)
	}
	c.kept[query] = statement
	return statement
}
