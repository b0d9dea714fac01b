// Package rules is what the club sells online. One function, Set.On, serves bookings, quotes, availability and the calendar.
package rules

import (
	"cmp"
	"slices"
	"time"
)

// LongestStay binds every stay, with or without a rule.
const LongestStay = 60

// Scope is the nights and the room type that a rule covers. A zero field covers all.
type Scope struct {
	RoomType int `gorm:"column:idTipoHabitacion" json:"idTipoHabitacion,omitzero"`
	// From and To are both included.
	From     string   `gorm:"column:desde" json:"desde,omitzero"`
	To       string   `gorm:"column:hasta" json:"hasta,omitzero"`
	Weekdays Weekdays `gorm:"column:dias" json:"dias,omitzero"`
}

// Limits are what a rule says. A zero or nil field says nothing.
type Limits struct {
	Closed         bool `gorm:"column:cerrado" json:"cerrado,omitzero"`
	MinNights      int  `gorm:"column:minimoNoches" json:"minimoNoches,omitzero"`
	MaxNights      int  `gorm:"column:maximoNoches" json:"maximoNoches,omitzero"`
	MaxGuests      int  `gorm:"column:maximoPersonas" json:"maximoPersonas,omitzero"`
	OpensDays      *int `gorm:"column:abreDias" json:"abreDias,omitzero"`
	RoomsPerMember int  `gorm:"column:porSocio" json:"porSocio,omitzero"`
	Keep           int  `gorm:"column:reserva" json:"paraRecepcion,omitzero"`
}

// Rule is a row of espejo_reglas. One that is removed stays, with who removed it.
type Rule struct {
	ID int `gorm:"column:id;primaryKey" json:"id"`
	Scope
	Limits
	AddedBy   string `gorm:"column:creadaPor" json:"creadaPor"`
	AddedAt   string `gorm:"column:creadaEn" json:"creadaEn"`
	RemovedBy string `gorm:"column:quitadaPor" json:"quitadaPor,omitzero"`
	RemovedAt string `gorm:"column:quitadaEn" json:"quitadaEn,omitzero"`
}

// TableName implements schema.Tabler.
func (Rule) TableName() string { return "espejo_reglas" }

// Night is a date, in the two forms that rules ask for.
type Night struct {
	Date time.Time // midnight UTC
	Text string
}

// NightOf takes the date that a time has in its own zone.
func NightOf(at time.Time) Night {
	return Night{time.Date(at.Year(), at.Month(), at.Day(), 0, 0, 0, 0, time.UTC), at.Format(time.DateOnly)}
}

// HasType tells whether the scope covers a room type on any night.
func (s Scope) HasType(roomType int) bool { return s.RoomType == 0 || s.RoomType == roomType }

// HasNight tells whether the scope covers a night for any room type.
func (s Scope) HasNight(night Night) bool {
	return night.Text >= s.From && (s.To == "" || night.Text <= s.To) && (s.Weekdays == 0 || s.Weekdays.has(night.Date.Weekday()))
}

// Set is the rules in force on a day.
type Set struct {
	Rules []Rule
	Today Night
}

// Terms are how a room type sells on one night, by the strictest of its rules.
type Terms struct {
	Closed bool
	// Opens is the day on which the night goes on sale, if that is yet to come.
	Opens                time.Time
	MinNights, MaxNights int
	// MaxGuests is 0 if there is no limit.
	MaxGuests, Keep int
}

// On gives a night's terms.
func (s Set) On(roomType int, night Night) Terms {
	t := Terms{MinNights: 1, MaxNights: LongestStay}
	for i := range s.Rules {
		r := &s.Rules[i]
		if !r.HasType(roomType) || !r.HasNight(night) {
			continue
		}
		t.Closed, t.MinNights, t.Keep = t.Closed || r.Closed, max(t.MinNights, r.MinNights), max(t.Keep, r.Keep)
		t.MaxNights, t.MaxGuests = least(t.MaxNights, r.MaxNights), least(t.MaxGuests, r.MaxGuests)
		if r.OpensDays == nil {
			continue
		}
		if opens := night.Date.AddDate(0, 0, -*r.OpensDays); opens.After(s.Today.Date) && opens.After(t.Opens) {
			t.Opens = opens
		}
	}
	return t
}

// least takes 0 for no limit.
func least(a, b int) int { return min(cmp.Or(a, b), cmp.Or(b, a)) }

// OnSale gives how many of a night's free rooms sell online.
func (t Terms) OnSale(free int) int {
	if t.Closed || !t.Opens.IsZero() {
		return 0
	}
	return max(0, free-t.Keep)
}

// Sleeps is the most guests of a room type on every night to come, or 0. A rule for some nights may allow fewer.
func (s Set) Sleeps(roomType int) (guests int) {
	for _, r := range s.Rules {
		if r.HasType(roomType) && r.From <= s.Today.Text && r.To == "" && r.Weekdays == 0 {
			guests = least(guests, r.MaxGuests)
		}
	}
	return guests
}

// Shares gives the rules that limit a member's rooms, and that bind a stay in one of some room types.
func (s Set) Shares(roomTypes []int, nights []Night) []Rule {
	return slices.DeleteFunc(slices.Clone(s.Rules), func(r Rule) bool {
		return r.RoomsPerMember == 0 || !slices.ContainsFunc(roomTypes, r.HasType) || !slices.ContainsFunc(nights, r.HasNight)
	})
}
