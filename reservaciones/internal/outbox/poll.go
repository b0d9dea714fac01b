package outbox

import (
	"cmp"
	"context"
	"database/sql"
	"fmt"
	"slices"
	"time"

	"github.com/espejo-replica/espejo/internal/database"
	"github.com/espejo-replica/espejo/internal/httpx"
	"github.com/espejo-replica/espejo/internal/incident"
	"github.com/espejo-replica/espejo/internal/portal"
	"github.com/espejo-replica/espejo/reservaciones/internal/payload"
	"github.com/espejo-replica/espejo/reservaciones/internal/store"
)

const (
	longestWait  = 30 // seconds
	defaultLimit = 50
	largestLimit = 200
	// lookInterval is how soon a waiting poll sees a mark of another process, or a lease that ran out.
	lookInterval = 200 * time.Millisecond
)

type delivery struct {
	Items []item `json:"items"`
}

// poll answers pendientes.
func (o *Outbox) poll(ctx context.Context, query string) (httpx.Reply[delivery], error) {
	wait, limit, err := parsePoll(query)
	if err != nil {
		return httpx.Reply[delivery]{}, err
	}
	o.notePoll()
	var items []item
	if wait == 0 {
		items, err = o.take(ctx, limit)
	} else {
		items, err = o.await(ctx, wait, limit)
	}
	message := fmt.Sprintf("%d reservaciones pendientes.", len(items))
	if len(items) == 1 {
		message = "1 reservación pendiente."
	}
	return httpx.OK("", message, delivery{items}), err
}

func parsePoll(query string) (wait time.Duration, limit int, err error) {
	values, err := payload.Query(query)
	if err != nil {
		return 0, 0, err
	}
	var faults httpx.FieldErrors
	clamped := func(name string, absent, least, most int) int {
		if !values.Has(name) {
			return absent
		}
		value, ok := payload.Integer(values.Get(name))
		if !ok {
			faults.Add(name, "Debe ser un entero.")
		}
		return min(max(value, least), most)
	}
	wait, limit = time.Duration(clamped("wait", 0, 0, longestWait))*time.Second, clamped("limit", defaultLimit, 1, largestLimit)
	return wait, limit, faults.Err()
}

// await is take for a poll that waits, with no database connection, until there is something.
func (o *Outbox) await(ctx context.Context, wait time.Duration, limit int) ([]item, error) {
	waiting, stop := context.WithTimeout(ctx, wait)
	defer stop()
	var nextLook time.Time
	select {
	case nextLook = <-o.lookout:
		defer func() { o.lookout <- nextLook }()
	case <-waiting.Done():
		return nil, nil
	case <-o.Draining:
		return nil, nil
	}
	for {
		select {
		case <-time.After(time.Until(nextLook)):
		case <-o.woken:
		case <-waiting.Done():
			return nil, nil
		case <-o.Draining:
			return nil, nil
		}
		nextLook = time.Time{} // after marks or a fault, the next poll looks at once
		if items, err := o.take(ctx, limit); err != nil || len(items) > 0 {
			return items, err
		}
		nextLook = time.Now().Add(lookInterval)
	}
}

// take leases the oldest marks. When there are none it costs one read and no transaction.
func (o *Outbox) take(ctx context.Context, limit int) ([]item, error) {
	due := o.dueConditions()
	found, err := database.Ints(o.DB.Read(ctx), "SELECT EXISTS (SELECT 1 FROM rsv_replicacion WHERE "+due[0]+
		") OR EXISTS (SELECT 1 FROM rsv_replicacion WHERE "+due[1]+") due")
	if err != nil {
		return nil, fmt.Errorf("look for marks: %w", err)
	}
	var taken lease
	for again := found[0] != 0; again; again = len(taken.items) == 0 && taken.unfit > 0 {
		// The transaction ends with ctx, so a poller that hung up leases nothing.
		err := o.DB.Write(ctx, func(tx *database.Tx) (err error) {
			taken, err = o.lease(tx, limit)
			return err
		})
		o.reportIfStored(taken.reports, err)
		if err != nil {
			return nil, err
		}
	}
	return taken.items, nil
}

// dueConditions are asked apart: joined by OR, they can make the server scan the closed marks.
func (o *Outbox) dueConditions() [2]string {
	return [...]string{
		"replicacionEstado = 'Pendiente'",
		"replicacionEstado = 'Procesando' AND (replicacionLeaseHasta IS NULL OR replicacionLeaseHasta <= " + o.DB.Now() + ")",
	}
}

// lease is what one transaction handed out, and what it has to report once it is committed.
type lease struct {
	items   []item
	unfit   int
	reports []incident.Report
}

func (o *Outbox) lease(tx *database.Tx, limit int) (lease, error) {
	var taken lease
	marks, err := o.lockDue(tx, limit)
	if err != nil {
		return taken, err
	}
	reservations, err := reservationsOf(tx, marks)
	if err != nil {
		return taken, err
	}
	var leased []int
	for _, mark := range marks {
		mark.Attempts++
		rendered, fault := render(mark, reservations[mark.ReservationID])
		if fault != "" {
			taken.unfit++
			taken.reports = append(taken.reports, about(mark, incident.ErrorVerdict, "ilegible", "no se puede enviar al sistema privado. %s", fault))
			if err := closeMark(tx, mark.ID, Failed, o.fitted(fault), sql.NullString{}); err != nil {
				return taken, err
			}
			continue
		}
		leased, taken.items = append(leased, mark.ID), append(taken.items, rendered)
		if mark.Attempts >= tooManyAttempts {
			taken.reports = append(taken.reports, about(mark, incident.FifthAttempt, "sin_veredicto",
				"se ha entregado %d veces al sistema privado, que no envía su veredicto.", mark.Attempts))
		}
	}
	if len(leased) == 0 {
		return taken, nil
	}
	_, err = database.Exec(tx, "UPDATE rsv_replicacion SET replicacionEstado = 'Procesando', replicacionIntentos = replicacionIntentos + 1,"+
		" replicacionLeaseHasta = "+o.DB.NowPlus(o.Lease)+" WHERE idReplicacion IN "+database.List(leased))
	if err != nil {
		return taken, fmt.Errorf("lease marks: %w", err)
	}
	return taken, nil
}

func (o *Outbox) lockDue(tx *database.Tx, limit int) ([]Mark, error) {
	var marks []Mark
	for _, due := range o.dueConditions() {
		found, err := readMarks(tx, due+" ORDER BY idReplicacion LIMIT ?"+o.DB.SkipLocked(), limit)
		if err != nil {
			return nil, err
		}
		marks = append(marks, found...)
	}
	slices.SortFunc(marks, func(a, b Mark) int { return cmp.Compare(a.ID, b.ID) })
	return marks[:min(len(marks), limit)], nil
}

func reservationsOf(tx *database.Tx, marks []Mark) (map[int]store.Reservation, error) {
	ids := make([]int, len(marks))
	for i, mark := range marks {
		ids[i] = mark.ReservationID
	}
	found, err := store.Load(tx, ids...)
	byID := make(map[int]store.Reservation, len(found))
	for _, reservation := range found {
		byID[reservation.ID] = reservation
	}
	return byID, err
}

// fitted makes a mark's message of Espejo's own words.
func (o *Outbox) fitted(words string) sql.NullString {
	return text(payload.Fit(words, o.Limits().Column(portal.Marks, "replicacionMensaje")))
}
