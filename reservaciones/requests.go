package reservaciones

import (
	"time"

	"go.uber.org/fx"

	"github.com/espejo-replica/espejo/internal/app"
	"github.com/espejo-replica/espejo/internal/database"
	"github.com/espejo-replica/espejo/internal/incident"
	"github.com/espejo-replica/espejo/reservaciones/internal/history"
	"github.com/espejo-replica/espejo/reservaciones/internal/requests"
)

const requestWatchInterval = 2 * time.Second

var requestsModule = fx.Options(fx.Provide(newInbox, fx.Private), fx.Invoke(watchRequests))

func newInbox(writes replication, reads *database.DB, log *history.Log) *requests.Inbox {
	return requests.New(writes, reads, log)
}

func watchRequests(inbox *requests.Inbox, tasks *app.Tasks, conditions *incident.Conditions) {
	tasks.Every(requestWatchInterval, "requests", inbox.CloseAnswered)
	conditions.Watch(inbox.Condition())
}
