package main

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"

	"github.com/espejo-replica/espejo/tests/bench/internal/stage"
)

// shadow measures the delay that `espejo shadow` adds, and fails unless it agrees with the Laravel reconstruction.
func (b *bench) shadow(ctx context.Context) (report, error) {
	rows := table{{"Workload", "Portal", "p50 ms, direct", "p50 ms, shadowed", "Agreed", "Unjudged"}}
	for _, each := range []struct {
		workload
		kind stage.Kind
	}{
		{entranteNew, stage.Laravel}, {entranteUpdate, stage.Laravel}, {entranteStale, stage.Laravel}, {estado, stage.Laravel},
		{catalogUnchanged, stage.Laravel}, {catalogOnePrice, stage.Laravel}, {catalogEstado, stage.Laravel}, {entranteNew, stage.Espejo},
	} {
		cells, err := b.shadowed(ctx, each.onOneConnection(), each.kind)
		if err != nil {
			return report{}, err
		}
		rows.add(append([]string{code(each.name), string(each.kind)}, cells...)...)
	}
	return report{tables: []table{rows}}, nil
}

func (b *bench) shadowed(ctx context.Context, w workload, kind stage.Kind) ([]string, error) {
	portals := make([]*stage.Portal, 2)
	for i := range portals {
		portal, err := b.stage.Open(ctx, kind)
		if err != nil {
			return nil, err
		}
		defer portal.Close()
		if err := w.seed(portal.Target, b.snapshot); err != nil {
			return nil, err
		}
		portals[i] = portal
	}
	stop, err := portals[1].Shadow(ctx)
	if err != nil {
		return nil, err
	}
	results, err := b.inTurns(ctx, w, b.length/2, portals)
	if err != nil {
		return nil, err
	}
	printed, err := stop()
	var judged struct {
		Routes map[string]struct{ Agreed, Differed, Unjudged int }
	}
	if err := errors.Join(err, json.Unmarshal(printed, &judged)); err != nil {
		return nil, err
	}
	var agreed, differed, unjudged int
	for _, counts := range judged.Routes {
		agreed, differed, unjudged = agreed+counts.Agreed, differed+counts.Differed, unjudged+counts.Unjudged
	}
	if agreed == 0 || differed > 0 {
		return nil, fmt.Errorf("%s: the shadow does not agree with %s:\n%s", w.name, kind, printed)
	}
	return []string{millis(results[0].P50), millis(results[1].P50), whole(float64(agreed)), whole(float64(unjudged))}, nil
}
