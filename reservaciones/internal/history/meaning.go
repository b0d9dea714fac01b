package history

import (
	"strconv"
	"strings"

	"github.com/espejo-replica/espejo/internal/database"
)

// This file is the only one that knows how an entry's meaning is spelt in its stored actor and motivo.

// Act is what an operator did in an Operated entry.
type Act string

// The acts. Each is stored as the command that does it, but for Settlement, whose entry has the person's own reason.
const (
	HeldRetry     Act = "held retry"
	HeldDiscard   Act = "held discard"
	OutboxRetry   Act = "outbox retry"
	OutboxDiscard Act = "outbox discard"
	Move          Act = "reservations move"
	Link          Act = "reservations link"
	Unlink        Act = "reservations unlink"
	Handover      Act = "reservations handover"
	Rewind        Act = "reservations rewind"
	CancelTwin    Act = "reservations link --replace: gemela de la "
	Settlement    Act = "payments"
)

// Operation begins the entry of an act.
func Operation(by Actor, act Act, numbers Numbers, changes Changes) Entry {
	return Entry{Kind: Operated, Actor: by, Reason: string(act), Numbers: numbers, Changes: changes}
}

// TwinOf is the act that cancels a copy of the reservation with a portal id.
func TwinOf(original int) Act { return CancelTwin + Act(strconv.Itoa(original)) }

// Act gives what an operator did and, for CancelTwin, the portal id of the original. It is empty for other entries.
func (r Record) Act() (act Act, original int) {
	if r.Kind != Operated {
		return "", 0
	}
	for _, change := range r.Changes { // a person's reason may read like a command
		if strings.HasPrefix(change.Field, "pago") || change.Field == "progreso.pago" {
			return Settlement, 0
		}
	}
	if digits, twin := strings.CutPrefix(r.reason(), string(CancelTwin)); twin {
		original, _ = strconv.Atoi(digits)
		return CancelTwin, original
	}
	return Act(r.reason()), 0
}

// Answer is the front desk's verdict, with its own words if it gave any.
type Answer struct{ Word, Message string }

// The words of a verdict that is no error.
const (
	Accepted = "OK"
	NoRooms  = "SIN_CUPO"
)

// Reason is the answer as an entry keeps it.
func (a Answer) Reason() string {
	if a.Message == "" {
		return a.Word
	}
	return a.Word + ": " + a.Message
}

// Answer gives what a Verdict entry recorded.
func (r Record) Answer() (a Answer) {
	a.Word, a.Message, _ = strings.Cut(r.reason(), ": ")
	return a
}

func (r Record) reason() string {
	if r.Reason == nil {
		return ""
	}
	return *r.Reason
}

// Role is the kind of an Actor.
type Role int

// The roles.
const (
	ByFrontDesk Role = iota
	ByEspejo
	ByOperator
	ByIntegration
)

// Role also gives the name of an integration, or of an operator if that is known.
func (a Actor) Role() (role Role, name string) {
	name, named := strings.CutPrefix(string(a), "operador:")
	switch {
	case a == FrontDesk:
		return ByFrontDesk, ""
	case a == Espejo:
		return ByEspejo, ""
	case a == Operator(""):
		return ByOperator, ""
	case named:
		return ByOperator, name
	}
	return ByIntegration, strings.TrimPrefix(name, "integracion:") // format 2 could have only the id
}

// Discarded gives those of some reservations that a person at the club gave up on.
func Discarded(tx *database.Tx, ids []int) ([]int, error) {
	if len(ids) == 0 {
		return nil, nil
	}
	return database.Ints(tx, "SELECT h.idReservacion FROM espejo_historial h WHERE h.idReservacion IN "+database.List(ids)+
		" AND (h.tipo = ? AND h.motivo = ? OR h.tipo = ? AND (h.actor = ? OR h.actor LIKE 'operador:%')) AND NOT "+Later("h.idReservacion", "h.id", "later.alta = 1"),
		string(Operated), string(OutboxDiscard), string(Cancelled), string(Operator("")))
}
