// Package history keeps what each apply wrote, and a copy of the catalogue that was sealed last.
package history

import (
	"github.com/espejo-replica/espejo/canonicalizer"
	"github.com/espejo-replica/espejo/catalogos/internal/snapshot"
)

// Action is what is done to a row.
type Action string

// The actions, as comparar names them.
const (
	Insert Action = "insertar"
	Update Action = "actualizar"
	Retire Action = "apagar"
	Remove Action = "borrar"
)

// A Step is one action on some rows of one table.
type Step struct {
	Table   *snapshot.Table
	Action  Action
	Changes []canonicalizer.Change
}

// A Difference is one row of a step, as comparar gives it.
type Difference struct {
	Catalogue string             `json:"catalogo"`
	Key       canonicalizer.Key  `json:"llave"`
	Action    Action             `json:"accion"`
	Before    *canonicalizer.Row `json:"antes"`
	After     *canonicalizer.Row `json:"despues"`
}

// Differ makes the Difference of a change.
func Differ(action Action, c canonicalizer.Change) Difference {
	return Difference{c.Catalogue, c.Key(), action, c.Before, c.After}
}

// A Field is one value of a Difference. It is null on the side where there is no row.
type Field struct {
	Name          string
	Before, After canonicalizer.Value
}

// Fields gives the row's key, with the same value on both sides, and the other fields that differ.
func (d Difference) Fields() (key, changed []Field) {
	for i, field := range snapshot.Named(d.Catalogue).Fields {
		f := Field{Name: field.Name}
		if d.Before != nil {
			f.Before = d.Before.Value(i)
		}
		if d.After != nil {
			f.After = d.After.Value(i)
		}
		switch {
		case field.Key && d.Before == nil:
			key = append(key, Field{f.Name, f.After, f.After})
		case field.Key:
			key = append(key, Field{f.Name, f.Before, f.Before})
		case f.Before != f.After:
			changed = append(changed, f)
		}
	}
	return key, changed
}
