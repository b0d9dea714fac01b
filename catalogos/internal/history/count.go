package history

import (
	"fmt"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	"gorm.io/gorm"

	"github.com/espejo-replica/espejo/catalogos/internal/snapshot"
	"github.com/espejo-replica/espejo/internal/database"
)

// CountPrices tells how many rows of prices were written from since, up to but not including until.
func CountPrices(tx *database.Tx, since, until time.Time) (count int, err error) {
	var lists []string
	for _, t := range snapshot.Prices {
		lists = append(lists, t.Name)
	}
	var records []record
	period := tx.Where("fecha >= ? AND fecha < ? AND catalogo IN ?", since.UnixMicro(), until.UnixMicro(), lists)
	err = period.FindInBatches(&records, statementPacks, func(*gorm.DB, int) error {
		for _, r := range records {
			var pairs []jsontext.Value
			if err := json.Unmarshal([]byte(r.Changes), &pairs); err != nil {
				return fmt.Errorf("record %d: %w", r.ID, err)
			}
			count += len(pairs)
		}
		return nil
	}).Error
	if err != nil {
		return 0, fmt.Errorf("count the changes of prices: %w", err)
	}
	return count, nil
}
