package backoffice

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/espejo-replica/espejo/internal/database"
	"github.com/espejo-replica/espejo/internal/money"
	"github.com/espejo-replica/espejo/internal/portal"
	"github.com/espejo-replica/espejo/internal/staff"
	"github.com/espejo-replica/espejo/reservaciones/internal/requests"
	"github.com/espejo-replica/espejo/reservaciones/internal/store"
)

func (o *Office) open(ctx context.Context, ref staff.Ref) (files []staff.File, err error) {
	var found []Dossier
	now := o.channel.Clock.Now()
	for numbering, named := range numberings {
		if named.by == ref.By {
			found, err = Find(ctx, o.reads, now, ref.Number, numbering)
		}
	}
	if err != nil || len(found) == 0 {
		return nil, err
	}
	v := o.view(ctx)
	names, err := readNames(v.tx)
	if err != nil {
		return nil, err
	}
	queue, err := o.box.Status(ctx)
	if err != nil {
		return nil, err
	}
	for _, d := range found {
		file, err := v.fileOf(d, names)
		if err != nil {
			return nil, err
		}
		file.Reasons = said(append(file.Reasons, deskAway(d.Stage, queue.LastPoll, now))...)
		files = append(files, file)
	}
	return files, nil
}

func (v view) fileOf(d Dossier, names names) (file staff.File, err error) {
	m := matchOf(d)
	if file.Line = m.absent(""); d.State != nil || m.ID == 0 { // a former reservation's id may now be another's
		if file.Line, err = lineOf(v.tx, m); err != nil {
			return file, err
		}
	}
	if file.Tasks, err = v.tasksOf(d); err != nil {
		return file, err
	}
	if d.Sale != nil {
		if file.Account, err = v.shown(staff.TaskRef{Queue: staff.Accounts, ID: *d.ID}); err != nil {
			return file, err
		}
	}
	file.Standing, file.Reasons = standingOf(d)
	file.Advice = adviceOn(d)
	file.Facts, file.Numbers = factsOf(d, file.Line), numbersOf(d)
	for i, room := range d.Rooms {
		file.Rooms = append(file.Rooms, names.room(i+1, room))
	}
	for _, p := range d.Payments {
		file.Payments = append(file.Payments, entryItem(p))
	}
	for _, r := range d.Requests {
		file.Requests = append(file.Requests, requestItem(r))
	}
	for _, record := range d.History {
		file.Timeline = append(file.Timeline, teller{record, names}.moment())
	}
	return file, nil
}

func factsOf(d Dossier, line staff.Line) []staff.Fact {
	return known(
		staff.Fact{Name: "Llegada", Value: staff.Day(orZero(d.Arrival))}, staff.Fact{Name: "Salida", Value: staff.Day(orZero(d.Departure))},
		staff.Fact{Name: "Tarifa", Value: orZero(d.Rate)},
		staff.Fact{Name: "A nombre de", Value: orZero(d.Beneficiary)}, staff.Fact{Name: "Importe", Value: line.Amount},
		staff.Fact{Name: "Notas", Value: orZero(d.Notes)},
	)
}

func unlessNothing(amount string) string {
	if amount == money.Cents(0).String() {
		return ""
	}
	return staff.Money(amount)
}

func numbersOf(d Dossier) []staff.Fact {
	m := matchOf(d)
	number := func(name string, value int64) staff.Fact {
		return staff.Fact{Name: name, Value: strings.TrimPrefix(strconv.FormatInt(value, 10), "0")}
	}
	return known(number("Folio", m.Folio), number("Id de recepción", int64(m.Pointer)), number("Id del portal", int64(m.ID)), number("Marca", int64(orZero(d.Mark).ID)))
}

func known(facts ...staff.Fact) []staff.Fact {
	return slices.DeleteFunc(facts, func(f staff.Fact) bool { return f.Value == "" })
}

// said leaves out the sentences that are empty.
func said(sentences ...string) []string {
	return slices.DeleteFunc(sentences, func(s string) bool { return s == "" })
}

