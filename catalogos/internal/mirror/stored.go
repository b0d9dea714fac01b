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

var tableSelects = func() (selects []placed) {
	for _, t := range snapshot.Tables {
		selects = append(selects, place(t.ID, t.Fields, " FROM "+t.SQLName))
	}
	return selects
}()

// storedQuery is one statement, so it is one round trip and one consistent view with no transaction.
// It is hand-written, since estado and every apply of the benchmark spend their time on its rows.
// Each row is tagged with its position in snapshot.Tables or, past those, in parts.
func storedQuery(fromYear int, parts []part) (statement string, args []any) {
	var selects []string
	for i, t := range snapshot.Tables {
		query := "SELECT " + strconv.Itoa(i) + ", " + tableSelects[i].query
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
	var (
		row    union
		values []any
		badRow error
	)
	ids := make([][]int, len(snapshot.Tables))
	statement, args := storedQuery(fromYear, parts)
	err = database.Each(db, statement, args, row.targets(), func() {
		if row.tag >= len(snapshot.Tables) {
			parts[row.tag-len(snapshot.Tables)].read(row.texts[:])
			return
		}
		name := snapshot.Tables[row.tag].Name
		ids[row.tag] = append(ids[row.tag], row.id)
		if values = row.appendFields(values[:0], tableSelects[row.tag].places); builder.Add(name, values...) != nil {
			maskNonASCII(row.texts[:])
			badRow = cmp.Or(badRow, builder.Add(name, values...))
		}
	})
	if err = cmp.Or(err, badRow); err != nil {
		return stored{}, fmt.Errorf("read catalogues: %w", err)
	}
	return stored{builder.Snapshot(), ids}, nil
}

// maskNonASCII lets a row that is not UTF-8, which SQLite stores, show as a difference that a repair mends.
func maskNonASCII(cells []sql.RawBytes) {
	for i, cell := range cells {
		cells[i] = bytes.Map(func(r rune) rune { return min(r, unicode.MaxASCII) }, cell)
	}
}
