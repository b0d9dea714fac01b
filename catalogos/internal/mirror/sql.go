package mirror

import (
	"database/sql"
	"database/sql/driver"
	"fmt"
	"strings"

	"github.com/go-json-experiment/json"
	"gorm.io/gorm"
)

// eachRow gives visit each row as text, which is valid only during the call. NULL is nil.
func eachRow(db *gorm.DB, query string, visit func(cells []sql.RawBytes) error) error {
	rows, err := db.Raw(query).Rows()
	if err != nil {
		return err
	}
	defer rows.Close()
	columns, err := rows.Columns()
	if err != nil {
		return err
	}
	cells, targets := make([]sql.RawBytes, len(columns)), make([]any, len(columns))
	for i := range cells {
		targets[i] = &cells[i]
	}
	for rows.Next() {
		if err := rows.Scan(targets...); err != nil {
			return err
		}
		if err := visit(cells); err != nil {
			return err
		}
	}
	return rows.Err()
}

// joinEach formats each item, and joins them with commas.
func joinEach[T any](items []T, format string) string {
	var out strings.Builder
	for i, item := range items {
		if i > 0 {
			out.WriteString(", ")
		}
		fmt.Fprintf(&out, format, item)
	}
	return out.String()
}

// asJSON binds a value as JSON text. MySQL refuses bytes for a json column.
type asJSON struct{ value any }

func (j asJSON) Value() (driver.Value, error) {
	text, err := json.Marshal(j.value, json.Deterministic(true))
	return string(text), err
}
