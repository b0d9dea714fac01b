package canonicalizer

import (
	"database/sql/driver"
	"strconv"
)

// A Row is one canonical row of a [Snapshot]. The zero Row is not usable.
type Row struct {
	list *list
	at   int // where its cells start
}

// Catalogue returns the name of the row's catalogue.
func (r Row) Catalogue() string { return r.list.Name }

// Index returns the row's position in its catalogue as it came, before sorting, counted from 0.
func (r Row) Index() int { return r.at / r.list.stride() }

// Value returns the field at position i of its [Catalogue]. It panics if there is none.
func (r Row) Value(i int) Value {
	switch kind := r.list.Fields[i].Kind; {
	case r.isNull(i):
		return Value{}
	case kind.isInteger():
		return Value{is: phpInt, integer: r.integer(i)}
	default:
		return Value{is: phpString, text: r.list.text(r.integer(i))}
	}
}

// Get returns the named field, or null if the row's catalogue has no such field.
func (r Row) Get(field string) Value {
	if i := r.list.field(field); i >= 0 {
		return r.Value(i)
	}
	return Value{}
}

// Key returns the row's natural key.
func (r Row) Key() Key { return Key{r} }

// String returns the row's canonical JSON.
func (r Row) String() string { return string(r.appendJSON(nil, len(r.list.Fields))) }

// MarshalJSON returns the row's canonical JSON.
func (r Row) MarshalJSON() ([]byte, error) { return r.appendJSON(nil, len(r.list.Fields)), nil }

// A Key is the fields that identify a row within its catalogue. Compare keys with Equal, not ==.
type Key struct{ row Row }

// Equal reports whether both keys name the same row of the same catalogue.
func (k Key) Equal(other Key) bool {
	return k.row.list.Name == other.row.list.Name && k.row.compare(other.row, k.row.list.keys) == 0
}

// String returns the key as a JSON object.
func (k Key) String() string { return string(k.row.appendJSON(nil, k.row.list.keys)) }

// MarshalJSON returns the key as a JSON object.
func (k Key) MarshalJSON() ([]byte, error) { return k.row.appendJSON(nil, k.row.list.keys), nil }

// A Value is a canonical value: null, an integer or text. Amounts and dates are text. Values can be
// compared with ==, and passed to database/sql as arguments. The zero Value is null.
type Value struct {
	is      phpType
	integer int64
	text    string
}

// IsNull reports whether the value is null.
func (v Value) IsNull() bool { return v.is == phpNull }

// Int returns the integer, or 0 for text and null.
func (v Value) Int() int64 { return v.integer }

// String returns the text, an integer's digits, or "" for null.
func (v Value) String() string {
	if v.is == phpInt {
		return strconv.FormatInt(v.integer, 10)
	}
	return v.text
}

// Value returns nil, an int64 or a string, and never an error. It implements [driver.Valuer].
func (v Value) Value() (driver.Value, error) {
	var value driver.Value
	switch v.is {
	case phpInt:
		value = v.integer
	case phpString:
		value = v.text
	}
	return value, nil
}
