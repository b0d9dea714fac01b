// Package outbox holds the portal's bookings until the private system has answered for each.
// Every change of a mark is here.
package outbox

import (
	"database/sql"
	"errors"
	"fmt"
	"strings"

	"github.com/espejo-replica/espejo/internal/database"
	"github.com/espejo-replica/espejo/reservaciones/internal/store"
)

// States of a mark. The first two are open.
const (
	Pending    = "Pendiente"
	Leased     = "Procesando"
	Replicated = "Replicado"
	Failed     = "Error"
	NoRooms    = "SinCupo"
	Discarded  = "Descartado"
)

const (
	isOpen = "replicacionEstado IN ('Pendiente','Procesando')"
	// tooManyAttempts is the hand-out at which a person is told.
	tooManyAttempts = 5
)

// ErrNoMark means that there is no such mark.
var ErrNoMark = errors.New("no such mark")

// Mark is a row of rsv_replicacion: one booking that the private system must hear of.
type Mark struct {
	ID, ReservationID int
	State             string
	// Attempts counts the times that it was handed out.
	Attempts int
}

// Open tells whether the mark still waits for a verdict.
func (m Mark) Open() bool { return m.State == Pending || m.State == Leased }

// Add queues a reservation, in the transaction that stores it. After the commit, call Outbox.Wake.
func Add(tx *database.Tx, reservationID int) (markID int, err error) {
	markID, err = database.Insert(tx, "INSERT INTO rsv_replicacion (idReservacion, replicacionEstado, replicacionIntentos, replicacionFechaAlta)"+
		" VALUES (?, ?, 0, "+tx.Now()+")", reservationID, Pending)
	if err != nil {
		return 0, fmt.Errorf("add a mark: %w", err)
	}
	return markID, nil
}

// LockMarkOf returns a reservation's newest mark, locked against pollers, or ErrNoMark. Lock the reservation first.
func LockMarkOf(tx *database.Tx, reservationID int) (Mark, error) {
	return newest(readMarks(tx, "idReservacion = ?"+tx.ForUpdate(), reservationID))
}

// Discard closes a locked mark, so that it is never handed out.
func Discard(tx *database.Tx, markID int, reason string) error {
	return closeMark(tx, markID, Discarded, text(reason), sql.NullString{})
}

func closeMark(tx *database.Tx, markID int, state string, message, fullTypes sql.NullString) error {
	_, err := database.Exec(tx, "UPDATE rsv_replicacion SET replicacionEstado = ?, replicacionMensaje = ?, replicacionTiposSinCupo = ?,"+
		" replicacionLeaseHasta = NULL, replicacionFechaCierre = "+tx.Now()+" WHERE idReplicacion = ?", state, message, fullTypes, markID)
	if err != nil {
		return fmt.Errorf("close mark %d: %w", markID, err)
	}
	return nil
}

func text(value string) sql.NullString { return sql.NullString{String: value, Valid: true} }

func readMarks(tx *database.Tx, where string, args ...any) (marks []Mark, err error) {
	var m Mark
	err = database.Each(tx, "SELECT idReplicacion, idReservacion, replicacionEstado, replicacionIntentos FROM rsv_replicacion WHERE "+where,
		args, []any{&m.ID, &m.ReservationID, &m.State, &m.Attempts}, func() { marks = append(marks, m) })
	if err != nil {
		return nil, fmt.Errorf("read marks: %w", err)
	}
	return marks, nil
}

func newest(marks []Mark, err error) (Mark, error) {
	var found Mark
	for _, mark := range marks {
		if mark.ID > found.ID {
			found = mark
		}
	}
	if err == nil && len(marks) == 0 {
		err = ErrNoMark
	}
	return found, err
}

// HasMark is SQL for whether a row of rsv_reservacion has a mark in one of some states.
func HasMark(states ...string) string {
	return "EXISTS (SELECT 1 FROM rsv_replicacion k WHERE k.idReservacion = rsv_reservacion.idReservacion" +
		" AND replicacionEstado IN ('" + strings.Join(states, "','") + "'))"
}

// VerdictIsDue tells whether a member has an open mark that was handed out, and not yet given up on.
func VerdictIsDue(q *database.Tx, memberID int) (bool, error) {
	// It is no join, so that it starts from the few open marks and not from the member's history.
	found, err := database.Ints(q, "SELECT 1 FROM rsv_replicacion k WHERE "+isOpen+" AND replicacionIntentos BETWEEN 1 AND ?"+
		" AND (SELECT idMembresia FROM rsv_reservacion r WHERE r.idReservacion = k.idReservacion) = ? LIMIT 1", tooManyAttempts-1, memberID)
	if err != nil {
		return false, fmt.Errorf("look for a mark that awaits its verdict: %w", err)
	}
	return len(found) > 0, nil
}

// lockMark locks a mark's reservation and then the mark. It gives ErrNoMark, or a header with no
// id for a mark whose reservation was deleted with foreign keys off.
func lockMark(tx *database.Tx, markID, reservationID int) (Mark, store.Header, error) {
	header, err := store.Lock(tx, reservationID)
	if err != nil && !errors.Is(err, store.ErrNotFound) {
		return Mark{}, header, err
	}
	mark, err := newest(readMarks(tx, "idReplicacion = ? AND idReservacion = ?"+tx.ForUpdate(), markID, reservationID))
	return mark, header, err
}
