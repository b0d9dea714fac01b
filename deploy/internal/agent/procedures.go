package agent

import (
	"cmp"
	"database/sql"
	stdjson "encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/espejo-replica/espejo/gateway/client/reservaciones"
)

const active = "Activo"

// The club's procedures.
const (
	addReservation = "alta_reservacion"
	addRoom        = "alta_habitacion"
	addPackage     = "alta_paquete"
	addExtra       = "alta_extra"
)

type parameter struct {
	name string
	// gives is set for an OUT or INOUT parameter.
	gives bool
}

// field is the parameter's name without its p_, in lower case.
func (p parameter) field() string { return strings.TrimPrefix(strings.ToLower(p.name), "p_") }

// procedures has each one's parameters, in order.
type procedures map[string][]parameter

// offered names the fields that a procedure may ask for, and results those that it must give.
func offered(procedure string) (names, results []string) {
	v, own := map[string]view{addReservation: expected.headers, addRoom: expected.rooms, addPackage: expected.packages, addExtra: expected.extras}[procedure], "padre"
	if results = []string{"id"}; procedure == addReservation {
		results, own = append(results, "folio"), "pagado saldo referencia"
	}
	names = append(strings.Fields(own), strings.TrimSuffix(v.keys[0], "Privado"))
	for _, f := range v.fields {
		if f.Name != v.keys[0] && f.Name != "reservacionNo" {
			names = append(names, f.Name)
		}
	}
	return names, results
}

// readProcedures names every way in which they are not what the agent can call.
func readProcedures(tx session) (procedures, error) {
	var (
		procedure string
		p         parameter
		faults    []error
	)
	found := procedures{}
	if err := tx.each("SELECT LOWER(SPECIFIC_NAME), PARAMETER_NAME, PARAMETER_MODE <> 'IN' FROM information_schema.PARAMETERS"+
		" WHERE SPECIFIC_SCHEMA = DATABASE() AND ROUTINE_TYPE = 'PROCEDURE' ORDER BY ORDINAL_POSITION", nil, []any{&procedure, &p.name, &p.gives},
		func() { found[procedure] = append(found[procedure], p) }); err != nil {
		return nil, fmt.Errorf("read the procedures: %w", err)
	}
	for _, procedure := range []string{addReservation, addRoom, addPackage, addExtra} {
		if found[procedure] == nil {
			faults = append(faults, fmt.Errorf("the procedure %s is missing, or the account lacks EXECUTE on it", procedure))
			continue
		}
		names, results := offered(procedure)
		for _, p := range found[procedure] {
			if !strings.HasPrefix(strings.ToLower(p.name), "p_") || !has(names, p.field()) && !has(results, p.field()) {
				faults = append(faults, fmt.Errorf("%s has the parameter %s, and can be given only p_%s", procedure, p.name, strings.Join(names, ", p_")))
			} else if p.gives && !has(results, p.field()) {
				faults = append(faults, fmt.Errorf("%s must declare %s as IN", procedure, p.name))
			}
		}
		for _, result := range results {
			if !slices.ContainsFunc(found[procedure], func(p parameter) bool { return p.gives && p.field() == result }) {
				faults = append(faults, fmt.Errorf("%s lacks the parameter OUT p_%s", procedure, result))
			}
		}
	}
	return found, errors.Join(faults...)
}

// fieldsOf gives a row of a booking as text, under its fields' names.
func fieldsOf[Row reservaciones.Reservation | reservaciones.Room | reservaciones.Package | reservaciones.Extra](row Row) fields {
	var values map[string]jsontext.Value
	text, _ := stdjson.Marshal(row) // the client's own types, which are tagged for that package
	_ = json.Unmarshal(text, &values)
	return plain(values)
}

// plain keeps an object's strings and numbers.
func plain(values map[string]jsontext.Value) fields {
	found := fields{}
	for name, value := range values {
		switch text := string(value); value.Kind() {
		case '"':
			_ = json.Unmarshal(value, &text)
			found[name] = &text
		case '0':
			found[name] = &text
		}
	}
	return found
}

// badLinkError is a booking's ERROR that no database raised.
type badLinkError string

func (e badLinkError) Error() string { return string(e) }

// call stores one row, and gives its id and the folio, if there is one.
func (all procedures) call(tx session, procedure string, row fields, parent int64) (id, folio int64, err error) {
	values := fields{"padre": new(fmt.Sprint(parent))}
	for name, value := range row {
		values[strings.ToLower(name)] = value
	}
	var (
		places []string
		args   []any
		given  [2]sql.NullInt64
	)
	for _, p := range all[procedure] {
		if p.gives {
			places = append(places, "@espejo_"+p.field())
		} else {
			places, args = append(places, "?"), append(args, values[p.field()])
		}
	}
	if err := tx.do("CALL "+procedure+"("+strings.Join(places, ",")+")", args...); err != nil {
		return 0, 0, fmt.Errorf("%s: %w", procedure, err)
	}
	if err := tx.row("SELECT @espejo_id, @espejo_folio").Scan(&given[0], &given[1]); err != nil {
		return 0, 0, fmt.Errorf("%s: %w", procedure, err)
	}
	if given[0].Int64 < 1 || given[0].Int64 >= 1<<31 {
		return 0, 0, badLinkError("El procedimiento " + procedure + " no dio un p_id válido.")
	}
	return given[0].Int64, given[1].Int64, nil
}

// store calls the procedures for a booking's rows that stand, and gives its OK.
func (all procedures) store(tx session, b reservaciones.Booking) (v reservaciones.Verdict, err error) {
	header, paid := fieldsOf(b.Reservation), cmp.Or(b.Payment, &reservaciones.Payment{Due: b.Reservation.Amount})
	header["idReservacion"], header["pagado"], header["saldo"] = new(fmt.Sprint(b.PortalID)), new(paid.Amount.String()), new(paid.Due.String())
	if paid.Reference != "" {
		header["referencia"] = &paid.Reference
	}
	v.Outcome = reservaciones.Accepted
	if v.PrivateID, v.Number, err = all.call(tx, addReservation, header, 0); err != nil {
		return v, err
	}
	for _, room := range b.Rooms {
		if room.State != active {
			continue
		}
		if room.PrivateID, _, err = all.call(tx, addRoom, fieldsOf(room), v.PrivateID); err != nil {
			return v, err
		}
		room.Packages = slices.DeleteFunc(slices.Clone(room.Packages), func(p reservaciones.Package) bool { return p.State != active })
		for i, p := range room.Packages {
			if room.Packages[i].PrivateID, _, err = all.call(tx, addPackage, fieldsOf(p), room.PrivateID); err != nil {
				return v, err
			}
		}
		room.Extras = slices.Clone(room.Extras)
		for i, e := range room.Extras {
			if room.Extras[i].PrivateID, _, err = all.call(tx, addExtra, fieldsOf(e), room.PrivateID); err != nil {
				return v, err
			}
		}
		v.Rooms = append(v.Rooms, room)
	}
	return v, nil
}
