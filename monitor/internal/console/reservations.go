package console

import (
	"net/http"
	"slices"
	"strconv"
	"strings"

	"github.com/espejo-replica/espejo/internal/staff"
)

const (
	reservationsPerPage = 25
	longestQuery        = 300
)

type resultsView struct {
	staff.Results
	Typed, Problem, Here string
	Pager                pager
}

func (c *Console) searchReservations(w http.ResponseWriter, r *http.Request) error {
	field := func(name string) string { return cut(strings.TrimSpace(r.FormValue(name)), longestQuery) }
	query := staff.Query{
		Text: field("q"), Member: field("socio"), Event: field("suceso"), From: field("dia"), To: field("hasta"), Paging: pagingOf(r, reservationsPerPage),
	}
	found, err := consult(c, r, staff.Search, query)
	if err == nil && found.Exact && len(found.Rows) == 1 {
		return redirect(w, r, found.Rows[0].Ref.Path())
	}
	view := resultsView{Results: found, Typed: query.Text, Here: here(r), Pager: pagerOf(r, found.Position)}
	if err != nil {
		view.Problem = err.Error()
	}
	return show(c, w, r, "Reservaciones", "reservations.html", view)
}

type reservationView struct {
	staff.File
	Cards, Money []taskCard
	// Back is the list that led here.
	Back string
}

func (c *Console) showReservation(w http.ResponseWriter, r *http.Request) error {
	number, err := strconv.Atoi(r.PathValue("number"))
	ref := staff.Ref{By: staff.Numbering(r.PathValue("by")), Number: number}
	if err != nil || number < 1 || !slices.Contains([]staff.Numbering{staff.ByFolio, staff.ByPrivate, staff.ByPortal, staff.ByMark}, ref.By) {
		return errNoPage
	}
	files, err := consult(c, r, staff.Open, ref)
	switch {
	case err != nil:
		return err
	case len(files) == 0:
		return refusal{http.StatusNotFound, "Ni el portal ni la historia de Espejo tienen una reservación con ese número."}
	case len(files) > 1:
		return redirect(w, r, withParameter("/reservaciones", "q", string(ref.By)+" "+strconv.Itoa(number)))
	}
	file := files[0]
	slices.Reverse(file.Timeline)
	return show(c, w, r, file.Title(), "reservation.html", reservationView{file, taskCards(r, file.Tasks, false), taskCards(r, file.Account, false), backOf(r, "/reservaciones")})
}
