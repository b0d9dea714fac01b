package backoffice

import (
	"cmp"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/espejo-replica/espejo/internal/staff"
	"github.com/espejo-replica/espejo/reservaciones/internal/history"
	"github.com/espejo-replica/espejo/reservaciones/internal/store"
)

// row is an entry's changes to one row. Their fields have lost the path, which is empty for the header.
type row struct {
	path    string
	changes []history.Change
}

func (r row) after(field string) string {
	return teller{Record: history.Record{Changes: r.changes}}.after(field)
}

func (t teller) rows() (rows []row) {
	for _, c := range t.Changes {
		dot := strings.LastIndex(c.Field, ".") + 1
		if path := c.Field[:dot]; len(rows) == 0 || rows[len(rows)-1].path != path {
			rows = append(rows, row{path: path})
		}
		c.Field = c.Field[dot:]
		rows[len(rows)-1].changes = append(rows[len(rows)-1].changes, c)
	}
	return rows
}

// How a column's values are written.
type format int

const (
	plain format = iota
	date
	amount
	prose
	state
	alias
)

// column is what the staff call one. A column that is not here, such as an id or a version, is left unsaid.
type column struct {
	name   string
	format format
}

var columns = map[string]column{
	"membresiaNo": {"el socio", plain}, "reservacionNoPrivado": {"el folio", plain}, "reservacionEstado": {"", state},
	"reservacionTipo": {"la tarifa", plain}, "reservacionFechaLlegada": {"la llegada", date}, "reservacionFechaSalida": {"la salida", date},
	"reservacionImporte": {"el importe", amount}, "reservacionNoHabitaciones": {"el número de habitaciones", plain},
	"reservacionNotas": {"las notas", prose}, "beneficiarioNombreCompleto": {"el nombre del huésped", prose},

	"idTipoHabitacion": {"el tipo", alias}, "reservacionHabitacionEstado": {"", state}, "reservacionHabitacionTipo": {"la tarifa", plain},
	"reservacionHabitacionFechaLlegada": {"la llegada", date}, "reservacionHabitacionFechaSalida": {"la salida", date},
	"reservacionHabitacionNoAdultos": {"los adultos", plain}, "reservacionHabitacionNoMenores": {"los menores", plain},
	"reservacionHabitacionCantidad": {"la cantidad", plain}, "reservacionHabitacionImporte": {"el importe", amount},
	"reservacionHabitacionNotas": {"las notas", prose},

	"idPaquete": {"el tipo", alias}, "reservacionHabitacionPaqueteEstado": {"", state}, "fechaLlegada": {"la llegada", date},
	"fechaSalida": {"la salida", date}, "importeHabitacionPaquete": {"el importe", amount},

	"idExtra": {"el tipo", alias}, "reservacionHabitacionExtraCantidad": {"la cantidad", plain}, "reservacionHabitacionExtraImporte": {"el importe", amount},
	"reservacionHabitacionExtraFechaInicio": {"el inicio", date}, "reservacionHabitacionExtraFechaFin": {"el fin", date},
	"reservacionHabitacionExtraNoDias": {"los días", plain}, "reservacionHabitacionExtraTipoPersona": {"la persona", plain},
}

var detailPath = regexp.MustCompile(`^habitaciones\[(\d+)]\.(?:(paquete|extra)s\[\d+]\.)?$`)

// phrases tells the changes to a reservation's own rows, each as what follows the actor's name.
// It leaves out the detail's dates and states where they only follow the header's.
func (t teller) phrases() []string {
	var (
		header  []string
		changes []sameChange
	)
	// tell joins a room to those that changed alike. Its phrase has a placeholder where the rooms go.
	tell := func(phrase, room string) {
		at := slices.IndexFunc(changes, func(c sameChange) bool { return c.phrase == phrase })
		if at < 0 {
			at, changes = len(changes), append(changes, sameChange{phrase: phrase})
		}
		number, _ := strconv.Atoi(room)
		changes[at].rooms = slices.Compact(append(changes[at].rooms, number))
	}
	for _, r := range t.rows() {
		place := detailPath.FindStringSubmatch(r.path)
		if place == nil && r.path != "" {
			continue
		}
		var room string
		if place != nil {
			room, place[1] = place[1], placeholder
		}
		if whole := t.cameOrWent(r, place); whole != "" {
			tell(whole, room)
			continue
		}
		for _, c := range r.changes {
			if _, told := columns[c.Field]; !told {
				continue
			}
			if bare := t.phrase(c, ""); place == nil {
				header = append(header, bare)
				tell(bare, room)
			} else if !slices.Contains(header, bare) {
				tell(t.phrase(c, partOf(place)), room)
			}
		}
	}
	phrases := make([]string, len(changes))
	for i, c := range changes {
		phrases[i] = strings.Replace(c.phrase, "la habitación "+placeholder, roomsNamed(c.rooms), 1)
	}
	return phrases
}

