// Package backoffice answers staff, at the console and at commands. It finds reservations, tells their story,
// counts the traffic, and lists what waits for a person. Its actions are the commands' own functions.
package backoffice

import (
	"context"

	"github.com/gin-gonic/gin"
	"golang.org/x/sync/semaphore"

	"github.com/espejo-replica/espejo/internal/database"
	"github.com/espejo-replica/espejo/internal/staff"
	"github.com/espejo-replica/espejo/reservaciones/internal/booking"
	"github.com/espejo-replica/espejo/reservaciones/internal/history"
	"github.com/espejo-replica/espejo/reservaciones/internal/inbound"
	"github.com/espejo-replica/espejo/reservaciones/internal/operator"
	"github.com/espejo-replica/espejo/reservaciones/internal/outbox"
)

// Office serves the routes of package staff.
type Office struct {
	reads *database.DB
	// channel also has the pool, the history and the clock of every action.
	channel *inbound.Channel
	engine  *booking.Engine
	box     *outbox.Outbox
	// searching admits one search at a time. Some scan a table, and the member API shares the pool.
	searching *semaphore.Weighted
}

// New returns an office that looks through reads.
func New(reads *database.DB, channel *inbound.Channel, engine *booking.Engine, box *outbox.Outbox) *Office {
	return &Office{reads: reads, channel: channel, engine: engine, box: box, searching: semaphore.NewWeighted(1)}
}

// Mount adds the routes.
func (o *Office) Mount(routes gin.IRouter) {
	staff.Search.Mount(routes, o.search)
	staff.Open.Mount(routes, o.open)
	staff.Identify.Mount(routes, o.identify)
	staff.Tasks.Mount(routes, o.tasks)
	staff.OneTask.Mount(routes, func(ctx context.Context, ref staff.TaskRef) (staff.Task, error) {
		found, err := o.view(ctx).task(ref)
		return found.Task, err
	})
	staff.Attend.Mount(routes, o.attend)
	staff.Calendar.Mount(routes, o.month)
	staff.AddRule.Mount(routes, o.addRule)
	staff.RemoveRule.Mount(routes, o.removeRule)
}

func (o *Office) operator(name string) operator.Operator {
	return operator.Operator{DB: o.channel.DB, History: o.channel.History, Journal: o.channel.Journal, Actor: history.Operator(name)}
}
