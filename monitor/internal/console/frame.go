package console

import (
	"bytes"
	"cmp"
	"embed"
	"html/template"
	"net/http"
	"net/url"
	"slices"
	"strings"
)

var (
	//go:embed assets
	assets embed.FS
	//go:embed pages
	pageFiles embed.FS

	pages = template.Must(template.New("").Funcs(words).Funcs(workWords).ParseFS(pageFiles, "pages/*.html"))
)

// section is an entry of the navigation. Its pages are those under its path.
type section struct {
	Path, Name string
	needs      role
}

var sections = []section{
	{"/", "Estado", admin},
	{"/reservaciones", "Reservaciones", reception},
	{"/atender", "Por atender", reception},
	{"/tarifas", "Tarifas", reception},
	{rulesPath, "Reglas", reception},
	{"/incidencias", "Incidencias", admin},
}

func sectionOf(path string) (section, bool) {
	i := slices.IndexFunc(sections, func(s section) bool { return path == s.Path || s.Path != "/" && strings.HasPrefix(path, s.Path+"/") })
	if i < 0 {
		return section{}, false
	}
	return sections[i], true
}

// frame is what surrounds every page. Outside a session it has no navigation.
type frame struct {
	Title    string
	Person   person
	Sections []section
	Current  section
	// Done is what came of the action that led here.
	Done *deed
	Body template.HTML
}

// show writes the template of that name inside the frame.
func show[View any](c *Console, w http.ResponseWriter, r *http.Request, title, name string, view View) error {
	return render(w, r, http.StatusOK, frame{Title: title, Done: c.lastDeed(r)}, name, view)
}

// render writes a whole page or nothing.
func render[View any](w http.ResponseWriter, r *http.Request, status int, around frame, name string, view View) error {
	var body, page bytes.Buffer
	if err := pages.ExecuteTemplate(&body, name, view); err != nil {
		return err
	}
	around.Body, around.Person = template.HTML(body.String()), personOf(r) // html/template has just escaped it
	around.Current, _ = sectionOf(r.URL.Path)
	around.Sections = slices.DeleteFunc(slices.Clone(sections), func(s section) bool { return around.Person.Role < s.needs })
	if err := pages.ExecuteTemplate(&page, "frame.html", around); err != nil {
		return err
	}
	w.Header().Set("Content-Type", "text/html; charset=utf-8")
	w.WriteHeader(status)
	_, _ = page.WriteTo(w) // fails only if the browser has left
	return nil
}

type refusalView struct{ Text, Back string }

func (c *Console) refuse(w http.ResponseWriter, r *http.Request, err error) {
	refused := c.refusalOf(r, err)
	_ = render(w, r, refused.status, frame{Title: "Aviso"}, "refusal.html", refusalView{refused.Text, backOf(r, "")}) // a page of one text
}

// question is the page that asks before an action, and says what it will do. It posts to its own address.
type question struct {
	Title string
	// Facts name what the action is about.
	Facts   []fact
	Effects []string
	// Reason labels a required text, posted as "motivo". If it is empty, none is asked for.
	Reason string
	Button string
	// Hidden are sent with the form.
	Hidden []fact
	// Back is where declining leads, unless the address has a "volver".
	Back string
}

type fact struct{ Name, Value string }

func (c *Console) confirm(w http.ResponseWriter, r *http.Request, asked question) error {
	asked.Back = backOf(r, asked.Back)
	return show(c, w, r, asked.Title, "confirm.html", asked)
}

// here is the page's own address, for a link or a form to carry as "volver".
func here(r *http.Request) string { return withParameter(r.URL.RequestURI(), doneParameter, "") }

// backOf is the page that the person came from, if the link or the form said so.
func backOf(r *http.Request, otherwise string) string {
	return cmp.Or(ownPage(r.FormValue("volver")), otherwise)
}

// ownPage keeps an address that a request gives from leading anywhere but the console. It is empty for any other.
func ownPage(target string) string {
	page, err := url.Parse(target)
	if err != nil || strings.Contains(page.Path, "..") {
		return ""
	}
	if _, own := sectionOf(page.Path); !own {
		return ""
	}
	return (&url.URL{Path: page.Path, RawQuery: page.RawQuery}).String()
}

// withParameter sets a parameter of one of the console's addresses, or drops it if value is empty.
func withParameter(address, name, value string) string {
	path, raw, _ := strings.Cut(address, "?")
	query, _ := url.ParseQuery(raw) // keeps what it can read
	if query.Del(name); value != "" {
		query.Set(name, value)
	}
	return strings.TrimSuffix(path+"?"+query.Encode(), "?")
}
