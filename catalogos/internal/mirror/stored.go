package mirror

import (
	"bytes"
	"cmp"
	"database/sql"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"github.com/espejo-replica/espejo/canonicalizer"
	"github.com/espejo-replica/espejo/catalogos/internal/snapshot"
	"github.com/espejo-replica/espejo/internal/database"
)

// unionWidth is the number of fields of the widest catalogue.
var unionWidth = len(slices.MaxFunc(snapshot.Tables, func(a, b *snapshot.Table) int { return len(a.Fields) - len(b.Fields) }).Fields)

// stored is what the portal's tables hold: every header, and the prices of a window.
type stored struct {
	*canonicalizer.Snapshot
	ids [][]int // for each of snapshot.Tables, in the order in which its rows were read
}

func (s stored) idOf(t *snapshot.Table, row *canonicalizer.Row) int {
	return s.ids[slices.Index(snapshot.Tables, t)][row.Index()]
}

// A part is a further SELECT that is read at the same instant as the catalogues.
type part struct {
	query string // made by selectText
	read  func(cells []sql.RawBytes)
}

// selectText is the rest of a SELECT in the union's shape, after its tag: an id, and then columns as text.
// The cast also keeps tables of different collations from clashing.
func selectText(id string, columns []string, from string) string {
	return id + ", CAST(" + strings.Join(columns, " AS CHAR), CAST(") + " AS CHAR)" + strings.Repeat(", NULL", unionWidth-len(columns)) + from
}

var tableSelects = func() (selects []string) {
	for _, t := range snapshot.Tables {
		selects = append(selects, selectText(t.ID, fieldNames(t), " FROM "+t.SQLName))
	}
	return selects
}()

func fieldNames(t *snapshot.Table) []string {
	names := make([]string, len(t.Fields))
	for i, field := range t.Fields {
		names[i] = field.Name
	}
	return names
}

// storedQuery is one statement, so it is one round trip and one consistent view with no transaction.
// It is hand-written, since estado and every apply of the benchmark spend their time on its rows.
// Each row is tagged with its position in snapshot.Tables or, past those, in parts.
func storedQuery(fromYear int, parts []part) (statement string, args []any) {
	var selects []string
	for i, t := range snapshot.Tables {
		query := "SELECT " + strconv.Itoa(i) + ", " + tableSelects[i]
		if !t.IsHeader() {
			query += " WHERE " + t.Year() + " >= ?"
			args = append(args, fromYear)
		}
		selects = append(selects, query)
	}
	for _, p := range parts {
		selects = append(selects, "SELECT "+strconv.Itoa(len(selects))+", "+p.query)
	}
	return strings.Join(selects, " UNION ALL "), args
}

func readStored(db *database.Tx, fromYear int, parts ...part) (stored, error) {
	builder, err := canonicalizer.NewBuilder(canonicalizer.V2)
	if err != nil {
		return stored{}, err
	}
	var badRow error
	// NULL is nil, and a cell is valid only until the next row.
	cells, targets := make([]sql.RawBytes, 2+unionWidth), make([]any, 2+unionWidth)
	for i := range cells {
		targets[i] = &cells[i]
	}
	ids := make([][]int, len(snapshot.Tables))
	statement, args := storedQuery(fromYear, parts)
	err = database.Each(db, statement, args, targets, func() {
		tag := number(cells[0])
		if tag >= len(snapshot.Tables) {
			parts[tag-len(snapshot.Tables)].read(cells[2:])
			return
		}
		t := snapshot.Tables[tag]
		ids[tag] = append(ids[tag], number(cells[1]))
		if values := targets[2:][:len(t.Fields)]; builder.Add(t.Name, values...) != nil {
			maskNonASCII(cells)
			badRow = cmp.Or(badRow, builder.Add(t.Name, values...))
		}
	})
	if err = cmp.Or(err, badRow); err != nil {
		return stored{}, fmt.Errorf("read catalogues: %w", err)
	}
	return stored{builder.Snapshot(), ids}, nil
}

// number reads a cell that the query makes an integer.
func number(cell []byte) int {
	n, _ := strconv.Atoi(string(cell))
	return n
}

// maskNonASCII lets a row that is not UTF-8, which SQLite stores, show as a difference that a repair mends.
func maskNonASCII(cells []sql.RawBytes) {
	for i, cell := range cells {
		cells[i] = bytes.Map(func(r rune) rune { return min(r, unicode.MaxASCII) }, cell)
	}
}
