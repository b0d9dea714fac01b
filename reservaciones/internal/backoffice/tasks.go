package backoffice

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/espejo-replica/espejo/internal/database"
	"github.com/espejo-replica/espejo/internal/httpx"
	"github.com/espejo-replica/espejo/internal/staff"
	"github.com/espejo-replica/espejo/internal/summary"
	"github.com/espejo-replica/espejo/reservaciones/internal/booking"
	"github.com/espejo-replica/espejo/reservaciones/internal/held"
	"github.com/espejo-replica/espejo/reservaciones/internal/inbound"
	"github.com/espejo-replica/espejo/reservaciones/internal/operator"
	"github.com/espejo-replica/espejo/reservaciones/internal/requests"
)

// view reads what waits, as of now.
type view struct {
	tx  *database.Tx
	now time.Time
	// inboundOn says whether a held snapshot may be applied.
	inboundOn bool
	engine    *booking.Engine
	// amount is that of the task being read.
	amount string
}

func (o *Office) view(ctx context.Context) view { return o.viewIn(o.reads.Read(ctx)) }

func (o *Office) viewIn(tx *database.Tx) view {
	return view{tx: tx, now: o.channel.Clock.Now(), inboundOn: o.channel.On, engine: o.engine}
}

// queue reads one kind of task.
type queue struct {
	// ids lists them all, oldest first.
	ids func(view) ([]int, error)
	// task is nil if that one does not wait.
	task func(view, int) (*task, error)
}

var queues = map[staff.Queue]queue{
	staff.Requests:    {view.openRequests, view.requestTask},
	staff.Payments:    {view.paymentsInReview, view.paymentTask},
	staff.Accounts:    {func(view) ([]int, error) { return nil, nil }, view.accountTask},
	staff.Edited:      {view.edited, view.editedTask},
	staff.Marks:       {view.stuckMarks, view.markTask},
	staff.OtherMember: {func(v view) ([]int, error) { return held.Pointers(v.tx, otherMember, true) }, view.otherMemberTask},
	staff.Held:        {func(v view) ([]int, error) { return held.Pointers(v.tx, otherMember, false) }, view.heldTask},
}

// task is a staff.Task, with what each of its actions does.
type task struct {
	staff.Task
	of match
	// entries counts its ledger, so that a new one changes the stamp.
	entries int
	deeds   map[string]deed
}

// deed does an action, and says what came of it.
type deed func(ctx context.Context, by inbound.Operator, reason string) (staff.Label, error)

func newTask(of match, since time.Time, title string, details ...string) *task {
	return &task{Task: staff.Task{Title: title, Details: said(details...), Since: since}, of: of, deeds: map[string]deed{}}
}

func (t *task) offer(action staff.Action, do deed) {
	t.Actions, t.deeds[action.Name] = append(t.Actions, action), do
}

func done(text string) staff.Label { return staff.Label{Text: text, Tone: staff.Good} }

// Waiting counts the queues. A late mark counts among the open ones, and only one in Error as stuck.
func Waiting(tx *database.Tx, now time.Time) (counts summary.Waiting, err error) {
	for count, list := range map[*int]func(view) ([]int, error){
		&counts.OpenMarks: view.openMarks, &counts.StuckMarks: view.failedMarks,
		&counts.Held: queues[staff.Held].ids, &counts.OtherMember: queues[staff.OtherMember].ids,
		&counts.Requests: queues[staff.Requests].ids, &counts.Payments: queues[staff.Payments].ids,
	} {
		ids, err := list(view{tx: tx, now: now})
		if err != nil {
			return summary.Waiting{}, fmt.Errorf("count what waits: %w", err)
		}
		*count = len(ids)
	}
	return counts, nil
}

