package shadow

import (
	"fmt"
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
		t.routes[nameOf(route)] = new(counts)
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

// add counts a judged exchange. complete says that every check could be made.
func (t *tally) add(route wire.Route, findings []judge.Finding, complete bool) {
	t.mutex.Lock()
	defer t.mutex.Unlock()
	switch c := t.routes[nameOf(route)]; {
	case len(findings) > 0:
		c.Differed, c.Unjudged = c.Differed+1, c.Unjudged-1
	case complete:
		c.Agreed, c.Unjudged = c.Agreed+1, c.Unjudged-1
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

// print returns cli.ErrFinding if there is one.
func (t *tally) print(command *cobra.Command) (err error) {
	t.mutex.Lock()
	defer t.mutex.Unlock()
	var unseen []string
	rows := [][]string{{"ROUTE", "SEEN", "AGREED", "DIFFERED", "UNJUDGED"}}
	for _, route := range judged {
		name, c := nameOf(route), t.routes[nameOf(route)]
		if rows = append(rows, strings.Fields(fmt.Sprint(name, " ", c.Seen, c.Agreed, c.Differed, c.Unjudged))); c.Seen == 0 {
			unseen = append(unseen, name)
		}
	}
	if cli.WantsJSON(command) {
		err = cli.PrintJSON(command.OutOrStdout(), struct {
			Routes   map[string]*counts `json:"routes"`
			Unseen   []string           `json:"unseen"`
			Findings []*finding         `json:"findings"`
		}{t.routes, unseen, t.findings})
	} else {
		err = cli.PrintTable(command.OutOrStdout(), rows)
		t.printFindings(command, unseen)
	}
	if err == nil && len(t.findings) > 0 {
		return cli.ErrFinding
	}
	return err
}

func (t *tally) printFindings(command *cobra.Command, unseen []string) {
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
