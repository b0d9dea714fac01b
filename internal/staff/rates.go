package staff

import (
	"net/http"
	"time"

	"github.com/espejo-replica/espejo/internal/peer"
)

// The routes of the rates.
var (
	Prices = Route[Paging, PriceList]{peer.Catalogos, http.MethodGet, "/interno/consola/tarifas"}
	// RateHistory is newest first.
	RateHistory = Route[Paging, RateChanges]{peer.Catalogos, http.MethodGet, "/interno/consola/tarifas/historial"}
	// Drift refuses while there is no copy of the sealed catalogue to compare with.
	Drift  = Route[Paging, Drifted]{peer.Catalogos, http.MethodGet, "/interno/consola/tarifas/deriva"}
	Repair = Route[RepairOrder, Label]{peer.Catalogos, http.MethodPost, "/interno/consola/tarifas/reparar"}
)

// PriceList is the prices that members see, from this year on.
type PriceList struct {
	Page[Price]
	Years []int `json:"anios"`
}

// Price is one thing on sale. It has an amount for each of its list's years, which is empty if there is no price.
type Price struct {
	Group   string   `json:"grupo"`
	Name    string   `json:"nombre"`
	Variant string   `json:"variante"`
	Amounts []string `json:"importes"`
}

// Difference is one row of a catalogue with two values.
type Difference struct {
	Name   string `json:"nombre"`
	Field  string `json:"campo"`
	Before string `json:"antes"`
	After  string `json:"despues"`
}

// RateChanges is a page of the rates' history.
type RateChanges struct {
	Page[RateChange]
	// Cut is set if there are older changes than those counted.
	Cut bool `json:"cortado,omitzero"`
}

// RateChange is a Difference that was written.
type RateChange struct {
	Difference
	At time.Time `json:"fecha"`
	By string    `json:"quien"`
}

// Drifted is a page of the values that differ: Before is the portal's, and After the front desk's.
type Drifted struct {
	Page[Difference]
	Stamp string `json:"sello"`
}

// RepairOrder asks to repair the drift that a person saw.
type RepairOrder struct {
	Stamp string `json:"sello"`
	By    string `json:"quien"`
}
