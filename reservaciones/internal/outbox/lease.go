package outbox

import (
	"database/sql"
	"fmt"
	"slices"
	"strconv"

	"gorm.io/gorm"

	"github.com/espejo-replica/espejo/internal/database"
	"github.com/espejo-replica/espejo/internal/incident"
	"github.com/espejo-replica/espejo/reservaciones/internal/history"
	"github.com/espejo-replica/espejo/reservaciones/internal/sales"
	"github.com/espejo-replica/espejo/reservaciones/internal/store"
)

const (
	// replyBytes bounds the items of a reply, unless it has only one.
	replyBytes = 4 << 20
	// replyRows bounds the detail that a poll reads. No row's JSON is shorter than this divisor, so more would not fit.
	replyRows = replyBytes / 256
)

// fault is why Espejo does not send a booking: an incident's cause, and the mark's message.
type fault struct{ cause, words string }

var usedID = fault{"id_reutilizado", "Tras una restauración del portal, tomó un id que el sistema privado ya tiene por otra reservación. " +
	"No se puede reintentar: descarte la marca, avise al socio y reserve de nuevo."}

// handout is what a poll's transaction gives the front desk.
type handout struct {
	items   [][]byte
	highest highest
}

// lease hands out as many of some locked marks as fit in a reply, and closes those whose bookings cannot be sent.
func (o *Outbox) lease(tx *database.Tx, known highest, marks []Mark) (out handout, err error) {
	before, err := requireSeen(tx, known)
	if err != nil {
		return out, err
	}
	if marks, err = withinRows(tx, marks); err != nil {
		return out, err
	}
	reused, err := before.reused(tx, marks...)
	if err != nil {
		return out, err
	}
	bookings, err := loadBookings(tx, reservationIDs(marks))
	if err != nil {
		return out, err
	}
	var (
		leased  []int
		entries []history.Entry
		size    int
	)
	out.highest = before.highest
	for _, mark := range marks {
		b, next := bookings[mark.ReservationID], Mark{ID: mark.ID, ReservationID: mark.ReservationID, State: Leased, Attempts: mark.Attempts + 1}
		numbers := history.Of(b.Header, b.MemberNumber)
		numbers.ID = mark.ReservationID // it may be gone
		rendered, words := render(next, b)
		unfit := fault{"ilegible", words}
		if slices.Contains(reused, mark.ID) {
			unfit = usedID
		}
		if unfit.words != "" {
			entry, err := o.fail(tx, mark, numbers, unfit)
			if err != nil {
				return out, err
			}
			entries = append(entries, entry)
			continue
		}
		if size += len(rendered) + len(","); size > replyBytes && len(leased) > 0 {
			break
		}
		leased, out.items = append(leased, mark.ID), append(out.items, rendered)
		out.highest = out.highest.raisedTo(highest{mark.ReservationID, mark.ID, before.now})
		entries = append(entries, history.Entry{
			Kind: history.Delivered, Actor: history.FrontDesk, Numbers: numbers,
			Changes: mark.becomes(history.Changes{}, Leased).With("marca.intentos", strconv.Itoa(mark.Attempts), strconv.Itoa(next.Attempts)),
		})
		if next.Attempts >= tooManyAttempts {
			unanswered := about(mark, incident.FifthAttempt, "sin_veredicto", "se ha entregado %d veces al sistema privado, que no envía su veredicto.", next.Attempts)
			if err := o.Journal.Record(tx, unanswered); err != nil {
				return out, err
			}
		}
	}
	if err := o.History.Record(tx, entries...); err != nil || len(leased) == 0 {
		return out, err
	}
	err = updateMarks(tx, leased, map[string]any{
		"replicacionEstado": Leased, "replicacionIntentos": gorm.Expr("replicacionIntentos + 1"), "replicacionLeaseHasta": gorm.Expr(tx.NowPlus(o.Lease)),
	})
	if err != nil || !before.behind(out.highest) {
		return out, err
	}
	return out, recordSeen(tx, out.highest) // last, since every poll waits for that row
}

// withinRows keeps the first marks whose detail stays within replyRows, and always one.
func withinRows(tx *database.Tx, marks []Mark) ([]Mark, error) {
	if len(marks) == 1 {
		return marks, nil
	}
	var id, rows int
	rowsOf := make(map[int]int, len(marks))
	err := database.Each(tx, `SELECT idReservacion, 1
		+ (SELECT COUNT(*) FROM rsv_reservacionhabitacionpaquete p WHERE p.idReservacionHabitacion = h.idReservacionHabitacion)
		+ (SELECT COUNT(*) FROM rsv_reservacionhabitacionextra e WHERE e.idReservacionHabitacion = h.idReservacionHabitacion)
		FROM rsv_reservacionhabitacion h WHERE idReservacion IN `+database.List(reservationIDs(marks)), nil, []any{&id, &rows}, func() { rowsOf[id] += rows })
	if err != nil {
		return nil, fmt.Errorf("count the bookings' detail: %w", err)
	}
	total := 0
	for i, mark := range marks {
		if total += rowsOf[mark.ReservationID]; total > replyRows {
			return marks[:max(i, 1)], nil
		}
	}
	return marks, nil
}

// loadBookings follows the marks' locks. A payment takes its mark's too, so either it is in the item, or it finds the mark handed out.
func loadBookings(tx *database.Tx, ids []int) (map[int]booking, error) {
	found, err := store.Load(tx, ids...)
	if err != nil {
		return nil, err
	}
	sold, err := sales.Load(tx, ids...)
	bookings := make(map[int]booking, len(found))
	for _, reservation := range found {
		bookings[reservation.ID] = booking{reservation, sold[reservation.ID]}
	}
	return bookings, err
}

// fail closes a locked mark as Error and tells a person. The caller records the entry.
func (o *Outbox) fail(tx *database.Tx, mark Mark, numbers history.Numbers, why fault) (history.Entry, error) {
	if err := o.Journal.Record(tx, about(mark, incident.ErrorVerdict, why.cause, "no se puede enviar al sistema privado. %s", why.words)); err != nil {
		return history.Entry{}, err
	}
	entry := history.Entry{Kind: history.Changed, Actor: history.Espejo, Numbers: numbers, Reason: why.words, Changes: mark.becomes(history.Changes{}, Failed)}
	return entry, closeMark(tx, mark.ID, Failed, text(why.words), sql.NullString{})
}
