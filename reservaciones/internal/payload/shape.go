package payload

import (
	"cmp"

	"github.com/espejo-replica/espejo/internal/portal"
	"github.com/espejo-replica/espejo/internal/wire"
)

// Shape is the fields of one kind of object. Other keys are ignored.
type Shape[T any] struct {
	// Table is the one whose columns limit the fields.
	Table  string
	Fields []Field[T]
	// Ignored are keys that the front desk is known to send, so that doctor does not warn of them.
	Ignored []string
	// Check judges the fields together, once they are read; it may be nil.
	Check func(*Reader, *T)
}

// Field is one key of an object.
type Field[T any] struct {
	Name string
	// Read takes exactly one value from the Reader.
	Read func(*Reader, *T)
	// Optional fields may be absent. Read is not called for them then, or for a null.
	Optional bool
	// Null, if set, hears of an optional field that came as null.
	Null func(*T)
	// Table and Column name what limits the value, where it is not the Shape's column of the same name.
	Table, Column string
	// Members describes a field that is an object, or a List of objects. Such a field has no column.
	Members []wire.Field
	List    bool
}

func (s *Shape[T]) columnOf(field *Field[T]) (table, column string) {
	return cmp.Or(field.Table, s.Table), cmp.Or(field.Column, field.Name)
}

// Describe gives the shape's names and nesting. It panics for a field with an unknown column, and
// every shape is described when the program starts, so no request meets such a field.
func (s *Shape[T]) Describe() (described []wire.Field) {
	for _, field := range s.Fields {
		if table, column := s.columnOf(&field); field.Members == nil {
			portal.Baseline(table).Column(table, column)
		}
		described = append(described, wire.Field{Name: field.Name, Required: !field.Optional, List: field.List, Gaps: field.List, Members: field.Members})
	}
	for _, name := range s.Ignored {
		described = append(described, wire.Field{Name: name, Ignored: true})
	}
	return described
}
