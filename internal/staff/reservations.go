package staff

import (
	"fmt"
	"net/http"
	"time"

	"github.com/espejo-replica/espejo/internal/peer"
)

// The routes that find reservations.
var (
	Search = Route[Query, Results]{peer.Reservaciones, http.MethodGet, "/interno/consola/buscar"}
	// Open gives every reservation that has a number. Only a folio can name several.
	Open = Route[Ref, []File]{peer.Reservaciones, http.MethodGet, "/interno/consola/reservacion"}
	// Identify answers up to MostRefs in their order, and leaves an unknown one zero. It takes no folio.
	Identify = Route[[]Ref, []Identity]{peer.Reservaciones, http.MethodGet, "/interno/consola/identificar"}
)

// MostRefs keeps the address of a call to Identify within what a proxy takes.
const MostRefs = 100

// Numbering is one of the four ways to name a reservation.
type Numbering string

// The numberings, as addresses spell them.
const (
	ByFolio   Numbering = "folio"
	ByPrivate Numbering = "privado"
	ByPortal  Numbering = "portal"
	ByMark    Numbering = "marca"
)

// Ref names a reservation.
type Ref struct {
	By     Numbering `json:"por"`
	Number int       `json:"n"`
}

// Path is the address of the reservation's page in the console.
func (r Ref) Path() string { return fmt.Sprintf("/reservaciones/%s/%d", r.By, r.Number) }

// Identity is how the staff know a reservation. All but Ref may be empty.
type Identity struct {
	Ref    Ref    `json:"ref"`
	Folio  int64  `json:"folio,omitzero"`
	Member string `json:"membresiaNo,omitzero"`
	Name   string `json:"nombre,omitzero"`
}

// Title names the reservation by the best number that it has.
func (i Identity) Title() string {
	switch {
	case i.Folio != 0:
		return fmt.Sprint("Folio ", i.Folio)
	case i.Ref.By == ByPrivate:
		return fmt.Sprint("Id de recepción ", i.Ref.Number)
	}
	return fmt.Sprint("Id del portal ", i.Ref.Number)
}

// Owner names the member.
func (i Identity) Owner() string {
	switch {
	case i.Member == "":
		return "Socio desconocido"
	case i.Name == "":
		return "Socio " + i.Member
	}
	return i.Name + " · socio " + i.Member
}

// Query is what a person typed, or else a Member's number, or else the Event of some days. With none, it asks for the latest news.
type Query struct {
	Text   string `json:"texto,omitzero"`
	Member string `json:"socio,omitzero"`
	// Event is a tipo of the history, or what became of the marks added then: ofrecida, confirmada or rechazada.
	// abierta, which takes no days, is every open mark.
	Event string `json:"suceso,omitzero"`
	// From and To are dates, both included.
	From string `json:"desde,omitzero"`
	To   string `json:"hasta,omitzero"`
	Paging
}

// Results are the reservations that a Query found.
type Results struct {
	Page[Line]
	// Heading says how the query was understood, and Note what the list leaves out.
	Heading string `json:"titulo"`
	Note    string `json:"nota,omitzero"`
	// Exact is set if a number named one reservation and can name no other.
	Exact bool `json:"exacta,omitzero"`
	// OldFolio is a number that was not looked for among the oldest folios, which no index leads to.
	OldFolio int `json:"folioAntiguo,omitzero"`
}

// Line is a reservation in a list.
type Line struct {
	Identity
	State  Label  `json:"estado"`
	Stay   string `json:"estancia,omitzero"`
	Amount string `json:"importe,omitzero"`
	// Why says what put it in the list.
	Why string `json:"porque,omitzero"`
}

// File is all that is known of a reservation.
type File struct {
	Line
	// Standing says where it stands, and Reasons why.
	Standing Label    `json:"situacion"`
	Reasons  []string `json:"razones"`
	// Advice is what to tell the member, if the booking is not confirmed.
	Advice string `json:"consejo,omitzero"`
	// Account is for a booking of the API.
	Account  []Task `json:"cuenta,omitzero"`
	Tasks    []Task `json:"pendientes"`
	Facts    []Fact `json:"datos"`
	Numbers  []Fact `json:"numeros"`
	Rooms    []Item `json:"habitaciones"`
	Payments []Item `json:"pagos"`
	Requests []Item `json:"solicitudes"`
	// Timeline is oldest first.
	Timeline []Moment `json:"historia"`
}

// Item is a room, a payment or a request.
type Item struct {
	Title   string   `json:"titulo"`
	Amount  string   `json:"importe,omitzero"`
	State   Label    `json:"estado,omitzero"`
	Details []string `json:"detalles"`
}

// Moment is one thing that happened.
type Moment struct {
	At time.Time `json:"fecha"`
	Label
	Details []string `json:"detalles"`
}
