package check

import (
	"cmp"
	"database/sql"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
)

// Change is an entry of a reservation's history, other than a refusal.
type Change struct {
	ID, At int64 // At is in Unix microseconds
	Kind   string
	// Fields are JSON triples of field, before and after. A field is a name, or a place in numbered.
	// A triple whose field is null names the row of those that follow.
	Fields string
}

// Columns is a row as text, without what is NULL, and its detail in the order of the ids.
type Columns struct {
	Values map[string]string
	Detail map[string][]*Columns
}

func newColumns() *Columns { return &Columns{Values: map[string]string{}} }

func (c *Columns) add(list string, row *Columns) {
	if c.Detail == nil {
		c.Detail = map[string][]*Columns{}
	}
	c.Detail[list] = append(c.Detail[list], row)
}

const (
	// A snapshot that changes nothing stores its version, and adds no entry.
	versionColumn = "reservacionVersionReplica"
	markState     = "marca.estado"
)

// The columns that the history follows, in the order in which its stored form numbers them.
var (
	headerColumns = strings.Fields(`idReservacion idMembresia membresiaNo reservacionEstado reservacionTipo reservacionFechaLlegada
		reservacionFechaSalida reservacionImporte reservacionNoHabitaciones reservacionNotas beneficiarioNombreCompleto
		idReservacionPrivado reservacionNoPrivado reservacionMaestro reservacionVersionReplica`)
	roomColumns = strings.Fields(`idReservacionHabitacionPrivado idTipoHabitacion reservacionHabitacionEstado reservacionHabitacionTipo
		reservacionHabitacionFechaLlegada reservacionHabitacionFechaSalida reservacionHabitacionNoAdultos reservacionHabitacionNoMenores
		reservacionHabitacionCantidad reservacionHabitacionImporte reservacionHabitacionNotas`)
	packageColumns = strings.Fields(`idReservacionHabitacionPaquetePrivado idPaquete fechaLlegada fechaSalida importeHabitacionPaquete
		reservacionHabitacionPaqueteEstado`)
	extraColumns = strings.Fields(`idReservacionHabitacionExtraPrivado idExtra reservacionHabitacionExtraCantidad
		reservacionHabitacionExtraImporte reservacionHabitacionExtraFechaInicio reservacionHabitacionExtraFechaFin
		reservacionHabitacionExtraNoDias reservacionHabitacionExtraTipoPersona`)
	numbered = slices.Concat(headerColumns, roomColumns, packageColumns, extraColumns)
)

func (r *reader) changes() map[int64][]Change {
	return group[int64](r, "SELECT idReservacion, id, fecha, tipo, cambios FROM espejo_historial WHERE tipo <> 'rehusada' AND idReservacion > 0 ORDER BY id",
		func(c *Change) []any { return []any{&c.ID, &c.At, &c.Kind, &c.Fields} })
}

func (r *reader) columns() map[int64]*Columns {
	read := func(keys, from string, names []string, parents map[int64]*Columns, list string) map[int64]*Columns {
		var id, parent int64
		cells, targets, rows := make([]sql.NullString, len(names)), []any{&id, &parent}, map[int64]*Columns{}
		for i, name := range names {
			keys, targets = keys+", CAST("+name+" AS CHAR)", append(targets, &cells[i])
		}
		r.each("SELECT "+keys+" FROM "+from+" ORDER BY 1", targets, func() {
			rows[id] = newColumns()
			for i, cell := range cells {
				if cell.Valid {
					rows[id].Values[names[i]] = cell.String
				}
			}
			if parents != nil {
				parents[parent].add(list, rows[id])
			}
		})
		return rows
	}
	headers := read("idReservacion, 0", "rsv_reservacion LEFT JOIN wd_membresia USING (idMembresia)", headerColumns, nil, "")
	rooms := read("idReservacionHabitacion, idReservacion", "rsv_reservacionhabitacion", roomColumns, headers, "habitaciones")
	read("idReservacionHabitacionPaquete, idReservacionHabitacion", "rsv_reservacionhabitacionpaquete", packageColumns, rooms, "paquetes")
	read("idReservacionHabitacionExtra, idReservacionHabitacion", "rsv_reservacionhabitacionextra", extraColumns, rooms, "extras")
	return headers
}

