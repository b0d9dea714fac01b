package console

import (
	"cmp"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/espejo-replica/espejo/internal/staff"
)

const (
	rulesPath   = "/reglas"
	monthLayout = "2006-01"
)

// ruleKinds has the flags of `rules add`.
var ruleKinds = []choice{
	{"closed", "Cerrar la venta en línea"}, {"min-nights", "Mínimo de noches"}, {"max-nights", "Máximo de noches"},
	{"max-guests", "Máximo de personas por habitación"}, {"opens-days", "Días antes en que abre la venta"},
	{"rooms-per-member", "Máximo de habitaciones por socio"}, {"keep", "Habitaciones que se guardan para recepción"},
}

type monthView struct {
	staff.Month
	Key, Name, Previous, Next, Here string
	// Days begins with the blanks before the first Monday.
	Days     []calendarDay
	Weekdays []string
	Kinds    []choice
	MayEdit  bool
}

type calendarDay struct {
	staff.Night
	// Number is 0 for a blank.
	Number  int
	Weekday string
}

func (c *Console) readMonth(r *http.Request) (start time.Time, month staff.Month, err error) {
	key := cmp.Or(r.FormValue("mes"), c.Clock.Now().Format(monthLayout))
	if start, err = time.Parse(monthLayout, key); err != nil || start.Year() < 2000 || start.Year() > 2150 {
		return start, month, errBadForm
	}
	roomType, _ := strconv.Atoi(r.FormValue("tipo")) // anything else is the first
	month, err = consult(c, r, staff.Calendar, staff.MonthRef{Month: key, RoomType: roomType})
	return start, month, err
}

func (c *Console) showRules(w http.ResponseWriter, r *http.Request) error {
	start, month, err := c.readMonth(r)
	if err != nil {
		return err
	}
	link := func(months int) string {
		return withParameter(here(r), "mes", start.AddDate(0, months, 0).Format(monthLayout))
	}
	view := monthView{
		Month: month, Key: start.Format(monthLayout), Name: staff.Months[start.Month()-1] + start.Format(" de 2006"), Previous: link(-1), Next: link(1), Here: here(r),
		Days: make([]calendarDay, (start.Weekday()+6)%7), Weekdays: append(slices.Clone(weekdayNames[1:]), weekdayNames[0]), Kinds: ruleKinds, MayEdit: personOf(r).Admin(),
	}
	for i, night := range month.Nights {
		view.Days = append(view.Days, calendarDay{night, i + 1, weekdayNames[start.AddDate(0, 0, i).Weekday()]})
	}
	return show(c, w, r, "Reglas de venta", "rules.html", view)
}

func (c *Console) addRule(r *http.Request) (outcome, error) {
	roomType, err := strconv.Atoi(r.PostFormValue("habitacion"))
	if err != nil {
		return outcome{}, errBadForm
	}
	return instruct(c, r, staff.AddRule, staff.RuleOrder{
		RoomType: roomType, From: r.PostFormValue("desde"), To: r.PostFormValue("hasta"), Weekdays: strings.Join(r.PostForm["dias"], ","),
		Kind: r.PostFormValue("regla"), Number: r.PostFormValue("numero"), By: personOf(r).Actor(),
	}, rulesPath)
}

func (c *Console) askToRemoveRule(w http.ResponseWriter, r *http.Request) error {
	_, month, err := c.readMonth(r)
	if err != nil {
		return err
	}
	at := slices.IndexFunc(month.Rules, func(rule staff.Rule) bool { return strconv.Itoa(rule.ID) == r.PathValue("id") })
	if at < 0 {
		return refusal{http.StatusConflict, string(staff.ErrChanged)}
	}
	return c.confirm(w, r, question{
		Title: "¿Quitar la regla?", Button: "Quitar", Back: rulesPath, Facts: []fact{{"Regla", month.Rules[at].Says}, {"Alcance", month.Rules[at].Scope}},
		Effects: []string{"Deja de regir enseguida, y los socios pueden reservar lo que impedía."},
	})
}

func (c *Console) removeRule(r *http.Request) (outcome, error) {
	id, err := strconv.Atoi(r.PathValue("id"))
	if err != nil {
		return outcome{}, errNoPage
	}
	return instruct(c, r, staff.RemoveRule, staff.RuleRef{ID: id, By: personOf(r).Actor()}, rulesPath)
}
