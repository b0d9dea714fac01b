package rig

import (
	"embed"
	"regexp"
	"strconv"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/espejo-replica/espejo/canonicalizer"
)

//go:embed examples
var examples embed.FS

// Year is next year: the samples' stays and prices are in it.
var Year = time.Now().Year() + 1

var exampleYear = regexp.MustCompile(`\b2027\b`)

// Day turns "03-12" into that date of Year.
func Day(monthAndDay string) string { return strconv.Itoa(Year) + "-" + monthAndDay }

func example(t testing.TB, name string) Doc {
	t.Helper()
	text, err := examples.ReadFile("examples/" + name + ".json")
	require.NoError(t, err)
	doc, err := ParseDoc(exampleYear.ReplaceAll(text, []byte(strconv.Itoa(Year))))
	require.NoError(t, err)
	return doc
}

// Catalogue is a body for Aplicar: room type 1 (five rooms at 3100.10), package 12 (2800.00, March to May)
// and extra 1 (290.00). After an edit, call Rehash.
func Catalogue(t testing.TB) Doc {
	t.Helper()
	return example(t, "aplicar").Rehash(t)
}

// Rehash gives a catalogue the hash of its rows, and returns it.
func (d Doc) Rehash(t testing.TB) Doc {
	t.Helper()
	snapshot, err := canonicalizer.Parse(Encode(t, d))
	require.NoError(t, err)
	return d.Set("hash", snapshot.Hash())
}

// Reservation is a body for Entrante that fits Catalogue: front desk id 500123, version 3, member 1001.
func Reservation(t testing.TB) Doc {
	t.Helper()
	return example(t, "entrante")
}

// Booking is a member API booking that fits Catalogue: member 1001, 12 to 15 March, a package and an extra, 9270.00.
func Booking(t testing.TB) Doc {
	t.Helper()
	return example(t, "reservar")
}

// Verdict is a body for Veredicto that accepts the item at that index of a Pendientes reply as privateID,
// with every detail row mapped to its portal id plus 600000.
func Verdict(pending Reply, index, privateID int) Doc {
	item := Doc(pending.Get("data.items." + strconv.Itoa(index)).(map[string]any))
	return Doc{
		"idReplicacion": item.Get("idReplicacion"), "idReservacion": item.Get("idReservacion"), "estado": "OK",
		"idReservacionRemoto": privateID, "reservacionNoRemoto": 70412,
		"mapeo": map[string]any{"habitaciones": mapping(item, "habitaciones", "idReservacionHabitacion")},
	}
}

func mapping(parent Doc, list, idField string) []any {
	pairs := []any{}
	for i := range parent.Len(list) {
		row := Doc(parent.Get(list + "." + strconv.Itoa(i)).(map[string]any))
		id, _ := strconv.Atoi(row.Text(idField)) // a 0 is refused by the gateway, which says more
		pair := map[string]any{"portal": id, "privado": id + 600000}
		if list == "habitaciones" {
			pair["paquetes"] = mapping(row, "paquetes", "idReservacionHabitacionPaquete")
			pair["extras"] = mapping(row, "extras", "idReservacionHabitacionExtra")
		}
		pairs = append(pairs, pair)
	}
	return pairs
}
