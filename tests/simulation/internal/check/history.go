package check

import (
	"cmp"
	"fmt"
	"math"
	"net/http"
	"strings"
	"time"
)

// Never is the time of what did not happen. Every other time is counted from the start of the run.
const Never = time.Duration(math.MaxInt64)

// History is all that happened outside Espejo.
//
// A subject such as "web-12" or "till-40" ties it together. A reservation carries its subject in its notes.
type History struct {
	Calls      []Call
	HandOuts   []HandOut
	Faults     []Fault
	Orders     []Order
	TillSales  []TillSale
	Desk       []DeskRecord
	Catalogues []Catalogue // as the desk published them, oldest first
	Mails      []string    // subject and body
	Lease      time.Duration
	Began      time.Time
	Deadlines  map[string]time.Duration // by subject: from when a hold may expire
	Readers    []Reader
	Denials    []Denial
	Vacancies  []Vacancy
	Listings   []Listing
	Statements []Statement
	Spendings  []Spending
	Rules      []SalesRule
	Accounts   map[int64]Account // by reservation

	// Agent says that the desk is the real agent's. It has no Desk, but these three.
	Agent    bool
	DeskRows []Row  // at the end
	Restores []Span // of the portal, each from its backup
	Spells   []Spell
}

// Kind is the purpose of a call.
type Kind string

const (
	Book         Kind = "book"
	SQLSale      Kind = "sql sale" // its Status is 200 once committed, 409 without rooms, and otherwise 0
	Cancel       Kind = "cancel"
	Pay          Kind = "pay"
	Till         Kind = "till"
	Refund       Kind = "refund" // of a till sale
	Spend        Kind = "spend"
	GiveBack     Kind = "give back" // a booking's payment
	Request      Kind = "request"   // a member's, to reception
	Push         Kind = "push"
	Verdict      Kind = "verdict"
	Apply        Kind = "apply"
	Note         Kind = "note" // an incident that the desk reports
	Members      Kind = "members"
	Report       Kind = "report" // an incident that the agent reports
	CheckIn      Kind = "check in"
	Poll         Kind = "poll"
	Status       Kind = "status" // the catalogue's estado
	Read         Kind = "read"
	Bad          Kind = "bad" // wrong on purpose
	ReadEvents   Kind = "read events"
	ReadStock    Kind = "read stock" // calendario and disponibilidad
	ReadBookings Kind = "read bookings"
	ReadPoints   Kind = "read points"
)

// Writes reports whether the calls of a kind are meant to change something. A poll only leases.
func (k Kind) Writes() bool {
	return k != Poll && k != Status && k != CheckIn && !strings.HasPrefix(string(k), string(Read))
}

// CatalogueSubject is the subject of the catalogue channel's calls.
const CatalogueSubject = "catalogo"

// Call is one request as it crossed the wire, whether or not its sender saw the reply.
type Call struct {
	Kind       Kind
	Subject    string
	Copy       int // which gateway, and so which copy of each channel
	Start, End time.Duration

	// From the request.
	PrivateID, Version, Mark int64
	Outcome                  string // of a verdict
	Hash                     string // of a catalogue; for Status, the sealed one
	Want                     string // the Code that a Bad call deserves, or the state that a Pay does if that is known
	Reference, Of            string // of a payment or a refund, and of the payment that it refunds
	Paid                     Cents
	State                    string // of a snapshot, as is Total
	Total                    Cents

	// From the reply.
	Status    int    // 0: none came
	Code      string // motivo, or error.codigo
	NotSaved  bool   // it says NO_GUARDADO
	ID        int64  // the reservation, or the till's tx
	Amount    Cents
	Duplicate bool
	LiveHash  string
}

// OK reports whether the call was acknowledged.
func (c Call) OK() bool { return c.Status == http.StatusOK || c.Status == http.StatusAccepted }

