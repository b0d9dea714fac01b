package envelope

import (
	"errors"
	"fmt"

	"github.com/espejo-replica/espejo/internal/database"
)

// Error is a row of the table of codes. Its methods return a copy with details added.
type Error struct {
	Status   int      `json:"-"`
	Progress Progress `json:"-"`
	// Review is requiereRevision.
	Review bool `json:"-"`

	Domain    string   `json:"dominio"`
	Code      string   `json:"codigo"`
	Message   string   `json:"mensaje"`
	Category  string   `json:"categoria"`
	Retryable bool     `json:"reintentable"`
	Recovery  Recovery `json:"recuperacion"`
	Fields    []Field  `json:"campos,omitzero"`
	Booking   int      `json:"idReservacion,omitzero"`
	Reference string   `json:"referenciaDiagnostico,omitzero"`

	fault error
}

// Field is one bad field, by its dotted path. The empty path is the whole body.
type Field struct {
	Path    string `json:"campo"`
	Code    string `json:"codigo"`
	Message string `json:"mensaje"`
}

// What can be wrong with a field.
const (
	FieldMissing    = "REQUERIDO"
	FieldMalformed  = "FORMATO_INVALIDO"
	FieldOutOfRange = "FUERA_DE_RANGO"
	FieldAmbiguous  = "AMBIGUO"
	FieldUnknown    = "DESCONOCIDO"
)

func (e Error) Error() string { return e.Code + ": " + e.Message }

// Is matches an error with its row, whatever details were added.
func (e Error) Is(target error) bool {
	row, ok := target.(Error)
	return ok && row.Domain == e.Domain && row.Code == e.Code &&
		row.Status == e.Status && row.Category == e.Category && row.Recovery == e.Recovery
}

// Sayf gives a more exact message: Spanish, fit to show, nothing internal.
func (e Error) Sayf(format string, args ...any) Error {
	e.Message = fmt.Sprintf(format, args...)
	return e
}

// WithFields names the bad fields of an ENTRADA_INVALIDA.
func (e Error) WithFields(fields ...Field) Error {
	e.Fields = fields
	return e
}

// About says which existing booking the refusal concerns, how it stands, and whether it waits for a person.
func (e Error) About(booking int, progress Progress, review bool) Error {
	e.Booking, e.Progress, e.Review = booking, progress, e.Review || review
	return e
}

// Because attaches the fault behind the error. It goes to the log, never to the caller.
func (e Error) Because(fault error) Error {
	e.fault = fault
	return e
}

// ErrRule is the refusal of one of the portal's own constraints or triggers, whose words are not for members.
var ErrRule = ErrInconsistent.Sayf("Una regla del club no admite esta operación, y no se guardó nada. Comuníquese con el club.")

// Of finds the row for any error. One that is not in the table is ERROR_TECNICO.
func Of(err error) Error {
	if known, ok := errors.AsType[Error](err); ok {
		return known
	}
	if errors.Is(err, database.ErrCommitUnknown) {
		return ErrUnknownFate.Because(err)
	}
	if _, refused := database.RefusalOf(err); refused {
		return ErrRule.Because(err)
	}
	return ErrTechnical.Because(err)
}
