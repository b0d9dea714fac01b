// Package httpx is the HTTP behaviour that all services share: replies, request ids, logs and metrics.
package httpx

import (
	"bytes"
	"fmt"
	"net/http"

	"github.com/espejo-replica/espejo/internal/incident"
)

// Refusal is a "no" that the manual foresees (docs/gateway.md). Define each once, and add the details with its methods.
type Refusal struct { //nolint:errname // the manual's word, and not every refusal is a fault
	Status  int
	Motivo  string
	Message string
	// Incident is the code to report; empty if nobody is told.
	Incident incident.Code
	// Context is the reply's contexto: a struct with the offending value and what is admitted.
	Context any
	Errors  FieldErrors
}

// Refusals that any service may give.
var (
	ErrNotFound    = Refusal{Status: http.StatusNotFound, Motivo: "no_encontrado", Message: "La ruta no existe."}
	ErrMethod      = Refusal{Status: http.StatusMethodNotAllowed, Motivo: "metodo_no_permitido", Message: "La ruta no admite este método."}
	ErrSignature   = Refusal{Status: http.StatusUnauthorized, Motivo: "firma_invalida", Message: "La firma no es válida."}
	ErrContract    = Refusal{Status: http.StatusUnprocessableEntity, Motivo: "contrato", Message: "La solicitud no cumple el contrato."}
	ErrInternal    = Refusal{Status: http.StatusInternalServerError, Motivo: "interno", Message: "Ocurrió un error interno. Reintente más tarde."}
	ErrUnavailable = Refusal{Status: http.StatusServiceUnavailable, Motivo: "interno", Message: "El servicio no está disponible por ahora. Reintente más tarde."}
)

var errNoDatabase = ErrUnavailable.Sayf("El servicio no pudo leer o guardar sus datos por ahora. Reintente más tarde.")

// Unprepared tells whether a reply is ErrUnavailable itself, with which a service that is starting turns
// a request away. A database that is lost later has the same status and motivo.
func Unprepared(status int, body []byte) bool {
	return status == ErrUnavailable.Status && bytes.Contains(body, []byte(ErrUnavailable.Message))
}

func (r Refusal) Error() string { return r.Motivo + ": " + r.Message }

// Is matches a refusal with its definition, whatever details were added.
func (r Refusal) Is(target error) bool {
	other, ok := target.(Refusal)
	return ok && other.Status == r.Status && other.Motivo == r.Motivo
}

// With returns the refusal with its contexto.
func (r Refusal) With(context any) Refusal {
	r.Context = context
	return r
}

// Sayf returns the refusal with a more exact message, in Spanish.
func (r Refusal) Sayf(format string, args ...any) Refusal {
	r.Message = fmt.Sprintf(format, args...)
	return r
}

// FieldErrors holds what is wrong with each field, by its dotted path.
type FieldErrors map[string][]string

const maxFieldErrors = 100

// Add records a message, unless the first 100 bad fields are already named.
func (f *FieldErrors) Add(path, message string) {
	if *f == nil {
		*f = FieldErrors{}
	}
	if _, named := (*f)[path]; named || !f.Full() {
		(*f)[path] = append((*f)[path], message)
	}
}

// Full tells whether checking further fields is of no use.
func (f *FieldErrors) Full() bool { return len(*f) >= maxFieldErrors }

// Err returns ErrContract with these fields, or nil if there are none.
func (f *FieldErrors) Err() error {
	if len(*f) == 0 {
		return nil
	}
	refusal := ErrContract
	refusal.Errors = *f
	return refusal
}
