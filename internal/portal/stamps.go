package portal

import (
	"slices"
	"time"

	"gorm.io/gorm"
	"gorm.io/gorm/clause"

	"github.com/espejo-replica/espejo/internal/database"
)

// The columns in which Laravel dates a row.
const (
	CreatedAt = "created_at"
	UpdatedAt = "updated_at"
)

// Stamps are those of Laravel's columns that a write fills, and the time that they get.
type Stamps struct {
	Columns []string
	Now     string
}

// CreationStamps are for an INSERT into one of the portal's tables.
func CreationStamps(tx *database.Tx, table string) Stamps { return SchemaOf(tx).stamps(table, true) }

// UpdateStamps are for an UPDATE.
func UpdateStamps(tx *database.Tx, table string) Stamps { return SchemaOf(tx).stamps(table, false) }

func (s *Schema) stamps(table string, creating bool) Stamps {
	columns := s.Limits().stamped[table]
	if len(columns) == 0 {
		return Stamps{}
	}
	if !creating {
		columns = slices.DeleteFunc(slices.Clone(columns), func(name string) bool { return name == CreatedAt })
	}
	return Stamps{columns, s.Clock.Now().Format(time.DateTime)}
}

// Args gives a parameter for each column.
func (s Stamps) Args() []any { return slices.Repeat([]any{s.Now}, len(s.Columns)) }

// Assignments is SQL to follow those of an UPDATE.
func (s Stamps) Assignments() (sql string) {
	for _, column := range s.Columns {
		sql += "," + column + "=?"
	}
	return sql
}

// Initialize makes every INSERT and UPDATE that gorm builds carry the stamps.
func (p plugin) Initialize(db *gorm.DB) error {
	extend := func(name string, more func(clause.Expression, string) clause.Expression) {
		build := db.ClauseBuilders[name]
		db.ClauseBuilders[name] = func(c clause.Clause, builder clause.Builder) {
			if statement, ok := builder.(*gorm.Statement); ok {
				c.Expression = more(c.Expression, statement.Table)
			}
			if build != nil {
				build(c, builder)
			} else {
				c.Build(builder)
			}
		}
	}
	extend("VALUES", func(expression clause.Expression, table string) clause.Expression {
		values, ok := expression.(clause.Values)
		if !ok {
			return expression
		}
		stamps := p.schema.stamps(table, true)
		for _, name := range stamps.Columns {
			values.Columns = append(values.Columns, clause.Column{Name: name})
			for i := range values.Values {
				values.Values[i] = append(values.Values[i], stamps.Now)
			}
		}
		return values
	})
	extend("SET", func(expression clause.Expression, table string) clause.Expression {
		set, ok := expression.(clause.Set)
		if !ok {
			return expression
		}
		stamps := p.schema.stamps(table, false)
		for _, name := range stamps.Columns {
			set = append(set, clause.Assignment{Column: clause.Column{Name: name}, Value: stamps.Now})
		}
		return set
	})
	return nil
}
