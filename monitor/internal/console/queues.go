package console

import (
	"fmt"
	"net/http"
	"slices"
	"strconv"

	"github.com/espejo-replica/espejo/internal/staff"
)

const (
	queuesPath     = "/atender"
	tasksPerPage   = 20
	tasksInSummary = 3
)

// queue is a kind of thing that waits for a person, and the least role that may attend to it.
type queue struct {
	Name        staff.Queue
	Title, Help string
	needs       role
}

var queues = []queue{
	{staff.Requests, "Solicitudes de socios", "Para conceder una, haga el cambio en el sistema de recepción: se cierra sola cuando llega al portal.", reception},
	{staff.Payments, "Pagos en revisión", "Dinero en línea que no coincide con lo debido.", admin},
	{staff.Marks, "Detenidas camino a recepción", "Se hicieron en el portal, y recepción no las ha confirmado.", admin},
	{staff.OtherMember, "Llegaron con otro socio", "O recepción cambió el socio, o repitió un id. Pregunte cuál de las dos.", admin},
	{staff.Held, "Retenidas camino al portal", "Espejo las aplica por sí solo cuando se corrige la causa.", admin},
}

func (q queue) Path() string { return queuesPath + "/" + string(q.Name) }

func (c *Console) queueRoutes() []route {
	routes := []route{{"GET " + queuesPath, reception, c.showQueues}}
	for _, q := range queues {
		routes = append(routes,
			route{"GET " + q.Path(), q.needs, func(w http.ResponseWriter, r *http.Request) error { return c.showQueue(w, r, q) }},
			route{"GET " + q.Path() + "/{id}/{action}", q.needs, func(w http.ResponseWriter, r *http.Request) error { return c.askToAttend(w, r, q) }},
			route{"POST " + q.Path() + "/{id}/{action}", q.needs, c.act(func(r *http.Request) (outcome, error) { return c.attend(r, q) })},
		)
	}
	return routes
}

// taskCard is a task as one person sees it.
type taskCard struct {
	staff.Task
	// Link leads to its reservation, unless this is that page.
	Link    string
	Buttons []taskButton
}

type taskButton struct {
	Label, Address string
	AsksFirst      bool
}

func taskCards(r *http.Request, tasks []staff.Task, linked bool) []taskCard {
	cards := make([]taskCard, len(tasks))
	for i, task := range tasks {
		if cards[i].Task = task; linked {
			cards[i].Link = withParameter(task.Of.Ref.Path(), "volver", here(r))
		}
		at := slices.IndexFunc(queues, func(q queue) bool { return q.Name == task.Queue && personOf(r).Role >= q.needs })
		if at < 0 {
			continue
		}
		for _, a := range task.Actions {
			address := withParameter(fmt.Sprintf("%s/%d/%s", queues[at].Path(), task.ID, a.Name), stampParameter, task.Stamp)
			cards[i].Buttons = append(cards[i].Buttons, taskButton{a.Label, withParameter(address, "volver", here(r)), len(a.Effects) > 0})
		}
	}
	return cards
}

type queueView struct {
	queue
	Cards []taskCard
	Pager pager
}

func (c *Console) readQueue(r *http.Request, q queue, paging staff.Paging) (queueView, error) {
	page, err := consult(c, r, staff.Tasks, staff.QueuePage{Queue: q.Name, Paging: paging})
	return queueView{q, taskCards(r, page.Rows, true), pagerOf(r, page.Position)}, err
}

type queuesView struct {
	Queues []queueView
	Total  int
	// Partial is set if the person may not see every queue.
	Partial bool
}

func (c *Console) showQueues(w http.ResponseWriter, r *http.Request) error {
	var view queuesView
	for _, q := range queues {
		if personOf(r).Role < q.needs {
			view.Partial = true
			continue
		}
		size := tasksInSummary
		if q.needs == reception { // members wait for these
			size = tasksPerPage
		}
		found, err := c.readQueue(r, q, staff.Paging{Size: size})
		if err != nil {
			return err
		}
		view.Queues, view.Total = append(view.Queues, found), view.Total+found.Pager.Total
	}
	return show(c, w, r, "Por atender", "queues.html", view)
}

func (c *Console) showQueue(w http.ResponseWriter, r *http.Request, q queue) error {
	view, err := c.readQueue(r, q, pagingOf(r, tasksPerPage))
	if err != nil {
		return err
	}
	return show(c, w, r, q.Title, "queue.html", view)
}

func taskRefOf(r *http.Request, q queue) (staff.TaskRef, error) {
	id, err := strconv.ParseUint(r.PathValue("id"), 10, 31)
	if err != nil {
		return staff.TaskRef{}, errNoPage
	}
	return staff.TaskRef{Queue: q.Name, ID: int(id)}, nil
}

func (c *Console) askToAttend(w http.ResponseWriter, r *http.Request, q queue) error {
	ref, err := taskRefOf(r, q)
	if err != nil {
		return err
	}
	task, err := consult(c, r, staff.OneTask, ref)
	if err != nil {
		return err
	}
	at := slices.IndexFunc(task.Actions, func(a staff.Action) bool { return a.Name == r.PathValue("action") && len(a.Effects) > 0 })
	if at < 0 {
		return refusal{http.StatusConflict, string(staff.ErrChanged)}
	}
	chosen := task.Actions[at]
	return c.confirmAsSeen(w, r, task.Stamp, question{
		Title: "¿" + chosen.Label + "?", Effects: chosen.Effects, Reason: chosen.Reason, Button: chosen.Label, Back: q.Path(),
		Facts: []fact{{"Reservación", task.Of.Title()}, {"Socio", task.Of.Owner()}, {"Asunto", task.Title}},
	})
}

func (c *Console) attend(r *http.Request, q queue) (outcome, error) {
	ref, err := taskRefOf(r, q)
	if err != nil {
		return outcome{}, err
	}
	return instruct(c, r, staff.Attend, staff.Order{
		TaskRef: ref, Action: r.PathValue("action"), Stamp: r.FormValue(stampParameter), Reason: r.PostFormValue("motivo"), By: personOf(r).Actor(),
	}, q.Path())
}
