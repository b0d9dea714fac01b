package mirror

import (
	"github.com/espejo-replica/espejo/canonicalizer"
	"github.com/espejo-replica/espejo/catalogos/internal/snapshot"
	"github.com/espejo-replica/espejo/internal/database"
)

type action string

const (
	insert action = "insertar"
	update action = "actualizar"
	retire action = "apagar"
	remove action = "borrar"
)

type summary struct {
	Inserted int `json:"insertados"`
	Updated  int `json:"actualizados"`
	Retired  int `json:"apagados"`
	Removed  int `json:"borrados"`
}

// headerIDs lists ids by the name of their catalogue.
type headerIDs map[string][]int

// A plan is the least that must be written for the portal to equal a snapshot.
type plan struct {
	stored stored
	steps  []step // in the order of snapshot.Tables
	// absent has the stored headers that the snapshot lacks, whether or not they were off already.
	absent headerIDs
}

// A step is one action on some rows of one table.
type step struct {
	table   *snapshot.Table
	action  action
	changes []canonicalizer.Change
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
		p.add(t, changes)
	}
	return p, nil
}

func (p *plan) add(t *snapshot.Table, changes []canonicalizer.Change) {
	todo := map[action][]canonicalizer.Change{}
	for _, c := range changes {
		switch {
		case c.Catalogue != t.Name:
		case c.Before == nil:
			todo[insert] = append(todo[insert], c)
		case c.After != nil:
			todo[update] = append(todo[update], c)
		case !t.IsHeader():
			todo[remove] = append(todo[remove], c)
		default: // a header is never deleted: reservations cite it
			p.absent[t.Name] = append(p.absent[t.Name], p.stored.idOf(t, c.Before))
			if isActive(t, *c.Before) {
				todo[retire] = append(todo[retire], c)
			}
		}
	}
	// Removals go first, since a unique index may take an old row and its replacement for the same.
	for _, a := range []action{remove, retire, update, insert} {
		if len(todo[a]) > 0 {
			p.steps = append(p.steps, step{t, a, todo[a]})
		}
	}
}

func isActive(t *snapshot.Table, header canonicalizer.Row) bool {
	return header.Get(t.State()).String() == "Activo"
}

func (p *plan) summary() summary {
	rows := map[action]int{}
	for _, s := range p.steps {
		rows[s.action] += len(s.changes)
	}
	return summary{rows[insert], rows[update], rows[retire], rows[remove]}
}
