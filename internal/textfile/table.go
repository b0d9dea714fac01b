package textfile

import (
	"bufio"
	"encoding/csv"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"unicode"

	"golang.org/x/text/unicode/norm"
)

const (
	separators   = ",;\t|"
	maxTitleRows = 100
)

// Column is one that a Table looks for in the header, whatever its letter case, accents, spaces and punctuation.
type Column struct {
	Name     string
	Aliases  []string
	Optional bool
}

// Find returns where the column is among header cells or JSON keys, or -1. Its name comes before its
// aliases; two cells with an equal claim are an error.
func (c Column) Find(names []string) (int, error) {
	for _, spellings := range [][]string{{c.Name}, c.Aliases} {
		matches := func(name string) bool {
			return slices.ContainsFunc(spellings, func(spelling string) bool { return fold(name) == fold(spelling) })
		}
		at := slices.IndexFunc(names, matches)
		if at < 0 {
			continue
		}
		if twin := slices.IndexFunc(names[at+1:], matches); twin >= 0 {
			return at, fmt.Errorf("both %q and %q could be %s: keep one", names[at], names[at+1+twin], c.Name)
		}
		return at, nil
	}
	return -1, nil
}

func fold(name string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsLetter(r) || unicode.IsDigit(r) {
			return unicode.ToLower(r)
		}
		return -1
	}, norm.NFD.String(name))
}

// Row is one row of a Table.
type Row struct {
	Line  int      // where it starts
	Cells []string // trimmed, in the order of the columns asked for; empty for a column that the file lacks
}

// Table reads CSV as spreadsheets and database tools save it, one row at a time. The header is the
// first row that has every required column, and decides the separator: comma, semicolon, tab or bar.
// Rows above it, empty rows, repeats of the header and other columns are skipped.
type Table struct {
	lines     *Lines
	buffer    *bufio.Reader // spares encoding/csv a new one for each row
	separator rune
	header    []string
	positions []int // of each column in the header, or -1
}

// NewTable reads text, which usually comes from [NewReader], up to its header.
func NewTable(text io.Reader, columns ...Column) (*Table, error) {
	t := &Table{lines: NewLines(text), buffer: bufio.NewReader(nil)}
	closest, closestLine := make([]int, 0), 0
	for range maxTitleRows {
		record, line, err := t.record(separators)
		if errors.Is(err, io.EOF) {
			break
		} else if err != nil {
			return nil, err
		}
		t.tryHeader(record, columns)
		if len(missing(columns, t.positions)) == 0 {
			return t, t.checkRepeats(columns, line)
		}
		if found(t.positions) > found(closest) {
			closest, closestLine = t.positions, line
		}
	}
	if closestLine > 0 {
		return nil, fmt.Errorf("line %d: the header lacks %s", closestLine, strings.Join(missing(columns, closest), " and "))
	}
	return nil, fmt.Errorf("no header found: the first row must name %s, with commas, semicolons or tabs between columns",
		strings.Join(missing(columns, nil), " and "))
}

// tryHeader takes record as the header, under the separator that finds most columns, and then most cells.
func (t *Table) tryHeader(record string, columns []Column) {
	t.header, t.positions = nil, nil
	for _, separator := range separators {
		cells, _ := t.split(record, separator) // under the wrong separator, quotes look misplaced
		positions := make([]int, len(columns))
		for i, column := range columns {
			positions[i], _ = column.Find(cells) // checkRepeats tells, if this is the header
		}
		if gain := found(positions) - found(t.positions); gain > 0 || (gain == 0 && len(cells) > len(t.header)) {
			t.separator, t.header, t.positions = separator, cells, positions
		}
	}
}

func found(positions []int) (n int) {
	for _, position := range positions {
		if position >= 0 {
			n++
		}
	}
	return n
}

func missing(columns []Column, positions []int) (names []string) {
	for i, column := range columns {
		if !column.Optional && (i >= len(positions) || positions[i] < 0) {
			names = append(names, column.Name)
		}
	}
	return names
}

