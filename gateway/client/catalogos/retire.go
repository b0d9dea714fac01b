package catalogos

import "fmt"

// RetireError is a Sender's refusal of a source that looks truncated or empty.
type RetireError struct {
	Catalogue string
	Retired   int // rows that would be switched off or deleted
	Of        int

	estimate bool
}

func (e *RetireError) Error() string {
	upTo := ""
	if e.estimate {
		upTo = "up to "
	}
	return fmt.Sprintf("the source would retire %s%d of the %d rows of %s, which is more than half", upTo, e.Retired, e.Of, e.Catalogue)
}

// family is a header list and the prices that share its counter.
type family struct {
	headers, prices string
	counter         func(*Counters) *int64
}

var families = []family{
	{"tipoHabitacion", "tipoHabitacionPrecio", func(c *Counters) *int64 { return &c.RoomTypes }},
	{"paquete", "tipoHabitacionPaquete", func(c *Counters) *int64 { return &c.Packages }},
	{"extra", "extraPrecio", func(c *Counters) *int64 { return &c.Extras }},
}

// checkRetired refuses a snapshot that would retire more rows of a list than it keeps. The portal lists
// only the first 1,000 differences; past those, each list is judged by the worst that the totals allow.
func checkRetired(snapshot Snapshot, status Status, comparison Comparison) error {
	type kind struct{ catalogue, action string }
	listed := map[kind]int{}
	unlisted := map[string]int{
		"insertar": comparison.Summary.Inserted, "apagar": comparison.Summary.Retired, "borrar": comparison.Summary.Deleted,
	}
	for _, d := range comparison.Differences {
		listed[kind{d.Catalogue, d.Action}]++
		unlisted[d.Action]--
	}
	hashes := snapshot.Catalogues.Hashes()
	for _, f := range families {
		for _, k := range []kind{{f.headers, "apagar"}, {f.prices, "borrar"}} {
			kept := max(snapshot.Catalogues.Len(k.catalogue)-listed[kind{k.catalogue, "insertar"}]-unlisted["insertar"], 0)
			retired := listed[k] + unlisted[k.action]
			// The portal's counts and hashes cover its sealed window, which a later one lies within.
			if status.FromYear <= snapshot.FromYear {
				if hashes[k.catalogue] == status.LiveHashes[k.catalogue] {
					continue
				}
				retired = min(retired, max(status.Counts[k.catalogue]-kept, listed[k]))
			}
			if retired > kept {
				estimate := unlisted["insertar"]+unlisted[k.action] > 0
				return &RetireError{Catalogue: k.catalogue, Retired: retired, Of: retired + kept, estimate: estimate}
			}
		}
	}
	return nil
}
