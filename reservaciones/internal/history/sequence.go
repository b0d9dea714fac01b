package history

import (
	"fmt"

	"github.com/espejo-replica/espejo/internal/database"
)

// numberRows is the most entries that one transaction numbers.
const numberRows = 2000

// counter is the row of espejo_historial_eventos.
type counter struct {
	ID       int   `gorm:"column:id;primaryKey"`
	Last     int64 `gorm:"column:ultimo"`
	Pruned   int64 `gorm:"column:podado"`
	PrunedAt int64 `gorm:"column:fechaPodado"`
}

func (counter) TableName() string { return "espejo_historial_eventos" }

// lockCounter admits one transaction at a time to number or prune. Each writes the row,
// so that on a cluster, where the lock is only this server's, one of two rivals fails.
func lockCounter(tx *database.Tx) (c counter, err error) {
	if err := tx.Locking().Take(&c, 1).Error; err != nil {
		return c, fmt.Errorf("lock the events' counter: %w", err)
	}
	return c, nil
}

func (c counter) save(tx *database.Tx) error {
	if err := tx.Updates(&c).Error; err != nil {
		return fmt.Errorf("write the events' counter: %w", err)
	}
	return nil
}

// number gives the oldest committed entries that lack one their places in the feed, after all that have one.
// Ids would not do: a transaction may commit after a reader has passed its id. Places rise, with gaps.
func (c *counter) number(tx *database.Tx) (count int, err error) {
	var ids []int
	if err := tx.Model(&row{}).Where("evento = ?", unnumbered).Order("id").Limit(numberRows).Pluck("id", &ids).Error; err != nil {
		return 0, fmt.Errorf("find new events: %w", err)
	}
	if len(ids) == 0 {
		return 0, nil
	}
	shift := c.Last + 1 - int64(ids[0])
	if err := tx.Exec("UPDATE espejo_historial SET evento = id + ? WHERE id IN "+database.List(ids), shift).Error; err != nil {
		return 0, fmt.Errorf("number events: %w", err)
	}
	c.Last = int64(ids[len(ids)-1]) + shift
	return len(ids), c.save(tx)
}
