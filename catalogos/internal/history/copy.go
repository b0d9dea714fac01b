package history

import (
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"time"

	"github.com/go-json-experiment/json"
	"gorm.io/gorm"
	"gorm.io/gorm/clause"

	"github.com/espejo-replica/espejo/canonicalizer"
	"github.com/espejo-replica/espejo/catalogos/internal/snapshot"
	"github.com/espejo-replica/espejo/internal/database"
)

const copyTable = "espejo_catalogos_copia"

// KeptHash is SQL for the hash of the kept copy, or NULL.
const KeptHash = "(SELECT suma FROM " + copyTable + " WHERE parte = 0)"

// Why there is no copy to go by.
var (
	ErrNoCopy = errors.New("there is no copy of the sealed catalogue yet: " +
		"it is kept when the front desk next sends its catalogues, changed or not")
	ErrOtherSeal = errors.New("the kept copy is not the sealed catalogue, so PHP or an older Espejo may have sealed newer rates: " +
		"they are kept when the front desk next sends its catalogues, changed or not")
	ErrDamaged = errors.New("the kept copy of the catalogue is damaged: have the front desk send its catalogues with reparar")
)

// A part is one pack of the copy. Part 0 has no rows, and the catalogue's hash for its sum.
type part struct {
	Number    int    `gorm:"column:parte;primaryKey;autoIncrement:false"`
	At        int64  `gorm:"column:fecha"`
	Sum       string `gorm:"column:suma"`
	Catalogue string `gorm:"column:catalogo"`
	Rows      string `gorm:"column:filas"`
}

func (part) TableName() string { return copyTable }

var replacing = clause.OnConflict{
	Columns: []clause.Column{{Name: "parte"}}, DoUpdates: clause.AssignmentColumns([]string{"fecha", "suma", "catalogo", "filas"}),
}

// Keep makes sent the kept copy; the caller holds the seal's lock. It writes the parts that changed, or all for a repair.
// Part 0 is always written, so that on a cluster any two callers conflict.
func Keep(tx *database.Tx, now time.Time, sent *snapshot.Snapshot) error {
	var (
		kept   = map[int]string{}
		number int
		sum    string
		last   int
	)
	// Hand-written, as every apply of the benchmark's catalog-one-price runs it.
	err := database.Each(tx, "SELECT parte, suma FROM "+copyTable, nil, []any{&number, &sum}, func() { kept[number], last = sum, max(last, number) })
	if err != nil {
		return fmt.Errorf("read the kept copy: %w", err)
	}
	changed, parts := batch[part]{into: tx.Clauses(replacing)}, 0
	changed.add(part{At: now.UnixMicro(), Sum: sent.Hash})
	for _, t := range snapshot.Tables {
		for pack := range packs(sent.Catalogues.Rows(t.Name), func(out []byte, row canonicalizer.Row) []byte { return appendRow(out, t, &row) }) {
			parts++
			if sum := sumOf(t, pack); sum != kept[parts] || sent.Repair {
				changed.add(part{parts, now.UnixMicro(), sum, t.Name, string(pack)})
			}
		}
	}
	if err = changed.flush(); err == nil && last > parts {
		err = tx.Where("parte > ?", parts).Delete(&part{}).Error
	}
	if err != nil {
		return fmt.Errorf("keep the catalogue: %w", err)
	}
	return nil
}

func sumOf(t *snapshot.Table, pack []byte) string {
	sum := sha256.New()
	sum.Write([]byte(t.Name))
	sum.Write(pack)
	return hex.EncodeToString(sum.Sum(nil))
}

// Kept returns the copy, if its rows have the sealed hash. Otherwise the error is ErrNoCopy, ErrOtherSeal or ErrDamaged.
func Kept(tx *database.Tx, sealed string) (*canonicalizer.Snapshot, error) {
	builder, err := canonicalizer.NewBuilder(canonicalizer.V2)
	if err != nil {
		return nil, err
	}
	var head, some []part
	if err := tx.Where("parte = 0").Find(&head).Error; err != nil {
		return nil, fmt.Errorf("read the kept copy: %w", err)
	}
	if len(head) == 0 {
		return nil, ErrNoCopy
	} else if head[0].Sum != sealed {
		return nil, ErrOtherSeal
	}
	err = tx.Where("parte > 0").FindInBatches(&some, statementPacks, func(*gorm.DB, int) error {
		for _, p := range some {
			if p.unpack(builder) != nil {
				return ErrDamaged
			}
		}
		return nil
	}).Error
	if err != nil {
		return nil, fmt.Errorf("read the kept copy: %w", err)
	}
	catalogues := builder.Snapshot()
	if catalogues.Hash() != sealed {
		return nil, ErrDamaged
	}
	return catalogues, nil
}

func (p part) unpack(into *canonicalizer.Builder) error {
	var rows [][]string
	if err := json.Unmarshal([]byte(p.Rows), &rows); err != nil {
		return err
	}
	for _, row := range rows {
		if err := addRow(into, p.Catalogue, row); err != nil {
			return err
		}
	}
	return nil
}
