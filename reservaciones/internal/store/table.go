package store

import (
	"fmt"
	"slices"
	"strings"

	"github.com/espejo-replica/espejo/internal/database"
)

// batchRows keeps a statement within SQLite's limit of parameters.
const batchRows = 500

// table maps a row type to its columns, with no reflection.
type table[Row any] struct {
	name    string
	idName  string
	id      func(*Row) *int
	data    []column[Row]
	listed  string // every column, as a SELECT names them
	inserts string // an INSERT up to its rows
	tuple   string
}

type column[Row any] struct {
	name   string
	target func(*Row) any
	value  func(*Row) any
	equal  func(a, b *Row) bool
}

func field[Row any, Value comparable](name string, of func(*Row) *Value) column[Row] {
	return column[Row]{
		name:   name,
		target: func(row *Row) any { return of(row) },
		value:  func(row *Row) any { return *of(row) },
		equal:  func(a, b *Row) bool { return *of(a) == *of(b) },
	}
}

func newTable[Row any](name, idName string, id func(*Row) *int, data ...column[Row]) *table[Row] {
	names := make([]string, len(data))
	for i, column := range data {
		names[i] = column.name
	}
	return &table[Row]{
		name: name, idName: idName, id: id, data: data,
		listed:  name + "." + idName + "," + name + "." + strings.Join(names, ","+name+"."),
		inserts: "INSERT INTO " + name + " (" + strings.Join(names, ",") + ") VALUES ",
		tuple:   ",(?" + strings.Repeat(",?", len(data)-1) + ")",
	}
}

// targets are where Scan puts the listed columns.
func (t *table[Row]) targets(row *Row) []any {
	targets := append(make([]any, 0, len(t.data)+2), t.id(row))
	for _, column := range t.data {
		targets = append(targets, column.target(row))
	}
	return targets
}

// read returns the rows that a SELECT finds; rest is what follows the table's name.
func (t *table[Row]) read(tx *database.Tx, rest string, args ...any) (rows []Row, err error) {
	var row Row
	err = database.Each(tx, "SELECT "+t.listed+" FROM "+t.name+" "+rest, args, t.targets(&row), func() { rows = append(rows, row) })
	if err != nil {
		return nil, fmt.Errorf("read %s: %w", t.name, err)
	}
	return rows, nil
}

// leftJoin is SQL that adds the rows of a child table.
func (t *table[Row]) leftJoin(child string) string {
	return " LEFT JOIN " + child + " ON " + child + "." + t.idName + " = " + t.name + "." + t.idName
}

// include adds a row of a LEFT JOIN to a list, unless it is there or is no row, and returns the list's copy.
func (t *table[Row]) include(list *[]Row, row *Row) *Row {
	id := *t.id(row)
	if id == 0 {
		return nil
	}
	for i := range slices.Backward(*list) {
		if kept := &(*list)[i]; *t.id(kept) == id {
			return kept
		}
	}
	*list = append(*list, *row)
	return &(*list)[len(*list)-1]
}

func (t *table[Row]) insertion(rows []*Row) (statement string, args []any) {
	args = make([]any, 0, len(rows)*len(t.data))
	for _, row := range rows {
		for _, column := range t.data {
			args = append(args, column.value(row))
		}
	}
	return t.inserts + strings.Repeat(t.tuple, len(rows))[1:], args
}

func (t *table[Row]) insert(tx *database.Tx, rows []*Row) error {
	for batch := range slices.Chunk(rows, batchRows) {
		statement, args := t.insertion(batch)
		if _, err := database.Exec(tx, statement, args...); err != nil {
			return fmt.Errorf("insert into %s: %w", t.name, err)
		}
	}
	return nil
}

func (t *table[Row]) delete(tx *database.Tx, ids []int) error {
	if len(ids) == 0 {
		return nil
	}
	if _, err := database.Exec(tx, "DELETE FROM "+t.name+" WHERE "+t.idName+" IN "+database.List(ids)); err != nil {
		return fmt.Errorf("delete from %s: %w", t.name, err)
	}
	return nil
}

func (t *table[Row]) byID(rows []Row) map[int]*Row {
	index := make(map[int]*Row, len(rows))
	for i := range rows {
		index[*t.id(&rows[i])] = &rows[i]
	}
	return index
}

// changes is how the wanted rows of a table differ from the stored ones.
type changes[Row any] struct {
	added   []*Row
	edited  []edit[Row]
	lacking []int
}

func (c *changes[Row]) add(t *table[Row], stored, wanted []Row) {
	unmatched := t.byID(stored)
	for i := range wanted {
		row := &wanted[i]
		if was := unmatched[*t.id(row)]; was == nil {
			c.added = append(c.added, row)
		} else {
			c.edited = append(c.edited, edit[Row]{was, row})
			delete(unmatched, *t.id(row))
		}
	}
	for id := range unmatched {
		c.lacking = append(c.lacking, id)
	}
}

func (t *table[Row]) save(tx *database.Tx, c changes[Row]) error {
	if err := t.update(tx, c.edited); err != nil {
		return err
	}
	return t.insert(tx, c.added)
}

// edit is a stored row, and what it must become.
type edit[Row any] struct{ from, to *Row }

// update writes the cells that differ, and no row in which none does.
func (t *table[Row]) update(tx *database.Tx, edits []edit[Row]) error {
	edits = slices.DeleteFunc(edits, func(e edit[Row]) bool {
		return !slices.ContainsFunc(t.data, func(c column[Row]) bool { return !c.equal(e.from, e.to) })
	})
	for batch := range slices.Chunk(edits, batchRows) {
		statement, args := t.updating(batch)
		if _, err := database.Exec(tx, statement, args...); err != nil {
			return fmt.Errorf("update %s: %w", t.name, err)
		}
	}
	return nil
}

func (t *table[Row]) updating(edits []edit[Row]) (statement string, args []any) {
	var assignments []string
	for _, column := range t.data {
		cells := 0
		for _, e := range edits {
			if column.equal(e.from, e.to) {
				continue
			}
			if cells++; len(edits) > 1 {
				args = append(args, *t.id(e.from))
			}
			args = append(args, column.value(e.to))
		}
		switch {
		case cells == 0:
		case len(edits) == 1:
			assignments = append(assignments, column.name+"=?")
		default:
			assignments = append(assignments, column.name+"=CASE "+t.idName+strings.Repeat(" WHEN ? THEN ?", cells)+" ELSE "+column.name+" END")
		}
	}
	for _, e := range edits {
		args = append(args, *t.id(e.from))
	}
	return "UPDATE " + t.name + " SET " + strings.Join(assignments, ",") + " WHERE " + t.idName + " IN (?" + strings.Repeat(",?", len(edits)-1) + ")", args
}
