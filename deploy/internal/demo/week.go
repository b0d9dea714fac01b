package demo

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/espejo-replica/espejo/deploy/internal/trial"
	"github.com/espejo-replica/espejo/gateway/client/reservaciones"
	"github.com/espejo-replica/espejo/internal/database"
	"github.com/espejo-replica/espejo/internal/incident"
)

const weekDays = 7

// event is something that happens in the club. at is the time of day, as in "09:30".
type event struct {
	at  string
	act func(*week, context.Context) error
}

// everyDay is the routine, of which each day leaves out a different part.
var everyDay = []event{
	{"09:10", (*week).deskBooks}, {"09:55", (*week).memberBooks}, {"10:40", (*week).deskBooks}, {"11:25", (*week).memberBooksAndPays},
	{"12:15", (*week).deskAddsAChild}, {"13:05", (*week).deskBooks}, {"16:20", (*week).deskBooks}, {"17:10", (*week).memberBooksAndPays},
	{"17:50", (*week).deskAddsANight}, {"18:35", (*week).deskBooks}, {"20:15", (*week).memberBooks},
}

// ownEvents are those of one day, by how long ago it was. None is today's, which may only have begun.
var ownEvents = map[int][]event{
	6: {{"08:30", (*week).ratesGrow}, {"19:20", (*week).regularBooks}},
	5: {{"14:45", (*week).deskHasNoRooms}},
	4: {{"08:45", (*week).pricesRise}, {"21:05", (*week).regularAsksForANight}},
	3: {{"08:50", (*week).deskGrantsTheNight}},
	2: {{"12:45", (*week).memberPaysADeposit}, {"15:30", (*week).deskCancels}, {"18:05", (*week).memberIsRefunded}},
	1: {
		{"14:10", (*week).deskAnswersWithAnError}, {"15:00", (*week).memberPaysTooLittle}, {"15:40", (*week).deskBooksAStranger},
		{"19:05", (*week).deskChangesTheMember}, {"21:30", (*week).memberAsksToCancel},
	},
}

var surnames = strings.Fields(`García Hernández López Peña Martínez González Pérez Rodríguez Sánchez Ramírez Cruz Flores Gómez Morales Vázquez
	Jiménez Reyes Díaz Torres Gutiérrez Ruiz Mendoza Aguilar Ortiz Núñez Castillo Romero Álvarez Méndez Chávez Rivera`)

// week holds what one event leaves for the next.
type week struct {
	*story
	// nightly is the members' price of each room type, from the first.
	nightly []reservaciones.Cents
	// stays counts those made so far, and varies the next.
	stays int
	// ofDesk are the reservations that the desk made.
	ofDesk []*reservaciones.Snapshot
	// regular is the booking with the longest story, and latest the last that the desk confirmed.
	regular, latest int
}

// liveAWeek brings the calendar up to the present, through Espejo's own routes. It returns a folio that is worth a look.
func (s *story) liveAWeek(ctx context.Context) (folio int64, err error) {
	w := &week{story: s, nightly: []reservaciones.Cents{3100_00, 5400_00, 7200_00}}
	if err := w.nameMembers(ctx); err != nil {
		return 0, err
	}
	today := s.calendar.present.Now()
	for ago := weekDays - 1; ago >= 0; ago-- {
		date := today.AddDate(0, 0, -ago).Format(time.DateOnly)
		for _, each := range eventsOf(ago) {
			at, err := time.ParseInLocation(time.DateTime, date+" "+each.at+":00", today.Location())
			if at = at.Add(time.Duration(w.stays%5) * time.Minute); err == nil && at.Before(today) {
				err = w.live(ctx, at, each)
			}
			if err != nil {
				return 0, fmt.Errorf("the week failed on %s at %s: %w", date, each.at, err)
			}
		}
	}
	if err := w.rulesAndAnEdit(ctx); err != nil {
		return 0, err
	}
	return s.desk.accepted[int64(w.regular)].Reservation.Number, w.pass(ctx, (weekDays+1)*day)
}

func eventsOf(ago int) []event {
	events := slices.Clone(ownEvents[ago])
	for i, each := range everyDay {
		if i == 0 || (i+ago)%(4+ago%3) != 0 {
			events = append(events, each)
		}
	}
	slices.SortFunc(events, func(a, b event) int { return strings.Compare(a.at, b.at) })
	return events
}

func (w *week) live(ctx context.Context, at time.Time, e event) error {
	ctx, cancel := context.WithTimeout(ctx, stepTimeout)
	defer cancel()
	if err := w.pass(ctx, max(0, at.Sub(w.calendar.Now()))); err != nil {
		return err
	}
	return e.act(w, ctx)
}

// pass lets time go by, in which the desk has kept polling.
func (w *week) pass(ctx context.Context, span time.Duration) error {
	if err := w.calendar.pass(ctx, w.settings, span); err != nil {
		return err
	}
	unexpected, err := reservaciones.Pending(ctx, w.desk.link, 0, 1)
	if len(unexpected) > 0 {
		return errors.New("a booking was left without its verdict")
	}
	return err
}

func (w *week) nameMembers(ctx context.Context) error {
	return trial.Write(ctx, w.settings, func(tx *database.Tx) error {
		for i, surname := range surnames {
			err := tx.Exec("INSERT INTO wd_membresia (membresiaNo, membresiaNombre) VALUES (?, ?) ON CONFLICT DO UPDATE SET membresiaNombre = excluded.membresiaNombre",
				strconv.Itoa(trial.FirstMember+i), "Familia "+surname).Error
			if err != nil {
				return err
			}
		}
		return nil
	})
}

// await keeps the calendar from leaping until Espejo has written, and dated, a row that it writes in the background.
func (w *week) await(ctx context.Context, table, condition string) error {
	for {
		var found int64
		if err := trial.Write(ctx, w.settings, func(tx *database.Tx) error { return tx.Table(table).Where(condition).Count(&found).Error }); err != nil {
			return fmt.Errorf("wait for a row of %s with %s: %w", table, condition, err)
		}
		if found > 0 {
			return nil
		}
		time.Sleep(20 * time.Millisecond)
	}
}

func (w *week) awaitIncident(ctx context.Context, code incident.Code) error {
	return w.await(ctx, "espejo_incidencias", fmt.Sprintf("codigo = '%s' AND abiertaEn > %d", code, w.calendar.Now().Add(-time.Hour).UnixMilli()))
}
