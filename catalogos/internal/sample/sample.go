// Package sample makes the bodies that the channel's tests send.
package sample

import (
	_ "embed"
	"encoding/json"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/espejo-replica/espejo/canonicalizer"
)

// Year is the first year of the sample's prices. Tests set their clock to it.
const Year = 2027

// Starts of the paths into each list.
const (
	RoomTypes     = "catalogos.tipoHabitacion."
	Packages      = "catalogos.paquete."
	Extras        = "catalogos.extra."
	RoomPrices    = "catalogos.tipoHabitacionPrecio."
	PackagePrices = "catalogos.tipoHabitacionPaquete."
	ExtraPrices   = "catalogos.extraPrecio."
)

// Missing is the value of a change that removes the member.
var Missing = new(int)

//go:embed snapshot.json
var realSize []byte

// Body is a decoded request. Its methods return changed copies.
type Body map[string]any

// Changes gives new values by their dotted path.
type Changes map[string]any

// Real returns a catalogue of the real size (11, 31, 2, 22, 187 and 8 rows), canonical and in key order, at version 5.
func Real() Body {
	catalogues := must(canonicalizer.Parse(realSize)).JSON()
	body := Body{"version": 2, "ventana": map[string]int{"anioDesde": Year}, "catalogos": json.RawMessage(catalogues)}
	return body.Version(5).Edit(nil)
}

// JSON encodes the body.
func (b Body) JSON() []byte { return must(json.Marshal(b)) }

// Hash returns the declared hash.
func (b Body) Hash() string { return b["hash"].(string) }

// Rows returns one list, to read or to change in place.
func (b Body) Rows(catalogue string) []any { return b["catalogos"].(map[string]any)[catalogue].([]any) }

// Version sets all three counters.
func (b Body) Version(n int) Body {
	return b.Set(Changes{"versiones": map[string]int{"tipohabitacion": n, "paquete": n, "extra": n}})
}

// Set makes changes and leaves the hash as it was.
func (b Body) Set(changes Changes) Body {
	changed := b.clone()
	for path, value := range changes {
		steps := strings.Split(path, ".")
		var node any = map[string]any(changed)
		for _, step := range steps[:len(steps)-1] {
			if list, ok := node.([]any); ok {
				node = list[must(strconv.Atoi(step))]
			} else {
				node = node.(map[string]any)[step]
			}
		}
		last := steps[len(steps)-1]
		if list, ok := node.([]any); ok {
			list[must(strconv.Atoi(last))] = value
		} else if pointer, _ := value.(*int); pointer == Missing {
			delete(node.(map[string]any), last)
		} else {
			node.(map[string]any)[last] = value
		}
	}
	return changed.clone()
}

// Edit makes changes and declares the hash that goes with them.
func (b Body) Edit(changes Changes) Body {
	changed := b.Set(changes)
	changed["hash"] = must(canonicalizer.Parse(changed.JSON())).Hash()
	return changed
}

// Without drops the header that has this id, and its prices.
func (b Body) Without(idField string, id int) Body {
	changed := b.clone()
	lists := changed["catalogos"].(map[string]any)
	for name := range lists {
		lists[name] = slices.DeleteFunc(changed.Rows(name), func(row any) bool { return row.(map[string]any)[idField] == float64(id) })
	}
	return changed.Edit(nil)
}

// Times repeats every row n times, under other ids.
func (b Body) Times(n int) Body {
	changes := Changes{}
	for _, c := range canonicalizer.V2.Catalogues() {
		var rows []any
		for i := range n {
			for _, row := range b.Rows(c.Name) {
				twin := maps.Clone(row.(map[string]any))
				for field, value := range twin {
					if strings.HasPrefix(field, "id") {
						twin[field] = value.(float64) + float64(1000*i)
					}
				}
				rows = append(rows, twin)
			}
		}
		changes["catalogos."+c.Name] = rows
	}
	return b.Edit(changes)
}

func (b Body) clone() (copied Body) {
	must(0, json.Unmarshal(b.JSON(), &copied))
	return copied
}

// must ends the test that misused this package.
func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}
