package sales

import (
	"context"
	"time"

	"gorm.io/gorm/clause"

	"github.com/espejo-replica/espejo/internal/database"
)

const batchRows = 500

// Inherit gives a Tracking to the sales with ids above after that an older version made, and returns
// the id to go on from. Such a version may still be selling beside this one.
func Inherit(ctx context.Context, reads, writes *database.DB, after int, now time.Time) (int, error) {
	for {
		var batch []struct {
			ID      int
			Tracked bool
		}
		err := reads.Read(ctx).Table("espejo_ventas sale").Select("sale.idReservacion AS id, tracking.idReservacion IS NOT NULL AS tracked").
			Joins("LEFT JOIN espejo_seguimiento tracking ON tracking.idReservacion = sale.idReservacion").
			Where("sale.idReservacion > ?", after).Order("sale.idReservacion").Limit(batchRows).Scan(&batch).Error
		if err != nil || len(batch) == 0 {
			return after, wrap("look for older sales", err)
		}
		var ids []int
		for _, each := range batch {
			if !each.Tracked {
				ids = append(ids, each.ID)
			}
		}
		if ids != nil {
			if err := writes.Write(ctx, func(tx *database.Tx) error { return track(tx, ids, now) }); err != nil {
				return after, err
			}
		}
		after = batch[len(batch)-1].ID
	}
}

func track(tx *database.Tx, ids []int, now time.Time) error {
	found, err := read(tx, ids)
	var rows []Tracking
	for _, s := range found {
		if !s.tracked && !s.Gone() {
			s.inherit(now)
			s.Tracking.Covered = nil // honourSavedStanding gives it, for as long as the payments are as they were left
			rows = append(rows, s.Tracking)
		}
	}
	if rows == nil {
		return err
	}
	return wrap("track older sales", tx.Clauses(clause.OnConflict{DoNothing: true}).Create(&rows).Error)
}

// inherit takes the reservation, as it stands, for the one that was sold.
func (s *Sale) inherit(now time.Time) {
	b := s.Booking
	s.Tracking = Tracking{
		ID: s.ID, MemberID: b.MemberID, FirstRoom: b.FirstRoom, Arrival: b.Arrival, MarkAdded: b.MarkAdded, Inherited: true,
		Covered: s.Tracking.Covered, Total: b.Total, Queried: s.SavedStanding == InReview,
	}
	switch {
	case s.Tracking.Covered != nil:
		s.Tracking.Total = *s.Tracking.Covered
	case s.Online() && !s.Ended() && b.Departure >= now.Format(time.DateOnly):
		s.Tracking.Deadline = InstantOf(now.Add(PaymentTerm - time.Duration(b.AgeSeconds)*time.Second))
		s.Tracking.NextVisit = s.Tracking.Deadline
	}
}

// honourSavedStanding reads a payment that an older version confirmed, which left no Covered.
func (s *Sale) honourSavedStanding() {
	if s.SavedStanding == Confirmed && s.Tracking.Covered == nil {
		s.Tracking.Covered = new(s.Paid())
		s.move(Replaced, InReview)
	}
}
