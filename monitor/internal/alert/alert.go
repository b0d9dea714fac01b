// Package alert tells each audience of the incidents that concern it.
package alert

import (
	"context"
	"time"

	"go.uber.org/zap"

	"github.com/espejo-replica/espejo/internal/clock"
	"github.com/espejo-replica/espejo/internal/database"
	"github.com/espejo-replica/espejo/internal/incident"
	"github.com/espejo-replica/espejo/monitor/internal/delivery"
	"github.com/espejo-replica/espejo/monitor/internal/incidents"
	"github.com/espejo-replica/espejo/monitor/internal/notice"
)

const (
	// idlePoll finds what time alone makes due, and what a command or another copy left.
	idlePoll   = 3 * time.Second
	gatherPoll = 250 * time.Millisecond
)

// ReceptionCodes are those about a member's booking, which the front desk must act on.
var ReceptionCodes = []incident.Code{incident.NoRooms, incident.NeedsPerson, incident.MemberRequest, incident.LatePayment, incidents.UndoneChanges}

// Audience is some destinations on one channel.
type Audience struct {
	Queue *delivery.Queue
	To    []string
	// Codes are all that it hears of; every code, if empty.
	Codes []incident.Code
}

// Announcer turns owed notices into queued messages.
type Announcer struct {
	Store     *incidents.Store
	Audiences []Audience
	Clock     clock.Clock
	Log       *zap.Logger
}

// Run announces until ctx ends.
func (a *Announcer) Run(ctx context.Context) {
	for {
		waiting, err := a.Announce(ctx)
		if err != nil && !database.Transient(err) {
			a.Log.Error("cannot prepare notices", zap.Error(err))
		}
		// While a burst gathers, each further report is no reason to look again.
		pause, recorded := idlePoll, a.Store.Recorded()
		if waiting && err == nil {
			pause, recorded = gatherPoll, nil
		}
		select {
		case <-recorded:
		case <-time.After(pause):
		case <-ctx.Done():
			return
		}
	}
}

// Announce queues what is due, and returns whether more is being gathered. What nobody would hear stays owed.
func (a *Announcer) Announce(ctx context.Context) (waiting bool, err error) {
	var heard []incident.Code
	hearsAll := false
	for _, audience := range a.Audiences {
		if len(audience.To) > 0 {
			heard, hearsAll = append(heard, audience.Codes...), hearsAll || audience.Codes == nil
		}
	}
	if hearsAll {
		heard = nil
	} else if heard == nil {
		return false, nil
	}
	return a.Store.Announce(ctx, func(due incidents.Due) error {
		for _, audience := range a.Audiences {
			if err := a.tell(due, audience); err != nil {
				return err
			}
		}
		return nil
	}, heard...)
}

func (a *Announcer) tell(due incidents.Due, audience Audience) error {
	digests, err := due.Digests(audience.Codes...)
	if err != nil {
		return err
	}
	for _, digest := range digests {
		if audience.Queue.Channel() != delivery.Mail {
			withhold(digest)
		}
		message, err := notice.Compose(digest)
		if err != nil {
			return err
		}
		for _, to := range audience.To {
			if err := audience.Queue.Add(due.Tx, delivery.NewParcel(to, message)); err != nil {
				return err
			}
		}
	}
	return nil
}

// withhold takes out what members wrote, which a chat must not keep.
func withhold(digest incidents.Digest) {
	for _, group := range digest.Groups {
		for i := range group.Named {
			group.Named[i].Private = ""
		}
	}
}
