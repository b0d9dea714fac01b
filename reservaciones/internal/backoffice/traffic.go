package backoffice

import (
	"fmt"
	"slices"
	"sort"
	"time"

	"github.com/espejo-replica/espejo/internal/database"
	"github.com/espejo-replica/espejo/internal/summary"
	"github.com/espejo-replica/espejo/reservaciones/internal/history"
	"github.com/espejo-replica/espejo/reservaciones/internal/outbox"
	"github.com/espejo-replica/espejo/reservaciones/internal/sales"
)

// Traffic gives a report's traffic, without what waits. now is the club's time.
func Traffic(tx *database.Tx, now time.Time, report summary.Report) (*summary.Reservations, error) {
	p := period{now, report.Edges()}
	found := &summary.Reservations{Days: make([]summary.Day, len(p.edges)-1)}
	for i := range found.Days {
		found.Days[i].Date = p.edges[i].Format(time.DateOnly)
	}
	for _, count := range []func(*database.Tx, *summary.Reservations) error{p.fromDesk, p.toDesk, p.payments} {
		if err := count(tx, found); err != nil {
			return nil, fmt.Errorf("count the traffic: %w", err)
		}
	}
	return found, nil
}

type period struct {
	now   time.Time
	edges []time.Time
}

// dayOf gives the place of an instant's day, and whether it is in the period.
func (p period) dayOf(at time.Time) (day int, within bool) {
	day = sort.Search(len(p.edges), func(i int) bool { return p.edges[i].After(at) }) - 1
	return day, day >= 0 && day < len(p.edges)-1
}

// ago turns an age on the database's clock, whose zone is unknown, into an instant.
func (p period) ago(seconds int) time.Time { return p.now.Add(-time.Duration(seconds) * time.Second) }

func (p period) ageOf(edge int) int { return int(p.now.Sub(p.edges[edge]).Seconds()) }

func (p period) fromDesk(tx *database.Tx, found *summary.Reservations) error {
	quarters, err := history.Quarters(tx, p.edges[0], history.Received, history.Changed)
	for _, each := range quarters {
		if day, within := p.dayOf(time.UnixMicro(each.Start)); within && each.Kind == history.Received {
			found.Days[day].Received += each.Count
		} else if within {
			found.Days[day].Changed += each.Count
		}
	}
	return err
}

// toDesk reads the marks and not the history, so that the PHP portal's bookings count too.
func (p period) toDesk(tx *database.Tx, found *summary.Reservations) error {
	var waits []int
	marks, err := outbox.Recent(tx, p.ageOf(0))
	for _, mark := range marks {
		day, within := p.dayOf(p.ago(mark.Age))
		if !within {
			continue
		}
		switch found.Days[day].Offered++; mark.State {
		case outbox.Replicated:
			waits = append(waits, max(0, mark.Wait))
		case outbox.NoRooms:
			found.Rejected++
		}
	}
	if slices.Sort(waits); len(waits) > 0 {
		found.Confirmed, found.MedianSeconds, found.LongestSeconds = len(waits), waits[(len(waits)-1)/2], waits[len(waits)-1]
	}
	return err
}

func (p period) payments(tx *database.Tx, found *summary.Reservations) error {
	count, paid, err := sales.Confirmed(tx, p.edges[0], p.edges[len(p.edges)-1])
	found.Payments, found.Paid = count, paid.String()
	return err
}
