package history

import (
	"cmp"
	"crypto/sha256"
	"database/sql"
	"encoding/binary"
	"fmt"
	"slices"
	"strings"
	"sync"
	"time"

	"gorm.io/gorm"
	"gorm.io/gorm/clause"

	"github.com/espejo-replica/espejo/internal/clock"
	"github.com/espejo-replica/espejo/internal/database"
	"github.com/espejo-replica/espejo/reservaciones/internal/store"
)

const (
	batchRows   = 500
	nameRunes   = 255
	reasonRunes = 2000
)

// row is a row of espejo_historial.
type row struct {
	ID            int           `gorm:"column:id;primaryKey"`
	At            int64         `gorm:"column:fecha"`
	Kind          Kind          `gorm:"column:tipo"`
	Actor         Actor         `gorm:"column:actor"`
	Reason        string        `gorm:"column:motivo"`
	ReservationID sql.NullInt64 `gorm:"column:idReservacion"`
	Pointer       store.Pointer `gorm:"column:idReservacionPrivado"`
	Folio         sql.NullInt64 `gorm:"column:reservacionNo"`
	MemberID      int           `gorm:"column:idMembresia"`
	Member        string        `gorm:"column:membresiaNo"`
	Creates       bool          `gorm:"column:alta"`
	Event         int64         `gorm:"column:evento"`
	Changes       string        `gorm:"column:cambios"`

	// MemberNow is the number that MemberID has today, as withMembers reads it.
	MemberNow string `gorm:"column:socio;->"`
}

func (row) TableName() string { return "espejo_historial" }

// withMembers starts a query of some columns of the history, whose alias is h.
func withMembers(tx *database.Tx, columns string) *gorm.DB {
	return tx.Table("espejo_historial h").Select(columns + ", (SELECT m.membresiaNo FROM wd_membresia m WHERE m.idMembresia = h.idMembresia) AS socio")
}

// refusal is a row of espejo_historial_rehusos.
type refusal struct {
	Pointer int   `gorm:"column:idReservacionPrivado"`
	Digest  int64 `gorm:"column:huella"`
	At      int64 `gorm:"column:fecha"`
}

func (refusal) TableName() string { return "espejo_historial_rehusos" }

// Log writes the history. A process has one, so that its commits wake its readers.
type Log struct {
	clock clock.Clock

	mutex sync.Mutex
	grew  *signal // nil while nobody waits
}

// New returns a log that dates its entries by now.
func New(now clock.Clock) *Log { return &Log{clock: now} }

// Now is the time that an entry would get.
func (l *Log) Now() time.Time { return l.clock.Now() }

// Time reads a stored fecha, to the second.
func Time(stored int64, zone *time.Location) time.Time {
	return time.UnixMicro(stored).Truncate(time.Second).In(zone)
}

// The statement is written by hand because every entrante runs it: see BenchmarkChannel in package inbound.
const (
	insertion = "INSERT INTO espejo_historial (fecha,tipo,actor,motivo,idReservacion,idReservacionPrivado,reservacionNo," +
		"idMembresia,membresiaNo,alta,evento,cambios) VALUES " + tuple
	tuple = "(?,?,?,?,?,?,?,?,?,?,?,?)"
)

// Record adds entries to the transaction that makes their changes.
func (l *Log) Record(tx *database.Tx, entries ...Entry) error {
	now := l.clock.Now().UnixMicro()
	for batch := range slices.Chunk(entries, batchRows) {
		args := make([]any, 0, strings.Count(tuple, "?")*len(batch))
		for _, e := range batch {
			args = append(args, now, string(e.Kind), fit(string(e.Actor), nameRunes), fit(e.Reason, reasonRunes),
				store.Pointer(e.ID), cmp.Or(e.Pointer, e.Changes.released), e.Folio, e.MemberID, fit(e.Member, nameRunes),
				e.Changes.creates, e.event(), e.Changes.stored())
		}
		if _, err := database.Exec(tx, insertion+strings.Repeat(","+tuple, len(batch)-1), args...); err != nil {
			return fmt.Errorf("write the history: %w", err)
		}
		tx.AfterCommit(l.wake)
	}
	return nil
}

// The values of evento that are no place in the feed.
const (
	unnumbered = 0
	noEvent    = -1
)

func (e Entry) event() int64 {
	if e.Kind == Refused || e.ID == 0 {
		return noEvent
	}
	return unnumbered
}

// Refuse records that a version from the front desk was refused, with its motivo in Reason. It adds nothing if
// the same was recorded since the reservation last changed. version is 0 if it could not be read.
func (l *Log) Refuse(tx *database.Tx, version int, entry Entry) error {
	entry.Kind, entry.Actor = Refused, FrontDesk
	if version != 0 {
		entry.Changes = entry.Changes.With("replicaVersion", "", fmt.Sprint(version))
	}
	var lastChange int
	err := tx.Model(&row{}).Select("COALESCE(MAX(id), 0)").
		Where("idReservacionPrivado = ? AND tipo IN ?", entry.Pointer, []Kind{Received, Changed, Repaired}).Scan(&lastChange).Error
	if err != nil {
		return fmt.Errorf("read the history: %w", err)
	}
	digest := sha256.Sum256(fmt.Appendf(nil, "%d %d %q %q %s", lastChange, entry.Folio.Int64, entry.Member, entry.Reason, entry.Changes.text))
	ignore := clause.Insert{Modifier: "IGNORE"}
	if tx.SQLite() {
		ignore.Modifier = "OR IGNORE"
	}
	claim := tx.Clauses(ignore).Create(&refusal{int(entry.Pointer), int64(binary.BigEndian.Uint64(digest[:]) >> 1), l.clock.Now().UnixMicro()})
	if claim.Error != nil {
		return fmt.Errorf("note the refusal: %w", claim.Error)
	}
	if claim.RowsAffected == 0 {
		return nil
	}
	return l.Record(tx, entry)
}

// fit makes text something that its column takes whole.
func fit(text string, runes int) string {
	if text = strings.ToValidUTF8(text, "\uFFFD"); len(text) <= runes {
		return text
	}
	return fmt.Sprintf("%.*s", runes, text)
}

// signal fires once, at a commit.
type signal struct {
	fired chan struct{}
	at    time.Time
}

// grown fires when this process next commits an entry.
func (l *Log) grown() *signal {
	l.mutex.Lock()
	defer l.mutex.Unlock()
	if l.grew == nil {
		l.grew = &signal{fired: make(chan struct{})}
	}
	return l.grew
}

func (l *Log) wake() {
	l.mutex.Lock()
	defer l.mutex.Unlock()
	if l.grew != nil {
		l.grew.at = time.Now()
		close(l.grew.fired)
		l.grew = nil
	}
}
