package outbox

import (
	"bytes"
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/espejo-replica/espejo/internal/database"
	"github.com/espejo-replica/espejo/internal/httpx"
	"github.com/espejo-replica/espejo/reservaciones/internal/payload"
)

const (
	longestWait  = 30 // seconds
	defaultLimit = 50
	largestLimit = 200
	// lookInterval is how soon a waiting poll sees a mark of another process, or a lease that ran out.
	lookInterval = 200 * time.Millisecond
)

// poll answers pendientes.
func (o *Outbox) poll(ctx context.Context, query string) (httpx.Reply[httpx.Rendered], error) {
	wait, limit, err := parsePoll(query)
	if err != nil {
		return httpx.Reply[httpx.Rendered]{}, err
	}
	o.notePoll()
	var items [][]byte
	if wait == 0 {
		items, err = o.take(ctx, limit)
	} else {
		items, err = o.await(ctx, wait, limit)
	}
	message := fmt.Sprintf("%d reservaciones pendientes.", len(items))
	if len(items) == 1 {
		message = "1 reservación pendiente."
	}
	return httpx.OK[httpx.Rendered]("", message, func(body []byte) []byte { return appendItems(body, items) }), err
}

func appendItems(body []byte, items [][]byte) []byte {
	size := len(`{"items":[]}}`)
	for _, item := range items {
		size += len(item) + 1
	}
	body = append(slices.Grow(body, size), `{"items":[`...)
	for _, item := range items {
		body = append(append(body, item...), ',')
	}
	return append(bytes.TrimSuffix(body, []byte(",")), "]}"...)
}

func parsePoll(query string) (wait time.Duration, limit int, err error) {
	values, err := payload.Query(query)
	if err != nil {
		return 0, 0, err
	}
	var faults httpx.FieldErrors
	clamped := func(name string, absent, least, most int) int {
		if !values.Has(name) {
			return absent
		}
		value, ok := payload.Integer(values.Get(name))
		if !ok {
			faults.Add(name, "Debe ser un entero.")
		}
		return min(max(value, least), most)
	}
	wait, limit = time.Duration(clamped("wait", 0, 0, longestWait))*time.Second, clamped("limit", defaultLimit, 1, largestLimit)
	return wait, limit, faults.Err()
}

// await is take for a poll that waits, with no database connection, until there is something.
func (o *Outbox) await(ctx context.Context, wait time.Duration, limit int) ([][]byte, error) {
	waiting, stop := context.WithTimeout(ctx, wait)
	defer stop()
	var nextLook time.Time
	select {
	case nextLook = <-o.lookout:
		defer func() { o.lookout <- nextLook }()
	case <-waiting.Done():
		return nil, nil
	case <-o.Draining:
		return nil, nil
	}
	for {
		select {
		case <-time.After(time.Until(nextLook)):
		case <-o.woken:
		case <-waiting.Done():
			return nil, nil
		case <-o.Draining:
			return nil, nil
		}
		nextLook = time.Time{} // after marks or a fault, the next poll looks at once
		if items, err := o.take(ctx, limit); err != nil || len(items) > 0 {
			return items, err
		}
		nextLook = time.Now().Add(lookInterval)
	}
}

// take leases the oldest marks. When there are none it costs one read and no transaction.
// The poll reads through hand-written SQL, because BenchmarkChannel in package inbound shows that it pays.
func (o *Outbox) take(ctx context.Context, limit int) ([][]byte, error) {
	due := o.dueConditions()
	found, err := database.Ints(o.DB.Read(ctx), "SELECT EXISTS (SELECT 1 FROM rsv_replicacion WHERE "+due[0]+
		") OR EXISTS (SELECT 1 FROM rsv_replicacion WHERE "+due[1]+") due")
	if err != nil {
		return nil, fmt.Errorf("look for marks: %w", err)
	}
	var out handout
	for again := found[0] != 0; again; {
		var marks []Mark
		// The transaction ends with ctx, so a poller that hung up leases nothing.
		if err := o.write(ctx, func(tx *database.Tx, known highest) (err error) {
			out = handout{}
			if marks, err = o.lockDue(tx, limit); err == nil && len(marks) > 0 {
				out, err = o.lease(tx, known, marks)
			}
			return err
		}); err != nil {
			return nil, err
		}
		// Not AfterCommit: if a commit of unknown fate was lost, a file ahead of the row would pass for a restore.
		o.witness.raise(out.highest)
		again = len(marks) > 0 && len(out.items) == 0 // all were unfit, and others may wait behind them
	}
	return out.items, nil
}

// dueConditions are asked apart: joined by OR, they can make the server scan the closed marks.
func (o *Outbox) dueConditions() [2]string {
	return [...]string{
		"replicacionEstado = 'Pendiente'",
		"replicacionEstado = 'Procesando' AND (replicacionLeaseHasta IS NULL OR replicacionLeaseHasta <= " + o.DB.Now() + ")",
	}
}

func (o *Outbox) lockDue(tx *database.Tx, limit int) (marks []Mark, err error) {
	for _, due := range o.dueConditions() {
		if marks, err = markModel.AppendRows(marks, tx, "WHERE "+due+" ORDER BY idReplicacion LIMIT ?"+tx.SkipLocked(), limit); err != nil {
			return nil, err
		}
	}
	slices.SortFunc(marks, byID)
	return marks[:min(len(marks), limit)], nil
}
