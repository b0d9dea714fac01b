package demo

import (
	"context"
	"fmt"
	"sync/atomic"
	"time"

	"github.com/espejo-replica/espejo/deploy/internal/trial"
	"github.com/espejo-replica/espejo/internal/clock"
	"github.com/espejo-replica/espejo/internal/database"
	"github.com/espejo-replica/espejo/internal/portal"
	"github.com/espejo-replica/espejo/internal/settings"
)

// calendar is Espejo's clock in the demo. It may run behind the real one, so that a week can pass in seconds.
type calendar struct {
	present clock.Clock
	behind  atomic.Int64
}

// Now implements clock.Clock.
func (c *calendar) Now() time.Time { return c.present.Now().Add(-time.Duration(c.behind.Load())) }

// databaseTimes are the columns that the database's clock fills, and whose age the console shows or Espejo compares.
var databaseTimes = [][2]string{
	{portal.Marks, "replicacionFechaAlta"}, {portal.Marks, "replicacionFechaCierre"}, {"espejo_seguimiento", "marcaAlta"},
	{"espejo_reservaciones_migraciones", "tstamp"}, // when the history began
}

// pass lets time go by, up to the present. SQLite's clock cannot be moved, so what it has dated is made older.
func (c *calendar) pass(ctx context.Context, source settings.Source, span time.Duration) error {
	span = min(span.Round(time.Second), time.Duration(c.behind.Load()))
	c.behind.Add(-int64(span))
	return trial.Write(ctx, source, func(tx *database.Tx) error {
		for _, each := range databaseTimes {
			older := fmt.Sprintf("UPDATE %s SET %s = strftime('%%Y-%%m-%%d %%H:%%M:%%f', %[2]s, '-%.0[3]f seconds')", each[0], each[1], span.Seconds())
			if err := tx.Exec(older).Error; err != nil {
				return err
			}
		}
		return nil
	})
}
