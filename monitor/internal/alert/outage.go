package alert

import (
	"context"
	"sync"
	"time"

	"go.uber.org/zap"

	"github.com/espejo-replica/espejo/internal/database"
	"github.com/espejo-replica/espejo/internal/incident"
	"github.com/espejo-replica/espejo/internal/peer"
	"github.com/espejo-replica/espejo/monitor/internal/delivery"
	"github.com/espejo-replica/espejo/monitor/internal/incidents"
	"github.com/espejo-replica/espejo/monitor/internal/notice"
)

// resendPause is how soon an outage's notice is tried again after its server failed.
const resendPause = 15 * time.Second

// Outage tells the staff that the monitor's own database is down, from memory, since nothing can be stored.
// It is the probe.Listener of that database, and is not for concurrent use.
type Outage struct {
	Announcer *Announcer
	// Remind is the time between two notices.
	Remind time.Duration

	down  *incidents.Incident
	heard []hearing
}

// hearing is what one destination has heard of the outage.
type hearing struct {
	queue *delivery.Queue
	to    string
	told  bool
	next  time.Time
}

// Down notifies those who have not heard, and reminds those who have.
func (o *Outage) Down(ctx context.Context, cause error) {
	now := o.Announcer.Clock.Now()
	if o.down == nil {
		o.begin(now, cause)
	}
	o.down.LastAt = now
	var sending sync.WaitGroup
	for i := range o.heard {
		if destination := &o.heard[i]; !now.Before(destination.next) {
			sending.Go(func() { o.tell(ctx, destination) })
		}
	}
	sending.Wait()
}

func (o *Outage) begin(now time.Time, cause error) {
	o.down = &incidents.Incident{Times: 1, OpenedAt: now, Report: incident.Report{
		Code: incident.NotReady, Subject: peer.Monitor, Cause: notice.DatabaseCause,
		Message: "El monitor no puede usar su base de datos: " + database.Explain(cause),
	}.Bounded()}
	incident.Log(o.Announcer.Log, o.down.Report)
	for _, audience := range o.Announcer.Audiences {
		for _, to := range audience.To {
			if len(audience.Codes) == 0 {
				o.heard = append(o.heard, hearing{queue: audience.Queue, to: to})
			}
		}
	}
}

func (o *Outage) tell(ctx context.Context, destination *hearing) {
	digest := incidents.Digest{
		Notice: incidents.Opening, Groups: []incidents.Group{{Code: o.down.Code, Count: 1, Named: []incidents.Incident{*o.down}}},
	}
	if destination.told {
		digest.Notice = incidents.Reminder
	}
	message, err := notice.Compose(digest)
	if err == nil {
		err = destination.queue.SendNow(ctx, delivery.NewParcel(destination.to, message))
	}
	if err != nil {
		o.Announcer.Log.Warn("notice not sent", zap.String("to", destination.to), zap.String("subject", message.Subject), zap.Error(err))
		destination.next = o.down.LastAt.Add(resendPause)
		return
	}
	destination.told, destination.next = true, o.down.LastAt.Add(o.Remind)
}

// Up stores an outage that is over as a resolved incident, whose notice then goes the usual way.
func (o *Outage) Up(ctx context.Context) {
	if o.down == nil {
		return
	}
	report, lasted := o.down.Report, o.Announcer.Clock.Now().Sub(o.down.OpenedAt)
	err := o.Announcer.Store.Record(ctx, incident.Batch{Events: []incident.Event{
		{Report: &report, AgeSeconds: int64(lasted.Seconds())},
		{Clear: &incident.Clearance{Codes: []incident.Code{report.Code}, Subject: report.Subject, Cause: report.Cause}},
	}})
	if err == nil { // or again at the next look
		o.down, o.heard = nil, nil
	}
}
