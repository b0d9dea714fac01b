package mirror

import (
	"database/sql"
	"database/sql/driver"
	"fmt"
	"strings"

	"github.com/go-json-experiment/json"
)

// textCells returns n cells and the targets that scan a row into them. NULL is nil, and a cell is
// valid only until the next row.
func textCells(n int) (cells []sql.RawBytes, targets []any) {
	cells, targets = make([]sql.RawBytes, n), make([]any, n)
	for i := range cells {
		targets[i] = &cells[i]
	}
	return cells, targets
}

// joinEach formats each item, and joins them with commas.
func joinEach(items []string, format string) string {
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
