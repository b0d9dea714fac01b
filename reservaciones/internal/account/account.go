package account

import (
	"slices"

	"github.com/espejo-replica/espejo/internal/money"
)

// Review is why an account waits for a person.
type Review string

// The reviews. The last two depend on a deadline, so package sales finds them.
const (
	Excess     Review = "pago_no_aplicado"
	Ended      Review = "por_devolver"
	Short      Review = "importe_distinto"
	TotalMoved Review = "total_cambiado"
	Lost       Review = "pago_devuelto"
	Undecided  Review = "apartado_sin_resolver"
	Unpaid     Review = "sin_pago"
)

// Account is how a booking's money stands.
type Account struct {
	// Paid is what the club holds, Due what is still to be paid, and ToReturn what it holds beyond the total.
	Paid, Due, ToReturn money.Cents
	// State is empty for a booking that is paid at the desk, unless it has money to give back.
	State  State
	Review Review
	// Covered says that the total or the deposit is paid or settled.
	Covered bool
	// InDoubt says that a payment is uncertain.
	InDoubt bool

	terms  Terms
	pieces []piece
	// paidInFull is the total that the money once covered, and hadDeposit says the same of the deposit.
	paidInFull money.Cents
	hadDeposit bool
	// settled is the last Adjustment, with what is left of its Amount.
	settled *Entry
}

// piece is what is known of one payment's reference.
type piece struct {
	reference string
	state     State
	amount    money.Cents
	// takings are the refunds and voids that cite it, in order, whether or not they count.
	takings []money.Cents
	// questioned is money that was not what was due, and about which nobody has decided since.
	questioned bool
	// awaited is a doubt that was open when the account was settled.
	awaited bool
}

// left is what the club holds of the piece. A taking counts only if it fits, so one that came early counts as it would have late.
func (p piece) left() money.Cents {
	if p.state != Confirmed {
		return 0
	}
	left := p.amount
	for _, taken := range p.takings {
		if taken <= left {
			left -= taken
		}
	}
	return left
}

// Of works out an account from all its entries, oldest first.
func Of(terms Terms, entries []Entry) Account {
	a := Account{terms: terms}
	for _, entry := range entries {
		a.post(entry)
	}
	a.conclude()
	return a
}

func (a *Account) post(e Entry) {
	switch e.Kind {
	case Payment:
		a.report(e)
	case Refund, Chargeback:
		a.take(e)
	case Collected:
		a.Paid += e.Amount
		a.reach(e, a.Paid)
	case Returned:
		a.Paid -= e.Amount
	case Voided:
		a.void(e)
	case Adjustment:
		a.decided()
		a.settled = &e
		for i := range a.pieces {
			a.pieces[i].awaited = a.pieces[i].state == Uncertain
		}
	case Deposit:
		a.decided()
		a.terms.Deposit, a.hadDeposit, a.settled = e.Amount, true, nil
	}
	if s := a.settled; s != nil && s.Amount > 0 { // what was kept and has since gone back excuses no later payment
		s.Amount = max(0, min(s.Amount, a.Paid-a.terms.owed(s.Total)))
	}
}

func (a *Account) piece(reference string) *piece {
	at := slices.IndexFunc(a.pieces, func(p piece) bool { return p.reference == reference })
	if at < 0 {
		at, a.pieces = len(a.pieces), append(a.pieces, piece{reference: reference})
	}
	return &a.pieces[at]
}

// report lets nothing undo a confirmation, and no doubt undo a decline. A later confirmation is a correction.
func (a *Account) report(e Entry) {
	p := a.piece(e.Reference)
	if e.State != Confirmed {
		if p.state == "" || p.state == Uncertain {
			p.state = e.State
		}
		return
	}
	others := a.Paid - p.left()
	p.state, p.amount, p.questioned = Confirmed, e.Amount, e.Refusal != ""
	a.Paid = others + p.left()
	a.reach(e, others+e.Amount)
	if s := a.settled; p.awaited && s != nil && s.Amount < 0 { // staff took this very money for paid
		s.Amount, p.awaited = min(0, s.Amount+e.Amount), false
	}
}

func (a *Account) take(e Entry) {
	p := a.piece(e.Of)
	others := a.Paid - p.left()
	p.takings = append(p.takings, e.Amount)
	a.Paid = others + p.left()
}

func (a *Account) void(e Entry) {
	if e.Of == "" {
		a.Paid -= e.Amount
	} else if p := a.piece(e.Of); p.state == Uncertain {
		p.state = Declined
	} else {
		a.take(e)
	}
	a.decided()
	a.reach(e, a.Paid)
}

// reach remembers what the money covered, so that its loss is noticed.
func (a *Account) reach(e Entry, paid money.Cents) {
	if e.Total > 0 && paid >= e.Total {
		a.paidInFull = e.Total
	}
	a.hadDeposit = a.hadDeposit || a.terms.Deposit > 0 && paid >= a.terms.Deposit
}

// decided closes the questions that a person has seen.
func (a *Account) decided() {
	a.paidInFull, a.hadDeposit = 0, false
	for i := range a.pieces {
		a.pieces[i].questioned = false
	}
}

// bounds gives what must be paid, and the most that the club may hold. A settlement stands for the total that
// it was made at: a lower one first uses up what was forgiven, and a higher one what was kept.
func (a *Account) bounds() (least, most money.Cents) {
	owed, s := a.terms.owed(a.terms.Total), a.settled
	if s == nil || a.terms.Total == 0 && s.Total > 0 {
		return owed, owed
	}
	rise := owed - a.terms.owed(s.Total)
	if s.Amount < 0 {
		least = owed - max(0, -s.Amount+min(0, rise))
		return least, least
	}
	return owed, owed + max(0, s.Amount-max(0, rise))
}

func (a *Account) conclude() {
	least, most := a.bounds()
	a.Paid = max(0, a.Paid)
	a.Due, a.ToReturn = max(0, least-a.Paid), max(0, a.Paid-most)
	a.InDoubt = slices.ContainsFunc(a.pieces, func(p piece) bool { return p.state == Uncertain })
	done := a.Due == 0 && (a.Paid > 0 || a.settled != nil)
	a.Covered = done || a.terms.Deposit > 0 && a.Paid >= a.terms.Deposit
	switch a.Review = a.review(); {
	case a.Review != "":
		a.State = InReview
	case !a.terms.Online:
	case done:
		a.State = Confirmed
	case a.InDoubt:
		a.State = Uncertain
	default:
		a.State = Pending
	}
}

func (a *Account) review() Review {
	wasRight := a.paidInFull
	if a.settled != nil {
		wasRight = a.settled.Total
	}
	moved := wasRight != 0 && wasRight != a.terms.Total
	switch {
	case a.ToReturn > 0 && a.terms.Total == 0:
		return Ended
	case a.ToReturn > 0 && (!moved || !a.terms.Online):
		return Excess
	case a.ToReturn == 0 && a.Due == 0:
		return ""
	case moved && a.Paid >= a.paidInFull:
		return TotalMoved
	case wasRight != 0, a.hadDeposit && a.Paid < a.terms.Deposit:
		return Lost
	case a.Paid > 0 && a.Paid != a.terms.Deposit:
		return Short
	}
	return ""
}
