package account

import (
	"cmp"
	"errors"
	"slices"

	"github.com/espejo-replica/espejo/internal/money"
)

func (a Account) find(reference string) piece {
	if at := slices.IndexFunc(a.pieces, func(p piece) bool { return p.reference == reference }); at >= 0 {
		return a.pieces[at]
	}
	return piece{}
}

// Charged gives the confirmed amount of a reference.
func (a Account) Charged(reference string) (amount money.Cents, confirmed bool) {
	p := a.find(reference)
	return p.amount, p.state == Confirmed
}

// Correctable tells whether the site may still change the amount of a confirmed reference.
func (a Account) Correctable(reference string) bool {
	return a.find(reference).questioned && a.State == InReview
}

// Refundable tells whether this much can go back of a payment. Of one that is not confirmed yet, any amount may.
func (a Account) Refundable(reference string, amount money.Cents) bool {
	p := a.find(reference)
	return p.state != Confirmed || amount <= min(p.left(), a.Paid)
}

// Expects tells whether an amount is what is due: the balance, or what the deposit lacks.
func (a Account) Expects(amount money.Cents) bool {
	return amount > 0 && (amount == a.Due || amount == a.terms.Deposit-a.Paid)
}

// LastReference names the last payment that the club holds or, if there is none, the last in doubt.
func (a Account) LastReference() string {
	var held, doubted string
	for _, p := range a.pieces {
		if p.left() > 0 {
			held = p.reference
		} else if p.state == Uncertain {
			doubted = p.reference
		}
	}
	return cmp.Or(held, doubted)
}

// Decision is one of the ways in which staff close a review.
type Decision int

// The decisions.
const (
	// AsItStands keeps what is too much, or forgives what is missing.
	AsItStands Decision = iota
	// NotPaid says that the money under review went back or never came.
	NotPaid
	// BalanceLater takes a short payment as a deposit.
	BalanceLater
)

// The decisions that do not fit an account.
var (
	ErrNoDeposit  = errors.New("only part of the total of a booking that stands can be taken as a deposit")
	ErrNotInDoubt = errors.New("no money of this booking is in question, so none can be marked as unpaid")
)

// Decide gives the entries of a decision.
func (a Account) Decide(decision Decision) ([]Entry, error) {
	switch decision {
	case NotPaid:
		return a.voids()
	case BalanceLater:
		if a.Paid == 0 || a.Due == 0 {
			return nil, ErrNoDeposit
		}
		return []Entry{{Kind: Deposit, Amount: a.Paid}}, nil
	default:
		return []Entry{{Kind: Adjustment, Amount: a.Paid - a.terms.owed(a.terms.Total)}}, nil
	}
}

// voids names the payments that the money came from, so that the provider's own refund cannot take it out again.
func (a Account) voids() (entries []Entry, err error) {
	amount := a.ToReturn
	if a.Review == Short {
		amount = a.Paid
		if a.Covered {
			amount -= a.terms.Deposit
		}
	}
	// The likeliest source comes first: a payment of that very amount, then one that was questioned, then the latest.
	likeliness := func(p piece) int { return slices.Index([]bool{p.left() == amount, p.questioned, true}, true) }
	pieces := slices.Clone(a.pieces)
	slices.Reverse(pieces)
	slices.SortStableFunc(pieces, func(p, q piece) int { return likeliness(p) - likeliness(q) })
	for _, p := range pieces {
		if taken := min(amount, p.left()); taken > 0 || p.state == Uncertain {
			entries, amount = append(entries, Entry{Kind: Voided, Of: p.reference, Amount: taken}), amount-taken
		}
	}
	if amount > 0 || entries == nil && a.Review == Lost && a.Paid == 0 && a.settled == nil {
		entries = append(entries, Entry{Kind: Voided, Amount: amount})
	}
	if entries == nil {
		return nil, ErrNotInDoubt
	}
	return entries, nil
}
