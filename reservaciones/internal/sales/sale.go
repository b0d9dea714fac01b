// Package sales keeps what Espejo knows of the bookings made through the member API: whose each is,
// its hold and its payments.
package sales

import (
	"database/sql"
	"database/sql/driver"
	"time"

	"github.com/espejo-replica/espejo/internal/money"
	"github.com/espejo-replica/espejo/reservaciones/internal/store"
)

// PaymentTerm is how long an online booking with no hold may stay unpaid before a person is told.
const PaymentTerm = 24 * time.Hour

// Sale is a booking made through the member API.
type Sale struct {
	Record
	Tracking Tracking
	// Booking is empty if the reservation was deleted, or if its id is now another's.
	Booking Booking
	// Payments has the standing report of each reference, oldest first.
	Payments []Payment

	tracked bool // Tracking is stored
}

// Record is a row of espejo_ventas.
type Record struct {
	// ID is negative once the sale is retired.
	ID int `gorm:"column:idReservacion;primaryKey;autoIncrement:false"`
	// MarkID is 0 until a hold is paid.
	MarkID      int    `gorm:"column:idReplicacion"`
	Integration string `gorm:"column:integracion"`
	Key         string `gorm:"column:llave"`
	// SavedStanding is Standing as of the last Save. Empty means paid at the desk.
	SavedStanding string `gorm:"column:pago"`
	Watch         Watch  `gorm:"column:vigilancia"`
}

func (Record) TableName() string { return "espejo_ventas" }

// Watch says whether a sale is watched for the sake of its money.
type Watch int

const (
	Unwatched Watch = iota
	Watched         // it has money
	Reported        // it has money, it ended, and a person was told
)

// Tracking is a row of espejo_seguimiento.
type Tracking struct {
	ID int `gorm:"column:idReservacion;primaryKey;autoIncrement:false"`

	// These tell the sale's reservation from another that takes its id.
	MemberID  int            `gorm:"column:idMembresia"`
	FirstRoom int            `gorm:"column:idHabitacion"`
	Arrival   string         `gorm:"column:llegada"`
	MarkAdded sql.NullString `gorm:"column:marcaAlta"`

	// Inherited is a sale made by a version that kept no such row.
	Inherited bool `gorm:"column:heredada"`
	// Deadline is when the payment is due.
	Deadline Instant `gorm:"column:plazo"`
	Expired  bool    `gorm:"column:vencida"`
	// Covered is the total at which the booking was last taken as paid.
	Covered *money.Cents `gorm:"column:cubierto"`

	// Total is the one that the watcher last saw, and Alert the cause of the E7 that it has open.
	Total money.Cents `gorm:"column:total"`
	Alert string      `gorm:"column:aviso"`
	// Queried says that an E7 about one of the payments is open.
	Queried bool `gorm:"column:pagoAvisado"`
	// NextVisit is when the watcher must look again.
	NextVisit Instant `gorm:"column:revisarEn"`
	// Locks counts the calls of Lock.
	Locks int64 `gorm:"column:cambios"`
}

func (Tracking) TableName() string { return "espejo_seguimiento" }

// Booking is how a sale's reservation stands in the portal's tables.
type Booking struct {
	MemberID                  int
	State, Arrival, Departure string
	Total                     money.Cents
	Folio                     sql.NullInt64
	FirstRoom                 int
	MarkState                 string
	MarkAdded                 sql.NullString
	AgeSeconds                int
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

// Online tells whether the booking was made with pagoEnLinea.
func (s Sale) Online() bool { return s.SavedStanding != "" }

// Gone tells whether the sale has no reservation.
func (s Sale) Gone() bool { return s.Booking.State == "" }

// Ended tells whether the booking holds no rooms.
func (s Sale) Ended() bool { return s.Gone() || store.Ended(s.Booking.State) }

// OnHold tells whether the booking keeps its rooms, and is not yet offered to the front desk.
func (s Sale) OnHold() bool { return s.ID != 0 && s.MarkID == 0 && s.Booking.State == store.Pending }

// AwaitsPayment tells whether the Deadline matters.
func (s Sale) AwaitsPayment() bool {
	return s.Tracking.Deadline != "" && s.Tracking.Covered == nil && !s.Ended()
}

// Overdue tells whether the Deadline has passed with the booking unpaid.
func (s Sale) Overdue(now time.Time) bool {
	return s.AwaitsPayment() && s.Tracking.Deadline <= InstantOf(now)
}
