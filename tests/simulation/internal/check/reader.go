package check

import (
	"cmp"
	"context"
	"database/sql"
	"fmt"
)

func inOneView(ctx context.Context, db *sql.DB, read func(*reader)) error {
	tx, err := db.BeginTx(ctx, &sql.TxOptions{Isolation: sql.LevelRepeatableRead, ReadOnly: true})
	if err != nil {
		return err
	}
	defer tx.Rollback() //nolint:errcheck // it wrote nothing
	r := &reader{ctx: ctx, tx: tx}
	read(r)
	return r.err
}

// reader keeps its first error, and reads nothing after it.
type reader struct {
	ctx context.Context
	tx  *sql.Tx
	err error
}

// each scans every row into the same targets, and calls took.
func (r *reader) each(query string, targets []any, took func()) {
	if r.err != nil {
		return
	}
	rows, err := r.tx.QueryContext(r.ctx, query)
	if err == nil {
		defer rows.Close()
		for err == nil && rows.Next() {
			err = rows.Scan(targets...)
			took()
		}
		err = cmp.Or(err, rows.Err())
	}
	if err != nil {
		r.err = fmt.Errorf("%s: %w", query, err)
	}
}

func list[T any](r *reader, query string, targets func(*T) []any) (all []T) {
	var row T
	r.each(query, targets(&row), func() { all = append(all, row) })
	return all
}

// group is list for a query whose first column is the key.
func group[K comparable, T any](r *reader, query string, targets func(*T) []any) map[K][]T {
	var (
		key K
		row T
	)
	groups := map[K][]T{}
	r.each(query, append([]any{&key}, targets(&row)...), func() { groups[key] = append(groups[key], row) })
	return groups
}

func cents(column string) string { return "CAST(ROUND(" + column + " * 100) AS SIGNED)" }

// Both databases are read in the order of these columns.

func (h *Header) columns() []any {
	return []any{&h.Subject, &h.State, &h.Rate, &h.Member, &h.Number, &h.Arrival, &h.Departure, &h.Amount, &h.RoomCount, &h.Beneficiary}
}

func (r *Room) columns() []any {
	return []any{&r.Pointer, &r.Type, &r.State, &r.Rate, &r.Arrival, &r.Departure, &r.Adults, &r.Children, &r.Quantity, &r.Amount, &r.Notes}
}

func (p *Package) columns() []any {
	return []any{&p.Pointer, &p.ID, &p.Arrival, &p.Departure, &p.Amount, &p.State}
}

func (e *Extra) columns() []any {
	return []any{&e.Pointer, &e.ID, &e.Quantity, &e.Amount, &e.Start, &e.End, &e.Days, &e.Person}
}
