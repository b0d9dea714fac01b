// Package held keeps the snapshots that were refused for a cause that can be mended, and finds out
// when it has been. Package inbound applies them.
//
// A transaction writes a held row before it locks that reservation.
package held

import (
	"cmp"
	"database/sql"
	"errors"
	"fmt"
	"math/rand/v2"
	"time"

	"github.com/espejo-replica/espejo/internal/database"
	"github.com/espejo-replica/espejo/internal/incident"
	"github.com/espejo-replica/espejo/reservaciones/internal/store"
)

// shelfLife is how long after it was received a snapshot may be applied without a person.
const shelfLife = 30 * 24 * time.Hour

const messageBytes = 2000

// ErrGone means that a snapshot is not held, or no longer as it was read.
var ErrGone = errors.New("the snapshot is not held")

// Snapshot is a row of espejo_retenidas.
type Snapshot struct {
	Pointer store.Pointer `gorm:"column:idReservacionPrivado;primaryKey;autoIncrement:false"`
	Version int           `gorm:"column:replicaVersion"`
	Folio   sql.NullInt64 `gorm:"column:reservacionNo"`
	Member  string        `gorm:"column:membresiaNo"`
	Cause
	Since    int64  `gorm:"column:desde"`    // when the reservation was first held
	Received int64  `gorm:"column:recibida"` // when this snapshot last came
	Turn     int64  `gorm:"column:turno"`
	Refusals int64  `gorm:"column:veces"`
	Body     []byte `gorm:"column:cuerpo"`
}

// TableName implements schema.Tabler.
func (Snapshot) TableName() string { return "espejo_retenidas" }

// Cause is why a snapshot was last refused.
type Cause struct {
	// Code is that of the incident which tells that it is held. A refusal that has none of Codes keeps the former.
	Code    incident.Code `gorm:"column:codigo"`
	Motivo  string        `gorm:"column:motivo"`
	Message string        `gorm:"column:mensaje"`
	Wait    Wait          `gorm:"column:espera"`
}

// Expired tells whether only a person may apply the snapshot.
func (s *Snapshot) Expired(now time.Time) bool { return s.Received < freshSince(now) }

func freshSince(now time.Time) int64 { return now.Add(-shelfLife).Unix() }

// Columns for a SELECT, each with a private id as its argument: the version that is held, the one that was
// last applied from a held snapshot, and the highest that came malformed. Any may be NULL.
const (
	VersionSQL          = "(SELECT replicaVersion FROM espejo_retenidas h WHERE h.idReservacionPrivado = ?)"
	AppliedVersionSQL   = "(SELECT versionAplicada FROM espejo_retenidas_notas n WHERE n.idReservacionPrivado = ?)"
	MalformedVersionSQL = "(SELECT versionMalformada FROM espejo_retenidas_notas n WHERE n.idReservacionPrivado = ?)"
)

// Keep holds a snapshot that has just come, unless a higher version is held. Of two copies that race
// to hold the first, one meets a duplicate key, which database.Write retries.
func Keep(tx *database.Tx, s Snapshot, now time.Time) error {
	var former Snapshot
	err := tx.Locking().Select("Pointer", "Version", "Since", "Refusals").Find(&former, int(s.Pointer)).Error
	s.Since, s.Received, s.Turn, s.Message = now.Unix(), now.Unix(), rand.Int64(), incident.Cut(s.Message, messageBytes)
	switch s.Refusals = former.Refusals + 1; {
	case err != nil:
	case former.Version > s.Version:
		err = tx.Select("Refusals").Updates(&s).Error
	case former.Pointer == 0:
		err = tx.Create(&s).Error
	default:
		err = tx.Select("*").Omit("Since").Updates(&s).Error
	}
	if err != nil {
		return fmt.Errorf("hold the snapshot: %w", err)
	}
	return nil
}

// Read returns a held snapshot, or ErrGone.
func Read(q *database.Tx, pointer store.Pointer) (*Snapshot, error) {
	var s Snapshot
	if err := q.Find(&s, int(pointer)).Error; err != nil {
		return nil, fmt.Errorf("read the held snapshot: %w", err)
	}
	if s.Pointer == 0 {
		return nil, ErrGone
	}
	return &s, nil
}

// Postpone gives a snapshot another cause, or returns ErrGone.
func (s *Snapshot) Postpone(tx *database.Tx, cause Cause) error {
	cause.Code, cause.Message = cmp.Or(cause.Code, s.Code), incident.Cut(cause.Message, messageBytes)
	result := tx.Select("Code", "Motivo", "Message", "Wait", "Turn").Where("turno = ?", s.Turn).Updates(&Snapshot{Pointer: s.Pointer, Cause: cause, Turn: rand.Int64()})
	return written(result.RowsAffected, result.Error)
}

// Applied removes a snapshot in the transaction that applies it, or returns ErrGone. It is a write and
// not a lock, so that it also settles a race between the nodes of a cluster.
func (s *Snapshot) Applied(tx *database.Tx) error {
	if err := s.Drop(tx); err != nil {
		return err
	}
	return annotate(tx, note{Pointer: s.Pointer, Applied: s.Version}, "versionAplicada")
}

// Drop removes a snapshot, or returns ErrGone.
func (s *Snapshot) Drop(tx *database.Tx) error {
	result := tx.Delete(&Snapshot{}, "idReservacionPrivado = ? AND turno = ?", int(s.Pointer), s.Turn)
	return written(result.RowsAffected, result.Error)
}

// Supersede removes what is held of a reservation up to a version that is being applied, or returns ErrGone.
func Supersede(tx *database.Tx, pointer store.Pointer, version int) error {
	result := tx.Delete(&Snapshot{}, "idReservacionPrivado = ? AND replicaVersion <= ?", int(pointer), version)
	return written(result.RowsAffected, result.Error)
}

func written(rows int64, err error) error {
	if err != nil {
		return fmt.Errorf("write the held snapshot: %w", err)
	}
	if rows == 0 {
		return ErrGone
	}
	return nil
}

// DropSome removes up to limit snapshots that were received before a time, and returns them without their bodies.
func DropSome(tx *database.Tx, before time.Time, limit int) (dropped []Snapshot, err error) {
	if err := tx.Locking().Omit("Body").Where("recibida < ?", before.Unix()).Order("idReservacionPrivado").Limit(limit).Find(&dropped).Error; err != nil {
		return nil, fmt.Errorf("lock held snapshots: %w", err)
	}
	if len(dropped) == 0 {
		return nil, nil
	}
	pointers := make([]store.Pointer, len(dropped))
	for i, s := range dropped {
		pointers[i] = s.Pointer
	}
	if err := tx.Delete(&Snapshot{}, "idReservacionPrivado IN "+database.List(pointers)).Error; err != nil {
		return nil, fmt.Errorf("drop held snapshots: %w", err)
	}
	return dropped, nil
}
