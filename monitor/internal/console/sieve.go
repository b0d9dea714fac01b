package console

import (
	"context"
	"maps"
	"net/http"
	"net/url"
	"slices"
	"strconv"
	"strings"

	"github.com/espejo-replica/espejo/internal/incident"
	"github.com/espejo-replica/espejo/monitor/internal/incidents"
	"github.com/espejo-replica/espejo/monitor/internal/notice"
)

const (
	// anyState is the filter's word for the resolved and the unresolved together.
	anyState  = "todas"
	maxSought = 200
	// sieveBatch is how many incidents a search reads at once. Only for the newest batch does it
	// also ask reservaciones whose they are.
	sieveBatch = 1000
)

type choice struct{ Value, Name string }

var states = []choice{
	{"", "Sin resolver"}, {string(incidents.Open), "Abiertas"}, {string(incidents.Acknowledged), "Reconocidas"},
	{string(incidents.Silenced), "Silenciadas"}, {string(incidents.Resolved), "Resueltas"}, {anyState, "Todas"},
}

// sieve is the filter of the list of incidents, as its address carries it.
type sieve struct {
	State, Text string
	Code        incident.Code
}

func sieveOf(r *http.Request) (sieve, error) {
	query := r.URL.Query()
	s := sieve{State: query.Get("estado"), Code: incident.Code(query.Get("codigo")), Text: cut(strings.TrimSpace(query.Get("texto")), maxSought)}
	if !slices.ContainsFunc(states, func(state choice) bool { return state.Value == s.State }) {
		return s, errBadForm
	}
	return s, nil
}

func (s sieve) filter() incidents.Filter {
	if s.State == anyState {
		return incidents.Filter{Code: s.Code, All: true}
	}
	return incidents.Filter{Code: s.Code, State: incidents.State(s.State)}
}

// Link is the address of one page of the list.
func (s sieve) Link(page int) string {
	query := url.Values{"estado": {s.State}, "codigo": {string(s.Code)}, "texto": {s.Text}, "pagina": {strconv.Itoa(page)}}
	return "/incidencias?" + query.Encode()
}

// WholeCode tells whether the list is all of one code, so that its silence is that code's.
func (s sieve) WholeCode() bool {
	return s.Code != "" && s.Text == "" && s.State != string(incidents.Acknowledged)
}

// sift gives the ids of the incidents that pass, newest first. Text is matched here and not in SQL,
// which knows neither titles nor members' names, and folds accents differently on each database. named is false if
// reservaciones did not say whose they are.
func (c *Console) sift(ctx context.Context, s sieve) (ids []int64, named bool, err error) {
	filter, sought := s.filter(), termsOf(s.Text)
	if s.Text == "" {
		ids, err = c.Store.IDs(ctx, filter)
		return ids, true, err
	}
	isTitle := func(code incident.Code) bool { return slices.Equal(sought, termsOf(notice.Explain(code, "").Title)) }
	byTitle := slices.ContainsFunc(notice.Codes(), isTitle) // or its common words would find others too
	for named = true; ; {
		batch, err := c.Store.Newest(ctx, filter, sieveBatch)
		if err != nil {
			return nil, false, err
		}
		rows := incidentRows(batch)
		if filter.Before == 0 && !byTitle {
			named = c.identify(ctx, rows)
		}
		for _, row := range rows {
			if byTitle && isTitle(row.Code) || !byTitle && sought.within(row.terms()) {
				ids = append(ids, row.ID)
			}
		}
		if len(batch) < sieveBatch {
			return ids, named, nil
		}
		filter.Before, filter.Holding = batch[len(batch)-1].ID, sought.digits()
	}
}

func (row incidentRow) terms() terms {
	texts := []string{string(row.Code), notice.Explain(row.Code, row.Cause).Title, row.Subject, row.Cause, row.Message}
	if row.About.Ref.Number != 0 {
		texts = append(texts, "reservación", row.About.Title(), row.About.Owner())
	}
	return termsOf(slices.AppendSeq(texts, maps.Values(row.Context))...)
}
