package main

import (
	"context"
	"fmt"
	"os"
	"time"

	"github.com/espejo-replica/espejo/tests/bench/internal/load"
	"github.com/espejo-replica/espejo/tests/bench/internal/stage"
)

const rounds = 3

// A result is one target's under one workload.
type result struct {
	load.Result
	serverCPU, databaseCPU time.Duration // for each request
	pss, peak              uint64        // bytes: the highest at a round's end, and resident at any time
}

// onNewPortals measures a workload on portals that start empty and are gone afterwards.
func (b *bench) onNewPortals(ctx context.Context, w workload, length time.Duration, kinds ...stage.Kind) ([]result, error) {
	var portals []*stage.Portal
	for _, kind := range kinds {
		portal, err := b.stage.Open(ctx, kind)
		if err != nil {
			return nil, err
		}
		defer portal.Close()
		if err := w.seed(portal.Target, b.snapshot); err != nil {
			return nil, err
		}
		portals = append(portals, portal)
	}
	return b.inTurns(ctx, w, length, portals)
}

// inTurns warms each portal up and then alternates them, so that a change in the machine's speed falls on all.
func (b *bench) inTurns(ctx context.Context, w workload, length time.Duration, portals []*stage.Portal) ([]result, error) {
	fmt.Fprintln(os.Stderr, "measuring", w.name)
	runs := make([]contender, len(portals))
	for i, portal := range portals {
		runs[i].portal = portal
		prepared, err := w.prepare(portal.Target, b.snapshot)
		if err == nil {
			runs[i].driver, err = load.WarmUp(ctx, portal.Target, prepared, min(length/4, 2*time.Second))
		}
		if err != nil {
			return nil, portal.Blame(w.name, err)
		}
	}
	for round := range rounds {
		for i := range runs {
			c := &runs[(round+i)%len(runs)]
			if err := c.round(ctx, length/rounds); err != nil {
				return nil, c.portal.Blame(w.name, err)
			}
		}
	}
	results := make([]result, len(runs))
	for i, c := range runs {
		var err error
		if c.Result, err = c.driver.Finish(); err != nil {
			return nil, c.portal.Blame(w.name, err)
		}
		c.serverCPU /= time.Duration(c.Requests)
		c.databaseCPU /= time.Duration(c.Requests)
		results[i] = c.result
	}
	return results, nil
}

type contender struct {
	result
	portal *stage.Portal
	driver *load.Driver
}

func (c *contender) round(ctx context.Context, length time.Duration) error {
	before, err := c.portal.Usage()
	if err != nil {
		return err
	}
	if err := c.driver.Round(ctx, length); err != nil {
		return err
	}
	after, err := c.portal.Usage()
	c.serverCPU += after.ServerCPU - before.ServerCPU
	c.databaseCPU += after.DatabaseCPU - before.DatabaseCPU
	c.pss, c.peak = max(c.pss, after.PSS), after.Peak
	return err
}
