// Package outbox holds the portal's bookings until the front desk has answered for each.
// Every change of a mark is here.
package outbox

import (
	"cmp"
	"database/sql"
	"errors"
	"fmt"
	"slices"
	"strings"

	"gorm.io/gorm"
	"gorm.io/gorm/clause"

	"github.com/espejo-replica/espejo/internal/database"
	"github.com/espejo-replica/espejo/internal/incident"
	"github.com/espejo-replica/espejo/internal/portal"
	"github.com/espejo-replica/espejo/reservaciones/internal/history"
	"github.com/espejo-replica/espejo/reservaciones/internal/standing"
	"github.com/espejo-replica/espejo/reservaciones/internal/store"
)

// States of a mark. The first two are open.
const (
	Pending    = standing.MarkPending
	Leased     = standing.MarkLeased
	Replicated = "Replicado"
	Failed     = standing.MarkFailed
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

// Mark is a row of rsv_replicacion: one booking that the front desk must hear of.
type Mark struct {
	ID            int    `gorm:"column:idReplicacion;primaryKey"`
	ReservationID int    `gorm:"column:idReservacion"`
	State         string `gorm:"column:replicacionEstado"`
	Attempts      int    `gorm:"column:replicacionIntentos"` // the times that it was handed out
	// Message stays when a mark in Error is retried.
	Message sql.NullString `gorm:"column:replicacionMensaje"`
}

// TableName implements schema.Tabler.
func (Mark) TableName() string { return portal.Marks }

var markModel = database.ModelOf[Mark]()

// Open tells whether the mark still waits for a verdict.
func (m Mark) Open() bool { return m.State == Pending || m.State == Leased }

// Stage is where the mark's reservation stands.
func (m Mark) Stage(header store.Header) standing.Stage {
	facts := header.Facts()
	facts.Mark, facts.Attempts = m.State, m.Attempts
	return standing.Of(facts)
}

// becomes adds to a history entry's changes that the mark took a state.
func (m Mark) becomes(changes history.Changes, state string) history.Changes {
	return changes.With("marca.estado", m.State, state)
}

// Add queues a reservation, in the transaction that stores it. After the commit, call Outbox.Wake.
func Add(tx *database.Tx, reservationID int) (markID int, err error) {
	return insertMark(tx, Mark{ReservationID: reservationID, State: Pending})
}

func insertMark(tx *database.Tx, mark Mark) (markID int, err error) {
	row := struct {
		Mark
		AddedAt clause.Expr `gorm:"column:replicacionFechaAlta;type:datetime"`
	}{mark, gorm.Expr(tx.Now())}
	if err := tx.Create(&row).Error; err != nil {
		return 0, fmt.Errorf("add a mark: %w", err)
	}
	return row.ID, nil
}

// LockMarkOf returns a reservation's newest mark, locked against pollers, or ErrNoMark. Lock the reservation first.
func LockMarkOf(tx *database.Tx, reservationID int) (Mark, error) {
	return newest(tx.Locking().Where("idReservacion = ?", reservationID))
}

// Touch writes a locked mark and leaves it as it was. On a cluster, where a lock is local to its node,
// that makes the transaction conflict with a poll on another.
func Touch(tx *database.Tx, mark Mark) error {
	if !mark.Open() {
		return nil
	}
	for _, attempts := range []int{mark.Attempts + 1, mark.Attempts} { // an UPDATE that changes nothing is not replicated
		if err := updateMarks(tx, []int{mark.ID}, map[string]any{"replicacionIntentos": attempts}); err != nil {
			return err
		}
	}
	return nil
}

// Discard closes a locked mark, so that it is never handed out, and resolves its E5.
func Discard(tx *database.Tx, journal incident.Journal, mark Mark, reason string) error {
	if err := mark.resolveError(tx, journal); err != nil {
		return err
	}
	return closeMark(tx, mark.ID, Discarded, text(reason), sql.NullString{})
}

func closeMark(tx *database.Tx, markID int, state string, message, fullTypes sql.NullString) error {
	message.String = portal.SchemaOf(tx).Limits().Column(portal.Marks, "replicacionMensaje").Fit(message.String)
	return updateMarks(tx, []int{markID}, map[string]any{
		"replicacionEstado": state, "replicacionMensaje": message, "replicacionTiposSinCupo": fullTypes,
		"replicacionLeaseHasta": nil, "replicacionFechaCierre": gorm.Expr(tx.Now()),
	})
}

// updateMarks takes gorm's map of columns, since a struct can hold neither the database's time nor a sum.
func updateMarks(tx *database.Tx, ids []int, columns map[string]any) error {
	if err := tx.Model(&Mark{}).Where("idReplicacion IN " + database.List(ids)).Updates(columns).Error; err != nil {
		return fmt.Errorf("update marks: %w", err)
	}
	return nil
}

func text(value string) sql.NullString { return sql.NullString{String: value, Valid: true} }

func newest(query *gorm.DB) (Mark, error) {
	var marks []Mark
	if err := markModel.Query(query).Find(&marks).Error; err != nil {
		return Mark{}, fmt.Errorf("read marks: %w", err)
	}
	if len(marks) == 0 {
		return Mark{}, ErrNoMark
	}
	return slices.MaxFunc(marks, byID), nil
}

func byID(a, b Mark) int { return cmp.Compare(a.ID, b.ID) }

func reservationIDs(marks []Mark) []int {
	ids := make([]int, len(marks))
	for i, mark := range marks {
		ids[i] = mark.ReservationID
	}
	return ids
}

// HasMark is SQL for whether a row of rsv_reservacion has a mark in one of some states.
func HasMark(states ...string) string {
	return "EXISTS (SELECT 1 FROM rsv_replicacion k WHERE k.idReservacion = rsv_reservacion.idReservacion" +
		" AND replicacionEstado IN ('" + strings.Join(states, "','") + "'))"
}

// VerdictIsDueSQL is a column for a SELECT, with a member's id, an arrival and a departure as its arguments: 1 if that member
// has an open mark that was handed out, or else NULL. Once a person has been told of a mark, it holds back only the same stay.
// It is no join, so that it starts from the few open marks and not from the member's history.
var VerdictIsDueSQL = fmt.Sprintf(`(SELECT 1 FROM rsv_replicacion k WHERE %s AND replicacionIntentos > 0
	AND (SELECT r.idMembresia = ? AND (k.replicacionIntentos < %d OR r.reservacionFechaLlegada = ? AND r.reservacionFechaSalida = ?)
		FROM rsv_reservacion r WHERE r.idReservacion = k.idReservacion) LIMIT 1)`, isOpen, tooManyAttempts)

// lockMark locks a mark's reservation and then the mark. It gives ErrNoMark, or a header with no
// id for a mark whose reservation was deleted with foreign keys off.
func lockMark(tx *database.Tx, markID, reservationID int) (Mark, store.Header, error) {
	header, err := store.Lock(tx, reservationID)
	if err != nil && !errors.Is(err, store.ErrNotFound) {
		return Mark{}, header, err
	}
	mark, err := newest(tx.Locking().Where("idReplicacion = ? AND idReservacion = ?", markID, reservationID))
	return mark, header, err
}
