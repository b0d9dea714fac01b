package mirror

import (
	"fmt"
	"slices"
	"strconv"
	"time"

	"github.com/go-json-experiment/json"
	"gorm.io/gorm/clause"

	"github.com/espejo-replica/espejo/catalogos/internal/history"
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

// ownSeal has the last sealed hash whose snapshot Espejo has seen, and as JSON the headers that it lacked.
type ownSeal struct {
	ID     int    `gorm:"column:id;primaryKey;autoIncrement:false"`
	Hash   string `gorm:"column:hash"`
	Absent string `gorm:"column:ausentes"`
	// GeneratedAt is when the front desk made it, in Unix microseconds, or 0.
	GeneratedAt int64 `gorm:"column:generadoEn"`
}

func (ownSeal) TableName() string { return "espejo_catalogos_sello" }

// A seal is the record of the last apply, by Espejo or by PHP. Before the first it is zero.
type seal struct {
	hash      string
	counters  snapshot.Counters
	appliedAt time.Time
	// generatedAt is known only of a locked seal, and only if Espejo has seen its snapshot.
	generatedAt int64
	fromYear    int
	summary     *summary
	history     []string // newest first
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

// readHashes gives the seal's hash and the kept copy's. It is hand-written SQL: it is all that the
// benchmark's unchanged snapshot asks of the database. Its argument keeps it prepared.
func readHashes(db *database.Tx) (sealed, kept string, err error) {
	if err := database.Each(db, "SELECT catalogoReplicacionEstadoHash, "+history.KeptHash+fromSeal+" LIMIT ?", []any{1}, []any{&sealed, &kept}, func() {}); err != nil {
		return "", "", fmt.Errorf("read seal: %w", err)
	}
	return sealed, kept, nil
}

// lockSeal makes this the only apply, in any process, until tx ends.
func lockSeal(tx *database.Tx, zone *time.Location) (seal, error) {
	last := sealRow{ID: 1}
	locked := tx.Locking().Find(&last)
	err := locked.Error
	if err == nil && locked.RowsAffected == 0 {
		if err = tx.Select("ID").Create(&last).Error; database.Duplicate(err) { // another apply made the row first
			err = tx.Locking().Find(&last).Error
		}
	}
	found := last.parse(zone)
	if err == nil {
		err = tx.Model(&ownSeal{}).Select("generadoEn").Where("hash = ?", last.Hash).Scan(&found.generatedAt).Error
	}
	if err != nil {
		return seal{}, fmt.Errorf("lock seal: %w", err)
	}
	return found, nil
}

func (m *Mirror) writeSeal(tx *database.Tx, now time.Time, last seal, sent *snapshot.Snapshot, work *plan) error {
	// A repair of the sealed hash does not push the older ones out.
	hashes := slices.Compact(append([]string{sent.Hash}, last.history...))
	hashes = hashes[:min(len(hashes), m.options.History)]
	err := tx.Updates(&sealRow{
		ID: 1, Hash: sent.Hash, Counters: encode(sent.Counters), AppliedAt: now.Format(time.DateTime + ".000000"),
		FromYear: strconv.Itoa(sent.FromYear), Summary: encode(work.summary()), History: encode(hashes),
	}).Error
	if err != nil {
		return fmt.Errorf("write seal: %w", err)
	}
	return remember(tx, now, last, sent, work)
}

// remember keeps what Espejo needs to notice drift from the sealed snapshot, and to mend it.
func remember(tx *database.Tx, now time.Time, last seal, sealed *snapshot.Snapshot, work *plan) error {
	own := ownSeal{ID: 1, Hash: sealed.Hash, Absent: encode(work.absent)}
	if at := sealed.GeneratedAt(now.Location()); !at.IsZero() { // a clock that runs ahead must not keep out the next snapshot
		own.GeneratedAt = min(at.UnixMicro(), now.Truncate(time.Second).UnixMicro())
	}
	if sealed.Hash == last.hash && !sealed.Force {
		own.GeneratedAt = max(own.GeneratedAt, last.generatedAt)
	}
	if err := tx.Clauses(clause.OnConflict{UpdateAll: true}).Create(&own).Error; err != nil {
		return fmt.Errorf("write seal: %w", err)
	}
	return history.Keep(tx, now, sealed)
}
