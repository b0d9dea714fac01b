// Package sales keeps what Espejo knows of the bookings made through the member API: whose each is,
// its hold and its ledger.
package sales

import (
	"database/sql"
	"database/sql/driver"
	"time"

	"github.com/espejo-replica/espejo/internal/money"
	"github.com/espejo-replica/espejo/reservaciones/internal/account"
	"github.com/espejo-replica/espejo/reservaciones/internal/standing"
)

// PaymentTerm is how long an online booking with no hold may stay unpaid before a person is told.
const PaymentTerm = 24 * time.Hour

// Sale is a booking made through the member API.
type Sale struct {
	Record
	Tracking Tracking
	// Booking is empty if the reservation was deleted, or if its id is now another's.
	Booking Booking
	// Ledger has every entry, oldest first.
	Ledger []account.Entry

	stored int // the entries that the database has
}

// Record is a row of espejo_ventas.
type Record struct {
	// ID is negative once the sale is retired.
	ID int `gorm:"column:idReservacion;primaryKey;autoIncrement:false"`
	// MarkID is 0 until a hold is paid.
	MarkID      int    `gorm:"column:idReplicacion"`
	Integration string `gorm:"column:integracion"`
	Key         string `gorm:"column:llave"`
	Watch       Watch  `gorm:"column:vigilancia"`
}

func (Record) TableName() string { return "espejo_ventas" }

// Watch is derived, and stored for its index. Only Sale.Rest writes it.
type Watch int

const (
	Unwatched Watch = iota
	Watched         // it has money
	Waits           // it waits for a person
)

// Tracking is a row of espejo_seguimiento.
type Tracking struct {
	ID int `gorm:"column:idReservacion;primaryKey;autoIncrement:false"`

	// These tell the sale's reservation from another that takes its id.
	MemberID  int            `gorm:"column:idMembresia"`
	FirstRoom int            `gorm:"column:idHabitacion"`
	Arrival   string         `gorm:"column:llegada"`
	MarkAdded sql.NullString `gorm:"column:marcaAlta"`

	// Online says that it was booked with pagoEnLinea, and Deposit is its anticipo.
	Online  bool        `gorm:"column:enLinea"`
	Deposit money.Cents `gorm:"column:anticipo"`
	// Deadline is when the payment is due.
	Deadline Instant `gorm:"column:plazo"`
	Expired  bool    `gorm:"column:vencida"`

	// Total is the Terms' as the watcher last saw them.
	Total money.Cents `gorm:"column:total"`
	// NextVisit is when the watcher must look again.
	NextVisit Instant `gorm:"column:revisarEn"`
	// Locks counts the calls of Lock.
	Locks int64 `gorm:"column:cambios"`
}

func (Tracking) TableName() string { return "espejo_seguimiento" }

// Booking is how a sale's reservation stands in the portal's tables.
type Booking struct {
	MemberID                          int
	State, Master, Arrival, Departure string
	Total                             money.Cents
	Folio                             sql.NullInt64
	MarkState                         string
	MarkAttempts                      int
}

// Instant is a moment in UTC, so that no database's zone moves it. Empty is none, and is stored as NULL.
type Instant string

// AtOnce is past on every clock.
const AtOnce Instant = "2000-01-01 00:00:00"

// InstantOf drops the fraction of a second.
func InstantOf(t time.Time) Instant { return Instant(t.UTC().Format(time.DateTime)) }

// Time is the zero time for an empty Instant.
func (i Instant) Time() time.Time {
	t, _ := time.Parse(time.DateTime, string(i))
	return t
}

// Value implements driver.Valuer.
func (i Instant) Value() (driver.Value, error) {
	return sql.NullString{String: string(i), Valid: i != ""}.Value()
}

// Stage is where the booking stands.
func (s Sale) Stage() standing.Stage {
	b := s.Booking
	return standing.Of(standing.Facts{State: b.State, Master: b.Master, Mark: b.MarkState, Attempts: b.MarkAttempts, Unoffered: s.MarkID == 0})
}

// Gone tells whether the sale has no reservation.
func (s Sale) Gone() bool { return s.Stage() == standing.Gone }

// Terms are what the booking asks for now.
func (s Sale) Terms() account.Terms {
	terms := account.Terms{Online: s.Tracking.Online}
	if !s.Stage().Ended() {
		terms.Total, terms.Deposit = s.Booking.Total, s.Tracking.Deposit
	}
	return terms
}

// Account is how the booking's money stands.
func (s Sale) Account() account.Account { return account.Of(s.Terms(), s.Ledger) }

// HeldUntil is a hold's deadline in a zone, or nil.
func (s Sale) HeldUntil(zone *time.Location) *time.Time {
	if s.Stage() != standing.Held {
		return nil
	}
	return new(s.Tracking.Deadline.Time().In(zone))
}
