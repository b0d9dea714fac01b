package database

import (
	"database/sql"
	"strconv"
	"strings"
)

// The functions here run hand-written SQL on a gorm session's connection, for the paths where
// gorm's own statement building and reflective scanning cost too much. Each ? takes one value.

// Exec runs a statement.
func Exec(tx *Tx, statement string, args ...any) (sql.Result, error) {
	return tx.Statement.ConnPool.ExecContext(tx.Statement.Context, statement, args...)
}

// Insert runs an INSERT of one row, and returns its id.
func Insert(tx *Tx, statement string, args ...any) (int, error) {
	result, err := Exec(tx, statement, args...)
	if err != nil {
		return 0, err
	}
	id, err := result.LastInsertId()
	return int(id), err
}

// Each scans every row of a query into targets, and calls visit after each.
// An int, a string or an amount reads NULL as its zero value.
func Each(tx *Tx, query string, args, targets []any, visit func()) error {
	targets = lenient(targets)
	rows, err := tx.Statement.ConnPool.QueryContext(tx.Statement.Context, query, args...)
	if err != nil {
		return err
	}
	defer rows.Close()
	for rows.Next() {
		if err := rows.Scan(targets...); err != nil {
			return err
		}
		visit()
	}
	return rows.Err()
}

// Ints returns the rows of a query of one integer column.
func Ints(tx *Tx, query string, args ...any) (values []int, err error) {
	var value int
	err = Each(tx, query, args, []any{&value}, func() { values = append(values, value) })
	return values, err
}

// Params is List with a parameter for each value, so that lists of one length share a prepared statement.
func Params(values []int) (list string, args []any) {
	if len(values) == 0 {
		return List(values), nil
	}
	args = make([]any, len(values))
	for i, value := range values {
		args[i] = int64(value)
	}
	return "(?" + strings.Repeat(",?", len(values)-1) + ")", args
}

// List is SQL for what follows IN: "(1,2,3)". An empty list matches nothing.
func List[Int ~int | ~int64](values []Int) string {
	if len(values) == 0 {
		return "(NULL)"
	}
	text := make([]byte, 0, 8*len(values))
	for _, value := range values {
		text = strconv.AppendInt(append(text, ','), int64(value), 10)
	}
	text[0] = '('
	return string(append(text, ')'))
}
