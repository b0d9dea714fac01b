package portal

import (
	"maps"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// Column is what a column can hold. A server with an empty sql_mode silently cuts or coerces
// anything else, so Espejo checks values itself.
type Column struct {
	// Type is spelt as in SQL.
	Type     string
	Nullable bool
	// Absent is set for an optional column that this portal lacks.
	Absent bool
	// Charset is that of a text column, as the server names it. It is empty on SQLite.
	Charset string
	// Width is the most characters of a text column.
	Width int
	// Enum lists the admitted values, or is nil if the column takes any.
	Enum []string
	// Max is the largest value of an integer column, or the largest whole part of an amount.
	Max int64
}

// Limits holds the columns of some tables.
type Limits struct {
	tables map[string]map[string]Column
	// stamped has those of Laravel's dates that each table has.
	stamped map[string][]string
}

// Column panics for a column that mysql.sql does not declare in those tables. That is a mistake in
// Espejo, never in its input, and any limit given for it would spoil values.
func (l Limits) Column(table, name string) Column {
	column, known := l.tables[table][name]
	if !known {
		panic("portal: no limits are known for the column " + table + "." + name)
	}
	return column
}

// Names lists a table's columns, in alphabetical order.
func (l Limits) Names(table string) []string { return slices.Sorted(maps.Keys(l.tables[table])) }

var (
	typeParts = regexp.MustCompile(`^(\w+)(?:\((\d+)(?:,(\d+))?\))?`)
	enumValue = regexp.MustCompile(`'((?:[^']|'')*)'`)

	integerBits = map[string]int{"tinyint": 8, "smallint": 16, "mediumint": 24, "int": 32}
	textBytes   = map[string]int{"tinytext": 1<<8 - 1, "text": 1<<16 - 1, "mediumtext": 1<<24 - 1}
)

// parseColumn reads a type as information_schema spells it.
func parseColumn(sqlType string, nullable bool) Column {
	column := Column{Type: sqlType, Nullable: nullable, Width: math.MaxInt32, Max: math.MaxInt64}
	parts := typeParts.FindStringSubmatch(sqlType)
	if parts == nil {
		return column
	}
	kind := parts[1]
	size, _ := strconv.Atoi(parts[2]) // absent: 0
	scale, _ := strconv.Atoi(parts[3])
	switch {
	case kind == "enum":
		for _, value := range enumValue.FindAllStringSubmatch(sqlType, -1) {
			column.Enum = append(column.Enum, strings.ReplaceAll(value[1], "''", "'"))
		}
	case kind == "char" || kind == "varchar":
		column.Width = size
	case kind == "year":
		column.Max = 2155
	case textBytes[kind] > 0:
		column.Width = textBytes[kind] / 4 // a character takes up to four bytes
	case integerBits[kind] > 0 && strings.Contains(sqlType, "unsigned"):
		column.Max = 1<<integerBits[kind] - 1
	case integerBits[kind] > 0:
		column.Max = 1<<(integerBits[kind]-1) - 1
	case parts[3] != "" && size-scale < 19:
		column.Max = int64(math.Pow10(size-scale)) - 1
	}
	return column
}
