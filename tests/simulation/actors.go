package simulation

import (
	"context"
	"fmt"
	"math/rand/v2"
	"sync"
	"time"
)

// visitors only read.
const visitors = 4

// actor repeats a step, with a pause in between.
type actor struct {
	name  string
	pause time.Duration
	step  step
}

type step func(context.Context, *rand.Rand)

// gated takes a step only while a restore has not closed the place.
func gated(open *sync.RWMutex, next step) step {
	return func(ctx context.Context, dice *rand.Rand) {
		open.RLock()
		defer open.RUnlock()
		next(ctx, dice)
	}
}

// cast is everyone at the portal's end.
func cast(site *site, manager *manager, followers []*follower, plan Plan) []actor {
	var pace time.Duration
	if plan.Agent { // it stores one booking at a time, and is often the one that is down
		pace = 700 * time.Millisecond
	}
	actors := []actor{
		{"member 1", pace, site.book}, {"member 2", pace, sticky(0, site.book)}, {"member 3", pace, sticky(1, site.book)},
		{"holder 1", pace, site.hold}, {"holder 2", pace, sticky(0, site.hold)}, {"holder 3", pace, sticky(1, site.hold)},
		{"patron 1", pace, site.patronise}, {"patron 2", pace, sticky(0, site.patronise)}, {"patron 3", pace, sticky(1, site.patronise)},
		{"till 1", pace / 30, site.ringUp}, {"till 2", pace / 30, sticky(0, site.ringUp)}, {"till 3", pace / 30, sticky(1, site.ringUp)},
		{"spender 1", pace / 30, sticky(0, site.spend)}, {"spender 2", pace / 30, sticky(1, site.spend)},
		{"manager", 3 * time.Second, manager.decree},
	}
	for i := range visitors {
		actors = append(actors, actor{fmt.Sprint("visitor ", i+1), 20*time.Millisecond + pace/4, sticky(i%copies, site.browse)})
	}
	for _, f := range followers {
		actors = append(actors, actor{f.seen.Name, 30 * time.Millisecond, f.follow})
	}
	if !plan.Galera { // its locks would not reach the other node
		php := &phpPortal{db: site.db, journal: site.journal, calendar: site.calendar}
		actors = append(actors, actor{"php portal", 40*time.Millisecond + pace, php.sell})
	}
	for i := range actors {
		actors[i].step = gated(&site.open, actors[i].step)
	}
	return actors
}

func (a actor) act(trading, running context.Context, dice *rand.Rand) {
	for sleep(trading, a.pause) {
		a.step(running, dice)
	}
}
