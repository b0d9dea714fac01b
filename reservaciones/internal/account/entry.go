// Package account works out a booking's money from its ledger, which is only ever added to. It does no I/O.
package account

import "github.com/espejo-replica/espejo/internal/money"

// Kind is what an entry records.
type Kind string

// The site reports the first three kinds. The others are what staff decide.
const (
	Payment    Kind = "PAGO"
	Refund     Kind = "REEMBOLSO"
	Chargeback Kind = "CONTRACARGO"
	Collected  Kind = "COBRO"      // paid outside the site
	Returned   Kind = "DEVOLUCION" // given back outside the site
	Voided     Kind = "NO_PAGADO"  // part of a payment went back or never came; of no amount, it ends a doubt
	Adjustment Kind = "AJUSTE"     // the account was closed with this much kept or, if negative, forgiven
	Deposit    Kind = "ANTICIPO"   // this much was accepted as a deposit
)

// State is what a provider said of a payment or, but for Declined, how an account stands.
type State string

// The states.
const (
	Confirmed State = "CONFIRMADO"
	Uncertain State = "INCIERTO"
	Declined  State = "RECHAZADO"
	Pending   State = "PENDIENTE"
	InReview  State = "EN_REVISION"
)

// Entry is a line of the ledger.
type Entry struct {
	Kind Kind `gorm:"column:tipo"`
	// Reference is the provider's own for this money, and Of that of the payment which it takes from.
	Reference string      `gorm:"column:referencia"`
	Of        string      `gorm:"column:pago"`
	Amount    money.Cents `gorm:"column:importe"`
	// State is empty unless it is a Payment.
	State State `gorm:"column:estado"`
	// Total is the booking's at the time, or 0 if it had ended.
	Total money.Cents `gorm:"column:total"`
	// Refusal is the code with which the report was answered, or empty. A repeat gets the same.
	Refusal string `gorm:"column:respuesta"`
	Actor   string `gorm:"column:actor"`
	Reason  string `gorm:"column:motivo"`
	// At is in UTC.
	At string `gorm:"column:instante"`
}

// Repeats tells whether two entries are the same report.
func (e Entry) Repeats(other Entry) bool {
	return e.Kind == other.Kind && e.Reference == other.Reference && e.Of == other.Of && e.Amount == other.Amount && e.State == other.State
}

// GivesBack tells whether the entry is the site's report of money that went back.
func (e Entry) GivesBack() bool { return e.Kind == Refund || e.Kind == Chargeback }

// Terms are what a booking asks for.
type Terms struct {
	// Online is false for a booking that is paid at the desk, of which nothing is due here.
	Online bool
	// Total is 0 once the booking has ended.
	Total money.Cents
	// Deposit is the one that it was booked with, or 0.
	Deposit money.Cents
}

func (t Terms) owed(total money.Cents) money.Cents {
	if !t.Online {
		return 0
	}
	return total
}
