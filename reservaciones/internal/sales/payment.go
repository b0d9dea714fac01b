package sales

import (
	"slices"

	"github.com/go-json-experiment/json"

	"github.com/espejo-replica/espejo/internal/money"
)

// The states. Sale.Standing is one of the first four, and a provider reports Confirmed, Uncertain or Declined.
const (
	Pending   = "PENDIENTE"
	Confirmed = "CONFIRMADO"
	Uncertain = "INCIERTO"
	InReview  = "EN_REVISION" // as a payment's state: confirmed, but not of the amount due
	Declined  = "RECHAZADO"
	Unapplied = "NO_APLICADO" // confirmed, for a booking that took no payment
	Replaced  = "REEMPLAZADO" // in review until the right amount was paid under another reference
	Settled   = "RESUELTO"    // confirmed, and dealt with by a person without counting it
)

// Payment is a row of espejo_pagos: what is known of one reference.
type Payment struct {
	ID        int         `gorm:"column:idPago;primaryKey"`
	SaleID    int         `gorm:"column:idReservacion"`
	Reference string      `gorm:"column:referencia"`
	Amount    money.Cents `gorm:"column:importe"`
	State     string      `gorm:"column:estado"`
	// At is the time of its first report, on the database's clock.
	At string `gorm:"column:fecha;->"`

	changed bool
}

func (Payment) TableName() string { return "espejo_pagos" }

// MarshalJSON writes the payment as commands print it.
func (p Payment) MarshalJSON() ([]byte, error) {
	return json.Marshal(struct {
		Reference string `json:"referencia"`
		Amount    string `json:"importe"`
		State     string `json:"estado"`
		At        string `json:"fecha"`
	}{p.Reference, p.Amount.String(), p.State, p.At})
}

// Closed tells whether no later report changes the payment.
func (p Payment) Closed() bool { return p.is(Confirmed, Replaced, Settled) }

func (p Payment) is(states ...string) bool { return slices.Contains(states, p.State) }

// replaces tells whether a later report of the same reference stands. Nothing undoes a confirmation.
func (p Payment) replaces(earlier Payment) bool {
	return !earlier.Closed() && (earlier.is(Uncertain, Declined) || !p.is(Uncertain, Declined))
}

// Payment returns what is known of a reference. Its State is empty if nothing is.
func (s Sale) Payment(reference string) Payment {
	if at := s.place(reference); at >= 0 {
		return s.Payments[at]
	}
	return Payment{}
}

func (s Sale) place(reference string) int {
	return slices.IndexFunc(s.Payments, func(p Payment) bool { return p.Reference == reference })
}

// include adds a stored row. An older version stored one for each report.
func (s *Sale) include(p Payment) {
	if at := s.place(p.Reference); at < 0 {
		s.Payments = append(s.Payments, p)
	} else if p.replaces(s.Payments[at]) {
		s.Payments[at] = p
	}
}

// Report takes what a provider said of a reference, and tells whether that changed anything.
func (s *Sale) Report(reference string, amount money.Cents, state string) bool {
	p, earlier := Payment{SaleID: s.ID, Reference: reference, Amount: amount, State: state, changed: true}, s.Payment(reference)
	switch {
	case state != Confirmed:
	case !s.TakesPayment():
		p.State = Unapplied
	case amount != s.Due():
		p.State = InReview
	}
	if earlier.State != "" && (!p.replaces(earlier) || p.State == earlier.State && amount == earlier.Amount) {
		return false
	}
	p.ID, p.At = earlier.ID, earlier.At
	s.Payments = slices.Clone(s.Payments) // a copy of the sale keeps its own
	s.Payments = append(slices.DeleteFunc(s.Payments, func(old Payment) bool { return old.Reference == reference }), p)
	if s.Tracking.Covered == nil {
		s.Tracking.Total = s.Booking.Total
	}
	if p.State == Confirmed {
		s.Tracking.Covered = new(s.Booking.Total)
		s.move(Replaced, InReview)
	}
	if s.HasMoney() && !s.Ended() {
		s.Watch = Watched
	}
	return true
}

// move gives a state to every payment that is in one of some others.
func (s *Sale) move(to string, from ...string) {
	s.Payments = slices.Clone(s.Payments)
	for i := range s.Payments {
		if p := &s.Payments[i]; p.is(from...) {
			p.State, p.changed = to, true
		}
	}
}

func (s Sale) has(states ...string) bool {
	return slices.ContainsFunc(s.Payments, func(p Payment) bool { return p.is(states...) })
}

// HasDoubts tells whether there is money, or may be, that is neither counted nor dealt with.
func (s Sale) HasDoubts() bool { return s.has(Uncertain, InReview, Unapplied, Replaced) }

// HasMoney tells whether the club has money for this booking, or may have.
func (s Sale) HasMoney() bool { return s.HasDoubts() || s.has(Confirmed) }

// Paid is the sum of the accepted payments.
func (s Sale) Paid() (sum money.Cents) {
	for _, p := range s.Payments {
		if p.State == Confirmed {
			sum += p.Amount
		}
	}
	return sum
}

// Due is the one amount that a payment may have.
func (s Sale) Due() money.Cents { return s.Booking.Total - s.Paid() }

// TakesPayment tells whether a payment of the amount Due would be accepted.
func (s Sale) TakesPayment() bool {
	return s.Online() && !s.Ended() && (s.Tracking.Covered == nil || s.totalMoved() && s.Due() > 0)
}

// totalMoved tells whether the front desk has changed the total of a paid booking that still stands.
func (s Sale) totalMoved() bool {
	return s.Tracking.Covered != nil && *s.Tracking.Covered != s.Booking.Total && s.Due() != 0 && !s.Ended()
}

// Standing is progreso.pago. It is empty for a booking that is paid at the desk.
func (s Sale) Standing() string {
	switch {
	case !s.Online():
		return ""
	case s.has(InReview) || s.totalMoved():
		return InReview
	case s.Tracking.Covered != nil:
		return Confirmed
	case !s.Ended() && slices.ContainsFunc(s.Payments, func(p Payment) bool { return p.State == Uncertain && p.Amount != s.Due() }):
		return InReview
	case s.has(Uncertain):
		return Uncertain
	}
	return Pending
}

// Summary is what an item of pendientes says of a payment, beside Paid.
type Summary struct {
	State     string
	Reference *string
}

// Summary names the last accepted payment or, if there is none, the last that is or may be money.
func (s Sale) Summary() Summary {
	summary, paid := Summary{State: s.Standing()}, s.has(Confirmed)
	for _, p := range s.Payments {
		if p.State == Confirmed || !paid && p.is(Uncertain, InReview) {
			summary.Reference = &p.Reference
		}
	}
	return summary
}
