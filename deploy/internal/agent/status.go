package agent

import (
	"cmp"
	"context"
	"database/sql"
	"errors"
	"maps"
	"slices"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/spf13/cobra"

	"github.com/espejo-replica/espejo/deploy/internal/desk"
	"github.com/espejo-replica/espejo/internal/cli"
	"github.com/espejo-replica/espejo/internal/database"
	"github.com/espejo-replica/espejo/internal/wire"
)

// promisedLag is how soon a change should reach the portal.
const promisedLag = 5

var outcomes = map[kind]string{
	removed: "would free its rooms in the portal", undoing: "would go back to what the front desk has", lost: "is only in the portal, and reception would be told",
}

var errNeverRan = errors.New("no agent has run on this database: start `espejo agent`")

// status fails unless an agent works, nothing waits, and the portal has the current stays.
func (a *agent) status(command *cobra.Command) error {
	var (
		working  bool
		text     sql.NullString
		state    wire.AgentState
		waiting  waits
		records  *book
		problems int
	)
	err := transact(command.Context(), a.db, snapshot, func(tx session) (err error) {
		if err := tx.row("SELECT COALESCE(hasta > UTC_TIMESTAMP(6), 0), estado FROM espejo_agente_turno").Scan(&working, &text); err != nil {
			return err
		}
		_ = json.Unmarshal([]byte(text.String), &state) // empty until the turn's first renewal
		a.printState(command, working, state)
		if waiting, err = readWaits(tx); err != nil {
			return err
		}
		if records, err = readBook(tx); err != nil {
			return err
		}
		var id int
		return tx.each("SELECT id, rechazo FROM espejo_agente_reservaciones WHERE rechazo IS NOT NULL", nil, []any{&id, &text}, func() {
			problems++
			command.Printf("Refused by the portal: %d: %s\n", id, cli.Printable(text.String))
		})
	})
	if isMissing(err) {
		return errNeverRan
	} else if err != nil {
		return err
	}
	if printWaits(command, waiting) != nil {
		command.Println("If that is right, run `espejo agent confirm`. If a view is broken, mend it, and nothing changes.")
		problems++
	}
	if lacking, err := a.lacking(command.Context(), records); err != nil {
		command.Println("The portal cannot be compared:", cli.Printable(desk.ExplainSend(err).Error()))
		problems++
	} else if len(lacking) > 0 {
		command.Printf("Current stays whose last version the portal lacks: %d\n", len(lacking))
		problems++
	}
	if !working || problems+len(state.Troubles) > 0 {
		return cli.ErrFinding
	}
	return nil
}

// lacking asks the portal itself, because the working agent learns of a restore only at its next comparison.
// It asks twice, so as not to count what was just on its way.
func (a *agent) lacking(ctx context.Context, records *book) ([]int, error) {
	today := a.today()
	ids := records.ids(func(_ int, r record) bool { return r.departure >= today && !r.refused })
	for asked := 1; ; asked++ {
		portal, err := a.states(ctx, ids)
		ids = slices.DeleteFunc(ids, func(id int) bool {
			last, _ := records.get(id)
			return portal[id].Version >= int64(last.version)
		})
		if err != nil || len(ids) == 0 || asked == 2 {
			return ids, err
		}
		pause(ctx, shortestCycle)
	}
}

func (a *agent) printState(command *cobra.Command, working bool, state wire.AgentState) {
	switch {
	case !working:
		command.Println("No agent is working.")
	case state.ComparedAt.IsZero():
		command.Println("An agent is working, and has yet to compare with the portal.")
	default:
		command.Printf("An agent is working. It last compared with the portal %s ago.\n", time.Since(state.ComparedAt).Round(time.Second))
	}
	if working && state.Loaded != nil {
		command.Printf("It has yet to read every reservation, and has sent %d.\n", *state.Loaded)
	}
	if working && state.Lag > promisedLag {
		command.Printf("It runs late: a change takes up to %.1f s to be seen.\n", state.Lag)
	}
	for _, trouble := range state.Troubles {
		command.Printf("E19 %s. %s\n", trouble.Cause, cli.Printable(trouble.Detail))
	}
}

// printWaits gives the ids that it listed.
func printWaits(command *cobra.Command, all waits) (ids []int) {
	for _, id := range slices.Sorted(maps.Keys(all)) {
		if w := all[id]; !w.confirmed {
			command.Printf("%d %s (%s)\n", id, outcomes[w.kind], cli.Printable(w.detail))
			ids = append(ids, id)
		}
	}
	return ids
}

// confirm lets through what waits now, and nothing that begins to wait later.
func (a *agent) confirm(command *cobra.Command) error {
	var ids []int
	err := transact(command.Context(), a.db, writing, func(tx session) error {
		all, err := readWaits(tx)
		ids = printWaits(command, all)
		for some := range slices.Chunk(ids, page) {
			err = cmp.Or(err, tx.do("UPDATE espejo_agente_esperas SET confirmada = 1 WHERE id IN "+database.List(some)))
		}
		return err
	})
	if isMissing(err) {
		return errNeverRan
	} else if err == nil {
		command.Printf("Confirmed: %d\n", len(ids))
	}
	return err
}
