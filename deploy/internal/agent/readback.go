package agent

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/espejo-replica/espejo/gateway/client/reservaciones"
)

// difference is a field that the views give otherwise than the booking had it.
type difference struct{ view, field, sent, read string }

func (d difference) String() string {
	return fmt.Sprintf("%s.%s: %q -> %q", d.view, d.field, d.sent, d.read)
}

// essential are the fields without which a member would not have the stay that was booked.
var essential = []string{
	"membresiaNo", headerState, "reservacionFechaLlegada", departure, roomKey, "idTipoHabitacion", "reservacionHabitacionEstado",
	"reservacionHabitacionFechaLlegada", "reservacionHabitacionFechaSalida", "reservacionHabitacionCantidad", reservationKey,
}

// same allows for the ways in which a column spells a value. Of a time, only the day is essential.
func same(field, sent, read string) bool {
	sent, read = strings.TrimSpace(sent), strings.TrimSpace(read)
	switch a, err := strconv.ParseFloat(sent, 64); {
	case field == "membresiaNo":
		return strings.EqualFold(sent, read)
	case field == headerState:
		return read == "Reservado" || read == "Pendiente"
	case strings.Contains(strings.ToLower(field), "fecha"):
		return dayOf(sent) == dayOf(read)
	case err == nil:
		b, err := strconv.ParseFloat(cmp.Or(read, "0"), 64)
		return err == nil && a == b
	}
	return sent == read
}

// readBack compares a booking that has just been stored with what the views give of it.
func (l link) readBack(tx session, b reservaciones.Booking, v reservaciones.Verdict) (stored *reservation, differences []difference, err error) {
	found, err := l.pick(tx, []int{int(v.PrivateID)})
	if stored = found[int(v.PrivateID)]; stored == nil {
		return nil, []difference{{l.headers.name, reservationKey, fmt.Sprint(v.PrivateID), ""}}, err
	}
	compare := func(of view, sent, read fields) {
		for _, f := range of.fields {
			if !same(f.Name, sent.text(f.Name), read.text(f.Name)) {
				differences = append(differences, difference{of.name, f.Name, sent.text(f.Name), read.text(f.Name)})
			}
		}
	}
	// compareList pairs rows by their ids, and gives the lists that each row read has.
	compareList := func(of view, sent []fields, list jsontext.Value) (lists []map[string]jsontext.Value) {
		var rows []map[string]jsontext.Value
		_ = json.Unmarshal(list, &rows) // view.scan wrote it
		key := of.keys[0]
		for _, row := range sent {
			at := slices.IndexFunc(rows, func(read map[string]jsontext.Value) bool { return plain(read).text(key) == row.text(key) })
			if at < 0 {
				differences, lists = append(differences, difference{of.name, key, row.text(key), ""}), append(lists, nil)
				continue
			}
			compare(of, row, plain(rows[at]))
			lists = append(lists, rows[at])
			rows = slices.Delete(rows, at, at+1)
		}
		for _, row := range rows {
			differences = append(differences, difference{of.name, key, "", plain(row).text(key)})
		}
		return lists
	}
	b.Reservation.Number = v.Number
	compare(l.headers, fieldsOf(b.Reservation), headerOf(stored.header))
	for i, lists := range compareList(l.rooms, allFields(v.Rooms), fmt.Appendf(nil, "[%s]", items(stored.rooms))) {
		if lists != nil {
			compareList(l.packages, allFields(v.Rooms[i].Packages), lists["paquetes"])
			compareList(l.extras, allFields(v.Rooms[i].Extras), lists["extras"])
		}
	}
	return stored, differences, nil
}

func allFields[Row reservaciones.Room | reservaciones.Package | reservaciones.Extra](rows []Row) (all []fields) {
	for _, row := range rows {
		all = append(all, fieldsOf(row))
	}
	return all
}
