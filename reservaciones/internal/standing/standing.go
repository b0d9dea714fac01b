// Package standing decides where a reservation stands, and what may be done to it. It does no I/O.
package standing

// The portal's words for the states of a reservation, of its mark, and for its master.
const (
	StatePending   = "Pendiente"
	StateReserved  = "Reservado"
	StateCancelled = "Cancelado"
	StateRejected  = "Rechazado"

	MarkPending = "Pendiente"
	MarkLeased  = "Procesando"
	MarkFailed  = "Error"

	MasterDesk = "Privado"
)

// Facts are what is stored of a reservation. Without its mark and its sale they still tell whether it has Ended.
type Facts struct {
	// State is empty if the reservation does not exist.
	State, Master string
	// Mark is the state of its mark, if it has one, and Attempts the times that the mark was handed out.
	Mark     string
	Attempts int
	// Unoffered says that it was sold through the API as a hold, and has never had a mark.
	Unoffered bool
}

// Stage is where a reservation stands.
type Stage string

// The stages.
const (
	Held        Stage = "held"          // it keeps its rooms until it is paid
	Waiting     Stage = "waiting"       // the desk has yet to collect it
	WithDesk    Stage = "with the desk" // the desk collected it, and owes a verdict
	Stopped     Stage = "stopped"       // its mark is in Error
	Unsent      Stage = "unsent"        // it is pending, and nothing takes it to the desk
	Accepted    Stage = "accepted"      // it is reserved, and the portal is still its master
	DeskPending Stage = "pending at the desk"
	Confirmed   Stage = "confirmed" // it is reserved, and the desk is its master
	Cancelled   Stage = "cancelled"
	Rejected    Stage = "rejected"
	Gone        Stage = "gone"
)

// Of gives the stage of a reservation.
func Of(f Facts) Stage {
	switch {
	case f.State == "":
		return Gone
	case f.State == StateCancelled:
		return Cancelled
	case f.State == StateRejected:
		return Rejected
	case f.State == StateReserved && f.Master == MasterDesk:
		return Confirmed
	case f.State == StateReserved:
		return Accepted
	case f.Master == MasterDesk:
		return DeskPending
	case f.Unoffered:
		return Held
	case f.Mark == MarkFailed:
		return Stopped
	case f.Mark == MarkPending && f.Attempts == 0:
		return Waiting
	case f.Mark == MarkPending, f.Mark == MarkLeased:
		return WithDesk
	}
	return Unsent
}

// Action is something that Espejo does to a reservation. What the desk sends of one that it masters is not judged here.
type Action string

// The actions.
const (
	Pay     Action = "pay"     // the member pays
	Ask     Action = "ask"     // the member asks reception for a change
	Cancel  Action = "cancel"  // the member cancels
	Offer   Action = "offer"   // a hold is covered, and goes to the desk
	Expire  Action = "expire"  // a hold's time is up
	Reject  Action = "reject"  // the desk has no room
	Retry   Action = "retry"   // an operator queues a mark in Error again
	Discard Action = "discard" // an operator gives up on a mark, or releases a hold
	Replace Action = "replace" // an operator cancels a twin
)

// same stands for the stage that an action began in.
const same Stage = ""

// transitions has every action that each stage allows, and where it leads. docs/member-api.md draws it.
var transitions = map[Stage]map[Action]Stage{
	Held:        {Pay: same, Ask: same, Cancel: Cancelled, Offer: Waiting, Expire: Cancelled, Discard: Cancelled},
	Waiting:     {Pay: same, Ask: same, Cancel: Cancelled, Reject: Rejected, Discard: Cancelled},
	WithDesk:    {Pay: same, Ask: same, Reject: Rejected, Discard: Cancelled},
	Stopped:     {Pay: same, Ask: same, Cancel: Cancelled, Retry: Waiting, Discard: Cancelled},
	Unsent:      {Pay: same, Ask: same, Replace: Cancelled},
	Accepted:    {Pay: same, Ask: same, Reject: Rejected, Retry: same, Discard: Cancelled, Replace: Cancelled},
	DeskPending: {Pay: same, Ask: same, Retry: same, Discard: same, Replace: Cancelled},
	Confirmed:   {Pay: same, Ask: same, Retry: same, Discard: same, Replace: Cancelled},
	Cancelled:   {Reject: Rejected, Discard: same, Replace: same},
	Rejected:    {Reject: same, Discard: same, Replace: Cancelled},
	Gone:        {Discard: same},
}

// Allows tells whether the action may be taken.
func (s Stage) Allows(action Action) bool {
	_, allowed := transitions[s][action]
	return allowed
}

// After gives the stage that an action leads to. One that is not allowed changes nothing.
func (s Stage) After(action Action) Stage {
	if next := transitions[s][action]; next != same {
		return next
	}
	return s
}

// Ended tells whether the reservation holds no rooms.
func (s Stage) Ended() bool { return s == Cancelled || s == Rejected || s == Gone }

// Reserved tells whether the desk has accepted the reservation.
func (s Stage) Reserved() bool { return s == Accepted || s == Confirmed }

// UnknownToDesk tells whether the desk will get the reservation as it is now, if it gets it at all.
func (s Stage) UnknownToDesk() bool { return s == Held || s == Waiting }
