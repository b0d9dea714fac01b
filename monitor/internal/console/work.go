package console

import (
	"errors"
	"html/template"
	"net/http"
	"slices"
	"strconv"

	"github.com/espejo-replica/espejo/internal/staff"
)

// workWords are the functions that the pages of reservations, pending work and rates call.
var workWords = template.FuncMap{"instant": staff.Instant, "many": staff.Count}

// workRoutes are the pages of reservations, pending work and rates.
func (c *Console) workRoutes() []route {
	return slices.Concat(c.queueRoutes(), []route{
		{"GET /reservaciones", reception, c.searchReservations},
		{"GET /reservaciones/{by}/{number}", reception, c.showReservation},
		{"GET /reglas", reception, c.showRules},
		{"POST /reglas", admin, c.act(c.addRule)},
		{"GET /reglas/{id}/quitar", admin, c.askToRemoveRule},
		{"POST /reglas/{id}/quitar", admin, c.act(c.removeRule)},
		{"GET /tarifas", reception, c.showRates},
		{"GET /tarifas/historial", reception, c.showRateHistory},
		{"GET /tarifas/deriva", reception, c.showDrift},
		{"GET /tarifas/reparar", admin, c.askToRepair},
		{"POST /tarifas/reparar", admin, c.act(c.repairRates)},
	})
}

// consult asks a service. Its error is a refusal: the service's own, or one that says why it gave no answer.
func consult[Question, Answer any](c *Console, r *http.Request, route staff.Route[Question, Answer], question Question) (Answer, error) {
	found, err := route.Call(r.Context(), c.Peers, question)
	if words, refused := errors.AsType[staff.Refusal](err); refused {
		return found, refusal{http.StatusConflict, string(words)}
	}
	if err != nil {
		return found, c.unanswered(r.Context(), route.Service, err)
	}
	return found, nil
}

// instruct has a service act, and then leads back to where the person came from, or else to home.
func instruct[Order any](c *Console, r *http.Request, route staff.Route[Order, staff.Label], order Order, home string) (outcome, error) {
	told, err := route.Call(r.Context(), c.Peers, order)
	if words, refused := errors.AsType[staff.Refusal](err); refused {
		return outcome{}, refusal{http.StatusConflict, string(words)}
	}
	if err != nil {
		return outcome{}, c.unconfirmed(r.Context(), route.Service, err)
	}
	return outcome{Text: told.Text, Caution: told.Tone != staff.Good, Next: backOf(r, home)}, nil
}

// stampParameter carries the staff.Stamp of what a person saw to the action on it.
const stampParameter = "sello"

// confirmAsSeen asks about what has that stamp. The form posts to its own address, so that must have it first.
func (c *Console) confirmAsSeen(w http.ResponseWriter, r *http.Request, stamp string, asked question) error {
	if r.FormValue(stampParameter) != stamp {
		return redirect(w, r, withParameter(here(r), stampParameter, stamp))
	}
	return c.confirm(w, r, asked)
}

// pager links a page of a list to its neighbours. A link is empty where there is none.
type pager struct {
	staff.Position
	Previous, Next string
}

const pageParameter = "pagina"

func pagingOf(r *http.Request, size int) staff.Paging {
	number, _ := strconv.Atoi(r.FormValue(pageParameter)) // anything else is the first
	return staff.Paging{Number: number, Size: size}
}

func pagerOf(r *http.Request, at staff.Position) pager {
	link := func(number int) string {
		if number < 1 || number > at.Pages {
			return ""
		}
		return withParameter(here(r), pageParameter, strconv.Itoa(number))
	}
	return pager{at, link(at.Number - 1), link(at.Number + 1)}
}
