package mirror

import (
	"database/sql"
	"slices"
	"strings"

	"github.com/espejo-replica/espejo/canonicalizer"
)

// A union is a row of the statement that reads every catalogue. Numbers have columns of their own,
// since turning them into text and back was a sixth of the time of estado.
type union struct {
	tag, id int
	numbers [numberColumns]any        // as the driver gives them
	texts   [textColumns]sql.RawBytes // NULL is nil, and a cell is valid only until the next row
}

// These fit the widest catalogues. The last number is the amount, so that the others stay integers.
const numberColumns, textColumns = 4, 7

func (u *union) targets() []any {
	targets := []any{&u.tag, &u.id}
	for i := range u.numbers {
		targets = append(targets, &u.numbers[i])
	}
	for i := range u.texts {
		targets = append(targets, &u.texts[i])
	}
	return targets
}

// appendFields gives a row of a catalogue in its own order.
func (u *union) appendFields(values []any, places []int) []any {
	for _, at := range places {
		if at < numberColumns {
			values = append(values, u.numbers[at])
		} else {
			values = append(values, &u.texts[at-numberColumns])
		}
	}
	return values
}

// selectText is the rest of a SELECT in the union's shape, after its tag, for columns that are all read as text.
func selectText(columns []string, from string) string {
	fields := make([]canonicalizer.Field, len(columns))
	for i, column := range columns {
		fields[i] = canonicalizer.Field{Name: column, Kind: canonicalizer.Text}
	}
	return place("0", fields, from).query
}

// A placed SELECT has the union's shape after its tag, and knows in which of its columns each field is.
type placed struct {
	query  string
	places []int
}

// place gives each column of the union one type, whatever the portal's own: SQLite lets any column hold
// text, a YEAR would turn the integers into decimals, and collations may clash.
func place(id string, fields []canonicalizer.Field, from string) placed {
	columns, places := slices.Repeat([]string{"NULL"}, numberColumns+textColumns), make([]int, len(fields))
	integer, text := 0, numberColumns
	for i, field := range fields {
		switch field.Kind {
		case canonicalizer.Integer, canonicalizer.OptionalInteger, canonicalizer.Year:
			places[i], columns[integer] = integer, "CAST("+field.Name+" AS SIGNED INTEGER)"
			integer++
		case canonicalizer.Amount:
			places[i], columns[numberColumns-1] = numberColumns-1, field.Name+" + 0"
		default:
			places[i], columns[text] = text, "CAST("+field.Name+" AS CHAR)"
			text++
		}
	}
	return placed{id + ", " + strings.Join(columns, ", ") + from, places}
}
