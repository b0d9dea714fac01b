// Package incident is how a service tells the monitor that something needs a person.
package incident

import "slices"

// Code is the kind of an incident, as mails and the manual name it.
type Code string

// The codes that Espejo raises. The front desk may report others.
const (
	UnknownMember    Code = "R4"
	UnknownCatalogue Code = "R9"
	CatalogueChannel Code = "R18"
	Malformed        Code = "E1"
	OtherMember      Code = "E2"
	FifthAttempt     Code = "E3"
	NoRooms          Code = "E4"
	ErrorVerdict     Code = "E5"
	Contradiction    Code = "E6"
	NeedsPerson      Code = "E7"
	MarkWaiting      Code = "E8"
	NoPoll           Code = "E9"
	NotReady         Code = "E10"
	Unexpected       Code = "E11"
	BadSignature     Code = "E12"
	VersionsWentBack Code = "E13"
	PortalWentBack   Code = "E14"
	DatabaseRefused  Code = "E15"
	MemberRequest    Code = "E16"
	LatePayment      Code = "E17"
)

// Report is one occurrence. Code, Subject and Cause are its signature: repeats count up on one record.
type Report struct {
	Code    Code   `json:"codigo"`
	Cause   string `json:"causa"`
	Subject string `json:"sujeto"`
	// Message tells the staff what happened, in Spanish.
	Message string            `json:"mensaje"`
	Context map[string]string `json:"contexto,omitempty"`
}

// Held is in the Context of a refusal whose snapshot is kept. An older reservaciones keeps none.
const Held = "retenida"

// Clearance says that a condition is over. It resolves the open incidents that it matches.
type Clearance struct {
	Codes []Code `json:"codigos"`
	// Subject and Cause match any, if empty.
	Subject string `json:"sujeto,omitempty"`
	Cause   string `json:"causa,omitempty"`
}

// Matches tells whether the clearance resolves an incident with this signature.
func (c Clearance) Matches(code Code, subject, cause string) bool {
	return slices.Contains(c.Codes, code) && (c.Subject == "" || c.Subject == subject) && (c.Cause == "" || c.Cause == cause)
}

// Reporter takes reports and clearances, in order. It never blocks and never fails.
type Reporter interface {
	Report(Report)
	Clear(Clearance)
}

// IntakePath is the monitor's internal route for a Batch.
const IntakePath = "/interno/incidencias"

// Event is a report or a clearance.
type Event struct {
	Report *Report    `json:"reporte,omitempty"`
	Clear  *Clearance `json:"cierre,omitempty"`
	// Repeats counts further occurrences of the report.
	Repeats int `json:"repeticiones,omitzero"`
	// AgeSeconds is how long the event waited for the monitor. An age needs no two clocks to agree.
	AgeSeconds int64 `json:"antiguedad,omitzero"`
}

// Batch is what one delivery carries. A retry keeps its Sender and Number, so that it counts once.
type Batch struct {
	Sender string  `json:"remitente,omitempty"`
	Number int64   `json:"numero,omitzero"`
	Events []Event `json:"eventos"`
}
