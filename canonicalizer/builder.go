package canonicalizer

import (
	"database/sql"
	"database/sql/driver"
	"fmt"
	"strings"
	"time"
	"unicode/utf8"
)

// A Builder makes a [Snapshot] from Go values, one row at a time.
type Builder struct {
	version Version
	lists   []*list
}

// NewBuilder starts a snapshot whose catalogues are all empty. It fails for an unknown version.
func NewBuilder(version Version) (*Builder, error) {
	if err := version.validate(); err != nil {
		return nil, err
	}
	b := &Builder{version: version}
	b.start()
	return b, nil
}

func (b *Builder) start() {
	b.lists = nil
	for _, t := range contracts[b.version] {
		b.lists = append(b.lists, &list{table: t})
	}
}

// Add adds a row, with one value for each of the catalogue's fields, in their order. A value is
// anything that database/sql takes as an argument, so also a pointer that a row was scanned into.
// A [time.Time] counts as its own wall clock, and the zero time as null. After an error the row has
// not been added.
func (b *Builder) Add(catalogue string, values ...interface{}) error {
	i := tableIndex(contracts[b.version], catalogue)
	if i < 0 {
		return fmt.Errorf("version %d has no catalogue %q", b.version, catalogue)
	}
	l := b.lists[i]
	if len(values) != len(l.Fields) {
		return fmt.Errorf("%s has %d fields, got %d values", catalogue, len(l.Fields), len(values))
	}
	row := l.newRow()
	for j, value := range values {
		v, err := scalarOf(value)
		if err == nil {
			_, err = row.set(j, &v)
		}
		if err != nil {
			l.cells = l.cells[:row.at]
			return fmt.Errorf("%s.%d.%s: %w", catalogue, row.Index(), l.Fields[j].Name, err)
		}
	}
	return nil
}

// Snapshot returns the rows added so far, and leaves the builder empty.
func (b *Builder) Snapshot() *Snapshot {
	defer b.start()
	return newSnapshot(b.version, b.lists)
}

func scalarOf(value interface{}) (scalar, error) {
	if raw, ok := value.(*sql.RawBytes); ok && raw != nil {
		return textScalar(*raw) // spares the converter's reflection
	}
	value, err := driver.DefaultParameterConverter.ConvertValue(value)
	if err != nil {
		return scalar{}, err
	}
	switch v := value.(type) {
	case int64:
		return scalar{is: phpInt, integer: v}, nil
	case float64:
		return scalar{is: phpFloat, float: v}, nil
	case bool:
		if v {
			return scalar{is: phpBool, integer: 1}, nil
		}
		return scalar{is: phpBool}, nil
	case string:
		return textScalar([]byte(v))
	case []byte:
		return textScalar(v)
	case time.Time:
		if !v.IsZero() { // drivers give 0000-00-00 as the zero time
			return textScalar([]byte(v.Format("2006-01-02 15:04:05")))
		}
	}
	return scalar{}, nil
}

func textScalar(text []byte) (scalar, error) {
	switch {
	case text == nil:
		return scalar{}, nil
	case !utf8.Valid(text):
		return scalar{}, ErrEncoding
	}
	return scalar{is: phpString, text: text}, nil
}

// FromSQL makes a snapshot from one query for each catalogue, and closes each result before it asks
// for the next. Columns are matched to fields by name, in any order and letter case; other columns
// are ignored, and a missing one is an error. For a consistent read, query within one transaction.
func FromSQL(version Version, query func(Catalogue) (*sql.Rows, error)) (*Snapshot, error) {
	b, err := NewBuilder(version)
	if err != nil {
		return nil, err
	}
	for i, catalogue := range version.Catalogues() {
		rows, err := query(catalogue)
		if err == nil {
			err = b.addRows(b.lists[i].table, rows)
		}
		if err != nil {
			return nil, fmt.Errorf("read %s: %w", catalogue.Name, err)
		}
	}
	return b.Snapshot(), nil
}

func (b *Builder) addRows(t *table, rows *sql.Rows) error {
	defer rows.Close()
	columns, err := rows.Columns()
	if err != nil {
		return err
	}
	values := make([]interface{}, len(t.Fields))
	targets := make([]interface{}, len(columns))
	for i := range targets {
		targets[i] = new(interface{})
	}
	for i, f := range t.Fields {
		column := indexFold(columns, f.Name)
		if column < 0 {
			return fmt.Errorf("column %s %w", f.Name, ErrMissing)
		}
		targets[column] = &values[i]
	}
	for rows.Next() {
		if err := rows.Scan(targets...); err != nil {
			return err
		}
		if err := b.Add(t.Name, values...); err != nil {
			return err
		}
	}
	return rows.Err()
}

func indexFold(names []string, name string) int {
	for i := range names {
		if strings.EqualFold(names[i], name) {
			return i
		}
	}
	return -1
}
