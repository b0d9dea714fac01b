package store

import (
	"database/sql"

	"github.com/espejo-replica/espejo/internal/database"
	"github.com/espejo-replica/espejo/internal/portal"
)

// layout is a header's columns in one portal, which may lack the beneficiary's.
type layout struct {
	headers *database.Model[Header]
	joined  string
}

var (
	whole           = newLayout(headers)
	lessBeneficiary = newLayout(headers.Without("Beneficiary"))
)

// newLayout avoids USING, for which the server compares every pair of column names.
func newLayout(headers *database.Model[Header]) *layout {
	return &layout{headers, "SELECT " + headers.Listed + "," + rooms.Listed + "," + packages.Listed + "," + extras.Listed + " FROM " + headers.Table +
		leftJoin(headers, rooms.Table) + leftJoin(rooms, packages.Table) + leftJoin(rooms, extras.Table) +
		" WHERE rsv_reservacion.idReservacion IN "}
}

func layoutOf(tx *database.Tx) *layout {
	if portal.SchemaOf(tx).Limits().Column(portal.Reservations, "beneficiarioNombreCompleto").Absent {
		return lessBeneficiary
	}
	return whole
}

// withLayout runs one statement on headers, and again if it failed for a column that has just been dropped.
func withLayout(tx *database.Tx, statement func(*layout) error) error {
	used := layoutOf(tx)
	err := statement(used)
	if database.UnknownColumn(err) && portal.SchemaOf(tx).RefreshOn(tx) == nil && layoutOf(tx) != used {
		return statement(layoutOf(tx))
	}
	return err
}

// fitText makes a new reservation's free text what the portal's columns will hold.
func fitText(limits portal.Limits, r *Reservation) {
	fit := func(text *sql.NullString, table, name string) {
		column := limits.Column(table, name)
		if text.String = column.Fit(text.String); column.Absent {
			*text = sql.NullString{}
		}
	}
	fit(&r.Notes, portal.Reservations, "reservacionNotas")
	fit(&r.Beneficiary, portal.Reservations, "beneficiarioNombreCompleto")
	for i := range r.Rooms {
		fit(&r.Rooms[i].Notes, portal.Rooms, "reservacionHabitacionNotas")
	}
}
