package console

import (
	"fmt"
	"net/http"

	"github.com/espejo-replica/espejo/internal/staff"
)

const (
	ratesPath       = "/tarifas"
	ratesPerPage    = 100
	ratesInSummary  = 8
	driftInQuestion = 10
)

type driftView struct {
	staff.Drifted
	// Problem says why the drift is not known.
	Problem   string
	MayRepair bool
	Pager     pager
}

func (c *Console) readDrift(r *http.Request, paging staff.Paging) driftView {
	drifted, err := consult(c, r, staff.Drift, paging)
	if err != nil {
		return driftView{Problem: err.Error()}
	}
	return driftView{Drifted: drifted, MayRepair: personOf(r).Admin()}
}

type ratesView struct {
	Prices  staff.PriceList
	Pager   pager
	Drift   driftView
	Changes staff.RateChanges
}

// Groups splits the page's prices where their group changes.
func (v ratesView) Groups() (groups [][]staff.Price) {
	for i, price := range v.Prices.Rows {
		if i == 0 || price.Group != v.Prices.Rows[i-1].Group {
			groups = append(groups, nil)
		}
		groups[len(groups)-1] = append(groups[len(groups)-1], price)
	}
	return groups
}

func (c *Console) showRates(w http.ResponseWriter, r *http.Request) (err error) {
	var view ratesView
	if view.Prices, err = consult(c, r, staff.Prices, pagingOf(r, ratesPerPage)); err != nil {
		return err
	}
	if view.Changes, err = consult(c, r, staff.RateHistory, staff.Paging{Size: ratesInSummary}); err != nil {
		return err
	}
	view.Pager, view.Drift = pagerOf(r, view.Prices.Position), c.readDrift(r, staff.Paging{Size: ratesInSummary})
	return show(c, w, r, "Tarifas", "rates.html", view)
}

type rateHistoryView struct {
	staff.RateChanges
	Pager pager
}

func (c *Console) showRateHistory(w http.ResponseWriter, r *http.Request) error {
	changes, err := consult(c, r, staff.RateHistory, pagingOf(r, ratesPerPage))
	if err != nil {
		return err
	}
	return show(c, w, r, "Historial de tarifas", "rate_history.html", rateHistoryView{changes, pagerOf(r, changes.Position)})
}

func (c *Console) showDrift(w http.ResponseWriter, r *http.Request) error {
	view := c.readDrift(r, pagingOf(r, ratesPerPage))
	view.Pager = pagerOf(r, view.Position)
	return show(c, w, r, "Diferencias con recepción", "drift.html", view)
}

func (c *Console) askToRepair(w http.ResponseWriter, r *http.Request) error {
	drifted, err := consult(c, r, staff.Drift, staff.Paging{Size: driftInQuestion})
	if err != nil {
		return err
	}
	if drifted.Total == 0 {
		return redirect(w, r, ratesPath)
	}
	asked := question{Title: "¿Reparar las tarifas?", Button: "Reparar", Back: ratesPath, Effects: []string{
		staff.Count(drifted.Total, "fila del portal vuelve", "filas del portal vuelven") + " a lo último que envió recepción, y los socios lo ven enseguida.",
		"Los valores de ahora quedan en el historial. Las reservaciones ya hechas no cambian.",
	}}
	for _, row := range drifted.Rows {
		asked.Facts = append(asked.Facts, fact{row.Name + " (" + row.Field + ")", row.Before + " → " + row.After})
	}
	if left := drifted.Total - len(drifted.Rows); left > 0 {
		asked.Facts = append(asked.Facts, fact{Name: fmt.Sprintf("Y %s más", staff.Count(left, "fila", "filas"))})
	}
	return c.confirmAsSeen(w, r, drifted.Stamp, asked)
}

func (c *Console) repairRates(r *http.Request) (outcome, error) {
	return instruct(c, r, staff.Repair, staff.RepairOrder{Stamp: r.FormValue(stampParameter), By: personOf(r).Actor()}, ratesPath)
}
