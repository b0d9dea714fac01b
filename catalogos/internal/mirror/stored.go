package mirror

import (
	"bytes"
	"database/sql"
	"fmt"
	"strconv"
	"strings"
	"unicode/utf8"

	"gorm.io/gorm"

	"github.com/espejo-replica/espejo/canonicalizer"
	"github.com/espejo-replica/espejo/catalogos/internal/snapshot"
)

// unionWidth is the number of fields of the widest catalogue.
const unionWidth = 10

// stored is what the portal's tables hold: every header, and the prices of a window.
type stored struct {
	*canonicalizer.Snapshot
	ids map[string][]int64 // by catalogue, in the order in which its rows were read
}

func (s stored) idOf(row *canonicalizer.Row) int64 { return s.ids[row.Catalogue()][row.Index()] }

// A part is a further SELECT that is read at the same instant as the catalogues.
type part struct {
	query string // made by selectText
	read  func(cells []sql.RawBytes)
}

// selectText is the rest of a SELECT in the union's shape, after its tag: an id, and then columns as text.
// The cast also keeps tables of different collations from clashing.
func selectText(id string, columns []string, from string) string {
	return id + ", " + joinEach(columns, "CAST(%s AS CHAR)") + strings.Repeat(", NULL", unionWidth-len(columns)) + from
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
// Each row is tagged with its position in snapshot.Tables or, past those, in parts.
func storedQuery(fromYear string, parts []part) string {
	var selects []string
	for i, t := range snapshot.Tables {
		query := "SELECT " + strconv.Itoa(i) + ", " + tableSelects[i]
		if !t.IsHeader() {
			query += " WHERE " + t.Year() + " >= " + fromYear
		}
		selects = append(selects, query)
	}
	for _, p := range parts {
		selects = append(selects, "SELECT "+strconv.Itoa(len(selects))+", "+p.query)
	}
	return strings.Join(selects, " UNION ALL ")
}

// readStored reads the window that the SQL expression fromYear opens.
func readStored(db *gorm.DB, fromYear string, parts ...part) (stored, error) {
	builder, err := canonicalizer.NewBuilder(canonicalizer.V2)
	if err != nil {
		return stored{}, err
	}
	ids, values := map[string][]int64{}, make([]any, unionWidth)
	err = eachRow(db, storedQuery(fromYear, parts), func(cells []sql.RawBytes) error {
		tag := int(number(cells[0]))
		if tag >= len(snapshot.Tables) {
			parts[tag-len(snapshot.Tables)].read(cells[2:])
			return nil
		}
		t := snapshot.Tables[tag]
		for i := range t.Fields {
			values[i] = validText(cells[2+i])
		}
		ids[t.Name] = append(ids[t.Name], number(cells[1]))
		return builder.Add(t.Name, values[:len(t.Fields)]...)
	})
	if err != nil {
		return stored{}, fmt.Errorf("read catalogues: %w", err)
	}
	return stored{builder.Snapshot(), ids}, nil
}

// number reads a cell that the query makes an integer.
func number(cell []byte) int64 {
	n, _ := strconv.ParseInt(string(cell), 10, 64)
	return n
}

// validText lets bytes that are not UTF-8, which SQLite stores, show as a difference that a repair mends.
func validText(cell []byte) []byte {
	if utf8.Valid(cell) {
		return cell
	}
	return bytes.ToValidUTF8(cell, []byte("?"))
}
