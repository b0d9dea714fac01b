package agent

import (
	"cmp"
	"crypto/sha256"
	"database/sql"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/espejo-replica/espejo/internal/database"
	"github.com/espejo-replica/espejo/internal/wire"
	service "github.com/espejo-replica/espejo/reservaciones"
)

const (
	reservationKey = "idReservacionPrivado"
	roomKey        = "idReservacionHabitacionPrivado"
	departure      = "reservacionFechaSalida"
	headerState    = "reservacionEstado"
)

// view is one of the four views of reservations. Its fields are entrante's own.
type view struct {
	name string
	// keys are the row's own id, and then its parent's.
	keys   []string
	fields []wire.Field
}

// link is the four views, from the reservation down.
type link struct{ headers, rooms, packages, extras view }

var expected = func() link {
	members := func(fields []wire.Field, name string) []wire.Field {
		return fields[slices.IndexFunc(fields, func(f wire.Field) bool { return f.Name == name })].Members
	}
	of := func(name string, fields []wire.Field, keys ...string) view {
		return view{name, keys, slices.DeleteFunc(slices.Clone(fields), func(f wire.Field) bool { return f.Members != nil || f.Ignored })}
	}
	body := service.Service().Payloads[wire.Entrante]
	room := members(body, "habitaciones")
	return link{
		of("reservaciones", members(body, "reservacion"), reservationKey), of("habitaciones", room, roomKey, reservationKey),
		of("paquetes", members(room, "paquetes"), "idReservacionHabitacionPaquetePrivado", roomKey),
		of("extras", members(room, "extras"), "idReservacionHabitacionExtraPrivado", roomKey),
	}
}()

func (l *link) views() []*view { return []*view{&l.headers, &l.rooms, &l.packages, &l.extras} }

func columnsOf(s session, name string) ([]string, error) {
	rows, err := s.rows("SELECT * FROM " + name + " LIMIT 0")
	if err != nil {
		return nil, fmt.Errorf("read the view %s: %w", name, err)
	}
	defer rows.Close()
	columns, err := rows.Columns()
	return columns, cmp.Or(err, rows.Err())
}

func has(columns []string, name string) bool {
	return slices.ContainsFunc(columns, func(column string) bool { return strings.EqualFold(column, name) })
}

// openLink leaves out the optional fields that the club's views lack.
func openLink(s session) (link, error) {
	found := expected
	for _, v := range found.views() {
		columns, err := columnsOf(s, v.name)
		if err != nil {
			return found, err
		}
		v.fields = slices.DeleteFunc(slices.Clone(v.fields), func(f wire.Field) bool { return !f.Required && !has(columns, f.Name) })
	}
	return found, nil
}

// day is a date such as 20270315.
type day int32

// undated sorts after every date, so a stay whose departure cannot be read never ends.
const undated day = 99999999

func dayOf(text string) day {
	date, err := time.Parse(time.DateOnly, text[:min(len(text), len(time.DateOnly))])
	if err != nil || date.Year() < 1000 {
		return undated
	}
	return day(date.Year()*10000 + int(date.Month())*100 + date.Day()) //nolint:gosec // a year has four digits
}

func (d day) String() string { return fmt.Sprintf("%04d-%02d-%02d", d/10000, d/100%100, d%100) }

// reservation is what the views hold of one, as JSON. Values stay text, so that the portal names a bad one.
type reservation struct {
	id        int
	departure day
	standing  bool // it is neither cancelled nor rejected
	// header is an object, and rooms the items of a list, each after a comma.
	header, rooms []byte
}

// takesRooms is false for a reservation whose disappearance would free nothing.
func (r *reservation) takesRooms() bool { return r.standing && len(r.rooms) > 0 }

func (r *reservation) hash() (sum [sha256.Size]byte) {
	digest := sha256.New()
	digest.Write(r.header)
	digest.Write(r.rooms)
	digest.Sum(sum[:0])
	return sum
}

// body is the snapshot at a version. restored says that it may undo later changes.
func (r *reservation) body(version int, restored bool) []byte {
	body := fmt.Appendf(nil, `{"idReservacionPrivado":%d,"replicaVersion":%d,"reservacionHashReplica":"%x",`, r.id, version, r.hash())
	if restored {
		body = append(body, `"restaurada":1,`...)
	}
	return fmt.Appendf(body, `"reservacion":%s,"habitaciones":[%s]}`, r.header, items(r.rooms))
}

func items(list []byte) []byte { return list[min(1, len(list)):] }