// quote introduces somebody's own words, if there are any.
func quote(lead, words string) string {
	if words == "" {
		return ""
	}
	return lead + ": «" + words + "»"
}

// names has the aliases of room types, packages and extras, by the column that cites one and its id.
type names map[[2]string]string

func readNames(tx *database.Tx) (names, error) {
	var id, alias string
	found := names{}
	for column, from := range map[string]string{
		"idTipoHabitacion": "tipoHabitacionAlias FROM " + portal.RoomTypes, "idPaquete": "paqueteAlias FROM " + portal.Packages, "idExtra": "extraAlias FROM " + portal.Extras,
	} {
		if err := database.Each(tx, "SELECT "+column+", "+from, nil, []any{&id, &alias}, func() { found[[2]string{column, id}] = alias }); err != nil {
			return nil, fmt.Errorf("read the catalogues' names: %w", err)
		}
	}
	return found, nil
}

func (n names) of(column, id string) string { return cmp.Or(n[[2]string{column, id}], "n.º "+id) }

func (n names) room(place int, room Room) staff.Item {
	guests := staff.Count(room.Adults, "adulto", "adultos")
	if room.Children > 0 {
		guests += " y " + staff.Count(room.Children, "menor", "menores")
	}
	item := staff.Item{
		Title: fmt.Sprint(place, ". ", times(n.of("idTipoHabitacion", strconv.Itoa(room.TypeID)), room.Quantity)), Amount: staff.Money(room.Amount),
		Details: []string{capital(staff.Stay(room.Arrival, room.Departure)) + ", " + guests + "."},
	}
	if room.State == store.Cancelled {
		item.State = reservationStates[store.Cancelled]
	}
	for _, p := range room.Packages {
		line := "Paquete " + n.of("idPaquete", strconv.Itoa(p.PackageID)) + ", " + staff.Between(p.Arrival, p.Departure) + ": " + staff.Money(p.Amount)
		if p.State == store.Cancelled {
			line += " (cancelado)"
		}
		item.Details = append(item.Details, line+".")
	}
	for _, e := range room.Extras {
		item.Details = append(item.Details,
			times(n.of("idExtra", strconv.Itoa(e.ExtraID)), e.Quantity)+", "+staff.Count(e.Days, "día", "días")+": "+staff.Money(e.Amount)+".")
	}
	item.Details = said(append(item.Details, quote("Notas", orZero(room.Notes)))...)
	return item
}

func times(name string, quantity int) string {
	if quantity == 1 {
		return name
	}
	return fmt.Sprint(name, " × ", quantity)
}

// capital is for Espejo's own phrases, which begin with a letter of one byte.
func capital(phrase string) string { return strings.ToUpper(phrase[:1]) + phrase[1:] }

func lower(phrase string) string { return strings.ToLower(phrase[:1]) + phrase[1:] }

var (
	requestStates = map[string]staff.Label{
		requests.Open: {Text: "Abierta", Tone: staff.Caution}, requests.Attended: {Text: "Atendida", Tone: staff.Good},
		requests.Denied: {Text: "Denegada"}, requests.Replaced: {Text: "Reemplazada por otra"},
	}
)

func wish(kind, arrival, departure string) string {
	if kind == requests.Change {
		return "cambiar las fechas: " + staff.Stay(arrival, departure)
	}
	return "cancelar"
}

func requestItem(r requests.Request) staff.Item {
	return staff.Item{
		Title: capital(wish(r.Kind, orZero(r.Arrival), orZero(r.Departure))), State: labelOf(requestStates, r.State),
		Details: said("Pedida el "+staff.Instant(r.At)+".", quote("Notas del socio", orZero(r.Notes)), quote("Respuesta", orZero(r.Reason))),
	}
}

func instantIn(zone *time.Location, rfc3339 string) string {
	at, err := time.Parse(time.RFC3339, rfc3339)
	if err != nil {
		return rfc3339
	}
	return staff.Instant(at.In(zone))
}
