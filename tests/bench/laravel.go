package main

import (
	"context"
	"slices"
	"strings"
	"time"

	"github.com/espejo-replica/espejo/tests/bench/internal/stage"
)

var comparisons = []struct {
	workload
	hasFloor bool
}{
	{entranteNew, true},
	{entranteUpdate, true},
	{entranteStale, false},
	{estado, true},
	{catalogUnchanged, false},
	{catalogOnePrice, false},
	{catalogEstado, false},
}

// A series has one figure from each run.
type series []float64

func (s series) median() float64 { return slices.Sorted(slices.Values(s))[len(s)/2] }

// spread gives the lowest and the highest figure.
func (s series) spread(format func(float64) string) string {
	if len(s) == 0 {
		return ""
	}
	return strings.Join(slices.Compact([]string{format(slices.Min(s)), format(slices.Max(s))}), "–")
}

// besideLaravel makes each run on new portals, and a whole run before the next, so that the spread shows the machine's moods.
func (b *bench) besideLaravel(ctx context.Context) (report, error) {
	figures := make([]struct{ espejo, ownCPU, databaseCPU, laravel, speedup, floor series }, len(comparisons))
	var espejoMemory, laravelMemory uint64
	for range b.runs {
		for i, c := range comparisons {
			kinds := []stage.Kind{stage.Laravel, stage.Espejo}
			if c.hasFloor {
				kinds = append(kinds, stage.Floor)
			}
			results, err := b.onNewPortals(ctx, c.workload, b.length, kinds...)
			if err != nil {
				return report{}, err
			}
			laravel, espejo, f := results[0], results[1], &figures[i]
			f.espejo = append(f.espejo, espejo.PerSecond)
			f.ownCPU, f.databaseCPU = append(f.ownCPU, float64(espejo.serverCPU)), append(f.databaseCPU, float64(espejo.databaseCPU))
			f.laravel, f.speedup = append(f.laravel, laravel.PerSecond), append(f.speedup, espejo.PerSecond/laravel.PerSecond)
			if c.hasFloor {
				f.floor = append(f.floor, results[2].PerSecond)
			}
			espejoMemory, laravelMemory = max(espejoMemory, espejo.pss), max(laravelMemory, laravel.pss)
		}
	}

	rates := table{{"Workload", "Espejo req/s", "Floor req/s", "Laravel req/s", "× Laravel", "Espejo CPU ms", "Database CPU ms"}}
	var bars []bar
	for i, c := range comparisons {
		f := figures[i]
		rates.add(code(c.name), f.espejo.spread(whole), f.floor.spread(whole), f.laravel.spread(whole), f.speedup.spread(tenths),
			millis(time.Duration(f.ownCPU.median())), millis(time.Duration(f.databaseCPU.median())))
		bars = append(bars, bar{c.name, f.laravel.median(), f.espejo.median()})
	}
	memory := table{{"Memory", "Espejo MiB", "Laravel MiB"}}
	memory.add("The highest under these loads", mebibytes(espejoMemory), mebibytes(laravelMemory))
	return report{tables: []table{rates, memory}, chart: chart(bars)}, nil
}