// at returns the row at a path such as "habitaciones[2].extras[1].", and makes it if it is new.
func (c *Columns) at(path string) *Columns {
	if path == "" {
		return c
	}
	step, rest, _ := strings.Cut(path, "].")
	list, number, _ := strings.Cut(step, "[")
	place, _ := strconv.Atoi(number) // a bad one makes a row that the portal lacks
	for len(c.Detail[list]) < max(place, 1) {
		c.add(list, newColumns())
	}
	return c.Detail[list][max(place, 1)-1].at(rest)
}

// flatten gives every value under its whole path.
func (c *Columns) flatten(path string, into map[string]string) map[string]string {
	for name, value := range c.Values {
		into[path+name] = value
	}
	for list, rows := range c.Detail {
		for i, row := range rows {
			row.flatten(fmt.Sprintf("%s%s[%d].", path, list, i+1), into)
		}
	}
	return into
}

// apply plays an entry. If the history has the reservation from its start, each change must begin where the last one ended.
func (c *Columns) apply(change Change, whole bool) error {
	var triples [][3]json.RawMessage
	if err := json.Unmarshal([]byte(change.Fields), &triples); err != nil {
		return err
	}
	path := ""
	for _, triple := range triples {
		var field, before, after *string
		if place, err := strconv.Atoi(string(triple[0])); err == nil && place < len(numbered) {
			triple[0] = json.RawMessage(strconv.Quote(numbered[place]))
		}
		if err := cmp.Or(json.Unmarshal(triple[0], &field), json.Unmarshal(triple[1], &before), json.Unmarshal(triple[2], &after)); err != nil {
			return err
		}
		if field == nil {
			path = *cmp.Or(after, new(string))
			continue
		}
		if *field == versionColumn || *field != markState && !slices.Contains(numbered, *field) || !whole && path != "" {
			continue
		}
		values := c.at(path).Values
		if was, known := values[*field]; (known || whole) && (known != (before != nil) || known && was != *before) {
			return fmt.Errorf("%s%s was %q, and the entry says %s", path, *field, was, triple[1])
		}
		if delete(values, *field); after != nil {
			values[*field] = *after
		}
	}
	for _, room := range c.Detail["habitaciones"] {
		if room.Detail != nil {
			room.Detail["extras"] = slices.DeleteFunc(room.Detail["extras"], func(extra *Columns) bool { return len(extra.Values) == 0 })
		}
	}
	return nil
}

// histories: playing a reservation's entries from nothing gives its rows, and its mark's state.
// A plain-SQL sale has no first entry, so only what its entries say of the header and the mark is compared.
func (c *checker) histories() {
	for _, row := range c.portal.Rows {
		whole := len(c.attempts(SQLSale, row.Subject)) == 0 || c.marks[row.ID].ID == 0
		if err := c.replay(row.ID, whole); err != nil {
			c.failf(Replay, row.Subject, "reservation %d: %v", row.ID, err)
		}
	}
	for id := range c.portal.Changes {
		if c.portal.Columns[id] == nil {
			c.failf(Replay, fmt.Sprint("reservation-", id), "it has a history, and no rows")
		}
	}
}

func (c *checker) replay(id int64, whole bool) error {
	played := newColumns()
	for _, change := range c.portal.Changes[id] {
		if err := played.apply(change, whole); err != nil {
			return fmt.Errorf("entry %d, %s: %w", change.ID, change.Kind, err)
		}
	}
	got, want := played.flatten("", map[string]string{}), cmp.Or(c.portal.Columns[id], newColumns()).flatten("", map[string]string{})
	if mark, marked := c.marks[id]; marked {
		want[markState] = mark.State
	}
	maps.DeleteFunc(want, func(field, _ string) bool { return field == versionColumn || !whole && got[field] == "" })
	if maps.Equal(got, want) {
		return nil
	}
	facts := func(values map[string]string) (all []string) {
		for _, field := range sortedKeys(values) {
			all = append(all, field+"="+values[field])
		}
		return all
	}
	return fmt.Errorf("only its history gives [%s]; only its rows have [%s]", without(facts(got), facts(want)), without(facts(want), facts(got)))
}
