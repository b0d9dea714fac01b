package console

import (
	"fmt"
	"net/http"
	"slices"
	"strconv"
	"strings"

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
	{staff.Requests, "Solicitudes de socios", "Haga el cambio en el sistema de recepción, y se cierra sola. Si le da otras fechas, o solo pide algo en sus notas, concédala aquí.", reception},
	{staff.Payments, "Pagos en revisión", "Dinero en línea que no coincide con lo debido.", cashier},
	{staff.Marks, "Detenidas camino a recepción", "Se hicieron en el portal, y recepción no las ha confirmado.", admin},
	{staff.OtherMember, "Llegaron con otro socio", "O recepción cambió el socio, o repitió un id. Pregunte cuál de las dos.", admin},
	{staff.Held, "Retenidas camino al portal", "Espejo las aplica por sí solo cuando se corrige la causa.", admin},
	{staff.Edited, "Editadas en el portal", "Ya no son iguales a las de recepción. Se corrigen solas cuando recepción las envía de nuevo.", admin},
}

// accounts has the actions on any booking's money, and no list.
var accounts = queue{Name: staff.Accounts, needs: cashier}

func (q queue) Path() string { return queuesPath + "/" + string(q.Name) }

func (c *Console) queueRoutes() []route {
	routes := []route{{"GET " + queuesPath, reception, c.showQueues}}
	for _, q := range queues {
		routes = append(routes, route{"GET " + q.Path(), q.needs, func(w http.ResponseWriter, r *http.Request) error { return c.showQueue(w, r, q) }})
	}
	for _, q := range append(slices.Clip(queues), accounts) {
		routes = append(routes,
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
	// Logins says who may act on it, if this person may not.
	Logins string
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
		q := queue{Name: task.Queue, needs: admin}
		for _, known := range append(slices.Clip(queues), accounts) {
			if known.Name == task.Queue {
				q = known
			}
		}
		if personOf(r).Role < q.needs && task.Actions != nil {
			cards[i].Logins = q.needs.logins()
			continue
		}
		for _, a := range task.Actions {
			address := withParameter(fmt.Sprintf("%s/%d/%s", q.Path(), task.ID, a.Name), stampParameter, task.Stamp)
			cards[i].Buttons = append(cards[i].Buttons, taskButton{a.Label, withParameter(address, "volver", here(r)), len(a.Effects) > 0})
		}
	}
	return cards
}

type queueView struct {
	queue
	Cards []taskCard
	Pager pager
	// Problem says why the queue is not known.
	Problem string
}

func (c *Console) readQueue(r *http.Request, q queue, paging staff.Paging) (queueView, error) {
	page, err := consult(c, r, staff.Tasks, staff.QueuePage{Queue: q.Name, Paging: paging})
	return queueView{q, taskCards(r, page.Rows, true), pagerOf(r, page.Position), ""}, err
}

type queuesView struct {
	Queues []queueView
	Total  int
	// Partial is set if the person may not see every queue.
	Partial bool
	// Unknown is set if a queue could not be read.
	Unknown bool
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
		if err != nil && len(view.Queues) == 0 {
			return err
		} else if err != nil { // the others still open, as beside a service that is a release behind
			found.Problem, view.Unknown = err.Error(), true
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
	return staff.TaskRef{Queue: q.Name, ID: int(id), Amount: strings.TrimSpace(r.FormValue("importe"))}, nil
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
	asked := question{
		Title: "¿" + chosen.Label + "?", Effects: chosen.Effects, Reason: chosen.Reason, Button: chosen.Label, Back: backOf(r, queuesPath),
		Facts: []fact{{"Reservación", task.Of.Title()}, {"Socio", task.Of.Owner()}},
	}
	if task.Stay != "" {
		asked.Facts = append(asked.Facts, fact{"Estancia", task.Stay})
	}
	figures := chosen.Facts
	needsAmount := chosen.Amount != "" && ref.Amount == ""
	if needsAmount {
		figures = task.Facts
	} else if q != accounts {
		asked.Facts = append(asked.Facts, fact{"Asunto", task.Title})
	}
	for _, figure := range figures {
		asked.Facts = append(asked.Facts, fact(figure))
	}
	if needsAmount {
		asked.Title, asked.Reason, asked.Hidden = chosen.Label, chosen.Amount, []fact{{"volver", asked.Back}}
		return show(c, w, r, asked.Title, "amount.html", asked)
	}
	return c.confirmAsSeen(w, r, task.Stamp, asked)
}

func (c *Console) attend(r *http.Request, q queue) (outcome, error) {
	ref, err := taskRefOf(r, q)
	if err != nil {
		return outcome{}, err
	}
	return instruct(c, r, staff.Attend, staff.Order{
		TaskRef: ref, Action: r.PathValue("action"), Stamp: r.FormValue(stampParameter), Reason: r.PostFormValue("motivo"), By: personOf(r).Actor(),
	}, queuesPath)
}
