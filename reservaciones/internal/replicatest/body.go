package replicatest

import (
	"bytes"
	_ "embed"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
)

//go:embed entrante.json
var example []byte

// Prefixes of the paths in a Snapshot.
const (
	Header  = "reservacion."
	Room    = "habitaciones.0."
	Package = Room + "paquetes.0."
	Extra   = Room + "extras.0."
)

// Body is a JSON object. It is untyped on purpose: tests see the wire, not the product's structs.
type Body map[string]any

// Absent removes the key, when it is the value of a change.
var Absent = new(struct{ _ byte })

// Raw is a value written exactly so.
type Raw = json.RawMessage

// Snapshot is a body for entrante: version 3 of a stay of member 1001, in one room with a package and an extra.
func Snapshot(pointer int) Body { return parse(example).With(Body{"idReservacionPrivado": pointer}) }

// Version returns a copy with that version, and a hash that only it has.
func (b Body) Version(version int) Body {
	return b.With(Body{"replicaVersion": version, "reservacionHashReplica": Hash(version)})
}

// Hash is the hash that Version gives.
func Hash(version int) string { return fmt.Sprintf("%064x", version) }

// RoomOf is the Snapshot's room under a pointer, with a package and an extra for each of the other pointers.
func RoomOf(pointer int, detail ...int) Body {
	room := Body(parse(example).at("habitaciones.0").(map[string]any))
	packages, extras := []Body{}, []Body{}
	for _, each := range detail {
		packages = append(packages, Body(room.at("paquetes.0").(map[string]any)).With(Body{"idReservacionHabitacionPaquetePrivado": each}))
		extras = append(extras, Body(room.at("extras.0").(map[string]any)).With(Body{"idReservacionHabitacionExtraPrivado": each}))
	}
	return room.With(Body{"idReservacionHabitacionPrivado": pointer, "paquetes": packages, "extras": extras})
}

// Rooms returns a copy with these rooms.
func (b Body) Rooms(rooms ...Body) Body {
	return b.With(Body{"habitaciones": append([]Body{}, rooms...)})
}

// With returns a copy in which each dotted path has its value.
func (b Body) With(changes Body) Body {
	changed := parse(b.JSON())
	for _, path := range slices.Sorted(maps.Keys(changes)) {
		dot := strings.LastIndex(path, ".")
		parent, key := changed.at(path[:max(dot, 0)]).(map[string]any), path[dot+1:]
		if parent[key] = changes[path]; parent[key] == any(Absent) {
			delete(parent, key)
		}
	}
	return changed
}

// JSON returns the bytes that are sent.
func (b Body) JSON() []byte {
	text, err := json.Marshal(b)
	if err != nil {
		panic(err)
	}
	return text
}

func (b Body) at(path string) any {
	var node any = map[string]any(b)
	for step := range strings.FieldsFuncSeq(path, func(r rune) bool { return r == '.' }) {
		if i, err := strconv.Atoi(step); err == nil {
			node = node.([]any)[i]
		} else {
			node = node.(map[string]any)[step]
		}
	}
	return node
}

func parse(text []byte) (body Body) {
	decoder := json.NewDecoder(bytes.NewReader(text))
	decoder.UseNumber()
	if err := decoder.Decode(&body); err != nil {
		panic(err)
	}
	return body
}
