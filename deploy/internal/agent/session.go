package agent

import (
	"context"
	"database/sql"
	"errors"
	"slices"
	"time"

	"github.com/go-sql-driver/mysql"
)

var (
	snapshot = &sql.TxOptions{Isolation: sql.LevelRepeatableRead, ReadOnly: true}
	// writing sees what the front desk's own program commits meanwhile, and locks no gaps.
	writing = &sql.TxOptions{Isolation: sql.LevelReadCommitted}
)

// session is a transaction on the link's database.
type session struct {
	exec func(statement string, args ...any) (sql.Result, error)
	row  func(query string, args ...any) *sql.Row
	rows func(query string, args ...any) (*sql.Rows, error)
	// visiting is the time spent on rows that had been read, which is not the database's.
	visiting *time.Duration
}

func transact(ctx context.Context, db *sql.DB, options *sql.TxOptions, work func(session) error) error {
	tx, err := db.BeginTx(ctx, options)
	if err != nil {
		return err
	}
	defer func() { _ = tx.Rollback() }()
	if err := work(session{
		exec: func(statement string, args ...any) (sql.Result, error) {
			return tx.ExecContext(ctx, statement, args...)
		},
		row:  func(query string, args ...any) *sql.Row { return tx.QueryRowContext(ctx, query, args...) },
		rows: func(query string, args ...any) (*sql.Rows, error) { return tx.QueryContext(ctx, query, args...) },

		visiting: new(time.Duration),
	}); err != nil {
		return err
	}
	return tx.Commit()
}

// each scans every row of a query into targets, and calls visit after each.
func (s session) each(query string, args, targets []any, visit func()) error {
	rows, err := s.rows(query, args...)
	if err != nil {
		return err
	}
	defer rows.Close()
	for rows.Next() {
		if err := rows.Scan(targets...); err != nil {
			return err
		}
		s.aside(visit)
	}
	return rows.Err()
}

func (s session) aside(work func()) {
	began := time.Now()
	work()
	*s.visiting += time.Since(began)
}

func (s session) do(statement string, args ...any) error {
	_, err := s.exec(statement, args...)
	return err
}

func affected(result sql.Result, err error) (bool, error) {
	if err != nil {
		return false, err
	}
	rows, err := result.RowsAffected()
	return rows > 0, err
}

func isError(err error, numbers ...uint16) bool {
	refusal, refused := errors.AsType[*mysql.MySQLError](err)
	return refused && slices.Contains(numbers, refusal.Number)
}

// isMissing tells whether a table or view does not exist.
func isMissing(err error) bool { return isError(err, 1146) }

// refusalOf gives the text with which a procedure, a constraint or a column turned a booking's data down.
// Any other error says nothing of the booking, which is then tried again.
func refusalOf(err error) (text string, refused bool) {
	const signalled, noDefault, badValue, checkFailed, tooManyRows = 1644, 1364, 1366, 3819, 1172
	refusal, known := errors.AsType[*mysql.MySQLError](err)
	if !known {
		return "", false
	}
	class := string(refusal.SQLState[:2]) // warning, no data, cardinality, bad data, constraint and SIGNAL
	return refusal.Message, slices.Contains([]string{"01", "02", "21", "22", "23", "45"}, class) || isError(err, signalled, noDefault, badValue, checkFailed, tooManyRows)
}
