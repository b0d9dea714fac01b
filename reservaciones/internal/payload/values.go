package payload

import (
	"bytes"
	"database/sql"
	"fmt"
	"math"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/espejo-replica/espejo/canonicalizer"
	"github.com/espejo-replica/espejo/internal/money"
)

const hashDigits = 64

// scalar returns a string's trimmed text or a number's digits, and whether the value was either.
func (r *Reader) scalar() (text []byte, ok bool) {
	switch value := r.value(); value.Kind() {
	case '"':
		return bytes.TrimSpace(unquote(value)), true
	case '0':
		return value, true
	}
	return nil, false
}

// number reads decimal notation only: ParseFloat alone would take NaN and hexadecimal too.
func number(text []byte) (value float64, ok bool) {
	value, err := strconv.ParseFloat(string(text), 64)
	return value, err == nil && len(bytes.TrimLeft(text, "0123456789.+-eE")) == 0
}

func (r *Reader) integer(text []byte, least int) int {
	most := min(math.MaxInt32, r.column.Max)
	value, ok := number(text)
	if !ok || value != math.Trunc(value) || value < float64(least) || value > float64(most) {
		r.Fail(fmt.Sprintf("Debe ser un entero de %d a %d.", least, most))
		return 0
	}
	return int(value)
}

// ID reads an integer from 1.
func (r *Reader) ID() int {
	text, _ := r.scalar()
	return r.integer(text, 1)
}

// Count reads an integer from 0.
func (r *Reader) Count() int {
	text, _ := r.scalar()
	return r.integer(text, 0)
}

// OptionalInteger reads an integer from least, or an empty string for none.
func (r *Reader) OptionalInteger(least int) sql.NullInt64 {
	text, ok := r.scalar()
	if ok && len(text) == 0 {
		return sql.NullInt64{}
	}
	return sql.NullInt64{Int64: int64(r.integer(text, least)), Valid: true}
}

// Amount reads money, rounded to cents as the canonicalizer rounds.
func (r *Reader) Amount() money.Cents {
	limit := min(int64(money.Limit/100)-1, r.column.Max) + 1
	text, _ := r.scalar()
	if value, ok := number(text); ok && value >= 0 && value < float64(limit) {
		cents, err := strconv.ParseInt(strings.Replace(canonicalizer.FormatAmount(value), ".", "", 1), 10, 64)
		if err == nil && cents < limit*100 {
			return money.Cents(cents)
		}
	}
	r.Fail(fmt.Sprintf("Debe ser un importe de 0 a menos de %d, sin separador de miles.", limit))
	return 0
}

// Enum reads one of the values that the column admits.
func (r *Reader) Enum() string { return r.OneOf(r.column.Enum...) }

// OneOf reads one of some words. Letter case counts.
func (r *Reader) OneOf(words ...string) string {
	text, _ := r.scalar()
	for _, word := range words {
		if word == string(text) && word != "" {
			return word
		}
	}
	r.Fail("Debe ser uno de: " + strings.Join(words, ", ") + ".")
	return ""
}

// Key reads text that identifies something, and that may come as a number.
func (r *Reader) Key() string {
	isNumber := r.peek() == '0'
	text, _ := r.scalar()
	if isNumber { // PHP writes the float 1001 as 1001.0
		text = bytes.TrimSuffix(text, []byte(".0"))
	}
	if len(text) == 0 || utf8.RuneCount(text) > r.column.Width {
		r.Fail(fmt.Sprintf("Debe ser un texto de 1 a %d caracteres.", r.column.Width))
		return ""
	}
	return string(text)
}

// Hash reads 64 hex digits. An empty string or a null is none.
func (r *Reader) Hash() sql.NullString {
	kind := r.peek()
	text, _ := r.scalar()
	if kind != '"' && kind != 'n' || len(text) > 0 && (len(text) != hashDigits || len(bytes.TrimLeft(text, "0123456789abcdefABCDEF")) > 0) {
		r.Fail("Debe tener 64 dígitos hexadecimales, o estar vacío.")
		return sql.NullString{}
	}
	return sql.NullString{String: string(text), Valid: len(text) > 0}
}

// Text reads a tolerant field, which is never a fault. It is fitted to its column, so that it equals
// what is stored, and is NULL if it is no text or the portal lacks the column.
func (r *Reader) Text() sql.NullString {
	text, ok := r.scalar()
	if !ok || r.column.Absent {
		return sql.NullString{}
	}
	return sql.NullString{String: r.column.Fit(string(text)), Valid: true}
}
