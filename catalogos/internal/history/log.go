package history

import (
	"context"
	"fmt"
	"time"

	"github.com/espejo-replica/espejo/canonicalizer"
	"github.com/espejo-replica/espejo/internal/database"
)

const (
	// Rates are set by the year, so three years show how this year's came to be.
	keptYears  = 3
	pruneBatch = 100
)

// Origin says who wrote the rows.
type Origin string

// The front desk's snapshot, or the repair command.
const (
	FrontDesk Origin = "recepcion"
	Repair    Origin = "reparacion"
)

// An Apply is one transaction that wrote rows.
type Apply struct {
	At     time.Time `json:"fecha"`
	Origin Origin    `json:"origen"`
	// Operator is who asked for a Repair.
	Operator string `json:"operador,omitempty"`
	// Hash is the sealed one afterwards.
	Hash string `json:"hash"`
}

// A record is one pack of a step's changes, each a pair of rows.
type record struct {
	ID        int64  `gorm:"column:id;primaryKey;<-:false"`
	At        int64  `gorm:"column:fecha"`
	Origin    Origin `gorm:"column:origen"`
	Operator  string `gorm:"column:operador"`
	Hash      string `gorm:"column:hash"`
	Catalogue string `gorm:"column:catalogo"`
	Action    Action `gorm:"column:accion"`
	Changes   string `gorm:"column:filas"`
}

func (record) TableName() string { return "espejo_catalogos_historial" }

// Record stores an apply's steps, in the transaction that writes them.
func Record(tx *database.Tx, apply Apply, steps []Step) error {
	records := batch[record]{into: tx.DB}
	for _, s := range steps {
		pair := func(out []byte, c canonicalizer.Change) []byte {
			out = appendRow(append(out, '['), s.Table, c.Before)
			return append(appendRow(append(out, ','), s.Table, c.After), ']')
		}
		for pack := range packs(s.Changes, pair) {
			records.add(record{0, apply.At.UnixMicro(), apply.Origin, apply.Operator, apply.Hash, s.Table.Name, s.Action, string(pack)})
		}
	}
	if err := records.flush(); err != nil {
		return fmt.Errorf("record the history: %w", err)
	}
	return nil
}

// Prune deletes what is over three years old, a little in each transaction.
func Prune(ctx context.Context, db *database.DB, now time.Time) error {
	for {
		var ids []int64
		err := db.Read(ctx).Model(&record{}).Where("fecha < ?", now.AddDate(-keptYears, 0, 0).UnixMicro()).Limit(pruneBatch).Pluck("id", &ids).Error
		if err != nil || len(ids) == 0 {
			return err
		}
		if err := db.Write(ctx, func(tx *database.Tx) error { return tx.Delete(&record{}, ids).Error }); err != nil {
			return err
		}
	}
}
