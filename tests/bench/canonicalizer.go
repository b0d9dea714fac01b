package main

import (
	"context"
	"fmt"
	"os/exec"
	"regexp"
	"slices"
	"strconv"
	"time"

	"github.com/espejo-replica/espejo/tests/bench/internal/stage"
)

var (
	phpTime = regexp.MustCompile(`"decode_canon_hash_ns":(\d+)`)
	goTime  = regexp.MustCompile(`(\d+)(?:\.\d+)? ns/op`)
)

// canonicalizer times JSON bytes to hash in both languages, in turns, and keeps the medians.
func (b *bench) canonicalizer(ctx context.Context) (report, error) {
	var inPHP, inGo []time.Duration
	for range rounds {
		php, err := timeOf(phpTime, exec.CommandContext(ctx, "php", oracleFile, "--bench", snapshotFile))
		if err != nil {
			return report{}, err
		}
		ours, err := timeOf(goTime, exec.CommandContext(ctx, "go", "test", "./canonicalizer",
			"-run=^$", "-bench=^BenchmarkSnapshot$", "-benchtime="+min(b.length, time.Second).String()))
		if err != nil {
			return report{}, err
		}
		inPHP, inGo = append(inPHP, php), append(inGo, ours)
	}
	slices.Sort(inPHP)
	slices.Sort(inGo)
	php, ours := inPHP[rounds/2], inGo[rounds/2]
	speedup := php.Seconds() / ours.Seconds()
	costs := table{{"Work", "PHP ms", "Go ms", "× PHP"}}
	costs.add("JSON bytes to hash", millis(php), millis(ours), tenths(speedup))
	return report{tables: []table{costs}}, nil
}

func timeOf(nanoseconds *regexp.Regexp, cmd *exec.Cmd) (time.Duration, error) {
	out, err := stage.Output(cmd)
	if err != nil {
		return 0, err
	}
	match := nanoseconds.FindStringSubmatch(out)
	if match == nil {
		return 0, fmt.Errorf("%s printed no time: %s", cmd, out)
	}
	ns, err := strconv.ParseInt(match[1], 10, 64)
	return time.Duration(ns), err
}
