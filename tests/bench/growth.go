package main

import (
	"context"
	"fmt"
	"os"

	"github.com/espejo-replica/espejo/tests/bench/internal/load"
	"github.com/espejo-replica/espejo/tests/bench/internal/stage"
)

const smallHistory = 10_000

func (b *bench) catalogGrowth(ctx context.Context) (report, error) {
	costs := table{{"Workload, catalogue", "Rows", "p50 ms", "µs a row", "Peak memory MiB"}}
	for _, w := range []workload{catalogUnchanged, catalogOnePrice, catalogEstado} {
		for _, copies := range []int{1, 100} {
			larger := *b
			larger.snapshot = b.snapshot.Times(copies)
			results, err := larger.onNewPortals(ctx, w, b.length/2, stage.Espejo)
			if err != nil {
				return report{}, err
			}
			r, rows := results[0], float64(larger.snapshot.Rows())
			costs.add(fmt.Sprintf("%s, %d ×", code(w.name), copies), whole(rows), millis(r.P50),
				fmt.Sprintf("%.2f", r.P50.Seconds()*1e6/rows), mebibytes(r.peak))
		}
	}
	return report{tables: []table{costs}}, nil
}

func (b *bench) historyGrowth(ctx context.Context) (report, error) {
	var portals []*stage.Portal
	for _, size := range []int{smallHistory, b.history} {
		fmt.Fprintln(os.Stderr, "storing", size, "reservations")
		portal, err := b.stage.Open(ctx, stage.Espejo)
		if err != nil {
			return report{}, err
		}
		defer portal.Close()
		if err := withPrices(portal.Target, b.snapshot); err != nil {
			return report{}, err
		}
		if err := load.SeedHistory(portal.Target, size); err != nil {
			return report{}, err
		}
		portals = append(portals, portal)
	}

	few, many := whole(smallHistory), whole(float64(b.history))
	costs := table{{"Workload", "p50 ms, " + few, "p50 ms, " + many, "Ratio"}}
	// The workloads share the two databases, so those that only read come first.
	for _, w := range []workload{show, searchFolio, searchMember, estado, idlePoll, availability, entranteUpdate, sale, entranteNew} {
		results, err := b.inTurns(ctx, w.onOneConnection(), b.length/2, portals)
		if err != nil {
			return report{}, err
		}
		for _, portal := range portals {
			if err := load.CloseMarks(portal.Target); err != nil {
				return report{}, err
			}
		}
		small, large := results[0], results[1]
		ratio := large.P50.Seconds() / small.P50.Seconds()
		costs.add(code(w.name), millis(small.P50), millis(large.P50), fmt.Sprintf("%.2f", ratio))
	}
	return report{tables: []table{costs}}, nil
}
