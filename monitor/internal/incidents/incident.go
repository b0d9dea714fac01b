// Package incidents keeps the record of what needs a person, and knows which notices are owed.
package incidents

import (
	"maps"
	"time"

	"github.com/espejo-replica/espejo/internal/incident"
)

// State is how an incident stands.
type State string

const (
	Open         State = "abierta"
	Acknowledged State = "reconocida"
	Silenced     State = "silenciada"
	Resolved     State = "resuelta"
)

// Notice is a reason to tell people of an incident.
type Notice string

const (
	Opening    Notice = "nueva"
	Reminder   Notice = "recordatorio"
	Resolution Notice = "resuelta"
)

// Incident is every occurrence of one signature, until it is resolved. Its message and context are the latest.
type Incident struct {
	ID int64 `json:"id"`
	incident.Report
	Times         int64     `json:"veces"`
	State         State     `json:"estado"`
	OpenedAt      time.Time `json:"abiertaEn"`
	LastAt        time.Time `json:"ultimaEn"`
	ToldAt        time.Time `json:"avisadaEn,omitzero"`
	SilencedUntil time.Time `json:"silenciadaHasta,omitzero"`
	ResolvedAt    time.Time `json:"resueltaEn,omitzero"`
}

// row is an incident as stored. Times are Unix milliseconds, and 0 is never.
type row struct {
	ID             int64             `gorm:"column:id"`
	Signature      *string           `gorm:"column:firma"`
	Code           incident.Code     `gorm:"column:codigo"`
	Subject        string            `gorm:"column:sujeto"`
	Cause          string            `gorm:"column:causa"`
	Message        string            `gorm:"column:mensaje"`
	Context        map[string]string `gorm:"column:contexto;serializer:json;not null"`
	Times          int64             `gorm:"column:veces"`
	OpenedAt       int64             `gorm:"column:abiertaEn"`
	LastAt         int64             `gorm:"column:ultimaEn"`
	AcknowledgedAt int64             `gorm:"column:reconocidaEn"`
	SilencedUntil  int64             `gorm:"column:silenciadaHasta"`
	ResolvedAt     int64             `gorm:"column:resueltaEn"`
	Owed           Notice            `gorm:"column:aviso"`
	OwedFrom       int64             `gorm:"column:avisarEn"`
	ToldAt         int64             `gorm:"column:avisadaEn"`
}

func (row) TableName() string { return "espejo_incidencias" }

// stateSQL is an incident's State at the time given as its argument.
const stateSQL = `CASE WHEN resueltaEn > 0 THEN 'resuelta' WHEN silenciadaHasta > ? THEN 'silenciada'
	WHEN reconocidaEn > 0 THEN 'reconocida' ELSE 'abierta' END`

// privateItem is where a row's context keeps a member's text.
const privateItem = "textoDelSocio"

func (r *row) report() incident.Report {
	report := incident.Report{Code: r.Code, Subject: r.Subject, Cause: r.Cause, Message: r.Message, Context: r.Context}
	if report.Private = r.Context[privateItem]; report.Private != "" {
		report.Context = maps.Clone(r.Context)
		delete(report.Context, privateItem)
	}
	return report
}

func (r *row) describe(report *incident.Report) {
	r.Message, r.Context = report.Message, report.Context
	if report.Private != "" {
		r.Context = map[string]string{privateItem: report.Private}
		maps.Copy(r.Context, report.Context)
	}
}

func (r *row) incident(now time.Time) Incident {
	at := func(millis int64) time.Time {
		if millis == 0 {
			return time.Time{}
		}
		return time.UnixMilli(millis).In(now.Location())
	}
	found := Incident{
		ID: r.ID, Times: r.Times, State: Open,
		Report:   r.report(),
		OpenedAt: at(r.OpenedAt), LastAt: at(r.LastAt), ToldAt: at(r.ToldAt), ResolvedAt: at(r.ResolvedAt),
	}
	switch {
	case r.ResolvedAt > 0:
		found.State = Resolved
	case r.SilencedUntil > now.UnixMilli():
		found.State, found.SilencedUntil = Silenced, at(r.SilencedUntil)
	case r.AcknowledgedAt > 0:
		found.State = Acknowledged
	}
	return found
}
