package console

import (
	"cmp"
	"context"
	"errors"
	"net/http"
	"slices"
	"sync"
	"time"

	"github.com/espejo-replica/espejo/internal/database"
	"github.com/espejo-replica/espejo/internal/incident"
	"github.com/espejo-replica/espejo/internal/peer"
	"github.com/espejo-replica/espejo/internal/status"
	"github.com/espejo-replica/espejo/monitor/internal/delivery"
	"github.com/espejo-replica/espejo/monitor/internal/incidents"
	"github.com/espejo-replica/espejo/monitor/internal/probe"
)

const (
	// recordsTimeout lets the first screen show the services while the database hangs.
	recordsTimeout = 2200 * time.Millisecond
	maxCodes       = 20
)

// overview is the first screen.
type overview struct {
	Now  time.Time
	Here string
	// Refreshing is for a screen that nobody touches: loading the page again would drop the keyboard's focus.
	Refreshing bool
	Services   []service
	Outbox     *status.Outbox
	Catalogue  *status.Catalogue
	Agent      *status.Agent
	Mirror     *status.Mirror
	// Records is nil while the monitor's database is down.
	Records *records
	// Traffic is nil if NoTraffic says why.
	Traffic   *traffic
	NoTraffic string
}

type service struct{ probe.Sighting }

// Rules are the silences by code.
func (o overview) Rules() []incidents.Rule { return o.Records.Silences }

// Why says in Spanish why the service is not ready.
func (s service) Why() string {
	if s.Silent {
		return "no responde"
	}
	return whyNotReady(s.Service)
}

// records is what the monitor's own tables say.
type records struct {
	Open, Acknowledged, Silenced int
	// Codes has those with the most open incidents, and MoreCodes counts the rest.
	Codes     []codeTally
	MoreCodes int
	Silences  []incidents.Rule
	// Refusing is set while the gateway turns the front desk away.
	Refusing bool
	// Mail and Webhook are nil if they are not set up.
	Mail, Webhook *delivery.Backlog
	Chart         chart
}

// Unresolved counts all the incidents that are not over.
func (r *records) Unresolved() int { return r.Open + r.Acknowledged + r.Silenced }

type codeTally struct {
	Code             incident.Code
	Open, Unresolved int
}

func (c *Console) overview(w http.ResponseWriter, r *http.Request) error {
	view := overview{Now: c.Clock.Now(), Here: here(r), Refreshing: r.FormValue("sola") != "", Services: make([]service, len(c.Services)+1)}
	ctx, cancel := context.WithTimeout(r.Context(), recordsTimeout)
	defer cancel()
	var (
		asking  sync.WaitGroup
		unready error
	)
	asking.Go(func() { unready = c.Ready(ctx) })
	for i, each := range c.Services {
		asking.Go(func() { view.Services[i] = service{each.Look(ctx)} })
	}
	asking.Go(func() { view.Traffic, view.NoTraffic = c.readTraffic(ctx, view.Now) })
	own := status.Service{Name: peer.Monitor, Version: c.Version, Ready: true}
	var err error
	if view.Records, err = c.readRecords(ctx, periodOf(r.FormValue("periodo")), view.Now); err != nil {
		view.Records = nil
	}
	asking.Wait()
	if err = cmp.Or(unready, err); err != nil {
		own.Ready, own.Problem, own.Trouble = false, database.Explain(err), database.TroubleOf(err)
	}
	view.Services[len(c.Services)] = service{probe.Sighting{Service: own}}
	for _, each := range view.Services {
		view.Mirror, view.Agent = cmp.Or(view.Mirror, each.Mirror), cmp.Or(view.Agent, each.Agent)
		view.Outbox, view.Catalogue = cmp.Or(view.Outbox, each.Outbox), cmp.Or(view.Catalogue, each.Catalogue)
	}
	return show(c, w, r, "Estado", "overview.html", view)
}

func (c *Console) readRecords(ctx context.Context, shown period, now time.Time) (*records, error) {
	tallies, err := c.Store.Unresolved(ctx)
	if err != nil {
		return nil, err
	}
	history, historyErr := c.Store.History(ctx, shown.edges(now))
	rules, rulesErr := c.Store.Rules(ctx)
	mail, mailErr := c.backlog(ctx, delivery.Mail)
	webhook, webhookErr := c.backlog(ctx, delivery.Webhook)
	found := &records{Silences: rules, Mail: mail, Webhook: webhook, Chart: newChart(shown, history)}
	found.add(tallies)
	refusals, refusalsErr := c.Store.Newest(ctx, incidents.Filter{Code: incident.BadSignature}, maxCodes)
	found.Refusing = slices.ContainsFunc(refusals, func(i incidents.Incident) bool { return now.Sub(i.LastAt) < status.Patience })
	return found, errors.Join(refusalsErr, historyErr, rulesErr, mailErr, webhookErr)
}

func (c *Console) backlog(ctx context.Context, channel string) (*delivery.Backlog, error) {
	queue := c.Queues[channel]
	if queue == nil {
		return nil, nil
	}
	backlog, err := queue.Backlog(ctx)
	return &backlog, err
}

// add sums tallies, which come ordered by code.
func (r *records) add(tallies []incidents.Tally) {
	for i, tally := range tallies {
		if i == 0 || tallies[i-1].Code != tally.Code {
			r.Codes = append(r.Codes, codeTally{Code: tally.Code})
		}
		code := &r.Codes[len(r.Codes)-1]
		code.Unresolved += tally.Count
		switch tally.State {
		case incidents.Acknowledged:
			r.Acknowledged += tally.Count
		case incidents.Silenced:
			r.Silenced += tally.Count
		default:
			code.Open += tally.Count
			r.Open += tally.Count
		}
	}
	slices.SortStableFunc(r.Codes, func(a, b codeTally) int { return cmp.Compare(b.Open, a.Open) })
	r.MoreCodes = max(0, len(r.Codes)-maxCodes)
	r.Codes = r.Codes[:len(r.Codes)-r.MoreCodes]
}
