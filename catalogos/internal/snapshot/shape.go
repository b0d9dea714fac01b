package snapshot

import (
	"errors"
	"fmt"
	"strconv"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/espejo-replica/espejo/canonicalizer"
	"github.com/espejo-replica/espejo/internal/httpx"
	"github.com/espejo-replica/espejo/internal/portal"
)

const (
	// lastYear is the last that a YEAR column holds.
	lastYear = 2155
	// largestAmount is the largest whole part that leaves a double room for exact cents.
	largestAmount = 1e13 - 1
)

// A complaint says what is wrong with a field, in Spanish.
type complaint string

func (c complaint) Error() string { return string(c) }

func complainf(format string, args ...any) error { return complaint(fmt.Sprintf(format, args...)) }

const (
	errRequired       complaint = "Es obligatorio."
	errNotObject      complaint = "Debe ser un objeto."
	errImpossibleDate complaint = "Debe ser una fecha real, como AAAA-MM-DD."
)

var spanish = map[error]complaint{
	canonicalizer.ErrMissing:   errRequired,
	canonicalizer.ErrNotObject: errNotObject,
	canonicalizer.ErrNotList:   "Debe ser una lista.",
	canonicalizer.ErrNotScalar: "Debe ser un texto o un número.",
	canonicalizer.ErrNotNumber: "Debe ser un número.",
	canonicalizer.ErrRange:     "El número es demasiado grande.",
	canonicalizer.ErrEncoding:  errImpossibleDate,
}

// shapeIsRight parses the body, in one pass, and names every bad field at once.
func (c *checker) shapeIsRight() (err error) {
	var (
		members envelope
		bad     httpx.FieldErrors
	)
	strict := canonicalizer.Strict{Version: canonicalizer.V2, Member: members.keep, Checks: c.columnChecks()}
	c.Catalogues, err = strict.Parse(c.body)
	if syntax, ok := errors.AsType[*canonicalizer.SyntaxError](err); ok {
		bad.Add("cuerpo", fmt.Sprintf("Debe ser un objeto JSON en UTF-8; falla en la línea %d, columna %d.", syntax.Line, syntax.Column))
		return bad.Err()
	}
	members.read(&c.Snapshot, &bad)
	problems, _ := errors.AsType[canonicalizer.Problems](err)
	for _, problem := range problems {
		if translated, ok := spanish[problem.Err]; ok {
			problem.Err = translated
		}
		bad.Add(problem.Path, problem.Err.Error())
	}
	if err := bad.Err(); err != nil {
		return err
	}
	c.rows = make(map[*Table][]canonicalizer.Row, len(Tables))
	for _, t := range Tables {
		c.rows[t] = c.Catalogues.Rows(t.Name)
	}
	return nil
}

// columnChecks holds each field to its column. A price's ids are held to their header's column.
func (c *checker) columnChecks() map[string]func(canonicalizer.Value) error {
	checks := make(map[string]func(canonicalizer.Value) error, 32)
	for _, t := range Tables {
		for _, field := range t.Fields {
			if checks[field.Name] == nil {
				checks[field.Name] = columnCheck(field, c.column(t, field.Name))
			}
		}
	}
	return checks
}

func columnCheck(field canonicalizer.Field, column portal.Column) func(canonicalizer.Value) error {
	return func(v canonicalizer.Value) error {
		switch {
		case field.Kind == canonicalizer.Year: // a null or early year is fuera_de_ventana
			return atMost(v.Int(), min(column.Max, lastYear))
		case v.IsNull() && !column.Nullable:
			return errRequired
		case v.IsNull(), column.Enum != nil: // any other value is enum_desconocido
			return nil
		case field.Kind == canonicalizer.Integer && field.Key:
			return between(v.Int(), 1, column.Max)
		case field.Kind == canonicalizer.Integer, field.Kind == canonicalizer.OptionalInteger:
			return between(v.Int(), 0, column.Max)
		case field.Kind == canonicalizer.Amount:
			return checkAmount(v.String(), min(column.Max, largestAmount))
		case field.Kind == canonicalizer.Date:
			return checkDate(v.String())
		case len(v.String()) > column.Width && utf8.RuneCountInString(v.String()) > column.Width:
			return complainf("Admite hasta %d caracteres.", column.Width)
		case !column.Holds(v.String()): // a replacement would not have the snapshot's hash
			return complainf("Tiene un carácter que el portal no puede guardar en %s.", column.Charset)
		}
		return nil
	}
}

func between(n, least, most int64) error {
	if n < least {
		return complainf("No puede ser menor que %d.", least)
	}
	return atMost(n, most)
}

func atMost(n, most int64) error {
	if n > most {
		return complainf("No puede ser mayor que %d.", most)
	}
	return nil
}

func checkAmount(amount string, most int64) error {
	if strings.HasPrefix(amount, "-") {
		return complaint("No puede ser negativo.")
	}
	if whole, err := strconv.Atoi(amount[:len(amount)-len(".00")]); err != nil || int64(whole) > most {
		return complainf("No puede ser mayor que %d.99.", most)
	}
	return nil
}

func checkDate(text string) error {
	if date, err := time.Parse(time.DateOnly, text); err != nil || date.Year() < 1 {
		return errImpossibleDate
	}
	return nil
}