// load gives those of some tasks that still wait.
func (v view) load(refs ...staff.TaskRef) (tasks []task, err error) {
	var matches []match
	for _, ref := range refs {
		q, known := queues[ref.Queue]
		if !known {
			return nil, httpx.ErrContract
		}
		v.amount = ref.Amount
		t, err := q.task(v, ref.ID)
		if err != nil {
			return nil, fmt.Errorf("read %s %d: %w", ref.Queue, ref.ID, err)
		}
		if t != nil {
			t.TaskRef = ref
			tasks, matches = append(tasks, *t), append(matches, t.of)
		}
	}
	if len(tasks) == 0 {
		return nil, nil
	}
	lines, err := linesOf(v.tx, matches...)
	for i, line := range lines {
		t := &tasks[i]
		t.Of, t.Stay = line.Identity, line.Stay
		seen := staff.Task{TaskRef: staff.TaskRef{ID: t.entries}, Of: t.Of, Stay: t.Stay, Title: t.Title, Facts: t.Facts, Details: t.Details, Actions: t.Actions}
		if t.Queue == staff.Accounts { // its actions vary with the amount
			seen.Actions = nil
		}
		t.Stamp = staff.Stamp(seen)
	}
	return tasks, err
}

func (v view) shown(refs ...staff.TaskRef) (shown []staff.Task, err error) {
	tasks, err := v.load(refs...)
	for _, t := range tasks {
		shown = append(shown, t.Task)
	}
	return shown, err
}

func (v view) tasksOf(d Dossier) ([]staff.Task, error) {
	var refs []staff.TaskRef
	for _, r := range d.Requests {
		if r.State == requests.Open {
			refs = append(refs, staff.TaskRef{Queue: staff.Requests, ID: r.ID})
		}
	}
	if d.Sale != nil {
		refs = append(refs, staff.TaskRef{Queue: staff.Payments, ID: *d.ID})
	}
	if d.Mark != nil {
		for _, mark := range append(slices.Clip(d.OlderMarks), *d.Mark) {
			refs = append(refs, staff.TaskRef{Queue: staff.Marks, ID: mark.ID})
		}
	}
	if d.Pointer != nil {
		refs = append(refs, staff.TaskRef{Queue: staff.Edited, ID: int(*d.Pointer)})
	}
	if d.Held != nil {
		refs = append(refs, staff.TaskRef{Queue: staff.OtherMember, ID: d.Held.Pointer}, staff.TaskRef{Queue: staff.Held, ID: d.Held.Pointer})
	}
	return v.shown(refs...)
}

func (o *Office) tasks(ctx context.Context, wanted staff.QueuePage) (page staff.Page[staff.Task], err error) {
	q, known := queues[wanted.Queue]
	if !known {
		return page, httpx.ErrContract
	}
	v := o.view(ctx)
	all, err := q.ids(v)
	if err != nil {
		return page, fmt.Errorf("list %s: %w", wanted.Queue, err)
	}
	ids := staff.PageOf(all, wanted.Paging)
	refs := make([]staff.TaskRef, len(ids.Rows))
	for i, id := range ids.Rows {
		refs[i] = staff.TaskRef{Queue: wanted.Queue, ID: id}
	}
	page.Position = ids.Position
	page.Rows, err = v.shown(refs...)
	return page, err
}

func (v view) task(ref staff.TaskRef) (task, error) {
	found, err := v.load(ref)
	switch {
	case err != nil:
		return task{}, err
	case len(found) == 0:
		return task{}, staff.ErrChanged
	}
	return found[0], nil
}

func (o *Office) attend(ctx context.Context, order staff.Order) (staff.Label, error) {
	t, err := o.view(ctx).task(order.TaskRef)
	if err != nil {
		return staff.Label{}, err
	}
	do, offered := t.deeds[order.Action]
	if !offered || t.Stamp != order.Stamp {
		return staff.Label{}, staff.ErrChanged
	}
	unchanged := func(tx *database.Tx) error {
		now, err := o.viewIn(tx).task(order.TaskRef)
		if err == nil && now.Stamp != order.Stamp {
			return staff.ErrChanged
		}
		return err
	}
	by := o.operator(order.By)
	by.Saw = unchanged
	outcome, err := do(ctx, inbound.Operator{Channel: o.channel, By: by}, order.Reason)
	if errors.Is(err, operator.ErrBadReason) {
		return outcome, errNoReason
	}
	if err != nil && !errors.Is(err, database.ErrCommitUnknown) {
		// Only what can be done is offered, so a command's refusal means that somebody came first.
		if errors.Is(unchanged(o.reads.Read(ctx)), staff.ErrChanged) {
			return outcome, staff.ErrChanged
		}
	}
	return outcome, err
}
