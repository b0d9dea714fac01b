package sales

import (
	"slices"
	"time"

	"github.com/espejo-replica/espejo/internal/database"
)

// Review is why a sale's money waits for a person.
type Review string

const (
	TotalMoved    Review = "total_cambiado"
	WrongAmount   Review = "importe_distinto"
	NotApplied    Review = "pago_no_aplicado"
	HoldUndecided Review = "apartado_sin_resolver"
)

// Review is empty if nothing waits.
func (s Sale) Review(now time.Time) Review {
	switch {
	case s.totalMoved():
		return TotalMoved
	case s.Standing() == InReview:
		return WrongAmount
	case s.OnHold() && s.Overdue(now) && s.has(Uncertain):
		return HoldUndecided
	case s.has(Unapplied):
		return NotApplied
	}
	return ""
}

// Settle closes a Review. If the booking stands and its own payment is what waited, it is taken as paid with the
// money under review. With unpaid, that money was given back or never came.
func (s *Sale) Settle(now time.Time, unpaid bool) {
	if s.Review(now) != NotApplied && !s.Ended() {
		if !unpaid {
			s.move(Confirmed, InReview)
			s.acceptLastUncertain()
		}
		if !unpaid || s.Tracking.Covered != nil {
			s.Tracking.Covered = new(s.Booking.Total)
		}
	}
	s.move(Settled, InReview, Unapplied, Replaced)
	s.move(Declined, Uncertain)
}

// acceptLastUncertain finds the money of a booking that a person says is paid, though no payment is confirmed.
func (s *Sale) acceptLastUncertain() {
	for i := range slices.Backward(s.Payments) {
		if p := &s.Payments[i]; p.State == Uncertain && !s.has(Confirmed) {
			p.State, p.changed = Confirmed, true
		}
	}
}

// Waiting lists the sales that have a Review.
func Waiting(tx *database.Tx, now time.Time) ([]Sale, error) {
	return matching(tx, func(s Sale) bool { return !s.Gone() && s.Review(now) != "" },
		"vigilancia <> ? OR pago = ? OR idReservacion IN (SELECT idReservacion FROM espejo_pagos WHERE estado = ?)", Unwatched, InReview, Unapplied)
}

// Holds lists the sales that are OnHold.
func Holds(tx *database.Tx) ([]Sale, error) { return matching(tx, Sale.OnHold, "idReplicacion = 0") }

// matching reads the candidates that a condition finds, and keeps those that are wanted.
func matching(tx *database.Tx, wanted func(Sale) bool, condition string, args ...any) (kept []Sale, err error) {
	var ids []int
	if err := tx.Model(&Record{}).Where(condition, args...).Order("idReservacion").Pluck("idReservacion", &ids).Error; err != nil {
		return nil, wrap("look for sales", err)
	}
	for batch := range slices.Chunk(ids, batchRows) {
		found, err := read(tx, batch)
		if err != nil {
			return nil, err
		}
		kept = append(kept, slices.DeleteFunc(found, func(s Sale) bool { return !wanted(s) })...)
	}
	return kept, nil
}

// DueForVisit gives the sales whose NextVisit has come. It reads no others.
func DueForVisit(tx *database.Tx, now time.Time) (ids []int, err error) {
	err = tx.Model(&Tracking{}).Where("revisarEn <= ?", InstantOf(now)).Order("revisarEn").Pluck("idReservacion", &ids).Error
	return ids, wrap("look for deadlines", err)
}

// Moved gives the watched sales that have ended, come back, got another total, or left before a date,
// whoever changed them: this API, the front desk, an operator or the PHP portal.
func Moved(tx *database.Tx, forgotten string) (ids []int, err error) {
	err = tx.Raw("SELECT sale.idReservacion FROM "+joined+` WHERE sale.vigilancia IN (?, ?) AND (tracking.idReservacion IS NULL
		OR sold.reservacionFechaSalida < ? OR (sale.vigilancia = ?) <> (sold.reservacionEstado IN ('Cancelado', 'Rechazado'))
		OR ABS(sold.reservacionImporte - tracking.total) > 0.005
		OR `+genuine(tx.Dialect)+" IS NOT TRUE)", Watched, Reported, forgotten, Reported).Scan(&ids).Error
	return ids, wrap("look for paid bookings that changed", err)
}
