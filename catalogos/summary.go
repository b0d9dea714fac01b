package catalogos

import (
	"time"

	"github.com/espejo-replica/espejo/catalogos/internal/history"
	"github.com/espejo-replica/espejo/internal/app"
	"github.com/espejo-replica/espejo/internal/clock"
	"github.com/espejo-replica/espejo/internal/database"
	"github.com/espejo-replica/espejo/internal/summary"
)

func serveSummary(routes app.Routes, db *database.DB, calendar clock.Clock) {
	summary.Mount(routes, db, calendar, summarize)
}

func summarize(tx *database.Tx, _ time.Time, report *summary.Report) error {
	changes, err := history.CountPrices(tx, report.From, report.To)
	report.Rates = &summary.Rates{Changes: changes}
	return err
}
