package console

import (
	"cmp"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/espejo-replica/espejo/internal/incident"
	"github.com/espejo-replica/espejo/internal/staff"
	"github.com/espejo-replica/espejo/monitor/internal/incidents"
	"github.com/espejo-replica/espejo/monitor/internal/notice"
)

const pageSize = 50

var errNoIncident = refusal{http.StatusNotFound, "Esta incidencia no existe. Las resueltas se borran a los 90 días."}

type listView struct {
	sieve
	staff.Position
	Now    time.Time
	Here   string
	States []choice
	Codes  []incident.Code
	Rows   []incidentRow
	// Unnamed is set if reservaciones did not say whose the reservations are.
	Unnamed bool
	// AnySilenced tells whether any page has a silence to lift.
	AnySilenced bool
	Rules       []incidents.Rule
	// Listed is the selection of all the pages' incidents. It is empty if they are too scattered to fit a form.
	Listed string
}

// Actionable tells whether the page offers to act on all that it lists.
func (v listView) Actionable() bool {
	return (v.Total > 1 || v.Total == 1 && v.WholeCode()) && v.State != anyState && v.State != string(incidents.Resolved)
}

// Newer and Older are the addresses of the neighbouring pages.
func (v listView) Newer() string { return v.Link(v.Number - 1) }
func (v listView) Older() string { return v.Link(v.Number + 1) }

func (c *Console) list(w http.ResponseWriter, r *http.Request) error {
	ctx := r.Context()
	wanted, err := sieveOf(r)
	if err != nil {
		return err
	}
	if number, marked := strings.CutPrefix(wanted.Text, "#"); marked { // as a mail names an incident
		if id, err := strconv.ParseInt(number, 10, 64); err == nil {
			return redirect(w, r, "/incidencias/"+strconv.FormatInt(id, 10))
		}
	}
	ids, named, err := c.sift(ctx, wanted)
	if err != nil {
		return err
	}
	number, _ := strconv.Atoi(r.FormValue("pagina")) // anything else is the first, or the last
	page := staff.PageOf(ids, staff.Paging{Number: number, Size: pageSize})
	view := listView{sieve: wanted, Position: page.Position, Now: c.Clock.Now(), Here: here(r), States: states, Codes: notice.Codes(), Listed: selectionOf(ids)}
	if len(page.Rows) > 0 {
		found, err := c.Store.Newest(ctx, incidents.Filter{IDs: page.Rows, All: true}, pageSize)
		if err != nil {
			return err
		}
		view.Rows = incidentRows(found)
		named = c.identify(ctx, view.Rows) && named
	}
	anyCode := wanted.filter()
	anyCode.Code = ""
	codes, unlisted := c.Store.Codes(ctx, anyCode)
	silenced, uncounted := c.countSilenced(ctx, ids)
	if err := cmp.Or(unlisted, uncounted); err != nil {
		return err
	}
	view.Unnamed, view.AnySilenced = !named, silenced > 0
	if view.Rules, err = c.Store.Rules(ctx); err != nil {
		return err
	}
	view.Rules = slices.DeleteFunc(view.Rules, func(rule incidents.Rule) bool { return wanted.Code != "" && rule.Code != wanted.Code })
	view.offer(wanted.Code)
	for _, code := range codes {
		view.offer(code)
	}
	return show(c, w, r, "Incidencias", "list.html", view)
}

// offer adds one of the front desk's own codes to the filter's choices.
func (v *listView) offer(code incident.Code) {
	if code != "" && !slices.Contains(v.Codes, code) {
		v.Codes = append(v.Codes, code)
	}
}

type detailView struct {
	incidentRow
	Unnamed bool
	// Back is the list as the person left it.
	Back string
}

// AboutRates tells whether Tarifas is where to look.
func (v detailView) AboutRates() bool { return v.Code == incident.CatalogueChannel }

func (c *Console) detail(w http.ResponseWriter, r *http.Request) error {
	found, err := c.findIncident(r)
	if err != nil {
		return err
	}
	rows := incidentRows([]incidents.Incident{found})
	named := c.identify(r.Context(), rows)
	return show(c, w, r, "Incidencia #"+r.PathValue("id"), "detail.html", detailView{rows[0], !named, backOf(r, "/incidencias")})
}

func (c *Console) findIncident(r *http.Request) (incidents.Incident, error) {
	id, err := strconv.ParseInt(r.PathValue("id"), 10, 64)
	if err != nil {
		return incidents.Incident{}, errNoIncident
	}
	found, err := c.Store.List(r.Context(), incidents.Filter{IDs: []int64{id}, All: true})
	if len(found) == 0 {
		return incidents.Incident{}, cmp.Or(err, error(errNoIncident))
	}
	return found[0], nil
}
