package booking

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/espejo-replica/espejo/internal/database"
	"github.com/espejo-replica/espejo/internal/money"
	"github.com/espejo-replica/espejo/reservaciones/internal/account"
	"github.com/espejo-replica/espejo/reservaciones/internal/history"
	"github.com/espejo-replica/espejo/reservaciones/internal/operator"
	"github.com/espejo-replica/espejo/reservaciones/internal/sales"
	"github.com/espejo-replica/espejo/reservaciones/internal/standing"
)

// Account is a booking's money as an operator sees it.
type Account struct {
	ID        int               `json:"idReservacion"`
	Folio     *int64            `json:"reservacionNo"`
	Member    string            `json:"membresiaNo"`
	State     string            `json:"estado"`
	Total     string            `json:"importe"`
	Paid      string            `json:"pagado"`
	Due       string            `json:"saldo"`
	ToReturn  string            `json:"porDevolver"`
	Standing  account.State     `json:"pago"`
	Review    account.Review    `json:"motivo,omitzero"`
	HeldUntil *string           `json:"apartadaHasta"`
	Ledger    []sales.StaffLine `json:"pagos"`
}

func newAccount(s sales.Sale, member string, now time.Time) Account {
	a := s.Account()
	shown := Account{
		ID: s.ID, Member: member, State: s.Booking.State, Total: s.Booking.Total.String(), Paid: a.Paid.String(), Due: a.Due.String(),
		ToReturn: a.ToReturn.String(), Standing: a.State, Review: s.Review(now), HeldUntil: orNull(heldUntil(s, now.Location())), Ledger: s.Lines(now.Location()),
	}
	if s.Booking.Folio.Valid {
		shown.Folio = &s.Booking.Folio.Int64
	}
	return shown
}

// Waiting lists the bookings whose money waits for a person.
func Waiting(tx *database.Tx, now time.Time) ([]Account, error) {
	found, err := sales.Waiting(tx, now)
	if err != nil {
		return nil, err
	}
	return accounts(tx, found, now)
}

// Holds lists the bookings that are on hold.
func Holds(tx *database.Tx, now time.Time) ([]Account, error) {
	found, err := sales.Holds(tx)
	if err != nil {
		return nil, err
	}
	return accounts(tx, found, now)
}

func accounts(tx *database.Tx, found []sales.Sale, now time.Time) (all []Account, err error) {
	members, err := memberNumbers(tx, found...)
	for _, s := range found {
		all = append(all, newAccount(s, members[memberOf(s)], now))
	}
	return all, err
}

// The entries that a booking's account does not admit.
var (
	ErrNothingWaits = errors.New("nothing about this booking's money waits for a person: `payments list` shows those that do")
	ErrNotHeld      = errors.New("the club does not hold that much for this booking")
)

// Operator is a person who decides about bookings' money.
type Operator struct{ operator.Operator }

// Settle closes a booking's review, and returns how the booking then stands. An account with a balance
// that nobody questions, such as a deposit's, can be closed as it stands too.
func (o Operator) Settle(ctx context.Context, id int, decision account.Decision, reason string) (Account, error) {
	return o.post(ctx, id, reason, func(l *locked) ([]account.Entry, error) {
		a := l.Account()
		if l.Review(l.now) == "" && (decision != account.AsItStands || a.Paid == 0 || a.Due == 0) {
			return nil, ErrNothingWaits
		}
		return a.Decide(decision)
	})
}

// Record enters money that was Collected or Returned outside the site.
func (o Operator) Record(ctx context.Context, id int, kind account.Kind, amount money.Cents, reason string) (Account, error) {
	return o.post(ctx, id, reason, func(l *locked) ([]account.Entry, error) {
		if paid := l.Account().Paid; kind == account.Returned && amount > paid {
			return nil, fmt.Errorf("%w: it holds %s", ErrNotHeld, paid)
		}
		return []account.Entry{{Kind: kind, Amount: amount}}, nil
	})
}

func (o Operator) post(ctx context.Context, id int, reason string, decide func(*locked) ([]account.Entry, error)) (left Account, err error) {
	if reason, err = operator.Reason(reason); err != nil {
		return Account{}, err
	}
	err = o.DB.Write(ctx, func(tx *database.Tx) error {
		l, err := lock(tx, id, o.History.Now())
		if err != nil {
			return err
		}
		if l.ID == 0 {
			return fmt.Errorf("no booking of the API has the portal id %d: `payments list` shows the ids", id)
		}
		if err := o.Unchanged(tx); err != nil {
			return err
		}
		entries, err := decide(l)
		if err != nil {
			return err
		}
		for _, entry := range entries {
			entry.Reason = reason
			l.Post(l.now, o.Actor, entry)
		}
		_, err = l.commit(o.History, history.Entry{Kind: history.Operated, Actor: o.Actor, Reason: reason}) // a waiting poll looks again by itself
		left = newAccount(l.Sale, "", l.now)
		return err
	})
	return left, err
}

// Release cancels an integration's holds that have no money, and counts them and those that it left.
func (o Operator) Release(ctx context.Context, integration string) (released, left int, err error) {
	holds, err := sales.Holds(o.DB.Read(ctx))
	for _, s := range holds {
		if err != nil || s.Integration != integration {
			continue
		}
		var unpaid bool
		err = o.DB.Write(ctx, func(tx *database.Tx) error {
			l, err := lock(tx, s.ID, o.History.Now())
			if unpaid = l != nil && l.Stage() == standing.Held && l.Account().State == account.Pending; err != nil || !unpaid {
				return err
			}
			if err := l.end(standing.Discard); err != nil {
				return err
			}
			_, err = l.commit(o.History, history.Entry{Kind: history.Cancelled, Actor: o.Actor})
			return err
		})
		if unpaid && err == nil {
			released++
		} else {
			left++
		}
	}
	return released, left, err
}
