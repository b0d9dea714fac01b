package console

import (
	"cmp"
	"net/http"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/espejo-replica/espejo/internal/incident"
	"github.com/espejo-replica/espejo/monitor/internal/incidents"
	"github.com/espejo-replica/espejo/monitor/internal/notice"
)

const (
	pageSize   = 50
	maxSilence = 30 * 24 * time.Hour
	// anyState is the filter's word for the resolved and the unresolved together.
	anyState = "todas"
)

var (
	errNoIncident = refusal{http.StatusNotFound, "Esta incidencia no existe. Las resueltas se borran a los 90 días."}
)

type choice struct{ Value, Name string }

var states = []choice{
	{"", "Sin resolver"}, {string(incidents.Open), "Abiertas"}, {string(incidents.Acknowledged), "Reconocidas"},
	{string(incidents.Silenced), "Silenciadas"}, {string(incidents.Resolved), "Resueltas"}, {anyState, "Todas"},
}

// search is the list's filter, as its address carries it.
type search struct {
	State, Text string
	Code        incident.Code
}

func searchOf(r *http.Request) (search, error) {
	query := r.URL.Query()
	s := search{State: query.Get("estado"), Code: incident.Code(query.Get("codigo")), Text: strings.TrimSpace(query.Get("texto"))}
	if !slices.ContainsFunc(states, func(state choice) bool { return state.Value == s.State }) {
		return s, errBadForm
	}
	return s, nil
}

func (s search) filter() incidents.Filter {
	if s.State == anyState {
		return incidents.Filter{Code: s.Code, Text: s.Text, All: true}
	}
	return incidents.Filter{Code: s.Code, Text: s.Text, State: incidents.State(s.State)}
}

// Link is the address of one page of the list.
func (s search) Link(page int) string {
	query := url.Values{"estado": {s.State}, "codigo": {string(s.Code)}, "texto": {s.Text}, "pagina": {strconv.Itoa(page)}}
	return "/incidencias?" + query.Encode()
}

type listView struct {
	search
	Now    time.Time
	States []choice
	Codes  []incident.Code
	Rows   []incidents.Incident
	Total  int
	// Previous and Next are 0 where there is no such page.
	Page, Pages, Previous, Next int
}

// Actionable tells whether the page offers to act on all that it lists: it must start at the newest,
// which bounds the action, and list nothing resolved.
func (v listView) Actionable() bool {
	return len(v.Rows) > 1 && v.Page == 1 && v.State != anyState && v.State != string(incidents.Resolved)
}

func (c *Console) list(w http.ResponseWriter, r *http.Request) error {
	wanted, err := searchOf(r)
	if err != nil {
		return err
	}
	if number, marked := strings.CutPrefix(wanted.Text, "#"); marked { // as a mail names an incident
		if id, err := strconv.ParseInt(number, 10, 64); err == nil {
			showIncident(w, r, id)
			return nil
		}
	}
	page, _ := strconv.ParseInt(r.FormValue("pagina"), 10, 24) // anything else is the first, or the last
	view := listView{search: wanted, Now: c.Clock.Now(), States: states, Codes: notice.Codes(), Page: max(1, int(page))}
	if view.Rows, view.Total, err = c.Store.Page(r.Context(), wanted.filter(), (view.Page-1)*pageSize, pageSize); err != nil {
		return err
	}
	if view.Pages = max(1, (view.Total+pageSize-1)/pageSize); view.Page > view.Pages {
		http.Redirect(w, r, wanted.Link(view.Pages), http.StatusSeeOther)
		return nil
	}
	if view.Previous = view.Page - 1; view.Page < view.Pages {
		view.Next = view.Page + 1
	}
	view.offer(wanted.Code)
	for _, row := range view.Rows {
		view.offer(row.Code)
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
	incidents.Incident
	Now time.Time
}

func (c *Console) detail(w http.ResponseWriter, r *http.Request) error {
	found, err := c.find(r)
	if err != nil {
		return err
	}
	return show(c, w, r, "Incidencia #"+r.PathValue("id"), "detail.html", detailView{found, c.Clock.Now()})
}

func showIncident(w http.ResponseWriter, r *http.Request, id int64) {
	http.Redirect(w, r, "/incidencias/"+strconv.FormatInt(id, 10), http.StatusSeeOther)
}

func (c *Console) find(r *http.Request) (incidents.Incident, error) {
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

func (c *Console) changeOne(r *http.Request) (outcome, error) {
	found, err := c.find(r)
	if err == nil {
		_, err = c.change(r, incidents.Filter{IDs: []int64{found.ID}})
	}
	return outcome{Next: r.URL.Path}, err
}

func (c *Console) changeListed(r *http.Request) (outcome, error) {
	wanted, err := searchOf(r)
	if err != nil {
		return outcome{}, err
	}
	filter := wanted.filter()
	if filter.UpTo, err = strconv.ParseInt(r.PostFormValue("hasta"), 10, 64); err != nil || filter.UpTo < 1 {
		return outcome{}, errBadForm
	}
	changed, err := c.change(r, filter)
	return outcome{Text: "Hecho: " + count(changed, "incidencia cambió", "incidencias cambiaron") + ".", Next: wanted.Link(1)}, err
}

// change does what the pressed button says.
func (c *Console) change(r *http.Request, filter incidents.Filter) (changed int, err error) {
	ctx, action := r.Context(), r.PostFormValue("accion")
	switch length, badLength := time.ParseDuration(r.PostFormValue("duracion")); {
	case action == "reconocer":
		changed, err = c.Store.Acknowledge(ctx, filter)
	case action == "resolver":
		changed, err = c.Store.Resolve(ctx, filter)
	case action == "reactivar":
		changed, err = c.Store.Silence(ctx, filter, 0)
	case action == "silenciar" && badLength == nil && length > 0 && length <= maxSilence:
		changed, err = c.Store.Silence(ctx, filter, length)
	default:
		return 0, errBadForm
	}
	return changed, err
}

func (c *Console) liftRule(r *http.Request) (outcome, error) {
	code := incident.Code(r.PostFormValue("codigo"))
	if code == "" {
		return outcome{}, errBadForm
	}
	_, err := c.Store.SilenceCode(r.Context(), code, r.PostFormValue("sujeto"), 0)
	return outcome{Next: "/"}, err
}
