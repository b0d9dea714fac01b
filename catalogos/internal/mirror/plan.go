package mirror

import (
	"github.com/espejo-replica/espejo/canonicalizer"
	"github.com/espejo-replica/espejo/catalogos/internal/history"
	"github.com/espejo-replica/espejo/catalogos/internal/snapshot"
	"github.com/espejo-replica/espejo/internal/database"
)

type summary struct {
	Inserted int `json:"insertados"`
	Updated  int `json:"actualizados"`
	Retired  int `json:"apagados"`
	Removed  int `json:"borrados"`
}

func (s summary) rows() int { return s.Inserted + s.Updated + s.Retired + s.Removed }

// headerIDs lists ids by the name of their catalogue.
type headerIDs map[string][]int

// A plan is the least that must be written for the portal to equal a snapshot.
type plan struct {
	stored stored
	steps  []history.Step // in the order of snapshot.Tables
	// absent has the stored headers that the snapshot lacks, whether or not they were off already.
	absent headerIDs
}

func planFor(db *database.Tx, sent *snapshot.Snapshot) (*plan, error) {
	live, err := readStored(db, sent.FromYear)
	if err != nil {
		return nil, err
	}
	changes, err := canonicalizer.Diff(live.Snapshot, sent.Catalogues)
	if err != nil {
		return nil, err
	}
	p := &plan{stored: live, absent: headerIDs{}}
	for _, t := range snapshot.Tables {
		if err := p.add(t, changes); err != nil {
			return nil, err
		}
	}
	return p, nil
}

func (p *plan) add(t *snapshot.Table, changes []canonicalizer.Change) error {
	todo := map[history.Action][]canonicalizer.Change{}
	for _, c := range changes {
		switch {
		case c.Catalogue != t.Name:
		case c.Before == nil:
			todo[history.Insert] = append(todo[history.Insert], c)
		case c.After != nil:
			todo[history.Update] = append(todo[history.Update], c)
		case !t.IsHeader():
			todo[history.Remove] = append(todo[history.Remove], c)
		default: // a header is never deleted: reservations cite it
			p.absent[t.Name] = append(p.absent[t.Name], p.stored.idOf(t, c.Before))
			if isActive(t, *c.Before) {
				todo[history.Retire] = append(todo[history.Retire], c)
			}
		}
	}
	// Removals go first, since a unique index may take an old row and its replacement for the same.
	for _, a := range []history.Action{history.Remove, history.Retire, history.Update, history.Insert} {
		if len(todo[a]) > 0 {
			p.steps = append(p.steps, history.Step{Table: t, Action: a, Changes: todo[a]})
		}
	}
	return switchOff(t, todo[history.Retire])
}

// switchOff gives each change, as its After, the header as retiring it will leave it.
func switchOff(t *snapshot.Table, changes []canonicalizer.Change) error {
	if len(changes) == 0 {
		return nil
	}
	builder, err := canonicalizer.NewBuilder(canonicalizer.V2)
	if err != nil {
		return err
	}
	values, state := make([]any, len(t.Fields)), t.Index(t.State())
	for _, c := range changes {
		for i := range values {
			values[i] = c.Before.Value(i)
		}
		values[state] = t.Off
		if err := builder.Add(t.Name, values...); err != nil {
			return err
		}
	}
	for _, header := range builder.Snapshot().Rows(t.Name) {
		changes[header.Index()].After = &header
	}
	return nil
}

func isActive(t *snapshot.Table, header canonicalizer.Row) bool {
	return header.Get(t.State()).String() == "Activo"
}

func (p *plan) summary() summary {
	rows := map[history.Action]int{}
	for _, s := range p.steps {
		rows[s.Action] += len(s.Changes)
	}
	return summary{rows[history.Insert], rows[history.Update], rows[history.Retire], rows[history.Remove]}
}

// differences lists the first rows of the plan.
func (p *plan) differences(most int) (all []history.Difference) {
	for _, s := range p.steps {
		for _, c := range s.Changes[:min(len(s.Changes), most-len(all))] {
			all = append(all, history.Differ(s.Action, c))
		}
	}
	return all
}
