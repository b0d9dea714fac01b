package database

import (
	"sort"

	"gorm.io/gorm"
)

// Since gives the rows of a table from the first that is recent. No index leads to a time, but ids grow
// with it, so a search by id keeps the cost from growing with the years.
func Since(tx *Tx, table, id, recent string) (*gorm.DB, error) {
	var last int
	err := tx.Table(table).Select("COALESCE(MAX(" + id + "), 0)").Scan(&last).Error
	first := sort.Search(last+1, func(from int) bool {
		var isRecent bool
		if err == nil {
			err = tx.Table(table).Select("COALESCE("+recent+", 0)").Where(id+" >= ?", from).Order(id).Limit(1).Scan(&isRecent).Error
		}
		return isRecent
	})
	return tx.Table(table).Where(id+" >= ?", first), err
}
