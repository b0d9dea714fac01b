package simulation

import (
	"flag"
	"os"
	"runtime"
	"runtime/debug"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"

	"github.com/espejo-replica/espejo/tests/simulation/internal/check"
)

var (
	seed    = flag.Uint64("seed", 1, "of the simulation")
	seconds = flag.Int("seconds", 0, "to simulate for; scripts/simulate sets it")
	galera  = flag.Bool("galera", false, "put each copy on its own node of a Galera cluster")
	agent   = flag.Bool("agent", false, "run the real agent on a real database")

	outcome *Report
)

// TestMain prints the report after all that the testing package has to say.
func TestMain(m *testing.M) {
	runtime.GOMAXPROCS(1) // the cores are for the programs
	debug.SetGCPercent(200)
	m.Run()
	if outcome != nil {
		outcome.Print(os.Stdout)
	}
}

func TestSimulation(t *testing.T) {
	if *seconds == 0 {
		t.Skip("scripts/simulate runs this")
	}
	outcome = new(Run(t, Plan{Seed: *seed, Duration: time.Duration(*seconds) * time.Second, Galera: *galera, Agent: *agent}))
	assert.Zero(t, len(outcome.Violations), "violations") //nolint:testifylint // Empty would print them all
	assert.True(t, outcome.Settled, "settled")

	// A portal that refused everything would break no rule.
	byKind, _ := outcome.tallies()
	kinds := []check.Kind{check.Book, check.Pay, check.GiveBack, check.Request, check.Till, check.Refund, check.Spend, check.Push, check.Verdict, check.Apply}
	if !*agent {
		kinds = append(kinds, check.Note)
	}
	if !*galera {
		kinds = append(kinds, check.SQLSale)
	}
	for _, kind := range kinds {
		assert.Positive(t, byKind[kind].writes, "acknowledged writes of kind %q", kind)
	}
	judged, ofThisDesk := outcome.judged(), []string{"lists read", "events read", "reservations held"}
	if *agent {
		ofThisDesk = []string{"reservations compared", "spells of Estado"}
	}
	for _, what := range append(ofThisDesk, "stock figures read", "balances read", "accounts read", "sales rules", "holds that expired", "incidents left open") {
		assert.Positive(t, judged[what], what)
	}
}
