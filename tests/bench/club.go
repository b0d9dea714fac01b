package main

import (
	"context"
	"fmt"
	"os"
	"time"

	"github.com/espejo-replica/espejo/tests/bench/internal/load"
	"github.com/espejo-replica/espejo/tests/bench/internal/stage"
)

// A figure is one cell of a table that has a column for each size of club.
type figure struct{ name, value string }

// clubGrowth sets a young club beside one with ten times the reservations, and as many current stays.
func (b *bench) clubGrowth(ctx context.Context) (report, error) {
	costs := table{{"Reservations, " + whole(float64(b.club/10)) + " of them current"}}
	for _, size := range []int{b.club / 10, b.club} {
		figures, err := b.clubOf(ctx, size)
		if err != nil {
			return report{}, err
		}
		costs[0] = append(costs[0], whole(float64(size)))
		for i, f := range figures {
			if len(costs) == i+1 {
				costs.add(f.name)
			}
			costs[i+1] = append(costs[i+1], f.value)
		}
	}
	return report{tables: []table{costs}}, nil
}

func (b *bench) clubOf(ctx context.Context, size int) (figures []figure, err error) {
	fmt.Fprintln(os.Stderr, "storing", size, "reservations")
	portal, err := b.stage.Open(ctx, stage.Espejo)
	if err != nil {
		return nil, err
	}
	defer portal.Close()
	if err := withPrices(portal.Target, b.snapshot); err != nil {
		return nil, err
	}
	if err := load.SeedClub(portal.Target, size, b.club/10); err != nil {
		return nil, err
	}
	if figures, err = b.restingCosts(ctx, portal); err != nil {
		return nil, err
	}
	for _, w := range []workload{statusPage, tasksPage, sale.onOneConnection()} {
		results, err := b.inTurns(ctx, w, b.length/2, []*stage.Portal{portal})
		if err != nil {
			return nil, err
		}
		figures = append(figures, figure{code(w.name) + ", p50 and p99 ms", millis(results[0].P50) + ", " + millis(results[0].P99)})
	}
	slowest, err := load.SlowestSaleInBurst(ctx, portal.Target, min(5000, size/4))
	if err != nil {
		return nil, portal.Blame("burst", err)
	}
	return append(figures, figure{"The slowest sale in a burst of calendars, ms", millis(slowest)}), nil
}

// restingCosts relies on the sweep of the current stays that follows a start.
func (b *bench) restingCosts(ctx context.Context, portal *stage.Portal) ([]figure, error) {
	var comparing time.Duration
	for range 2 { // the first stores the digests
		before, err := portal.Usage()
		if err != nil {
			return nil, err
		}
		command := portal.Command("reservations", "drift")
		if _, err := stage.Output(command); err != nil {
			return nil, err
		}
		after, err := portal.Usage()
		if err != nil {
			return nil, err
		}
		comparing = after.DatabaseCPU - before.DatabaseCPU + command.ProcessState.UserTime() + command.ProcessState.SystemTime()
	}
	if err := portal.Restart(ctx); err != nil {
		return nil, err
	}
	sweeping, err := portal.Load(ctx, b.rest/2)
	if err != nil {
		return nil, err
	}
	idle, err := portal.Load(ctx, b.rest/2)
	return []figure{
		{"Idle: Espejo, share of a core", share(idle.Server)},
		{"Idle: the database", share(idle.Database)},
		{"Both, over the time from one sweep to the next", share((sweeping.Server + sweeping.Database + idle.Server + idle.Database) / 2)},
		{"Both, to compare every reservation, CPU s", tenths(comparing.Seconds())},
	}, err
}

func share(ofCore float64) string { return fmt.Sprintf("%.2f%%", 100*ofCore) }
