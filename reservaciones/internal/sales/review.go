package sales

import (
	"slices"
	"time"

	"github.com/espejo-replica/espejo/internal/database"
	"github.com/espejo-replica/espejo/reservaciones/internal/account"
	"github.com/espejo-replica/espejo/reservaciones/internal/standing"
)

const (
	// doubtTerm is how long past its deadline a hold keeps its rooms while its payment is in doubt or short.
	doubtTerm = 72 * time.Hour
	// watchDays is how long after its departure a booking's money is watched for changes made outside Espejo.
	watchDays = 90
	batchRows = 250
)

// awaitsPayment tells whether the Deadline matters.
func (s Sale) awaitsPayment(a account.Account) bool {
	return s.Tracking.Deadline != "" && a.Due > 0 && !a.Covered
}

// Review is why the booking's money waits for a person, or empty. Replies, lists and incidents all ask it.
func (s Sale) Review(now time.Time) account.Review {
	switch a := s.Account(); {
	case a.Review != "" || !s.awaitsPayment(a) || s.Tracking.Deadline > InstantOf(now):
		return a.Review
	case s.Stage() != standing.Held:
		return account.Unpaid
	case a.InDoubt:
		return account.Undecided
	}
	return ""
}

// Expiry is when a hold that is not covered loses its rooms, or empty.
func (s Sale) Expiry() Instant {
	switch a := s.Account(); {
	case !s.Stage().Allows(standing.Expire) || a.Covered:
		return ""
	case a.State == account.Pending:
		return s.Tracking.Deadline
	}
	return InstantOf(s.Tracking.Deadline.Time().Add(doubtTerm))
}

// Rest notes how the sale stands for those who look for it by an index: whether it is watched, and its next visit.
func (s *Sale) Rest(now time.Time) {
	a := s.Account()
	switch {
	case s.Review(now) != "":
		s.Watch = Waits
	case len(s.Ledger) > 0 && s.Booking.Departure >= forgotten(now):
		s.Watch = Watched
	default:
		s.Watch = Unwatched
	}
	s.Tracking.Total, s.Tracking.NextVisit = s.Terms().Total, s.Expiry()
	if s.awaitsPayment(a) && s.Tracking.Deadline > InstantOf(now) {
		s.Tracking.NextVisit = s.Tracking.Deadline
	}
}

func forgotten(now time.Time) string { return now.AddDate(0, 0, -watchDays).Format(time.DateOnly) }

// Revisit calls the watcher to a reservation whose state or total has changed, in case it is a sale.
func Revisit(tx *database.Tx, id int) error {
	return wrap("call the watcher", tx.Model(&Tracking{}).Where("idReservacion = ?", id).Update("revisarEn", AtOnce).Error)
}

// DueForVisit gives the sales whose NextVisit has come. It reads no others.
func DueForVisit(tx *database.Tx, now time.Time) (ids []int, err error) {
	err = tx.Model(&Tracking{}).Where("revisarEn <= ?", InstantOf(now)).Order("revisarEn").Pluck("idReservacion", &ids).Error
	return ids, wrap("look for deadlines", err)
}

// Waiting lists the sales that have a Review. It reads only those that had one, and those that are due for a visit.
func Waiting(tx *database.Tx, now time.Time) ([]Sale, error) {
	due, err := DueForVisit(tx, now) // first, since a visit moves a sale from here to the other list
	if err != nil {
		return nil, err
	}
	return matching(tx, due, func(s Sale) bool { return s.Review(now) != "" }, "vigilancia = ?", Waits)
}

// Holds lists the sales that are held.
func Holds(tx *database.Tx) ([]Sale, error) {
	return matching(tx, nil, func(s Sale) bool { return s.Stage() == standing.Held }, "idReplicacion = 0")
}

// matching reads some sales and those that a condition finds, and keeps the ones that are wanted.
func matching(tx *database.Tx, also []int, wanted func(Sale) bool, condition string, args ...any) (kept []Sale, err error) {
	var ids []int
	if err := tx.Model(&Record{}).Where(condition, args...).Pluck("idReservacion", &ids).Error; err != nil {
		return nil, wrap("look for sales", err)
	}
	ids = append(ids, also...)
	slices.Sort(ids)
	for batch := range slices.Chunk(slices.Compact(ids), batchRows) {
		found, err := read(tx, batch)
		if err != nil {
			return nil, err
		}
		kept = append(kept, slices.DeleteFunc(found, func(s Sale) bool { return !wanted(s) })...)
	}
	return kept, nil
}

// Round walks the sales of one Watch, a batch at a time and then from the start again, so its cost does not grow with them.
type Round struct {
	Watch Watch
	after *int
}

// Moved gives those of the next batch that ended, came back or got another total behind Espejo, or that need no more watching.
func (r *Round) Moved(tx *database.Tx, now time.Time) (moved []int, err error) {
	var ids []int
	batch := tx.Model(&Record{}).Where("vigilancia = ?", r.Watch)
	if r.after != nil {
		batch = batch.Where("idReservacion > ?", *r.after)
	}
	if err := batch.Order("idReservacion").Limit(batchRows).Pluck("idReservacion", &ids).Error; err != nil {
		return nil, wrap("look for watched sales", err)
	}
	if r.after = nil; len(ids) == batchRows {
		r.after = &ids[batchRows-1]
	}
	found, err := read(tx, ids)
	for _, s := range found {
		rested := s
		if rested.Rest(now); rested.Watch != s.Watch || rested.Tracking.Total != s.Tracking.Total {
			moved = append(moved, s.ID)
		}
	}
	return moved, err
}

// RoomsHeld counts a member's rooms on holds.
func RoomsHeld(tx *database.Tx, memberID int) (rooms int, err error) {
	err = tx.Raw("SELECT COALESCE(SUM(sold.reservacionNoHabitaciones), 0) FROM "+joined+
		" WHERE sold.idMembresia = ? AND sold.reservacionEstado = ? AND sale.idReplicacion = 0 AND "+genuine, memberID, standing.StatePending).Scan(&rooms).Error
	return rooms, wrap("count the member's holds", err)
}
