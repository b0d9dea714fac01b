package check

import (
	"cmp"
	"context"
	"database/sql"
	"fmt"
	"slices"
	"strconv"
)

// ReadDesk reads the tables of docs/examples/desk.sql, and not the views that the agent reads.
func ReadDesk(ctx context.Context, db *sql.DB) (rows []Row, err error) {
	const (
		state = "IF(estado = 'A', 'Activo', 'Cancelado')"
		rate  = "IF(tipo = 'S', 'Socio', 'Invitado')"
	)
	err = inOneView(ctx, db, func(r *reader) {
		packages := group[int64](r, "SELECT idHabitacion, idTramo, idPaquete, llegada, salida, "+cents("importe")+", "+state+" FROM rsv_reservacionhabitacionpaquete", (*Package).columns)
		extras := group[int64](r, "SELECT idHabitacion, idCargo, idExtra, cantidad, "+cents("importe")+
			", inicio, fin, dias, IF(persona = 'A', 'Adulto', 'Menor') FROM rsv_reservacionhabitacionextra", (*Extra).columns)
		rooms := group[int64](r, "SELECT idReservacion, idHabitacion, idTipoHabitacion, "+state+", "+rate+
			", llegada, salida, adultos, COALESCE(menores, 0), cantidad, "+cents("importe")+", COALESCE(notas, '') FROM rsv_reservacionhabitacion", (*Room).columns)
		rows = list(r, "SELECT idReservacion, COALESCE(notas, ''), IF(estado = 'R', 'Reservado', 'Cancelado'), "+rate+", membresiaNo, folio, llegada, salida, "+cents("importe")+
			", noHabitaciones, COALESCE(beneficiarioNombre, '') FROM rsv_reservacion JOIN wd_membresia USING (idMembresia) LEFT JOIN wd_beneficiario USING (idBeneficiario)",
			func(x *Row) []any { return append([]any{&x.PrivateID}, x.columns()...) })
		for i := range rows {
			rows[i].Rooms = rooms[rows[i].PrivateID]
			for j := range rows[i].Rooms {
				room := &rows[i].Rooms[j]
				room.Packages, room.Extras = packages[room.Pointer], extras[room.Pointer]
			}
		}
	})
	return rows, err
}

// Mirrors reports whether the portal has the desk's reservations by now.
func Mirrors(ctx context.Context, db *sql.DB, desk []Row) (bool, error) {
	portal := &Portal{}
	err := inOneView(ctx, db, func(r *reader) { portal.Rows, portal.Incidents = r.reservations(), r.incidents() })
	return len(portal.differences(desk)) == 0, err
}

// differences compares the two databases row by row. What a restored desk has lost may stay in the portal, if reception was told.
func (p *Portal) differences(desk []Row) (found []Violation) {
	fail := func(row Row, format string, args ...any) {
		found = append(found, Violation{Equal, row.Subject, fmt.Sprintf(format, args...)})
	}
	unmatched := make(map[int64]Row, len(p.Rows))
	for _, row := range p.Rows {
		unmatched[row.PrivateID] = row
	}
	for _, row := range desk {
		if mirrored, stored := unmatched[row.PrivateID]; !stored {
			fail(row, "no reservation points at %d", row.PrivateID)
		} else if difference := row.differenceFrom(mirrored.Reservation); difference != "" {
			fail(row, "%s", difference)
		}
		delete(unmatched, row.PrivateID)
	}
	for id, row := range unmatched {
		if id != 0 && row.holdsRooms() && p.times("E13", strconv.FormatInt(id, 10), "cambio_deshecho") == 0 {
			fail(row, "the desk has no %d, which stands in the portal, and nobody was asked", id)
		}
	}
	return found
}

// equality: both databases hold the same reservations, each once. A booking that the desk lacks is a hold, has ended, or waits for a person.
func (c *checker) equality() {
	c.found = append(c.found, c.portal.differences(c.DeskRows)...)
	for _, subject := range sortedKeys(c.rows) {
		row, mark, sold := c.sold(subject)
		if sold && row.PrivateID == 0 && row.holdsRooms() && mark.ID != 0 && c.portal.times("E5", strconv.FormatInt(mark.ID, 10), "") == 0 {
			c.failf(Equal, subject, "the desk lacks it, its mark is %s after %d hand-outs, and nobody was asked", mark.State, mark.Attempts)
		}
		// A restore takes back the payment of a hold that the desk has, and the hold then runs out.
		if rows := c.rows[subject]; len(rows) > 1 && (len(rows) > 2 || !c.portal.Sales[row.ID].Unoffered || !c.touchedByRestore(subject)) {
			c.failf(Twin, subject, "it is %d reservations", len(rows))
		}
	}
}

// overheard gives what the agent's calls show of the desk's dealings with each booking.
func (h *History) overheard() (records []DeskRecord) {
	bySubject := map[string]*DeskRecord{}
	for _, out := range h.HandOuts {
		if received := (Reservation{Header: Header{Amount: out.Total}}); bySubject[out.Subject] == nil {
			bySubject[out.Subject] = &DeskRecord{Subject: out.Subject, Received: received, Versions: []Version{{Reservation: received}}}
		}
	}
	for _, call := range h.Calls {
		switch record := bySubject[call.Subject]; {
		case record == nil:
		case call.Kind == Push:
			record.Versions = append(record.Versions, Version{Reservation: Reservation{Header: Header{State: call.State, Amount: call.Total}}, At: call.Start})
		case call.Outcome == NoRooms:
			record.Versions = append(record.Versions, Version{Reservation: record.Received, At: call.Start})
		case call.Outcome == Accepted:
			record.Outcome = Accepted
		}
	}
	for _, subject := range sortedKeys(bySubject) {
		record := bySubject[subject]
		slices.SortStableFunc(record.Versions, func(a, b Version) int { return cmp.Compare(a.At, b.At) })
		records = append(records, *record)
	}
	return records
}
