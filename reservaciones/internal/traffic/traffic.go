// Package traffic counts the reservations and payments of some days.
package traffic

import (
	"fmt"
	"slices"
	"sort"
	"time"

	"gorm.io/gorm"

	"github.com/espejo-replica/espejo/internal/database"
	"github.com/espejo-replica/espejo/internal/money"
	"github.com/espejo-replica/espejo/internal/portal"
	"github.com/espejo-replica/espejo/internal/summary"
	"github.com/espejo-replica/espejo/reservaciones/internal/history"
	"github.com/espejo-replica/espejo/reservaciones/internal/outbox"
)

// Count gives a report's traffic, without what waits. now is the club's time.
func Count(tx *database.Tx, now time.Time, report summary.Report) (*summary.Reservations, error) {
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

// Since gives the rows of a table from the first that is recent. No index leads to a time, but ids grow
// with it, so a search by id keeps the cost from growing with the years.
func Since(tx *database.Tx, table, id, recent string) (*gorm.DB, error) {
	var last int
	err := tx.Table(table).Select("COALESCE(MAX(" + id + "), 0)").Scan(&last).Error
	first := sort.Search(last+1, func(from int) bool {
		var isRecent bool
		if err == nil {
			err = tx.Table(table).Select("COALESCE("+recent+", 0)").Where(id+" >= ?", from).Order(id).Limit(1).Scan(&isRecent).Error
		}
		return isRecent
	})
	return tx.Table(table).Where(id+" >= ?", first), err
}

// quarter is the step of every zone's offset, so no day begins within one.
const quarter = 15 * time.Minute

func (p period) fromDesk(tx *database.Tx, found *summary.Reservations) error {
	entries, err := Since(tx, "espejo_historial", "id", fmt.Sprint("fecha >= ", p.edges[0].UnixMicro()))
	if err != nil {
		return err
	}
	var quarters []struct {
		Start int64
		Kind  history.Kind
		Count int
	}
	err = entries.Select(fmt.Sprintf("fecha - fecha %% %d AS start, tipo AS kind, COUNT(*) AS count", quarter.Microseconds())).
		Where("tipo IN ?", []history.Kind{history.Received, history.Changed}).Group("start, kind").Scan(&quarters).Error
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
	age := tx.SecondsSince("replicacionFechaAlta")
	recent, err := Since(tx, portal.Marks, "idReplicacion", fmt.Sprint(age, " <= ", p.ageOf(0)))
	if err != nil {
		return err
	}
	var (
		marks []struct {
			State     string
			Age, Wait int
		}
		waits []int
	)
	err = recent.Select("replicacionEstado AS state, " + age + " AS age, " + age + " - " + tx.SecondsSince("replicacionFechaCierre") + " AS wait").Scan(&marks).Error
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
	age := tx.SecondsSince("fecha")
	recent, err := Since(tx, "espejo_pagos", "idPago", fmt.Sprint(age, " <= ", p.ageOf(0)))
	if err != nil {
		return err
	}
	var total struct {
		Count int
		Paid  money.Cents
	}
	err = recent.Select("COUNT(*) AS count, COALESCE(SUM(importe), 0) AS paid").
		Where("estado = 'CONFIRMADO' AND "+age+" > ?", p.ageOf(len(p.edges)-1)).Scan(&total).Error
	found.Payments, found.Paid = total.Count, total.Paid.String()
	return err
}