const placeholder = "\x00"

// sameChange is one that some rooms share.
type sameChange struct {
	phrase string
	rooms  []int
}

// roomsNamed writes rising numbers with their runs: "las habitaciones 1 a 38, 40".
func roomsNamed(rooms []int) string {
	if len(rooms) == 1 {
		return "la habitación " + strconv.Itoa(rooms[0])
	}
	var runs []string
	for first := 0; first < len(rooms); {
		last := first
		for last+1 < len(rooms) && rooms[last+1] == rooms[last]+1 {
			last++
		}
		if runs = append(runs, strconv.Itoa(rooms[first])); last > first {
			runs[len(runs)-1] += " a " + strconv.Itoa(rooms[last])
		}
		first = last + 1
	}
	return "las habitaciones " + strings.Join(runs, ", ")
}

// partOf names a row of the detail. Rooms are numbered as the reservation's page lists them.
func partOf(place []string) string {
	if place[2] == "" {
		return "la habitación " + place[1]
	}
	return "un " + place[2] + " de la habitación " + place[1]
}

// cameOrWent is the phrase for a row of the detail that was added or deleted, and is empty for any other.
func (t teller) cameOrWent(r row, place []string) string {
	c := first(r.changes, func(c history.Change) bool { return columns[c.Field].format == alias })
	if place == nil || (c.Before == nil) == (c.After == nil) {
		return ""
	}
	name := t.names.of(c.Field, *cmp.Or(c.After, c.Before))
	switch {
	case c.After == nil:
		return "quitó el " + place[2] + " " + name + " de la habitación " + place[1]
	case place[2] == "":
		return "agregó la habitación " + place[1] + ", " + name
	}
	return "agregó el " + place[2] + " " + name + " a la habitación " + place[1]
}

func (t teller) phrase(c history.Change, part string) string {
	column, before, after := columns[c.Field], orZero(c.Before), orZero(c.After)
	what := column.name
	if part != "" {
		what = "en " + part + " " + what
	}
	switch column.format {
	case state:
		return stateChange(after, part)
	case date:
		return "cambió " + what + " " + dateChange(before, after)
	case amount:
		before, after = staff.Money(before), staff.Money(after)
	case alias:
		before, after = t.names.of(c.Field, before), t.names.of(c.Field, after)
	case prose:
		if before != "" && after != "" {
			before, after = "«"+before+"»", "«"+after+"»"
		} else if after != "" {
			after = "«" + after + "»"
		}
	case plain:
	}
	switch {
	case after == "":
		return "quitó " + what
	case before == "":
		return "anotó " + what + ": " + after
	}
	return "cambió " + what + " de " + before + " a " + after
}

// dateChange tells the hours if only they differ.
func dateChange(before, after string) string {
	const hour, minutes = len("2006-01-02 "), len("2006-01-02 15:04")
	if staff.Day(before) == staff.Day(after) && min(len(before), len(after)) >= minutes {
		return "de las " + before[hour:minutes] + " a las " + after[hour:minutes]
	}
	return staff.Between(before, after)
}

var stateVerbs = map[string]string{
	store.Reserved: "confirmó", store.Cancelled: "canceló", store.Rejected: "rechazó", store.Pending: "dejó pendiente", store.Active: "reactivó",
}

// stateChange is of the whole reservation if part is empty.
func stateChange(to, part string) string {
	verb := cmp.Or(stateVerbs[to], "modificó")
	if part == "" {
		return "la " + verb
	}
	return verb + " " + part
}
