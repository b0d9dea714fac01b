package simulation

import (
	"fmt"
	"io"
	"maps"
	"net/http"
	"slices"
	"text/tabwriter"
	"time"

	"github.com/espejo-replica/espejo/tests/simulation/internal/check"
)

const storiesPerRule = 2

// Report is the outcome of a Run.
type Report struct {
	Plan
	Settled    bool // both sides came to rest within settleTime
	SettledIn  time.Duration
	Unfinished string
	History    *check.History
	Portal     *check.Portal
	Violations []check.Violation
	Logs       string // the folder of the processes' logs, if the run failed
}

// tally counts the operations of one kind.
type tally struct{ operations, writes, refused, failed int }

// tallies counts as an acknowledged write each distinct change once, however often it was sent or acknowledged.
func (r Report) tallies() (byKind map[check.Kind]tally, total tally) {
	byKind = map[check.Kind]tally{}
	seen := map[check.Call]bool{}
	for _, call := range r.History.Calls {
		change := check.Call{Kind: call.Kind, Subject: call.Subject, Version: call.Version, Hash: call.Hash, Reference: call.Reference, Want: call.Want}
		one := tally{operations: 1}
		switch {
		case call.Status == 0 || call.Status >= 500:
			one.failed = 1
		case !call.OK() || call.Code == "version_anterior":
			one.refused = 1
		case !seen[change] && call.Kind.Writes():
			seen[change], one.writes = true, 1
		}
		byKind[call.Kind], total = byKind[call.Kind].plus(one), total.plus(one)
	}
	return byKind, total
}

func (t tally) plus(other tally) tally {
	return tally{t.operations + other.operations, t.writes + other.writes, t.refused + other.refused, t.failed + other.failed}
}

// judged counts the cases that a run came to, since a rule that meets none cannot fail.
func (r Report) judged() map[string]int {
	h := r.History
	cases := map[string]int{
		"stock figures read": len(h.Vacancies), "lists read": len(h.Listings), "balances read": len(h.Statements),
		"services that could not write": len(h.Denials), "accounts read": len(h.Accounts), "sales rules": len(h.Rules),
		"reservations compared": len(h.DeskRows), "spells of Estado": len(h.Spells), "restores of the portal": len(h.Restores),
	}
	for _, reader := range h.Readers {
		for _, times := range reader.Events {
			cases["events read"] += times
		}
	}
	for id, changes := range r.Portal.Changes {
		cases["history entries"] += len(changes)
		if r.Portal.Sales[id].Expired {
			cases["holds that expired"]++
		}
		for _, payment := range r.Portal.Payments[id] {
			cases["payments "+payment.State]++
		}
	}
	for _, incidents := range r.Portal.Incidents {
		for _, incident := range incidents {
			if incident.Open {
				cases["incidents left open"]++
			}
		}
	}
	refused := map[string]bool{}
	for _, call := range h.Calls {
		if call.Code == "SOLICITUD_NO_PERMITIDA" {
			cases["sales that a rule refused"]++
		}
		if call.Kind == check.Push && call.Status == http.StatusUnprocessableEntity {
			refused[call.Subject] = true
		}
	}
	cases["reservations held"] = len(refused)
	return cases
}

// Print tells the stories of the first violations, and ends with the figures.
func (r Report) Print(out io.Writer) {
	broken := r.printStories(out)
	table := tabwriter.NewWriter(out, 0, 0, 2, ' ', 0)
	byKind, total := r.tallies()
	fmt.Fprintln(table, "\noperation\tcalls\tacknowledged writes\trefused\tno reply or 5xx")
	for _, kind := range slices.Sorted(maps.Keys(byKind)) {
		t := byKind[kind]
		fmt.Fprintf(table, "%s\t%d\t%d\t%d\t%d\n", kind, t.operations, t.writes, t.refused, t.failed)
	}
	faults := map[string]int{}
	for _, fault := range r.History.Faults {
		faults[fault.Kind]++
	}
	printCounts(table, "fault\ttimes", faults)
	printCounts(table, "what the rules judged\ttimes", r.judged())
	printCounts(table, "rule broken\ttimes", broken)
	table.Flush()

	if !r.Settled {
		fmt.Fprintf(out, "\nThe two sides had not settled %s after the last fault. %s\n", settleTime, r.Unfinished)
	}
	if r.Logs != "" {
		fmt.Fprintf(out, "\nThe logs are in %s. Second 0 is %s.\n", r.Logs, r.History.Began.Format("15:04:05.000"))
	}
	fmt.Fprintf(out, "\nseed %s, %.0f seconds, and %.0f to settle\noperations: %d (%d acknowledged writes)\nfaults: %d\nviolations: %d\n",
		r.name(), r.Duration.Seconds(), r.SettledIn.Seconds(), total.operations, total.writes, len(r.History.Faults), len(r.Violations))
}

func (r Report) printStories(out io.Writer) (broken map[string]int) {
	broken = map[string]int{}
	for _, violation := range r.Violations {
		if broken[string(violation.Rule)]++; broken[string(violation.Rule)] > storiesPerRule {
			continue
		}
		fmt.Fprintf(out, "\nVIOLATION (seed %d) %s, %s: %s\n", r.Seed, violation.Rule, violation.Subject, violation.Detail)
		for _, line := range r.History.Story(violation.Subject) {
			fmt.Fprintln(out, line)
		}
	}
	return broken
}

func printCounts(out io.Writer, heading string, counts map[string]int) {
	if len(counts) > 0 {
		fmt.Fprintf(out, "\n%s\n", heading)
	}
	for _, name := range slices.Sorted(maps.Keys(counts)) {
		fmt.Fprintf(out, "%s\t%d\n", name, counts[name])
	}
}
