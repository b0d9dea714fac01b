// Package fields reads the member API's request bodies, and names every bad field at once.
package fields

import (
	"errors"
	"fmt"
	"maps"
	"math"
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/espejo-replica/espejo/internal/envelope"
	"github.com/espejo-replica/espejo/internal/money"
)

// maxProblems keeps a body of thousands of empty objects from earning a reply of megabytes.
const maxProblems = 500

// Object is a JSON object. Each field is asked for once, and those that nobody asks for are left for Unknown.
type Object struct {
	prefix   string
	members  map[string]jsontext.Value
	problems *[]envelope.Field
}

// Parse reads a body, which must be an object.
func Parse(body []byte) (Object, error) {
	object := Object{problems: new([]envelope.Field)}
	if err := json.Unmarshal(body, &object.members); err != nil || object.members == nil {
		return Object{}, envelope.ErrInvalid.Sayf("El cuerpo debe ser un objeto JSON.")
	}
	return object, nil
}

// Err is ENTRADA_INVALIDA with every field refused so far in the whole body, and then the unknown ones, or nil if none was refused.
func (o Object) Err(unknown ...envelope.Field) error {
	if len(*o.problems) == 0 {
		return nil
	}
	return Invalid(slices.Concat(*o.problems, unknown))
}

// Invalid is ENTRADA_INVALIDA for some fields, or nil for none.
func Invalid(fields []envelope.Field) error {
	if len(fields) == 0 {
		return nil
	}
	return envelope.ErrInvalid.WithFields(fields[:min(len(fields), maxProblems)]...)
}

// Optional returns a field that may be absent or null.
func (o Object) Optional(name string) Field {
	field := Field{path: o.prefix + name, raw: o.members[name], problems: o.problems}
	delete(o.members, name)
	if field.raw.Kind() == 'n' {
		field.raw = nil
	}
	return field
}

// Required returns a field, and refuses it if it is absent or null.
func (o Object) Required(name string) Field {
	field := o.Optional(name)
	if field.required = true; !field.Present() {
		field.missing()
	}
	return field
}

// Ignored returns a field as absent, whatever was sent.
func (o Object) Ignored(name string) Field {
	field := o.Optional(name)
	field.raw = nil
	return field
}

// Unknown gives the fields that nobody has asked for, as refusals. A misspelt field must not be dropped in silence.
func (o Object) Unknown() (unknown []envelope.Field) {
	names := slices.Sorted(maps.Keys(o.members))
	for _, name := range names[:min(len(names), maxProblems)] {
		unknown = append(unknown, envelope.Field{Path: o.prefix + name, Code: envelope.FieldUnknown, Message: "Este campo no existe. Revise cómo está escrito."})
	}
	return unknown
}

// Field is one value. Its readers return the zero value when it is absent or refused.
type Field struct {
	path     string
	raw      jsontext.Value
	required bool
	problems *[]envelope.Field
}

// Present tells whether the field was sent, and not as null.
func (f Field) Present() bool { return f.raw != nil }

// Refuse records what is wrong with the field, in Spanish.
func (f Field) Refuse(code, format string, args ...any) {
	if len(*f.problems) < maxProblems {
		*f.problems = append(*f.problems, envelope.Field{Path: f.path, Code: code, Message: fmt.Sprintf(format, args...)})
	}
}

func (f Field) missing() { f.Refuse(envelope.FieldMissing, "Es obligatorio.") }

// scalar gives a string's content or a number's own digits.
func (f Field) scalar() (text string, ok bool) {
	if f.raw.Kind() == '0' {
		return string(f.raw), true
	}
	unquoted, err := jsontext.AppendUnquote(nil, f.raw)
	return string(unquoted), err == nil
}

// Exact reads text of at most width characters, untrimmed. A number equals its text.
func (f Field) Exact(width int) string {
	return f.text(width, func(text string) string { return text })
}

// Text is Exact without the spaces around it.
func (f Field) Text(width int) string { return f.text(width, strings.TrimSpace) }

func (f Field) text(width int, tidy func(string) string) string {
	text, ok := f.scalar()
	switch text = tidy(text); {
	case !f.Present():
	case !ok || strings.ContainsRune(text, 0):
		f.Refuse(envelope.FieldMalformed, "Debe ser texto.")
	case text == "" && f.required:
		f.missing()
	case utf8.RuneCountInString(text) > width:
		f.Refuse(envelope.FieldOutOfRange, "Admite hasta %d caracteres.", width)
	default:
		return text
	}
	return ""
}

