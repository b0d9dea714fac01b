package main

import (
	"context"
	"time"

	"github.com/espejo-replica/espejo/tests/bench/internal/load"
	"github.com/espejo-replica/espejo/tests/bench/internal/stage"
)

// The sections in this file measure what the baseline lacks.

func (b *bench) sales(ctx context.Context) (report, error) {
	rates, err := b.alone(ctx, stage.Espejo, b.length, availability, sale, tillSale)
	if err != nil {
		return report{}, err
	}
	delays := table{{"On one connection", "p50 ms", "p99 ms"}}
	for _, w := range []workload{availability.onOneConnection(), busyAvailability.onOneConnection(), calendar, wakeUp, event} {
		results, err := b.onNewPortals(ctx, w, b.length, stage.Espejo)
		if err != nil {
			return report{}, err
		}
		delays.add(code(w.name), millis(results[0].P50), millis(results[0].P99))
	}
	return report{tables: []table{rates, delays}}, nil
}

// heldBacklog compares the rate at which Espejo applies a backlog by itself with that of entrante.
func (b *bench) heldBacklog(ctx context.Context) (report, error) {
	direct, err := b.onNewPortals(ctx, entranteNew, b.length, stage.Espejo)
	if err != nil {
		return report{}, err
	}
	portal, err := b.stage.Open(ctx, stage.Espejo)
	if err != nil {
		return report{}, err
	}
	defer portal.Close()
	if err := withReservations(portal.Target, b.snapshot); err != nil {
		return report{}, err
	}
	mend, err := load.Hold(ctx, portal.Target, b.held)
	if err != nil {
		return report{}, portal.Blame("hold", err)
	}
	beside, err := b.inTurns(ctx, entranteNew, b.length, []*stage.Portal{portal})
	if err != nil {
		return report{}, err
	}
	took, err := mend()
	if err != nil {
		return report{}, portal.Blame("apply what is held", err)
	}
	usage, err := portal.Usage()

	usual, held := direct[0].PerSecond, whole(float64(b.held))
	rates := table{{"Work", "A second", "Of the first row", "Peak memory MiB"}}
	add := func(work string, rate float64, peak uint64) {
		rates.add(work, whole(rate), percent(rate/usual), mebibytes(peak))
	}
	add(code(entranteNew.name), usual, direct[0].peak)
	add("The same, while "+held+" snapshots are held", beside[0].PerSecond, beside[0].peak)
	add("Applying those "+held, float64(b.held)/took.Seconds(), usage.Peak)
	return report{tables: []table{rates}}, err
}

func (b *bench) sqlite(ctx context.Context) (report, error) {
	rates, err := b.alone(ctx, stage.SQLite, b.length/2, entranteNew, estado, catalogUnchanged, sale)
	return report{tables: []table{rates}}, err
}

func (b *bench) apart(ctx context.Context) (report, error) {
	results, err := b.onNewPortals(ctx, entranteNew, b.length, stage.Espejo, stage.Apart)
	if err != nil {
		return report{}, err
	}
	one, four := results[0], results[1]
	share := four.PerSecond / one.PerSecond
	rates := table{{code(entranteNew.name), "req/s", "p50 ms", "p99 ms", "Memory MiB", "Of one process"}}
	rates.add(append(one.cells("One process"), "")...)
	rates.add(append(four.cells("Four processes"), percent(share))...)
	return report{tables: []table{rates}}, nil
}

func (b *bench) alone(ctx context.Context, kind stage.Kind, length time.Duration, workloads ...workload) (table, error) {
	rates := table{{"Workload", "req/s", "p50 ms", "p99 ms", "Memory MiB"}}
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
	return []string{label, whole(r.PerSecond), millis(r.P50), millis(r.P99), mebibytes(r.pss)}
}
