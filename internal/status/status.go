// Package status is what each service tells the monitor about itself.
package status

import (
	"time"

	"github.com/espejo-replica/espejo/internal/database"
)

// Path is the signed, read-only route that answers a Service. The gateway never forwards it.
const Path = "/interno/estado"

// CheckInPath is the monitor's route to which each copy of a service posts a CheckIn, once a CheckInInterval.
const (
	CheckInPath     = "/interno/presencia"
	CheckInInterval = 5 * time.Second
)

// CheckIn is one copy's state.
type CheckIn struct {
	// Copy is random, and lasts as long as the process.
	Copy    string  `json:"copia"`
	Service Service `json:"estado"`
}

// The kinds of Fault.
const (
	RouteFails = "ruta"
	StateFile  = "archivo_de_estado"
	SweepFails = "comparacion"
)

// Fault is something wrong with one copy of a service that is ready all the same.
type Fault struct {
	// Cause is a kind, and may go on with a colon and a detail.
	Cause string `json:"causa"`
	// Message is for the staff, in Spanish.
	Message string `json:"mensaje"`
}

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
	Mirror         *Mirror          `json:"comparacion,omitempty"`
	Agent          *Agent           `json:"agente,omitempty"`
	Faults         []Fault          `json:"fallas,omitzero"`
	// ChecksIn is false in a release that does not.
	ChecksIn bool `json:"sePresenta,omitzero"`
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

// Mirror says whether the reservations are as the front desk sent them.
type Mirror struct {
	// ComparedAt is zero until the copy's first sweep has ended.
	ComparedAt time.Time `json:"comparadoEn,omitzero"`
	Drifted    int       `json:"derivas"`
}

// Agent is the desk agent, as its last check-in left it.
type Agent struct {
	SilentSeconds int       `json:"silencio"`
	ComparedAt    time.Time `json:"comparadoEn,omitzero"`
	// Lag and Loaded are as in wire.AgentState.
	Lag    float64 `json:"demora,omitzero"`
	Loaded *int    `json:"cargadas,omitzero"`
	// Faults are what it waits for.
	Faults []Fault `json:"fallas,omitzero"`
}

// Catalogue is the state of the seal.
type Catalogue struct {
	Hash      string    `json:"hash,omitempty"`
	AppliedAt time.Time `json:"aplicadoEn,omitzero"`
	Drifted   bool      `json:"deriva"`
}

// OfStateFile is the fault of a state file that cannot be written, or none if err is nil.
func OfStateFile(err error) []Fault {
	if err == nil {
		return nil
	}
	return []Fault{{StateFile, "No se puede escribir el archivo de estado, que protege de una restauración de la base de datos. Revise STATE_DIRECTORY: " + err.Error()}}
}
