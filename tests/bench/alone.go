package main

import (
	"context"
	"time"

	"github.com/espejo-replica/espejo/tests/bench/internal/stage"
)

// The sections in this file measure what the baseline lacks.

func (b *bench) sales(ctx context.Context) (report, error) {
	const wakeUpGoal = 10 * time.Millisecond
	rates, err := b.alone(ctx, stage.Espejo, b.length, availability, sale, tillSale)
	if err != nil {
		return report{}, err
	}
	results, err := b.onNewPortals(ctx, wakeUp, b.length, stage.Espejo)
	if err != nil {
		return report{}, err
	}
	r := results[0]
	waking := table{{"Workload", "Sales", "p50 ms", "p99 ms", "Goal"}}
	waking.add(code(wakeUp.name), whole(float64(r.Requests)), millis(r.P50), millis(r.P99), goal("p99 under "+wakeUpGoal.String(), r.P99 < wakeUpGoal))
	return report{tables: []table{rates, waking}}, nil
}

func (b *bench) sqlite(ctx context.Context) (report, error) {
	rates, err := b.alone(ctx, stage.SQLite, b.length/2, entranteNew, entranteUpdate, entranteStale, estado,
		catalogUnchanged, catalogOnePrice, catalogEstado, availability, sale, tillSale)
	return report{tables: []table{rates}}, err
}

func (b *bench) apart(ctx context.Context) (report, error) {
	const shareGoal = 0.7
	results, err := b.onNewPortals(ctx, entranteNew, b.length, stage.Espejo, stage.Apart)
	if err != nil {
		return report{}, err
	}
	one, four := results[0], results[1]
	share := four.PerSecond / one.PerSecond
	rates := table{{code(entranteNew.name), "req/s", "p50 ms", "p99 ms", "Memory MB", "Of one process", "Goal"}}
	rates.add(append(one.cells("One process"), "", "")...)
	rates.add(append(four.cells("Four processes"), percent(share), goal(percent(shareGoal), share >= shareGoal))...)
	return report{tables: []table{rates}}, nil
}

func (b *bench) alone(ctx context.Context, kind stage.Kind, length time.Duration, workloads ...workload) (table, error) {
	rates := table{{"Workload", "req/s", "p50 ms", "p99 ms", "Memory MB"}}
	for _, w := range workloads {
		results, err := b.onNewPortals(ctx, w, length, kind)
		if err != nil {
			return nil, err
		}
		rates.add(results[0].cells(code(w.name))...)
	}
	return rates, nil
}

func (r result) cells(label string) []string {
	return []string{label, whole(r.PerSecond), millis(r.P50), millis(r.P99), megabytes(r.pss)}
}