// OneOf reads one of the admitted words.
func (f Field) OneOf(admitted ...string) string {
	text, _ := f.scalar()
	if slices.Contains(admitted, text) {
		return text
	}
	if f.Present() {
		f.Refuse(envelope.FieldMalformed, "Debe ser uno de: %s.", strings.Join(admitted, ", "))
	}
	return ""
}

// Int reads a whole number, which may come as text.
func (f Field) Int(least, most int64) int {
	text, _ := f.scalar()
	number, err := strconv.ParseFloat(text, 64)
	switch {
	case !f.Present():
	case err != nil || number != math.Trunc(number) || jsontext.Value(text).Kind() != '0' || !jsontext.Value(text).IsValid():
		f.Refuse(envelope.FieldMalformed, "Debe ser un número entero.")
	case number < float64(least) || number > float64(most):
		f.Refuse(envelope.FieldOutOfRange, "Debe estar entre %d y %d.", least, most)
	default:
		return int(number)
	}
	return 0
}

// Bool reads true or false.
func (f Field) Bool() bool {
	if f.Present() && f.raw.Kind() != 't' && f.raw.Kind() != 'f' {
		f.Refuse(envelope.FieldMalformed, "Debe ser true o false.")
	}
	return f.raw.Kind() == 't'
}

// Date reads YYYY-MM-DD as midnight UTC.
func (f Field) Date() (date time.Time, ok bool) {
	text, _ := f.scalar()
	date, err := time.Parse(time.DateOnly, text)
	if f.Present() && err != nil {
		f.Refuse(envelope.FieldMalformed, "Debe ser una fecha real, escrita AAAA-MM-DD.")
	}
	return date, err == nil
}

// Amount reads whole cents from a number or a plain decimal.
func (f Field) Amount() money.Cents {
	if !f.Present() {
		return 0
	}
	amount, err := f.amount(money.Parse)
	f.refuseAmount(err)
	return amount
}

// PositiveAmount is Amount, of a cent or more.
func (f Field) PositiveAmount() money.Cents {
	amount, err := f.amount(money.Parse)
	if f.Present() && err == nil && amount == 0 {
		f.Refuse(envelope.FieldOutOfRange, "Debe ser de un centavo o más.")
	}
	return f.Amount()
}

// PrintedAmount reads a positive amount: text as a till prints it, or a number, cut to its whole cents.
func (f Field) PrintedAmount() money.Cents {
	if !f.Present() {
		return 0
	}
	amount, err := f.amount(money.ParsePrinted)
	if err != nil && !errors.Is(err, money.ErrFraction) {
		f.refuseAmount(err)
	} else if amount == 0 {
		f.Refuse(envelope.FieldOutOfRange, "Debe ser de un centavo o más.")
	}
	return amount
}

func (f Field) amount(parseText func(string) (money.Cents, error)) (money.Cents, error) {
	text, _ := f.scalar()
	if f.raw.Kind() == '0' {
		return money.ParseNumber(text)
	}
	return parseText(text)
}

func (f Field) refuseAmount(err error) {
	switch {
	case errors.Is(err, money.ErrAmbiguous):
		f.Refuse(envelope.FieldAmbiguous, "Es ambiguo: las últimas tres cifras pueden ser miles o decimales. Escríbalo con dos decimales, como 1500.00.")
	case errors.Is(err, money.ErrNegative):
		f.Refuse(envelope.FieldOutOfRange, "No puede ser negativo.")
	case errors.Is(err, money.ErrTooLarge):
		f.Refuse(envelope.FieldOutOfRange, "Debe ser menor que %s.", money.Limit)
	case errors.Is(err, money.ErrFraction):
		f.Refuse(envelope.FieldMalformed, "Admite dos decimales como máximo.")
	case err != nil:
		f.Refuse(envelope.FieldMalformed, "Debe ser un importe, como 1500.50.")
	}
}

// Objects reads a list of objects. A required list must have one at least.
func (f Field) Objects() []Object {
	var items []jsontext.Value
	switch {
	case !f.Present():
	case json.Unmarshal(f.raw, &items) != nil:
		f.Refuse(envelope.FieldMalformed, "Debe ser una lista.")
	case len(items) == 0 && f.required:
		f.Refuse(envelope.FieldMissing, "Debe tener al menos un elemento.")
	}
	objects := make([]Object, 0, len(items))
	for i, item := range items {
		path := f.path + "." + strconv.Itoa(i)
		object := Object{prefix: path + ".", problems: f.problems}
		if json.Unmarshal(item, &object.members) != nil || object.members == nil {
			Field{path: path, problems: f.problems}.Refuse(envelope.FieldMalformed, "Debe ser un objeto.")
			continue
		}
		objects = append(objects, object)
	}
	return objects
}
