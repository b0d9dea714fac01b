package outbox

import (
	"database/sql"
	"fmt"
	"strconv"
	"time"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/espejo-replica/espejo/internal/database"
	"github.com/espejo-replica/espejo/internal/money"
	"github.com/espejo-replica/espejo/reservaciones/internal/sales"
	"github.com/espejo-replica/espejo/reservaciones/internal/store"
)

var (
	headerColumns  = store.WireColumns[store.Header]()
	roomColumns    = store.WireColumns[store.Room]()
	packageColumns = store.WireColumns[store.Package]()
	extraColumns   = store.WireColumns[store.Extra]()
)

// item is the JSON of a booking as pendientes hands it out: the fields of entrante, with portal ids
// for pointers. It also remembers a value that the front desk could not take.
type item struct {
	json  []byte
	fault string
}

// booking is a reservation with its sale, which is empty if PHP made it.
type booking struct {
	store.Reservation
	sale sales.Sale
}

// render returns a mark's item, or what keeps it from being sent, in Spanish. A server with an
// empty sql_mode lets the PHP portal store zero dates and empty ENUMs.
func render(mark Mark, r booking) (rendered []byte, fault string) {
	switch {
	case r.ID == 0:
		return nil, "La reservación ya no existe."
	case r.MemberNumber == "":
		return nil, fmt.Sprintf("Su membresía (idMembresia %d) no existe o no tiene número.", r.MemberID)
	}
	const headerBytes, roomBytes = 512, 1024
	it := &item{json: make([]byte, 0, headerBytes+roomBytes*len(r.Rooms))}
	it.json = fmt.Appendf(it.json, `{"idReplicacion":%d,"idReservacion":%d,"intento":%d,"reservacion":{"membresiaNo":`, mark.ID, r.ID, mark.Attempts)
	it.quote(r.MemberNumber)
	writeColumns(it, headerColumns, &r.Header)
	it.write("}")
	if r.sale.Tracking.Online {
		it.payment(r.sale)
	}
	writeList(it, "habitaciones", r.Rooms, func(room *store.Room) {
		it.number(`"idReservacionHabitacion":`, room.ID)
		writeColumns(it, roomColumns, room)
		writeList(it, "paquetes", room.Packages, func(p *store.Package) {
			it.number(`"idReservacionHabitacionPaquete":`, p.ID)
			writeColumns(it, packageColumns, p)
		})
		writeList(it, "extras", room.Extras, func(e *store.Extra) {
			it.number(`"idReservacionHabitacionExtra":`, e.ID)
			writeColumns(it, extraColumns, e)
		})
	})
	return append(it.json, '}'), it.fault
}

func (it *item) payment(sale sales.Sale) {
	owed := sale.Account()
	it.write(`,"pago":{"estado":`)
	it.quote(string(owed.State))
	it.write(`,"importe":`)
	it.amount("pago.importe", owed.Paid)
	it.write(`,"saldo":`)
	it.amount("pago.saldo", owed.Due)
	it.write(`,"referencia":`)
	if reference := owed.LastReference(); reference == "" {
		it.write("null")
	} else {
		it.quote(reference)
	}
	it.write("}")
}

func writeList[Row any](it *item, name string, rows []Row, writeMembers func(*Row)) {
	it.write(`,"`, name, `":[`)
	for i := range rows {
		if i > 0 {
			it.write(",")
		}
		it.write("{")
		writeMembers(&rows[i])
		it.write("}")
	}
	it.write("]")
}

func writeColumns[Row any](it *item, columns []database.Column[Row], row *Row) {
	for _, column := range columns {
		it.write(`,"`, column.DBName, `":`)
		switch value := column.Of(row).Addr().Interface().(type) {
		case *int:
			it.number("", *value)
		case *money.Cents:
			it.amount(column.DBName, *value)
		case *string:
			it.word(column.DBName, column.Tag.Get("wire"), *value)
		case *sql.NullString:
			if value.Valid {
				it.quote(value.String)
			} else {
				it.write("null")
			}
		}
	}
}

func (it *item) write(parts ...string) {
	for _, part := range parts {
		it.json = append(it.json, part...)
	}
}

func (it *item) number(before string, value int) {
	it.json = strconv.AppendInt(append(it.json, before...), int64(value), 10)
}

func (it *item) quote(text string) {
	it.json, _ = jsontext.AppendQuote(it.json, text) // it fails on bytes that are not UTF-8, and still writes U+FFFD for them
}

// word writes an enum, a date or a datetime.
func (it *item) word(column, kind, value string) {
	it.quote(value)
	if kind == "enum" {
		if value == "" {
			it.fault = "El campo " + column + " está vacío."
		}
	} else if day, err := time.Parse(time.DateOnly, value[:min(len(value), len(time.DateOnly))]); err != nil || day.Year() == 0 {
		it.fault = fmt.Sprintf("El campo %s no tiene una fecha real: %q.", column, value)
	}
}

// amount writes a float whose shortest decimal form is exact, as it is below money.Limit.
func (it *item) amount(column string, value money.Cents) {
	if value >= money.Limit || value <= -money.Limit {
		it.fault = "El campo " + column + " tiene un importe fuera de rango."
	}
	it.json = strconv.AppendFloat(it.json, float64(value)/100, 'f', -1, 64)
}
