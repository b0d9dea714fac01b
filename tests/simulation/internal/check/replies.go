package check

import (
	"fmt"
	"slices"
	"time"
)

// answers are what docs/openapi.yaml lets a sound request get, whatever has failed: "status code".
// Anything else would make a sender drop a change, or a till a sale.
var answers = map[Kind][]string{
	Book: {
		"200 ", "409 HORARIO_NO_DISPONIBLE", "400 CATALOGO_NO_DISPONIBLE", "400 DESCUENTO_NO_APLICABLE",
		"409 AGENDA_OCUPADA", "409 COMPRA_GUARDADA_REVISAR", "500 ERROR_TECNICO",
	},
	SQLSale: {"200 ", "409 "},
	Cancel:  {"200 ", "409 ESTADO_CAMBIO", "409 OPERACION_NO_PERMITIDA", "409 AGENDA_OCUPADA", "409 COMPRA_GUARDADA_REVISAR", "500 ERROR_TECNICO"},
	Pay: {
		"200 ", "409 ESTADO_CAMBIO", "409 PAGO_NO_VERIFICADO", "409 OPERACION_NO_PERMITIDA",
		"409 AGENDA_OCUPADA", "409 COMPRA_GUARDADA_REVISAR", "500 ERROR_TECNICO",
	},
	Request:  {"200 ", "409 ESTADO_CAMBIO", "409 AGENDA_OCUPADA", "409 COMPRA_GUARDADA_REVISAR", "500 ERROR_TECNICO"},
	Refund:   {"200 ", "500 ERROR_TECNICO"},
	Spend:    {"200 ", "409 OPERACION_NO_PERMITIDA", "500 ERROR_TECNICO"},
	GiveBack: {"200 ", "409 OPERACION_NO_PERMITIDA", "409 AGENDA_OCUPADA", "409 COMPRA_GUARDADA_REVISAR", "500 ERROR_TECNICO"},
	Members:  {"200 ", "503 interno"},
	CheckIn:  {"200 ", "503 interno"},
	Report:   {"202 ", "503 interno"},
	Till:     {"200 ", "500 ERROR_TECNICO"},
	Push:     {"200 ", "200 sin_cambios", "409 version_obsoleta", "409 maestria_portal", "503 interno"},
	Verdict:  {"200 ", "200 sin_cambios", "409 veredicto_contradictorio", "503 interno"},
	Apply:    {"200 ", "200 sin_cambios", "200 version_anterior", "409 contencion", "503 interno"},
	Note:     {"202 ", "503 interno"},
	Poll:     {"200 ", "503 interno"},
	Status:   {"200 ", "503 interno"},
	Read:     {"200 ", "409 contencion", "409 AGENDA_OCUPADA", "503 interno", "500 ERROR_TECNICO"},
	Bad:      {"409 contencion", "503 interno"},

	ReadEvents: apiRead, ReadStock: apiRead, ReadBookings: apiRead, ReadPoints: apiRead,
}

var apiRead = []string{"200 ", "409 AGENDA_OCUPADA", "429 LIMITE_USO", "500 ERROR_TECNICO"}

// replies: a fault never looks like bad data, and bad data gets its own refusal.
func (c *checker) replies() {
	for _, call := range c.Calls {
		if call.Status != 0 && !slices.Contains(answers[call.Kind], fmt.Sprint(call.Status, " ", call.Code)) && !c.deserved(call) {
			c.failf(Reply, call.Subject, "at %.3f s, %s", call.End.Seconds(), call)
		}
	}
}

func (c *checker) deserved(call Call) bool {
	record := c.desk[call.Subject]
	switch {
	case call.Status == 500: // which senders retry too
		return call.Code == "interno" && slices.ContainsFunc(c.Denials, func(d Denial) bool { return d.Start <= call.End && call.Start <= d.End })
	case call.Status == 401:
		return slices.ContainsFunc(c.Spells, func(s Spell) bool { return s.Start <= call.End && call.Start <= s.End })
	case call.Kind == Book:
		return call.Status == 400 && call.Code == "SOLICITUD_NO_PERMITIDA" && c.underARule(call.Subject)
	case call.Kind == Verdict:
		return call.Status == 422 && call.Code == "replicacion_desconocida" && c.touchedByRestore(call.Subject)
	case call.Kind == Push && c.Agent: // the portal holds it until the members or the rates come
		return call.Status == 422 && (call.Code == "membresia_no_localizada" || call.Code == "catalogo_desconocido")
	case call.Kind == Refund:
		return call.Status == 409 && call.Code == call.Want
	case call.Kind == Push:
		return call.Status == 422 && call.Code == record.Refusal && call.Start < record.MendedAt
	}
	return call.Kind == Bad && call.Status == 422 && call.Code == call.Want
}

// ReadyGrace is the longest that a service may take to see that it cannot write. It tries every 5 s and
// must fail for 5 s, and another fault may hold up one try for its 8 s, or freeze the process.
const ReadyGrace = 25 * time.Second

// Denial is a time in which the database refused every write of one process.
type Denial struct {
	Process string
	// Start and End bound the time in which it may have been refused, and from From it certainly was.
	Start, From, End time.Duration
	LastReady        time.Duration // when the last /readyz that said 200 was asked, while it certainly was
}

// readiness: a service that cannot write does not stay ready.
func (c *checker) readiness() {
	for _, denial := range c.Denials {
		if late := denial.LastReady - denial.From; late > ReadyGrace {
			c.failf(Ready, denial.Process, "it could not write from %.3f s, and was ready %.1f s later", denial.From.Seconds(), late.Seconds())
		}
	}
}

// exits: a process ends only when it is told to, and on SIGTERM with code 0.
func (c *checker) exits() {
	for _, fault := range c.Faults {
		if fault.UnexpectedEnd != "" {
			c.failf(Exit, fault.Target, "at %.3f s, %s", fault.Start.Seconds(), fault.UnexpectedEnd)
		}
	}
}