// scan reads a view's rows. It gives each one's id, its parent's, and its fields as an object without its closing brace.
func (v view) scan(s session, rest string, visit func(id, parent int, object []byte, cell func(string) string)) error {
	var (
		id, parent sql.NullInt64
		object     []byte
	)
	cells := make([]sql.RawBytes, len(v.fields))
	columns, targets := []string{"CAST(v." + v.keys[0] + " AS SIGNED)", "CAST(v." + v.keys[len(v.keys)-1] + " AS SIGNED)"}, []any{&id, &parent}
	for i, field := range v.fields { // as text, so that no option of the driver can turn 0000-00-00 into the year 1
		columns, targets = append(columns, "CAST(v."+field.Name+" AS CHAR)"), append(targets, &cells[i])
	}
	cell := func(name string) string {
		return string(cells[slices.IndexFunc(v.fields, func(f wire.Field) bool { return f.Name == name })])
	}
	err := s.each("SELECT "+strings.Join(columns, ",")+" FROM "+v.name+" v "+rest, nil, targets, func() {
		object = object[:0]
		for i, field := range v.fields {
			if object = append(append(append(object, `,"`...), field.Name...), `":`...); cells[i] == nil {
				object = append(object, "null"...)
			} else {
				object, _ = jsontext.AppendQuote(object, cells[i]) // it replaces bytes that are not UTF-8
			}
		}
		object[0] = '{'
		visit(int(id.Int64), int(parent.Int64), object, cell)
	})
	if err != nil {
		return fmt.Errorf("read the view %s: %w", v.name, err)
	}
	return nil
}

// page is how many reservations are read at once.
const page = 500

// read gives a page of the reservations that meet a condition on the alias v, by id.
func (l link) read(s session, condition string) (found []*reservation, err error) {
	var ids []int
	byID := map[int]*reservation{}
	err = l.headers.scan(s, "WHERE "+condition+" ORDER BY v."+reservationKey+" LIMIT "+strconv.Itoa(page), func(id, _ int, object []byte, cell func(string) string) {
		if byID[id] != nil { // a join that multiplies rows, which `check` names
			return
		}
		state := strings.TrimSpace(cell(headerState))
		byID[id] = &reservation{
			id: id, departure: dayOf(cell(departure)), standing: state != "Cancelado" && state != "Rechazado", header: append(slices.Clone(object), '}'),
		}
		found, ids = append(found, byID[id]), append(ids, id)
	})
	if len(found) == 0 || err != nil {
		return nil, err
	}
	var detail [2]map[int][]byte
	for i, v := range []view{l.packages, l.extras} {
		detail[i] = map[int][]byte{}
		err := v.scan(s, "WHERE v."+roomKey+" IN (SELECT h."+roomKey+" FROM habitaciones h WHERE h."+reservationKey+" IN "+database.List(ids)+") ORDER BY 1",
			func(_, room int, object []byte, _ func(string) string) {
				detail[i][room] = append(append(append(detail[i][room], ','), object...), '}')
			})
		if err != nil {
			return nil, err
		}
	}
	return found, l.rooms.scan(s, "WHERE v."+reservationKey+" IN "+database.List(ids)+" ORDER BY 1", func(room, parent int, object []byte, _ func(string) string) {
		if r := byID[parent]; r != nil {
			r.rooms = fmt.Appendf(r.rooms, `,%s,"paquetes":[%s],"extras":[%s]}`, object, items(detail[0][room]), items(detail[1][room]))
		}
	})
}

// walk visits, by id, the reservations after one that meet a condition, while visit asks for more.
// It tells whether it reached the end.
func (l link) walk(s session, after int, condition string, visit func([]*reservation) (more bool)) (ended bool, err error) {
	for {
		found, err := l.read(s, "v."+reservationKey+" > "+strconv.Itoa(after)+" AND "+condition)
		if len(found) == 0 || err != nil {
			return err == nil, err
		}
		var more bool
		s.aside(func() { more = visit(found) })
		if after = found[len(found)-1].id; !more {
			return false, nil
		}
	}
}

// pick reads some reservations, by id.
func (l link) pick(s session, ids []int) (map[int]*reservation, error) {
	found := make(map[int]*reservation, len(ids))
	for some := range slices.Chunk(ids, page) {
		if _, err := l.walk(s, 0, "v."+reservationKey+" IN "+database.List(some), func(all []*reservation) bool {
			for _, r := range all {
				found[r.id] = r
			}
			return len(all) < len(some)
		}); err != nil {
			return nil, err
		}
	}
	return found, nil
}

func notEnded(today day) string {
	return "(v." + departure + " >= '" + today.String() + "' OR v." + departure + " IS NULL)"
}
