package agent

import (
	"cmp"
	"context"
	"database/sql"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/espejo-replica/espejo/deploy/internal/desk"
	"github.com/espejo-replica/espejo/gateway/client/catalogos"
	"github.com/espejo-replica/espejo/internal/httpx"
	"github.com/espejo-replica/espejo/internal/wire"
)

// mostFindings keeps a link whose every row is wrong from filling the terminal.
const mostFindings = 200

// exam proves a link.
type exam struct {
	*agent
	findings []string
	omitted  int
}

// fail records each line of an error.
func (e *exam) fail(err error) bool {
	if err == nil {
		return false
	}
	for line := range strings.Lines(err.Error()) {
		if len(e.findings) < mostFindings {
			e.findings = append(e.findings, strings.TrimSpace(line))
		} else {
			e.omitted++
		}
	}
	return true
}

func (e *exam) run(ctx context.Context) {
	if e.fail(e.db.PingContext(ctx)) {
		return
	}
	e.fail(checkGrants(ctx, e.db))
	e.fail(e.checkPortal(ctx))
	var sound bool
	e.fail(transact(ctx, e.db, snapshot, func(tx session) error {
		views := !e.fail(checkViews(tx))
		_, err := readProcedures(tx)
		if sound = !e.fail(err) && views; views {
			return e.checkRows(tx)
		}
		return nil
	}))
	if sound {
		e.fail(e.trial(ctx))
	}
}

// checkGrants makes the agent's tables, as its first run would, and writes no row to them.
func checkGrants(ctx context.Context, db *sql.DB) error {
	if err := createTables(ctx, db); err != nil {
		return err
	}
	var faults []error
	for _, statement := range []string{"UPDATE espejo_agente_turno SET pulso = pulso WHERE id = 0", "DELETE FROM espejo_agente_esperas WHERE id = 0"} {
		_, err := db.ExecContext(ctx, statement)
		faults = append(faults, err)
	}
	return errors.Join(faults...)
}

// checkPortal proves the address, the secret and the rates, and changes nothing there.
func (e *exam) checkPortal(ctx context.Context) error {
	_, rates := (&catalogos.Sender{Client: e.client, Source: catalogos.MySQL(e.db), Now: e.clock.Now}).Preview(ctx)
	_, states := e.states(ctx, []int{1})
	if rates != nil {
		rates = fmt.Errorf("the rates: %w", desk.ExplainSend(rates))
	}
	return errors.Join(rates, desk.ExplainSend(states))
}

func checkViews(tx session) error {
	var faults []error
	roll := view{name: "membresias", fields: slices.Concat(wire.Required(memberColumns[0]), wire.Optional(memberColumns[1:]...))}
	for _, v := range append(expected.views(), &roll) {
		columns, err := columnsOf(tx, v.name)
		if err != nil {
			if v != &roll || !isMissing(err) {
				faults = append(faults, err)
			}
			continue
		}
		wanted := slices.Concat(wire.Required(v.keys...), v.fields)
		unknown := slices.DeleteFunc(slices.Clone(columns), func(name string) bool {
			return slices.ContainsFunc(wanted, func(f wire.Field) bool { return strings.EqualFold(f.Name, name) })
		})
		for i, f := range wanted {
			switch {
			case has(columns, f.Name), slices.ContainsFunc(wanted[:i], func(before wire.Field) bool { return before.Name == f.Name }):
			case len(unknown) > 0: // one of them is probably this one, misspelt
				faults = append(faults, fmt.Errorf("the view %s lacks the column %s, and has %s, which the agent does not know", v.name, f.Name, strings.Join(unknown, ", ")))
			case f.Required:
				faults = append(faults, fmt.Errorf("the view %s lacks the column %s", v.name, f.Name))
			}
		}
	}
	return errors.Join(faults...)
}

// checkRows puts every reservation through the portal's own check of values.
func (e *exam) checkRows(tx session) error {
	var id sql.NullString
	for _, v := range expected.views() {
		key := v.keys[0]
		if err := tx.each("SELECT "+key+" FROM "+v.name+" GROUP BY 1 HAVING COUNT(*) > 1 OR NOT COALESCE("+key+" > 0, 0) LIMIT 10", nil, []any{&id}, func() {
			e.fail(fmt.Errorf("the view %s has %s %s, which repeats or is no id", v.name, key, cmp.Or(id.String, "NULL")))
		}); err != nil {
			return err
		}
	}
	for _, cites := range [][3]string{{"habitaciones", "idTipoHabitacion", "rsv_tipohabitacion"}, {"paquetes", "idPaquete", "rsv_paquete"}, {"extras", "idExtra", "rsv_extras"}} {
		var room sql.NullString
		e.fail(tx.each(fmt.Sprintf("SELECT %[2]s, %[4]s FROM %[1]s WHERE %[2]s NOT IN (SELECT %[2]s FROM %[3]s) LIMIT 10", cites[0], cites[1], cites[2], roomKey), nil,
			[]any{&id, &room}, func() {
				e.fail(fmt.Errorf("the view %s has %s %s, which %s lacks, at %s %s", cites[0], cites[1], id.String, cites[2], roomKey, room.String))
			}))
	}
	views, err := openLink(tx)
	if err != nil {
		return err
	}
	_, err = views.walk(tx, 0, "TRUE", func(found []*reservation) bool {
		for _, r := range found {
			refusal, _ := errors.AsType[httpx.Refusal](e.checkSnapshot(r.body(1, false)))
			for _, path := range slices.Sorted(maps.Keys(refusal.Errors)) {
				e.fail(fmt.Errorf("reservation %d: %s: %s", r.id, path, strings.Join(refusal.Errors[path], " ")))
			}
		}
		return true
	})
	return err
}
