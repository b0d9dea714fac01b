package shadow

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"

	"github.com/spf13/cobra"
	"go.uber.org/zap"

	"github.com/espejo-replica/espejo/internal/cli"
	"github.com/espejo-replica/espejo/internal/judge"
	"github.com/espejo-replica/espejo/internal/wire"
)

// mostFindings bounds the kinds of finding that are kept. Further ones are counted as one for each route and kind.
const mostFindings = 200

// counts are one route's exchanges. One that is neither agreed nor differed is unjudged.
type counts struct {
	Seen     int `json:"seen"`
	Agreed   int `json:"agreed"`
	Differed int `json:"differed"`
	Unjudged int `json:"unjudged"`

	// reasons count the unjudged that were heard.
	reasons map[judge.Unjudged]int
}

// reason counts a route's exchanges that went unjudged for one cause.
type reason struct {
	Route  string         `json:"route"`
	Reason judge.Unjudged `json:"reason"`
	Count  int            `json:"count"`
}

func (c *counts) explain(route string) (reasons []reason) {
	unheard := c.Unjudged
	for _, why := range slices.Sorted(maps.Keys(c.reasons)) {
		reasons, unheard = append(reasons, reason{route, why, c.reasons[why]}), unheard-c.reasons[why]
	}
	if unheard > 0 {
		reasons = append(reasons, reason{route, errBacklog, unheard})
	}
	return reasons
}

type findingKey struct {
	Route  string     `json:"route"`
	Kind   judge.Kind `json:"kind"`
	Detail string     `json:"detail"`
}

type finding struct {
	findingKey
	Count  int      `json:"count"`
	Remedy []string `json:"remedy"`
}

// tally is all that the shadow remembers.
type tally struct {
	log *zap.Logger

	mutex    sync.Mutex
	routes   map[string]*counts
	findings []*finding
	known    map[findingKey]*finding
}

func newTally(log *zap.Logger) *tally {
	t := &tally{log: log, routes: map[string]*counts{}, known: map[findingKey]*finding{}}
	for _, route := range judged {
		t.routes[nameOf(route)] = &counts{reasons: map[judge.Unjudged]int{}}
	}
	return t
}

func nameOf(route wire.Route) string { return strings.TrimPrefix(route.Path, "/reservaciones/") }

func (t *tally) see(route wire.Route) {
	t.mutex.Lock()
	defer t.mutex.Unlock()
	t.routes[nameOf(route)].Seen++
	t.routes[nameOf(route)].Unjudged++
}

func (t *tally) keyOf(route wire.Route, found judge.Finding) findingKey {
	key := findingKey{nameOf(route), found.Kind, found.Detail}
	if t.known[key] == nil && len(t.known) >= mostFindings {
		key.Detail = "further differences, which there was no room to keep apart"
	}
	return key
}

func (t *tally) isNew(route wire.Route, found judge.Finding) bool {
	t.mutex.Lock()
	defer t.mutex.Unlock()
	return t.known[t.keyOf(route, found)] == nil
}

// add counts an exchange that was heard. err is why some check could not be made.
func (t *tally) add(route wire.Route, findings []judge.Finding, err error) {
	t.mutex.Lock()
	defer t.mutex.Unlock()
	switch c := t.routes[nameOf(route)]; {
	case len(findings) > 0:
		c.Differed, c.Unjudged = c.Differed+1, c.Unjudged-1
	case err == nil:
		c.Agreed, c.Unjudged = c.Agreed+1, c.Unjudged-1
	default:
		why, _ := errors.AsType[judge.Unjudged](err)
		c.reasons[cmp.Or(why, errDatabase)]++
	}
	counted := map[findingKey]bool{}
	for _, found := range findings {
		key := t.keyOf(route, found)
		if t.known[key] == nil {
			first := &finding{findingKey: key, Remedy: found.Remedy}
			if found.Example != "" {
				first.Detail += " (" + found.Example + ")"
			}
			t.known[key], t.findings = first, append(t.findings, first)
			t.log.Warn("finding", zap.String("route", key.Route), zap.String("kind", string(key.Kind)), zap.String("detail", first.Detail), zap.Strings("remedy", first.Remedy))
		}
		if !counted[key] {
			counted[key] = true
			t.known[key].Count++
		}
	}
}

// print fails if there is a finding, or if nothing was judged.
func (t *tally) print(command *cobra.Command) (err error) {
	t.mutex.Lock()
	defer t.mutex.Unlock()
	var (
		unseen    []string
		reasons   []reason
		concluded int
	)
	rows := [][]string{{"ROUTE", "SEEN", "AGREED", "DIFFERED", "UNJUDGED"}}
	for _, route := range judged {
		name, c := nameOf(route), t.routes[nameOf(route)]
		reasons, concluded = append(reasons, c.explain(name)...), concluded+c.Agreed+c.Differed
		if rows = append(rows, strings.Fields(fmt.Sprint(name, " ", c.Seen, c.Agreed, c.Differed, c.Unjudged))); c.Seen == 0 {
			unseen = append(unseen, name)
		}
	}
	if cli.WantsJSON(command) {
		err = cli.PrintJSON(command.OutOrStdout(), struct {
			Routes   map[string]*counts `json:"routes"`
			Unseen   []string           `json:"unseen"`
			Unjudged []reason           `json:"unjudged"`
			Findings []*finding         `json:"findings"`
		}{t.routes, unseen, reasons, t.findings})
	} else {
		err = cli.PrintTable(command.OutOrStdout(), rows)
		t.printFindings(command, unseen, reasons)
	}
	if err == nil && concluded == 0 {
		return errors.New("no exchange was judged, so nothing is known")
	}
	if err == nil && len(t.findings) > 0 {
		return cli.ErrFinding
	}
	return err
}

func (t *tally) printFindings(command *cobra.Command, unseen []string, reasons []reason) {
	if reasons != nil {
		command.Println("\nUnjudged:")
	}
	for _, r := range reasons {
		command.Printf("  %s, %d: %s\n", r.Route, r.Count, r.Reason)
	}
	if unseen != nil {
		command.Printf("\nNot seen, so nothing is known of them: %s.\n", strings.Join(unseen, ", "))
	}
	command.Printf("\nFindings: %d\n", len(t.findings))
	for _, each := range t.findings {
		command.Printf("\n%s, %s, exchanges: %d\n  %s\n", each.Route, each.Kind, each.Count, cli.Printable(each.Detail))
		for _, line := range each.Remedy {
			command.Printf("    %s\n", cli.Printable(line))
		}
	}
}
