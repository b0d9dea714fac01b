package database

import (
	"fmt"
	"reflect"
	"slices"
	"strings"
	"sync"

	"gorm.io/gorm"
	"gorm.io/gorm/schema"
)

// Model is gorm's schema of a row type, so that hand-written SQL needs no list of columns of its own.
type Model[Row any] struct {
	Table string
	// Columns are in the order of Row's fields.
	Columns []Column[Row]
	// Listed names them for a SELECT, in the order of Targets.
	Listed  string
	aliased string
}

// Column is a field of a Model.
type Column[Row any] struct{ *schema.Field }

// Of returns the field in a row.
func (c Column[Row]) Of(row *Row) reflect.Value {
	return reflect.ValueOf(row).Elem().FieldByIndex(c.StructField.Index)
}

// ModelOf reads Row's tags, and keeps only the named fields if any are named. It is for a package's
// variables, and panics at a mistake.
func ModelOf[Row any](only ...string) *Model[Row] {
	parsed, err := schema.Parse(new(Row), new(sync.Map), schema.NamingStrategy{})
	if err != nil {
		panic(err)
	}
	model := &Model[Row]{Table: parsed.Table}
	var listed, aliased []string
	for _, field := range parsed.Fields {
		if field.DBName != "" && (only == nil || slices.Contains(only, field.Name)) {
			name := parsed.Table + "." + field.DBName
			model.Columns, listed, aliased = append(model.Columns, Column[Row]{field}), append(listed, name), append(aliased, name+" AS "+field.DBName)
		}
	}
	if len(model.Columns) < len(only) {
		panic(fmt.Sprintf("database: %s lacks one of the fields %v", parsed.Name, only))
	}
	model.Listed, model.aliased = strings.Join(listed, ","), strings.Join(aliased, ",")
	return model
}

// Query starts a gorm query of the model's columns. It gives each an alias, because gorm silently
// skips a column that the portal's table or view spells in another letter case.
func (m *Model[Row]) Query(tx *gorm.DB) *gorm.DB { return tx.Model(new(Row)).Select(m.aliased) }

// Targets are where Each puts the Listed columns.
func (m *Model[Row]) Targets(row *Row) []any {
	targets := make([]any, len(m.Columns))
	for i, column := range m.Columns {
		targets[i] = column.Of(row).Addr().Interface()
	}
	return targets
}

// AppendRows adds to rows what a hand-written SELECT finds; rest is what follows the table's name.
func (m *Model[Row]) AppendRows(rows []Row, tx *Tx, rest string, args ...any) ([]Row, error) {
	var row Row
	if err := Each(tx, "SELECT "+m.Listed+" FROM "+m.Table+" "+rest, args, m.Targets(&row), func() { rows = append(rows, row) }); err != nil {
		return nil, fmt.Errorf("read %s: %w", m.Table, err)
	}
	return rows, nil
}
