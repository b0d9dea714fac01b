package mirror

import (
	"fmt"
	"slices"
	"strconv"
	"time"

	"github.com/go-json-experiment/json"
	"gorm.io/gorm/clause"

	"github.com/espejo-replica/espejo/catalogos/internal/snapshot"
	"github.com/espejo-replica/espejo/internal/database"
	"github.com/espejo-replica/espejo/internal/portal"
)

// sealRow is the seal as stored: one row, id 1. It is all text, because anyone may have damaged it.
type sealRow struct {
	ID        int    `gorm:"column:idCatalogoReplicacionEstado;primaryKey;autoIncrement:false"`
	Hash      string `gorm:"column:catalogoReplicacionEstadoHash"`
	Counters  string `gorm:"column:catalogoReplicacionEstadoVersiones"`
	AppliedAt string `gorm:"column:catalogoReplicacionEstadoFecha"`
	FromYear  string `gorm:"column:catalogoReplicacionEstadoAnioDesde"`
	Summary   string `gorm:"column:catalogoReplicacionEstadoResumen"`
	History   string `gorm:"column:catalogoReplicacionEstadoHistorial"`
}

func (sealRow) TableName() string { return portal.Seal }

const fromSeal = " FROM " + portal.Seal + " WHERE idCatalogoReplicacionEstado = 1"

// ownSeal has the last hash that Espejo itself sealed, and as JSON the headers that its snapshot lacked.
type ownSeal struct {
	ID     int    `gorm:"column:id;primaryKey;autoIncrement:false"`
	Hash   string `gorm:"column:hash"`
	Absent string `gorm:"column:ausentes"`
}

func (ownSeal) TableName() string { return "espejo_catalogos_sello" }

// A seal is the record of the last apply, by Espejo or by PHP. Before the first it is zero.
type seal struct {
	hash      string
	counters  snapshot.Counters
	appliedAt time.Time
	fromYear  int
	summary   *summary
	history   []string // newest first
}

// parse takes what it cannot read for empty: a damaged seal must not stop the apply that rewrites it.
func (r sealRow) parse(zone *time.Location) seal {
	s := seal{
		hash: r.Hash, counters: snapshot.ParseCounters([]byte(r.Counters)),
		summary: decodeOrZero[*summary](r.Summary), history: decodeOrZero[[]string](r.History),
	}
	s.appliedAt, _ = time.ParseInLocation(time.DateTime, r.AppliedAt, zone)
	s.fromYear, _ = strconv.Atoi(r.FromYear)
	return s
}

func encode[T snapshot.Counters | summary | []string | headerIDs](value T) string {
	text, _ := json.Marshal(value, json.Deterministic(true)) // numbers and checked text cannot fail
	return string(text)
}

func decodeOrZero[T any](text string) (zero T) {
	var value T
	if json.Unmarshal([]byte(text), &value) != nil {
		return zero
	}
	return value
}

// isSealed is hand-written SQL: it is all that the benchmark's unchanged snapshot asks of the database.
func isSealed(db *database.Tx, hash string) (bool, error) {
	var sealed string
	if err := database.Each(db, "SELECT catalogoReplicacionEstadoHash"+fromSeal, nil, []any{&sealed}, func() {}); err != nil {
		return false, fmt.Errorf("read seal: %w", err)
	}
	return sealed == hash, nil
}

// lockSeal makes this the only apply, in any process, until tx ends.
func (m *Mirror) lockSeal(tx *database.Tx) (seal, error) {
	last := sealRow{ID: 1}
	locked := tx.Locking().Find(&last)
	err := locked.Error
	if err == nil && locked.RowsAffected == 0 {
		if err = tx.Select("ID").Create(&last).Error; database.Duplicate(err) { // another apply made the row first
			err = tx.Locking().Find(&last).Error
		}
	}
	if err != nil {
		return seal{}, fmt.Errorf("lock seal: %w", err)
	}
	return last.parse(m.clock.Now().Location()), nil
}

func (m *Mirror) writeSeal(tx *database.Tx, last seal, sent *snapshot.Snapshot, work *plan) error {
	// A repair of the sealed hash does not push the older ones out.
	history := slices.Compact(append([]string{sent.Hash}, last.history...))
	history = history[:min(len(history), m.options.History)]
	err := tx.Updates(&sealRow{
		ID: 1, Hash: sent.Hash, Counters: encode(sent.Counters), AppliedAt: m.clock.Now().Format(time.DateTime + ".000000"),
		FromYear: strconv.Itoa(sent.FromYear), Summary: encode(work.summary()), History: encode(history),
	}).Error
	if err == nil {
		err = tx.Clauses(clause.OnConflict{UpdateAll: true}).Create(&ownSeal{ID: 1, Hash: sent.Hash, Absent: encode(work.absent)}).Error
	}
	if err != nil {
		return fmt.Errorf("write seal: %w", err)
	}
	return nil
}
