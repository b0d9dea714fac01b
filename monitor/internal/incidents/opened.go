package incidents

import (
	"time"

	"github.com/espejo-replica/espejo/internal/database"
)

// Opened counts, by code, the incidents that were opened in a span of time, and all that are unresolved now.
func Opened(tx *database.Tx, from, to time.Time) (opened []Tally, unresolved int64, err error) {
	err = tx.Model(&row{}).Select("codigo AS code, COUNT(*) AS count").Where("abiertaEn >= ? AND abiertaEn < ?", from.UnixMilli(), to.UnixMilli()).
		Group("code").Order("count DESC, code").Scan(&opened).Error
	if err == nil {
		err = tx.Model(&row{}).Where("resueltaEn = 0").Count(&unresolved).Error
	}
	return opened, unresolved, err
}
