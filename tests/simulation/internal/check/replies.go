package check

import (
	"fmt"
	"slices"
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
	Pay:     {"200 ", "409 ESTADO_CAMBIO", "409 PAGO_NO_VERIFICADO", "409 AGENDA_OCUPADA", "409 COMPRA_GUARDADA_REVISAR", "500 ERROR_TECNICO"},
	Till:    {"200 ", "500 ERROR_TECNICO"},
	Push:    {"200 ", "200 sin_cambios", "409 version_obsoleta", "409 maestria_portal", "503 interno"},
	Verdict: {"200 ", "200 sin_cambios", "409 veredicto_contradictorio", "503 interno"},
	Apply:   {"200 ", "200 sin_cambios", "200 version_anterior", "409 contencion", "503 interno"},
	Note:    {"202 ", "503 interno"},
	Poll:    {"200 ", "503 interno"},
	Status:  {"200 ", "503 interno"},
	Read:    {"200 ", "409 contencion", "409 AGENDA_OCUPADA", "503 interno", "500 ERROR_TECNICO"},
	Bad:     {"409 contencion", "503 interno"},
}

// replies: a fault never looks like bad data, and bad data gets its own refusal.
func (c *checker) replies() {
	for _, call := range c.Calls {
		deserved := call.Kind == Bad && call.Status == 422 && call.Code == call.Want
		if call.Status != 0 && !deserved && !slices.Contains(answers[call.Kind], fmt.Sprint(call.Status, " ", call.Code)) {
			c.failf(Reply, call.Subject, "at %.3f s, %s", call.End.Seconds(), call)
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
