package canonicalizer

import "fmt"

// A Change is one row in which two snapshots differ.
type Change struct {
	Catalogue string
	// Before is nil for a row that was added, and After for one that was removed.
	Before, After *Row
}

// Key returns the natural key of the row that changed.
func (c Change) Key() Key {
	if c.Before != nil {
		return c.Before.Key()
	}
	return c.After.Key()
}

// Diff lists the rows that differ, by catalogue in the contract's order and then by key. Rows that
// repeat a key are paired in order, so the list is empty exactly when the hashes are equal. The only
// error is for snapshots of different versions.
func Diff(before, after *Snapshot) ([]Change, error) {
	if before.version != after.version {
		return nil, fmt.Errorf("cannot compare a version %d snapshot with a version %d one", before.version, after.version)
	}
	var changes []Change
	for i, t := range contracts[before.version] {
		changes = t.diff(changes, before.rows[i], after.rows[i])
	}
	return changes, nil
}

func (t *table) diff(changes []Change, before, after []Row) []Change {
	for len(before) > 0 || len(after) > 0 {
		order := sign(len(after) == 0)
		if len(before) > 0 && len(after) > 0 {
			order = before[0].compare(after[0], t.keys)
		}
		change := Change{Catalogue: t.Name}
		if order <= 0 {
			change.Before, before = &before[0], before[1:]
		}
		if order >= 0 {
			change.After, after = &after[0], after[1:]
		}
		if order != 0 || change.Before.compare(*change.After, len(t.Fields)) != 0 {
			changes = append(changes, change)
		}
	}
	return changes
}
