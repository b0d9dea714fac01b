package main

import (
	"context"
	"fmt"
	"os"
	"time"

	"github.com/espejo-replica/espejo/tests/bench/internal/load"
	"github.com/espejo-replica/espejo/tests/bench/internal/stage"
)

// agent runs the desk agent on the manual's example link, against an empty portal.
func (b *bench) agent(ctx context.Context) (report, error) {
	direct, err := b.onNewPortals(ctx, entranteNew, b.length, stage.Espejo)
	if err != nil {
		return report{}, err
	}
	portal, err := b.stage.Open(ctx, stage.Espejo)
	if err != nil {
		return report{}, err
	}
	defer portal.Close()
	desk, err := portal.OpenDesk()
	if err != nil {
		return report{}, err
	}
	current := b.club / 10
	if err := load.SeedMembers(portal.Target); err != nil {
		return report{}, err
	}
	if err := desk.Seed(current, b.club-current); err != nil {
		return report{}, err
	}
	fmt.Fprintln(os.Stderr, "loading", b.club, "reservations")
	began := time.Now()
	if err := desk.StartAgent(ctx); err != nil {
		return report{}, err
	}
	if err := desk.AwaitLoad(ctx, b.club); err != nil {
		return report{}, portal.Blame("first load", err)
	}
	rate := float64(b.club) / time.Since(began).Seconds()
	bookings, err := b.inTurns(ctx, confirmed, b.length, []*stage.Portal{portal})
	if err != nil {
		return report{}, err
	}
	work := table{{"Work", "Figure"}}
	work.add("A first load of "+whole(float64(b.club))+", a second", whole(rate))
	work.add("The same, as a share of "+code(entranteNew.name), percent(rate/direct[0].PerSecond))
	work.add("From a sale's request to its confirmation, p50 and p99 ms", millis(bookings[0].P50)+", "+millis(bookings[0].P99))

	passes := table{{"Current stays", "Database, share of a core", "Agent, share of a core", "A change is seen within, s", "Peak memory MiB"}}
	for _, stays := range []int{current, b.club} {
		if stays > current {
			if err := desk.Grow(stays - current); err != nil {
				return report{}, err
			}
			if err := desk.AwaitLoad(ctx, b.club+stays-current+bookings[0].Requests); err != nil {
				return report{}, portal.Blame("grow", err)
			}
		}
		resting, lag, err := desk.Load(ctx, b.rest/2)
		if err != nil {
			return report{}, err
		}
		passes.add(whole(float64(stays)), share(resting.Database), share(resting.Server), tenths(lag), mebibytes(resting.Peak))
	}
	return report{tables: []table{work, passes}}, nil
}
