package main

import (
	"context"
	"fmt"

	"github.com/espejo-replica/espejo/tests/bench/internal/stage"
)

// Espejo's goals: so many times Laravel's rate, and that share of the floor's.
var comparisons = []struct {
	workload
	hasFloor     bool
	times, share float64
}{
	{entranteNew, true, 5, 0.8},
	{entranteUpdate, true, 5, 0.8},
	{entranteStale, false, 15, 0},
	{estado, true, 2, 0},
	{catalogUnchanged, false, 50, 0},
	{catalogOnePrice, false, 12, 0},
	{catalogEstado, false, 3, 0},
}

const memoryGoal = 60e6 // bytes, and less than Laravel

func (b *bench) besideLaravel(ctx context.Context) (report, error) {
	rates := table{{"Workload", "Laravel req/s", "Floor req/s", "Espejo req/s", "× Laravel", "Of the floor", "Goal"}}
	costs := table{{"Workload, target", "p50 ms", "p99 ms", "Server CPU ms", "Database CPU ms", "Memory MB"}}
	var bars []bar
	var espejoMemory, laravelMemory uint64
	for _, c := range comparisons {
		kinds := []stage.Kind{stage.Laravel, stage.Espejo}
		if c.hasFloor {
			kinds = append(kinds, stage.Floor)
		}
		results, err := b.onNewPortals(ctx, c.workload, b.length, kinds...)
		if err != nil {
			return report{}, err
		}
		laravel, espejo := results[0], results[1]
		speedup := espejo.PerSecond / laravel.PerSecond
		aim, met := fmt.Sprintf("%g ×", c.times), speedup >= c.times
		floorRate, floorShare := "", ""
		if c.hasFloor {
			share := espejo.PerSecond / results[2].PerSecond
			floorRate, floorShare = whole(results[2].PerSecond), percent(share)
			if c.share > 0 {
				aim, met = aim+", "+percent(c.share), met && share >= c.share
			}
		}
		rates.add(code(c.name), whole(laravel.PerSecond), floorRate, whole(espejo.PerSecond), times(speedup), floorShare, goal(aim, met))
		for i, r := range results {
			serverCPU, memory := millis(r.serverCPU), megabytes(r.pss)
			if kinds[i] == stage.Floor {
				serverCPU, memory = "", ""
			}
			costs.add(code(c.name)+", "+string(kinds[i]), millis(r.P50), millis(r.P99), serverCPU, millis(r.databaseCPU), memory)
		}
		bars = append(bars, bar{c.name, laravel.PerSecond, espejo.PerSecond})
		espejoMemory, laravelMemory = max(espejoMemory, espejo.pss), max(laravelMemory, laravel.pss)
	}
	memory := table{{"Memory", "Laravel MB", "Espejo MB", "Goal"}}
	memory.add("The highest under these loads", megabytes(laravelMemory), megabytes(espejoMemory),
		goal(whole(memoryGoal/1e6)+" MB, below Laravel", espejoMemory <= memoryGoal && espejoMemory < laravelMemory))
	return report{tables: []table{rates, memory, costs}, chart: chart(bars)}, nil
}
