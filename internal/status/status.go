// Package status is what each service tells the monitor about itself.
package status

import (
	"time"

	"github.com/espejo-replica/espejo/internal/database"
)

// Path is the signed, read-only route that answers a Service. The gateway never forwards it.
const Path = "/interno/estado"

// Patience is how long a mark may wait (E8), and the front desk go without polling (E9).
const Patience = 10 * time.Minute

// Service is one service's state.
type Service struct {
	Name    string `json:"servicio"`
	Version string `json:"version"`
	Ready   bool   `json:"listo"`
	// Problem says why the service is not ready, and Trouble is its kind if it is the database's.
	Trouble        database.Trouble `json:"falla,omitempty"`
	Problem        string           `json:"problema,omitempty"`
	DroppedReports int64            `json:"reportesPerdidos"`
	Outbox         *Outbox          `json:"salida,omitempty"`
	Catalogue      *Catalogue       `json:"catalogo,omitempty"`
	// Off names the switches that are not true, of the channels that the service has a part in.
	Off []string `json:"apagados,omitzero"`
}

// Outbox is the state of the marks that wait for the front desk.
type Outbox struct {
	// Depth counts the open marks, Pendiente and Procesando.
	Depth         int   `json:"profundidad"`
	OldestMark    int   `json:"marcaMasAntigua,omitzero"`
	OldestSeconds int64 `json:"antiguedadSegundos"`
	// Stuck counts the marks in Error, which wait for an operator.
	Stuck    int       `json:"enError"`
	LastPoll time.Time `json:"ultimoSondeo,omitzero"`
}

// Catalogue is the state of the seal.
type Catalogue struct {
	Hash      string    `json:"hash,omitempty"`
	AppliedAt time.Time `json:"aplicadoEn,omitzero"`
	Drifted   bool      `json:"deriva"`
}
