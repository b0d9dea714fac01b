// Package payload reads the front desk's JSON in one pass, with values as PHP's database
// drivers give them, and names every field that the portal's columns could not hold.
package payload

import (
	"bytes"
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/espejo-replica/espejo/internal/httpx"
	"github.com/espejo-replica/espejo/internal/portal"
)

// Reader is a position in a body. After a fault its methods give zero values, and reading goes on.
type Reader struct {
	decoder jsontext.Decoder
	limits  portal.Limits
	zone    *time.Location

	path   []step
	column portal.Column // of the field being read
	faults httpx.FieldErrors
	broken error // the text is not JSON: nothing more can be read
}

// step is a key, or an index if the key is empty.
type step struct {
	key   string
	index int
}

// wholeBody is the path of a fault that no field has.
const wholeBody = "cuerpo"

const repeatedKey = "Aparece más de una vez."

var readers = sync.Pool{New: func() any { return new(Reader) }}

// Read fills into with a body. Its error is httpx.ErrContract, and into then holds the good fields.
// Instants are converted to zone.
func Read[T any](body []byte, shape *Shape[T], into *T, limits portal.Limits, zone *time.Location) error {
	r := readers.Get().(*Reader)
	defer readers.Put(r)
	// Object finds a known key that is repeated, at less cost than the decoder would.
	r.decoder.Reset(bytes.NewBuffer(body), jsontext.AllowDuplicateNames(true))
	r.limits, r.zone, r.path, r.faults, r.broken = limits, zone, r.path[:0], nil, nil

	if r.peek() != '{' {
		return Refuse(wholeBody, "Debe ser un objeto JSON.")
	}
	Object(r, shape, into)
	if end := r.decoder.InputOffset(); r.broken != nil || len(bytes.Trim(body[end:], " \t\r\n")) > 0 {
		return Refuse(wholeBody, fmt.Sprintf("No es JSON válido en UTF-8: el error sigue al byte %d.", end))
	}
	return r.faults.Err()
}

// Refuse returns httpx.ErrContract for one field.
func Refuse(path, message string) error {
	faults := httpx.FieldErrors{path: {message}}
	return faults.Err()
}

// Object reads an object. PHP writes an empty one as [].
func Object[T any](r *Reader, shape *Shape[T], into *T) {
	var seen uint64
	if r.peek() == '{' {
		seen = members(r, shape, into)
	} else if other := r.value(); other.Kind() != '[' || len(bytes.TrimSpace(other[1:])) > 1 {
		r.Fail("Debe ser un objeto.")
		return
	}
	for i, field := range shape.Fields {
		if seen&(1<<i) == 0 && !field.Optional {
			r.FailAt(field.Name, "Es obligatorio.")
		}
	}
	if shape.Check != nil {
		shape.Check(r, into)
	}
}

// members reads an object's keys, and returns a bit for each field that it found.
func members[T any](r *Reader, shape *Shape[T], into *T) (seen uint64) {
	for r.token(); r.more('}'); {
		name := unquote(r.value())
		i := slices.IndexFunc(shape.Fields, func(f Field[T]) bool { return f.Name == string(name) })
		if i < 0 {
			r.Skip()
			continue
		}
		field := &shape.Fields[i]
		r.path = append(r.path, step{key: field.Name})
		if field.Members == nil {
			r.column = r.limits.Column(shape.columnOf(field))
		}
		switch {
		case seen&(1<<i) != 0:
			r.Skip()
			r.Fail(repeatedKey)
		case field.Optional && r.peek() == 'n':
			if r.Skip(); field.Null != nil {
				field.Null(into)
			}
		default:
			field.Read(r, into)
		}
		seen |= 1 << i
		r.path = r.path[:len(r.path)-1]
	}
	r.token()
	return seen
}

// Skip passes over a value.
func (r *Reader) Skip() { r.value() }

// Fail records what is wrong with the value just read.
func (r *Reader) Fail(message string) { r.faults.Add(r.here(), message) }

// here is the dotted path of the value just read.
func (r *Reader) here() string {
	parts := make([]string, len(r.path))
	for i, step := range r.path {
		if parts[i] = step.key; step.key == "" {
			parts[i] = strconv.Itoa(step.index)
		}
	}
	return strings.Join(parts, ".")
}

// Forgive withdraws the faults in the value just read, and returns the first of their paths, or "".
func (r *Reader) Forgive() (first string) {
	if len(r.faults) == 0 {
		return ""
	}
	within := r.here() + "."
	for path := range r.faults {
		if strings.HasPrefix(path+".", within) {
			first = min(cmp.Or(first, path), path)
			delete(r.faults, path)
		}
	}
	return first
}

// ForgiveAt is Forgive for one field of the object just read.
func (r *Reader) ForgiveAt(field string) (first string) {
	r.path = append(r.path, step{key: field})
	first = r.Forgive()
	r.path = r.path[:len(r.path)-1]
	return first
}

// FailAt records what is wrong with something inside the value just read.
func (r *Reader) FailAt(path, message string) {
	r.path = append(r.path, step{key: path})
	r.Fail(message)
	r.path = r.path[:len(r.path)-1]
}

func (r *Reader) peek() jsontext.Kind { return r.decoder.PeekKind() }

func (r *Reader) more(closing jsontext.Kind) bool { return r.broken == nil && r.peek() != closing }

func (r *Reader) token() {
	if r.broken == nil {
		_, r.broken = r.decoder.ReadToken()
	}
}

func (r *Reader) value() (value jsontext.Value) {
	if r.broken == nil {
		value, r.broken = r.decoder.ReadValue()
	}
	return value
}

// unquote returns the text of a string, or nil for any other value.
func unquote(value jsontext.Value) []byte {
	if value.Kind() != '"' {
		return nil
	}
	if bytes.IndexByte(value, '\\') < 0 {
		return value[1 : len(value)-1]
	}
	text, _ := jsontext.AppendUnquote(nil, value) // the decoder has checked it
	return text
}

// Explain tells a person what a refusal says: its message, and the first of its bad fields.
func Explain(refusal httpx.Refusal) string {
	const shown = 5
	sentences, paths := []string{refusal.Message}, slices.Sorted(maps.Keys(refusal.Errors))
	for _, path := range paths[:min(len(paths), shown)] {
		sentences = append(sentences, path+": "+refusal.Errors[path][0])
	}
	if len(paths) > shown {
		sentences = append(sentences, fmt.Sprintf("Otros campos con errores: %d.", len(paths)-shown))
	}
	return strings.Join(sentences, " ")
}
