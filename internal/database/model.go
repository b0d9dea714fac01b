package database

import (
	"fmt"
	"reflect"
	"slices"
	"strings"
	"sync"

	"gorm.io/gorm"
	"gorm.io/gorm/schema"
	sqlitelib "modernc.org/sqlite/lib"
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
	var columns []Column[Row]
	for _, field := range parsed.Fields {
		if field.DBName != "" && (only == nil || slices.Contains(only, field.Name)) {
			columns = append(columns, Column[Row]{field})
		}
	}
	if len(columns) < len(only) {
		panic(fmt.Sprintf("database: %s lacks one of the fields %v", parsed.Name, only))
	}
	return newModel(parsed.Table, columns)
}

func newModel[Row any](table string, columns []Column[Row]) *Model[Row] {
	var listed, aliased []string
	for _, column := range columns {
		name := table + "." + column.DBName
		listed, aliased = append(listed, name), append(aliased, name+" AS "+column.DBName)
	}
	return &Model[Row]{table, columns, strings.Join(listed, ","), strings.Join(aliased, ",")}
}

// Without gives the model of a table that lacks a field's column.
func (m *Model[Row]) Without(field string) *Model[Row] {
	return newModel(m.Table, slices.DeleteFunc(slices.Clone(m.Columns), func(c Column[Row]) bool { return c.Name == field }))
}

// UnknownColumn tells whether a statement may have named a column that its table lacks.
// SQLite has one code for every such mistake.
func UnknownColumn(err error) bool {
	const mysqlUnknownColumn = 1054
	return err != nil && (isMySQL(err, mysqlUnknownColumn) || isSQLite(err, sqlitelib.SQLITE_ERROR))
}

// Attach puts a plugin among the Plugins of every Tx of the pool. Call it before the pool is used.
func (db *DB) Attach(plugin gorm.Plugin) {
	_, _ = db.reader.Use(plugin), db.writer.Use(plugin) // the only error says that the pool has it already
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
