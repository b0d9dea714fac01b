package reservaciones

import (
	"context"
	"errors"
	"time"

	"go.uber.org/fx"

	"github.com/espejo-replica/espejo/internal/app"
	"github.com/espejo-replica/espejo/reservaciones/internal/history"
	"github.com/espejo-replica/espejo/reservaciones/internal/inbound"
	"github.com/espejo-replica/espejo/reservaciones/internal/requests"
)

const (
	mostHistoryDays = 36500
	pruneInterval   = time.Minute
)

var historyModule = fx.Invoke(pruneHistory, serveEvents)

func pruneHistory(config Config, db replication, log *history.Log, channel *inbound.Channel, tasks *app.Tasks) {
	tasks.Every(pruneInterval, "history", func(ctx context.Context) error {
		before := log.Now().AddDate(0, 0, -config.HistoryDays)
		return errors.Join(requests.Prune(ctx, db, before), channel.Prune(ctx, before), log.Prune(ctx, db, before))
	})
}