func (c Call) saidStored() bool {
	return c.OK() || c.Code == "COMPRA_GUARDADA_REVISAR" ||
		c.Kind == Pay && (c.Code == "PAGO_NO_VERIFICADO" || c.Code == "ESTADO_CAMBIO" || c.Code == "OPERACION_NO_PERMITIDA")
}

func (c Call) mayHaveWritten() bool {
	return c.saidStored() || !c.NotSaved && (c.Status == 0 || c.Status >= http.StatusInternalServerError)
}

func (c Call) String() string {
	var text strings.Builder
	fmt.Fprintf(&text, "%s %s", c.Kind, c.Subject)
	if c.Version > 0 {
		fmt.Fprintf(&text, " version %d", c.Version)
	}
	if c.Reference != "" {
		fmt.Fprintf(&text, " %s of %s, to be %s", c.Reference, c.Paid, cmp.Or(c.Want, "recorded"))
	}
	if c.Outcome+c.Hash != "" {
		fmt.Fprintf(&text, " %.8s", c.Outcome+c.Hash)
	}
	if fmt.Fprintf(&text, " via copy %d: ", c.Copy+1); c.Status == 0 {
		return text.String() + "no reply"
	}
	fmt.Fprint(&text, strings.TrimSpace(fmt.Sprint(c.Status, " ", c.Code)))
	if c.ID > 0 {
		fmt.Fprintf(&text, ", id %d", c.ID)
	}
	if c.Duplicate {
		fmt.Fprint(&text, ", duplicate")
	}
	return text.String()
}

// HandOut is a mark in the reply to a poll.
type HandOut struct {
	Subject    string
	Copy       int
	Mark       int64
	Attempt    int
	Total      Cents
	Paid       bool          // the item tells of money
	Start, End time.Duration // of the poll
}

// Fault is one injected fault, from its start until it was mended.
type Fault struct {
	Kind, Target string
	Start, End   time.Duration

	Killed         string // the process, such as "reservaciones-1", that got SIGKILL
	Terminated     string // or SIGTERM
	HindersMonitor bool   // incidents may not get through meanwhile
	UnexpectedEnd  string // how the process ended, if not as it should
}

// Order is what a member asked for, through the API or the PHP portal.
type Order struct {
	Subject            string
	Kind               Kind // Book or SQLSale
	Member, Rate       string
	Arrival, Departure string
	Lines              []Line
	Hold               bool
	Deposit            Cents
}

// Line is one room of an Order. Package and Extra are 0 for none.
type Line struct{ RoomType, Quantity, Adults, Package, Extra int }

// TillSale is what a till rang up.
type TillSale struct {
	Subject string
	Member  string
	Amount  Cents
	Refund  Cents // asked for afterwards, under the same subject; it may be more than Amount
}

// Spending is what a till asked to take from a member's points.
type Spending struct {
	Subject, Member string
	Points          int64
}

// DeskRecord is what the front desk knows of one reservation.
type DeskRecord struct {
	Subject   string
	PrivateID int64 // 0 for a booking that it did not accept

	// For a booking from the portal.
	PortalID  int64
	Received  Reservation
	Outcome   string
	DecidedAt time.Duration

	// For one that names a member or a room type before the portal has it.
	Refusal  string // the motivo that it deserves meanwhile
	MendedAt time.Duration

	// Versions are indexed by number. Version 0 is a booking as accepted, and is never pushed.
	Versions []Version
}

// Version is a reservation as the desk had it from At until its next Version.
type Version struct {
	Reservation
	Hash string
	At   time.Duration
}

// The states of a payment.
const (
	Confirmed = "CONFIRMADO"
	InReview  = "EN_REVISION"
	Unapplied = "NO_APLICADO"
	Uncertain = "INCIERTO"
)

// The outcomes of a verdict.
const (
	Accepted = "OK"
	NoRooms  = "SIN_CUPO"
	Failed   = "ERROR"
)
