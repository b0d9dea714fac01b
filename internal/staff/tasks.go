package staff

import (
	"net/http"
	"time"

	"github.com/espejo-replica/espejo/internal/peer"
)

// The routes of what waits for a person.
var (
	// Tasks gives a page of a queue, oldest first.
	Tasks = Route[QueuePage, Page[Task]]{peer.Reservaciones, http.MethodGet, "/interno/consola/pendientes"}
	// OneTask refuses with ErrChanged if the task no longer waits.
	OneTask = Route[TaskRef, Task]{peer.Reservaciones, http.MethodGet, "/interno/consola/pendiente"}
	// Attend takes one of a task's actions, and says what came of it.
	Attend = Route[Order, Label]{peer.Reservaciones, http.MethodPost, "/interno/consola/atender"}
)

// Queue is a kind of thing that waits for a person.
type Queue string

// The queues, as addresses spell them.
const (
	Requests    Queue = "solicitudes"
	Payments    Queue = "pagos"
	Marks       Queue = "marcas"
	OtherMember Queue = "otro-socio"
	Held        Queue = "retenidas"
	Edited      Queue = "editadas"
	// Accounts has a task for every booking of the API, and lists none.
	Accounts Queue = "cuentas"
)

// QueuePage asks for part of a queue.
type QueuePage struct {
	Queue Queue `json:"cola"`
	Paging
}

// TaskRef names a task. ID is what the matching command takes.
type TaskRef struct {
	Queue Queue `json:"cola"`
	ID    int   `json:"id"`
	// Amount is what a person typed for an action that takes one.
	Amount string `json:"importe,omitzero"`
}

// Task is something that waits for a person.
type Task struct {
	TaskRef
	Of      Identity  `json:"reservacion"`
	Stay    string    `json:"estancia,omitzero"`
	Title   string    `json:"titulo"`
	Facts   []Fact    `json:"datos,omitzero"`
	Details []string  `json:"detalles"`
	Since   time.Time `json:"desde,omitzero"`
	Actions []Action  `json:"acciones"`
	// Stamp changes with all that a decision may rest on.
	Stamp string `json:"sello"`
}

// Action is one answer to a task.
type Action struct {
	Name  string `json:"nombre"`
	Label string `json:"rotulo"`
	// Effects say what will happen. If there are any, the person is asked first.
	Effects []string `json:"efectos"`
	// Facts are the figures before and after it.
	Facts []Fact `json:"cifras,omitzero"`
	// Amount and Reason label what the action requires, if it does.
	Amount string `json:"importe,omitzero"`
	Reason string `json:"motivo,omitzero"`
}

// Order is a person's decision about a task, as they saw it.
type Order struct {
	TaskRef
	Action string `json:"accion"`
	Stamp  string `json:"sello"`
	Reason string `json:"motivo,omitzero"`
	By     string `json:"quien"`
}
