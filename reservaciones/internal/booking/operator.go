package booking

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/espejo-replica/espejo/internal/database"
	"github.com/espejo-replica/espejo/reservaciones/internal/history"
	"github.com/espejo-replica/espejo/reservaciones/internal/sales"
	"github.com/espejo-replica/espejo/reservaciones/internal/store"
)

const maxReason = 500

// ErrBadReason means that a settlement does not say why.
var ErrBadReason = fmt.Errorf("the reason must be text of 1 to %d characters", maxReason)

// Account is a booking's money as an operator sees it.
type Account struct {
	ID        int             `json:"idReservacion"`
	Folio     *int64          `json:"reservacionNo"`
	Member    string          `json:"membresiaNo"`
	State     string          `json:"estado"`
	Total     string          `json:"importe"`
	Paid      string          `json:"pagado"`
	Standing  string          `json:"pago"`
	Review    sales.Review    `json:"motivo,omitzero"`
	HeldUntil *string         `json:"apartadaHasta"`
	Payments  []sales.Payment `json:"pagos"`
}

func newAccount(s sales.Sale, member string, now time.Time) Account {
	a := Account{
		ID: s.ID, Member: member, State: s.Booking.State, Total: s.Booking.Total.String(), Paid: s.Paid().String(),
		Standing: s.Standing(), Review: s.Review(now), HeldUntil: orNull(heldUntil(s, now.Location())), Payments: s.Payments,
	}
	if s.Booking.Folio.Valid {
		a.Folio = &s.Booking.Folio.Int64
	}
	return a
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

var memberNumbers = database.ModelOf[store.Member]("ID", "Number")

func accounts(tx *database.Tx, found []sales.Sale, now time.Time) (all []Account, err error) {
	ids := make([]int, len(found))
	for i, s := range found {
		ids[i] = s.Booking.MemberID
	}
	var members []store.Member
	if err := memberNumbers.Query(tx.DB).Where("idMembresia IN " + database.List(ids)).Find(&members).Error; err != nil {
		return nil, fmt.Errorf("read the members: %w", err)
	}
	numbers := map[int]string{}
	for _, member := range members {
		numbers[member.ID] = member.Number
	}
	for _, s := range found {
		all = append(all, newAccount(s, numbers[s.Booking.MemberID], now))
	}
	return all, nil
}

// Settlement is a person's decision about a booking's money.
type Settlement struct {
	Booking int
	Actor   history.Actor
	Reason  string
	// Unpaid says that the money under review was given back, or never came.
	Unpaid bool
}

// Settle closes a booking's review, and returns how the booking then stands. A hold that is now paid gets
// its mark. The service's watcher then resolves the incidents, and expires an overdue hold that is not.
func Settle(ctx context.Context, db *database.DB, log *history.Log, decision Settlement) (left Account, err error) {
	reason := strings.TrimSpace(decision.Reason)
	if reason == "" || !utf8.ValidString(reason) || utf8.RuneCountInString(reason) > maxReason {
		return Account{}, ErrBadReason
	}
	err = db.Write(ctx, func(tx *database.Tx) error {
		now := log.Now()
		l, err := lock(tx, decision.Booking, now)
		switch {
		case err != nil:
			return err
		case l.Gone():
			return fmt.Errorf("no booking of the API has the portal id %d: `payments list` shows the ids", decision.Booking)
		case l.Review(now) == "":
			return errors.New("nothing about this booking's money waits for a person: `payments list` shows those that do")
		}
		l.Settle(now, decision.Unpaid)
		if err := l.offerIfPaid(func() {}); err != nil { // a waiting poll looks again by itself
			return err
		}
		left = newAccount(l.Sale, "", now)
		return l.commit(log, history.Entry{Kind: history.Operated, Actor: decision.Actor, Reason: reason})
	})
	return left, err
}
