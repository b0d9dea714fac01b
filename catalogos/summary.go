package catalogos

import (
	"time"

	"github.com/espejo-replica/espejo/catalogos/internal/history"
	"github.com/espejo-replica/espejo/internal/app"
	"github.com/espejo-replica/espejo/internal/clock"
	"github.com/espejo-replica/espejo/internal/database"
	"github.com/espejo-replica/espejo/internal/summary"
)

// historyMigration is the one that made the history's table.
const historyMigration = 3

func serveSummary(routes app.Routes, db *database.DB, calendar clock.Clock) {
	summary.Mount(routes, db, calendar, summarize)
}

func summarize(tx *database.Tx, now time.Time, report *summary.Report) error {
	changes, err := history.CountPrices(tx, report.From, report.To)
	if err != nil {
		return err
	}
	report.Rates = &summary.Rates{Changes: changes}
	report.Rates.Memory, err = report.Recall(tx, now, needs.Migrations, historyMigration)
	return err
}
