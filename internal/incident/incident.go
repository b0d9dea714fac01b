// Package incident is how a service tells the monitor that something needs a person. An event goes into
// the Journal with its cause. A Condition is a query, whose whole result the monitor compares with what is open.
// A Reporter takes what has no transaction behind it.
package incident

import (
	"context"
	"crypto/sha256"
	"fmt"
	"slices"
)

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
	Drift            Code = "E18"
	AgentWaits       Code = "E19"
)

// Undone is the cause of the E13 about a change that a restored front desk took back.
const Undone = "cambio_deshecho"

// Report is one occurrence. Code, Subject and Cause are its signature: repeats count up on one record.
type Report struct {
	Code    Code   `json:"codigo"`
	Cause   string `json:"causa"`
	Subject string `json:"sujeto"`
	// Message tells the staff what happened, in Spanish.
	Message string            `json:"mensaje"`
	Context map[string]string `json:"contexto,omitempty"`
	// Private is a member's own text. It is shown in mail and the console, and never in a log or a chat.
	Private string `json:"privado,omitempty"`
	// Occurrences is how often a condition's cause has come, if its query knows.
	Occurrences int64 `json:"ocurrencias,omitzero"`
}

// Signature stands for code|subject|cause. It is a digest, so no collation can match two that differ,
// and of quoted parts, so a bar inside one cannot either.
func (r Report) Signature() string {
	return fmt.Sprintf("%x", sha256.Sum256(fmt.Appendf(nil, "%+q|%+q|%+q", r.Code, r.Subject, r.Cause)))
}

// Clearance says that a condition is over. It resolves the open incidents that it matches.
type Clearance struct {
	Codes []Code `json:"codigos"`
	// Subject and Cause match any, if empty.
	Subject string `json:"sujeto,omitempty"`
	Cause   string `json:"causa,omitempty"`
	// Silent ends them with no notice.
	Silent bool `json:"callado,omitzero"`
}

// Matches tells whether the clearance resolves an incident with this signature.
func (c Clearance) Matches(code Code, subject, cause string) bool {
	return slices.Contains(c.Codes, code) && (c.Subject == "" || c.Subject == subject) && (c.Cause == "" || c.Cause == cause)
}

// Reporter takes, in order, the reports and clearances that have no transaction. It never fails.
// They join the service's Journal in a moment, and wait in memory only while the database takes nothing.
type Reporter interface {
	Report(Report)
	// Tell is Report for a refusal that its sender will not repeat: it returns once the report is stored.
	// Call it outside any transaction.
	Tell(context.Context, Report)
	Clear(Clearance)
}

// The monitor's internal routes for a Batch and for a Set.
const (
	IntakePath  = "/interno/incidencias"
	ComparePath = "/interno/condiciones"
)

// Event is a report or a clearance.
type Event struct {
	Report *Report    `json:"reporte,omitempty"`
	Clear  *Clearance `json:"cierre,omitempty"`
	// Holds marks a report from a condition, which restates an incident and does not repeat it.
	Holds bool `json:"vigente,omitzero"`
	// Repeats counts further occurrences of the report.
	Repeats int `json:"repeticiones,omitzero"`
	// AgeSeconds is how long the event waited for the monitor. An age needs no two clocks to agree.
	AgeSeconds int64 `json:"antiguedad,omitzero"`
}

// Count gives an incident's count after this report of it.
func (e Event) Count(before int64) int64 {
	if e.Holds {
		return max(1, before, e.Report.Occurrences)
	}
	return before + 1 + int64(e.Repeats)
}

// Batch is what one delivery carries. It counts only if its Number is above the last of its Sender,
// so a retry, which keeps both, counts once.
type Batch struct {
	Sender string  `json:"remitente,omitempty"`
	Number int64   `json:"numero,omitzero"`
	Events []Event `json:"eventos"`
}
