package history

import (
	"fmt"
	"slices"
	"strconv"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/espejo-replica/espejo/reservaciones/internal/store"
)

// Changes is an entry's cambios, in the form in which they are stored: JSON triples of field, before and after.
// A field is a name, or a place in shortened. A triple whose field is null names the row of those that follow.
type Changes struct {
	text    []byte
	creates bool
	// released is the private id that the change takes away. The entry is filed under it.
	released store.Pointer
}

// shortened are the names that are stored as their place here. Add only at its end.
var shortened = []string{
	"idReservacion", "idMembresia", "membresiaNo", "reservacionEstado", "reservacionTipo", "reservacionFechaLlegada",
	"reservacionFechaSalida", "reservacionImporte", "reservacionNoHabitaciones", "reservacionNotas", "beneficiarioNombreCompleto",
	"idReservacionPrivado", "reservacionNoPrivado", "reservacionMaestro", "reservacionVersionReplica",
	"idReservacionHabitacionPrivado", "idTipoHabitacion", "reservacionHabitacionEstado", "reservacionHabitacionTipo",
	"reservacionHabitacionFechaLlegada", "reservacionHabitacionFechaSalida", "reservacionHabitacionNoAdultos",
	"reservacionHabitacionNoMenores", "reservacionHabitacionCantidad", "reservacionHabitacionImporte", "reservacionHabitacionNotas",
	"idReservacionHabitacionPaquetePrivado", "idPaquete", "fechaLlegada", "fechaSalida", "importeHabitacionPaquete",
	"reservacionHabitacionPaqueteEstado", "idReservacionHabitacionExtraPrivado", "idExtra", "reservacionHabitacionExtraCantidad",
	"reservacionHabitacionExtraImporte", "reservacionHabitacionExtraFechaInicio", "reservacionHabitacionExtraFechaFin",
	"reservacionHabitacionExtraNoDias", "reservacionHabitacionExtraTipoPersona",
}

// value is a field's text, or null.
type value struct {
	text string
	set  bool
}

// With adds a change that is not of the reservation's own rows, such as "marca.estado", unless before
// and after are equal. Empty text is null.
func (c Changes) With(field, before, after string) Changes {
	if before != after {
		c.text = slices.Clip(c.text)
		c.add(field, value{before, before != ""}, value{after, after != ""})
	}
	return c
}

// Empty tells whether nothing changed.
func (c Changes) Empty() bool { return len(c.text) == 0 }

func (c *Changes) add(field string, before, after value) {
	c.text = append(c.text, ",["...)
	if place := slices.Index(shortened, field); place >= 0 {
		c.text = strconv.AppendInt(c.text, int64(place), 10)
	} else {
		c.put(value{field, field != ""})
	}
	c.text = append(c.text, ',')
	c.put(before)
	c.text = append(c.text, ',')
	c.put(after)
	c.text = append(c.text, ']')
}

// enter says which row the next changes are of. The header's path is empty.
func (c *Changes) enter(path string) { c.add("", value{}, value{path, true}) }

func (c *Changes) put(v value) {
	if !v.set {
		c.text = append(c.text, "null"...)
		return
	}
	c.text, _ = jsontext.AppendQuote(c.text, v.text) // its one error says that it replaced bytes that are not UTF-8
}

func (c Changes) stored() string {
	if c.Empty() {
		return "[]"
	}
	return "[" + string(c.text[1:]) + "]"
}

// Change is one field's change, as it is read back. Nil is null.
type Change struct {
	Field  string  `json:"campo"`
	Before *string `json:"antes"`
	After  *string `json:"despues"`
}

func parseChanges(stored string) ([]Change, error) {
	var triples [][3]jsontext.Value
	if err := json.Unmarshal([]byte(stored), &triples); err != nil {
		return nil, fmt.Errorf("read an entry's changes: %w", err)
	}
	changes, path := []Change{}, ""
	for _, triple := range triples {
		var change Change
		if place, err := strconv.Atoi(string(triple[0])); err == nil && place >= 0 && place < len(shortened) {
			triple[0] = jsontext.Value(strconv.Quote(shortened[place]))
		}
		for i, target := range []any{&change.Field, &change.Before, &change.After} {
			if err := json.Unmarshal(triple[i], target); err != nil {
				return nil, fmt.Errorf("read an entry's changes: %w", err)
			}
		}
		if change.Field == "" && change.After != nil {
			path = *change.After
			continue
		}
		change.Field = path + change.Field
		changes = append(changes, change)
	}
	return changes, nil
}
