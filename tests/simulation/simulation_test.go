package simulation

import (
	"flag"
	"os"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"

	"github.com/espejo-replica/espejo/tests/simulation/internal/check"
)

var (
	seed    = flag.Uint64("seed", 1, "of the simulation")
	seconds = flag.Int("seconds", 0, "to simulate for; scripts/simulate sets it")

	outcome *Report
)

// TestMain prints the report after all that the testing package has to say.
func TestMain(m *testing.M) {
	m.Run()
	if outcome != nil {
		outcome.Print(os.Stdout)
	}
}

func TestSimulation(t *testing.T) {
	if *seconds == 0 {
		t.Skip("scripts/simulate runs this")
	}
	outcome = new(Run(t, *seed, time.Duration(*seconds)*time.Second))
	assert.Zero(t, len(outcome.Violations), "violations") //nolint:testifylint // Empty would print them all
	assert.True(t, outcome.Settled, "settled")

	// A portal that refused everything would break no rule.
	byKind, _ := outcome.tallies()
	for _, kind := range []check.Kind{check.Book, check.SQLSale, check.Pay, check.Till, check.Push, check.Verdict, check.Apply, check.Note} {
		assert.Positive(t, byKind[kind].writes, "acknowledged writes of kind %q", kind)
	}
}
