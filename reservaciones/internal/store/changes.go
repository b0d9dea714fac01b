package store

import (
	"fmt"
	"slices"
	"strings"

	"github.com/espejo-replica/espejo/internal/database"
	"github.com/espejo-replica/espejo/internal/portal"
)

// batchRows keeps a statement within SQLite's limit of parameters.
const batchRows = 500

// changes is how the wanted rows of a table differ from the stored ones.
type changes[Row any] struct {
	added   []*Row
	edited  []edit[Row]
	lacking []int
}

// edit is a stored row, and what it must become.
type edit[Row any] struct{ from, to *Row }

func (e edit[Row]) alters(column database.Column[Row]) bool {
	return !column.Of(e.from).Equal(column.Of(e.to))
}

func byID[Row any](model *database.Model[Row], rows []Row) map[int]*Row {
	index := make(map[int]*Row, len(rows))
	for i := range rows {
		index[idOf(model, &rows[i])] = &rows[i]
	}
	return index
}

func (c *changes[Row]) add(model *database.Model[Row], stored, wanted []Row) {
	unmatched := byID(model, stored)
	for i := range wanted {
		row := &wanted[i]
		if id := idOf(model, row); unmatched[id] == nil {
			c.added = append(c.added, row)
		} else {
			c.edited = append(c.edited, edit[Row]{unmatched[id], row})
			delete(unmatched, id)
		}
	}
	for id := range unmatched {
		c.lacking = append(c.lacking, id)
	}
}

func (c *changes[Row]) save(tx *database.Tx, model *database.Model[Row]) error {
	if err := update(tx, model, c.edited); err != nil {
		return err
	}
	return inBatches(tx, model, c.added, insertion)
}

// update writes the cells that differ, and no row in which none does.
func update[Row any](tx *database.Tx, model *database.Model[Row], edits []edit[Row]) error {
	edits = slices.DeleteFunc(edits, func(e edit[Row]) bool { return !slices.ContainsFunc(model.Columns[1:], e.alters) })
	return inBatches(tx, model, edits, updating)
}

func inBatches[Row, Item any](tx *database.Tx, model *database.Model[Row], items []Item, build func(*database.Tx, *database.Model[Row], []Item) (string, []any)) error {
	for batch := range slices.Chunk(items, batchRows) {
		statement, args := build(tx, model, batch)
		if _, err := database.Exec(tx, statement, args...); err != nil {
			return fmt.Errorf("write %s: %w", model.Table, err)
		}
	}
	return nil
}

// argument gives a field as the driver takes it, without the copy that reflection would allocate.
func argument[Row any](column database.Column[Row], row *Row) any {
	switch field := column.Of(row).Addr().Interface().(type) {
	case *int:
		return int64(*field)
	case *string:
		return *field
	default:
		return field
	}
}

func insertion[Row any](tx *database.Tx, model *database.Model[Row], rows []*Row) (statement string, args []any) {
	columns, stamps := model.Columns[1:], portal.CreationStamps(tx, model.Table)
	names := make([]string, 0, len(columns)+len(stamps.Columns))
	for _, column := range columns {
		names = append(names, column.DBName)
	}
	names = append(names, stamps.Columns...)
	args = make([]any, 0, len(rows)*len(names))
	for _, row := range rows {
		for _, column := range columns {
			args = append(args, argument(column, row))
		}
		args = append(args, stamps.Args()...)
	}
	tuples := strings.Repeat(",(?"+strings.Repeat(",?", len(names)-1)+")", len(rows))
	return "INSERT INTO " + model.Table + " (" + strings.Join(names, ",") + ") VALUES " + tuples[1:], args
}

// updating gives each row its own values in one statement, which gorm cannot.
func updating[Row any](tx *database.Tx, model *database.Model[Row], edits []edit[Row]) (statement string, args []any) {
	var assignments []string
	key := model.Columns[0].DBName
	for _, column := range model.Columns[1:] {
		cells := 0
		for _, e := range edits {
			if !e.alters(column) {
				continue
			}
			if cells++; len(edits) > 1 {
				args = append(args, idOf(model, e.from))
			}
			args = append(args, argument(column, e.to))
		}
		switch name := column.DBName; {
		case cells == 0:
		case len(edits) == 1:
			assignments = append(assignments, name+"=?")
		default:
			assignments = append(assignments, name+"=CASE "+key+strings.Repeat(" WHEN ? THEN ?", cells)+" ELSE "+name+" END")
		}
	}
	stamps := portal.UpdateStamps(tx, model.Table)
	args = append(args, stamps.Args()...)
	for _, e := range edits {
		args = append(args, idOf(model, e.from))
	}
	return "UPDATE " + model.Table + " SET " + strings.Join(assignments, ",") + stamps.Assignments() + " WHERE " + key + " IN (?" + strings.Repeat(",?", len(edits)-1) + ")", args
}
