package booking

import (
	"time"

	"github.com/espejo-replica/espejo/internal/envelope"
	"github.com/espejo-replica/espejo/reservaciones/internal/rules"
)

const (
	maxNights = rules.LongestStay
	maxRooms  = 20
	maxExtras = 100 // lines, over all the rooms

	checkIn  = " 15:00:00"
	checkOut = " 12:00:00"
)

// stay is the nights from arrival up to, but not including, departure. Both are midnight UTC.
type stay struct{ arrival, departure time.Time }

func (s stay) nights() int { return int((s.departure.Unix() - s.arrival.Unix()) / (24 * 60 * 60)) }

func (s stay) night(index int) time.Time { return s.arrival.AddDate(0, 0, index) }

// stayOf reads stored dates or times. One that is no date gives the year 1.
func stayOf(arrival, departure string) (s stay) {
	s.arrival, _ = time.Parse(time.DateOnly, dateOf(arrival))
	s.departure, _ = time.Parse(time.DateOnly, dateOf(departure))
	return s
}

func (s stay) each() []rules.Night {
	nights := make([]rules.Night, max(0, s.nights()))
	for i := range nights {
		nights[i] = rules.NightOf(s.night(i))
	}
	return nights
}

func (s stay) lastNight() time.Time { return s.night(s.nights() - 1) }

// allowed refuses, as refusal, a stay that began before today or is too long.
func (s stay) allowed(now time.Time, refusal envelope.Error) error {
	switch {
	case day(s.arrival) < day(now):
		return refusal.Sayf("La fecha de llegada ya pasó.")
	case s.nights() > maxNights:
		return refusal.Sayf("Una estancia puede ser de hasta %d noches.", maxNights)
	}
	return nil
}

// day spells a date as the database does. Such texts sort as their dates.
func day(date time.Time) string { return date.Format(time.DateOnly) }