func (t *Table) checkRepeats(columns []Column, line int) error {
	for _, column := range columns {
		if _, err := column.Find(t.header); err != nil {
			return fmt.Errorf("line %d: %w", line, err)
		}
	}
	return nil
}

// Has reports whether the file has the column at this index of those asked for.
func (t *Table) Has(column int) bool { return t.positions[column] >= 0 }

// Next returns the next row, or io.EOF. Any other error names its line.
func (t *Table) Next() (Row, error) {
	for {
		record, line, err := t.record(string(t.separator))
		if err != nil {
			return Row{}, err
		}
		cells, err := t.split(record, t.separator)
		if err != nil {
			return Row{}, fmt.Errorf("line %d has text after a closing quote: inside a quoted cell, write each quote twice", line)
		}
		if isEmpty(cells) || slices.Equal(cells, t.header) {
			continue
		}
		if len(cells) > len(t.header) && !isEmpty(cells[len(t.header):]) {
			return Row{}, fmt.Errorf("line %d has %d cells and the header %d: put quotes around a cell that holds %q", line, len(cells), len(t.header), t.separator)
		}
		row := Row{Line: line, Cells: make([]string, len(t.positions))}
		for i, position := range t.positions {
			if position >= 0 && position < len(cells) {
				row.Cells[i] = cells[position]
			}
		}
		return row, nil
	}
}

func isEmpty(cells []string) bool {
	return !slices.ContainsFunc(cells, func(cell string) bool { return cell != "" })
}

// record returns one line, or several where a quoted cell holds line breaks.
func (t *Table) record(separators string) (text string, line int, err error) {
	text, err = t.lines.Next()
	line = t.lines.Number()
	open := strings.Count(text, `"`)%2 == 1 && strings.ContainsFunc(separators, func(separator rune) bool {
		_, err := t.parse(text, separator, false)
		return errors.Is(err, csv.ErrQuote)
	})
	if !open {
		return text, line, err
	}
	whole := []byte(text)
	for open {
		more, err := t.lines.Next()
		if errors.Is(err, io.EOF) || len(whole) > maxRecordBytes {
			return "", line, fmt.Errorf("line %d opens a quote that is never closed", line)
		} else if err != nil {
			return "", line, err
		}
		whole = append(append(whole, '\n'), more...)
		open = strings.Count(more, `"`)%2 == 0
	}
	return string(whole), line, nil
}

func (t *Table) split(record string, separator rune) (cells []string, err error) {
	if !strings.Contains(record, `"`) {
		cells = strings.Split(record, string(separator))
	} else if cells, err = t.parse(record, separator, false); errors.Is(err, csv.ErrBareQuote) && !strings.Contains(record, "\n") {
		// Within one line, a stray quote cannot swallow the rows below it.
		cells, err = t.parse(record, separator, true)
	}
	if err != nil {
		return nil, err
	}
	for i, cell := range cells {
		cells[i] = strings.TrimSpace(cell)
		// Exports write ="007" to stop Excel from dropping the zeros.
		if inner, ok := strings.CutPrefix(cells[i], `="`); ok && strings.HasSuffix(inner, `"`) {
			cells[i] = strings.TrimSpace(strings.TrimSuffix(inner, `"`))
		}
	}
	return cells, nil
}

func (t *Table) parse(record string, separator rune, lazyQuotes bool) ([]string, error) {
	t.buffer.Reset(strings.NewReader(strings.TrimRight(record, " ")))
	reader := csv.NewReader(t.buffer)
	reader.Comma, reader.LazyQuotes = separator, lazyQuotes
	reader.TrimLeadingSpace = separator != '\t' // it would take an empty cell's tab for padding
	return reader.Read()
}

// Ignored names the header's other columns.
func (t *Table) Ignored() (names []string) {
	for i, name := range t.header {
		if name = strings.TrimSpace(name); name != "" && !slices.Contains(t.positions, i) {
			names = append(names, name)
		}
	}
	return names
}
