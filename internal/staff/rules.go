package staff

import (
	"net/http"

	"github.com/espejo-replica/espejo/internal/peer"
)

// The routes of the sales rules.
var (
	Calendar   = Route[MonthRef, Month]{peer.Reservaciones, http.MethodGet, "/interno/consola/reglas"}
	AddRule    = Route[RuleOrder, Label]{peer.Reservaciones, http.MethodPost, "/interno/consola/reglas/agregar"}
	RemoveRule = Route[RuleRef, Label]{peer.Reservaciones, http.MethodPost, "/interno/consola/reglas/quitar"}
)

// MonthRef asks for a month, as 2027-03, of a room type. With no type it is the first.
type MonthRef struct {
	Month    string `json:"mes"`
	RoomType int    `json:"tipo"`
}

// Month is how one room type sells, and every rule in force.
type Month struct {
	RoomTypes []RoomType `json:"tipos"`
	Shown     RoomType   `json:"tipo"`
	Nights    []Night    `json:"noches"`
	Rules     []Rule     `json:"reglas"`
}

// RoomType is an active one.
type RoomType struct {
	ID   int    `json:"id"`
	Name string `json:"nombre"`
}

// Night is one of a Month's, in order.
type Night struct {
	Past bool `json:"pasada,omitzero"`
	// Free are the rooms that nobody has, and OnSale those of them that sell online.
	Free   int `json:"libres"`
	OnSale int `json:"enVenta"`
	// Price is a member's, or empty.
	Price string   `json:"precio,omitzero"`
	Rules []string `json:"reglas"`
}

// Rule is one in words.
type Rule struct {
	ID    int    `json:"id"`
	Says  string `json:"dice"`
	Scope string `json:"alcance"`
	Added string `json:"creada"`
}

// RuleOrder is a rule as a person typed it. Kind is the name of a flag of `rules add`.
type RuleOrder struct {
	RoomType int    `json:"tipo"`
	From     string `json:"desde"`
	To       string `json:"hasta"`
	Weekdays string `json:"dias"`
	Kind     string `json:"regla"`
	Number   string `json:"numero"`
	By       string `json:"quien"`
}

// RuleRef asks to remove a rule.
type RuleRef struct {
	ID int    `json:"id"`
	By string `json:"quien"`
}
