package reservaciones

import (
	"time"

	"go.uber.org/fx"

	"github.com/espejo-replica/espejo/internal/app"
	"github.com/espejo-replica/espejo/internal/clock"
	"github.com/espejo-replica/espejo/internal/database"
	"github.com/espejo-replica/espejo/internal/summary"
	"github.com/espejo-replica/espejo/reservaciones/internal/backoffice"
)

// historyMigration is the one that made the history's table.
const historyMigration = 6

var summaryModule = fx.Invoke(func(routes app.Routes, reads *database.DB, now clock.Clock) {
	summary.Mount(routes, reads, now, summarize)
})

func summarize(tx *database.Tx, now time.Time, report *summary.Report) (err error) {
	if report.Reservations, err = backoffice.Traffic(tx, now, *report); err != nil {
		return err
	}
	if report.Reservations.Memory, err = report.Recall(tx, now, needs.Migrations, historyMigration); err != nil {
		return err
	}
	report.Reservations.Waiting, err = backoffice.Waiting(tx, now)
	return err
}
