package portal

import (
	"regexp"
	"strings"
)

// Tables lists the portal's tables, parents first.
func Tables() []string {
	return []string{
		Members, RoomTypes, Packages, Extras, RoomPrices, PackagePrices, ExtraPrices, Seal,
		Reservations, Rooms, RoomPackages, RoomExtras, Marks,
	}
}

// Key names a table's primary key.
func Key(table string) string { return baseline()[table][0].name }

// Index is one of the baseline's indexes, other than a primary key.
type Index struct {
	Table, Name string
	Unique      bool
	Columns     []string
}

var indexDDL = regexp.MustCompile(`(?m)^  (UNIQUE )?KEY (\w+) \((.*)\)`)

// Indexes lists the indexes that Espejo counts on: the unique ones for its guarantees, the rest for speed.
func Indexes() []Index {
	var indexes []Index
	for _, table := range tableDDL.FindAllStringSubmatch(mysqlDDL, -1) {
		for _, index := range indexDDL.FindAllStringSubmatch(table[2], -1) {
			indexes = append(indexes, Index{table[1], index[2], index[1] != "", strings.Split(index[3], ", ")})
		}
	}
	return indexes
}

// Retype gives the ALTER that changes a column's type, and keeps the rest of it as the baseline has it.
func Retype(table, column, sqlType string) string {
	words := []string{"ALTER TABLE", table, "MODIFY", column, sqlType}
	for _, known := range baseline()[table] {
		if known.name == column {
			words = append(words, known.options)
		}
	}
	return strings.Join(words, " ") + ";"
}
