package wire

import "time"

// AgentCheckInEvery is how often the desk agent posts an AgentState to Agente.
const AgentCheckInEvery = 5 * time.Second

// AgentState is what an agent says of itself.
type AgentState struct {
	// Working is false for one that does not have the turn.
	Working bool `json:"enTurno"`
	// Retired says that the club no longer uses an agent.
	Retired bool `json:"retirado,omitzero"`
	// ComparedAt is when it last compared the portal's versions with its own.
	ComparedAt time.Time `json:"comparadoEn,omitzero"`
	// Lag is how many seconds a change may take to be seen.
	Lag float64 `json:"demora,omitzero"`
	// Loaded counts the reservations sent so far, while it has yet to read them all once.
	Loaded *int `json:"cargadas,omitzero"`
	// Troubles each raise E19.
	Troubles []AgentTrouble `json:"problemas,omitzero"`
}

// AgentTrouble is something that stops part of the agent's work.
type AgentTrouble struct {
	Cause string `json:"causa"`
	// Count is how many reservations wait, and Detail the cause's own text, such as a database's error.
	Count  int    `json:"cuantas,omitzero"`
	Detail string `json:"detalle,omitzero"`
}

// The causes of E19.
const (
	MassRemoval   = "bajas_masivas"
	DeskRestored  = "recepcion_restaurada"
	AgentStopped  = "agente_detenido"
	CannotRead    = "lectura"
	CannotSend    = "envio"
	CannotStore   = "altas"
	RatesNotSent  = "tarifas"
	MembersUnsent = "membresias"
)

// Inventory answers Inventario.
type Inventory struct {
	// Highest has the highest value of each column that holds the front desk's own ids and numbers.
	Highest map[string]int64 `json:"maximos"`
	// Stays are those that the query asked for.
	Stays []Stay `json:"reservaciones"`
}

// Stay names a reservation of the portal.
type Stay struct {
	ID        int    `json:"idReservacion"`
	Pointer   int    `json:"idReservacionPrivado,omitzero"`
	Folio     int    `json:"reservacionNo,omitzero"`
	Member    string `json:"membresiaNo"`
	State     string `json:"reservacionEstado"`
	Arrival   string `json:"reservacionFechaLlegada"`
	Departure string `json:"reservacionFechaSalida"`
}

// MostMembers is how many members one request to Membresias may have.
const MostMembers = 1000

// Members is the body of Membresias.
type Members struct {
	Members []Member `json:"membresias"`
}

// Member is a row of the front desk's members. An empty value leaves the portal's as it is.
type Member struct {
	Number string `json:"membresiaNo"`
	Name   string `json:"membresiaNombre"`
	Email  string `json:"membresiaCorreo"`
	State  string `json:"membresiaEstado"`
}
