package sales

import (
	"fmt"
	"strings"

	"github.com/espejo-replica/espejo/internal/database"
)

// joined is a sale with its reservation and its mark, or with those that have their ids now.
const joined = `espejo_ventas sale JOIN espejo_seguimiento tracking ON tracking.idReservacion = sale.idReservacion
	LEFT JOIN rsv_reservacion sold ON sold.idReservacion = sale.idReservacion
	LEFT JOIN rsv_replicacion mark ON mark.idReplicacion = sale.idReplicacion AND mark.idReservacion = sale.idReservacion`

// genuine is SQL for whether the reservation of joined is the one that was sold. After a restore or a
// TRUNCATE another may have its id and its mark's, but that mark was added later. Where there is no mark,
// in a hold or after a purge, the reservation must look like the one that was sold.
const genuine = `(sold.idReservacion IS NOT NULL AND CASE
	WHEN mark.idReplicacion IS NULL THEN NOT EXISTS (SELECT 1 FROM rsv_replicacion other WHERE other.idReservacion = sale.idReservacion)
		AND sold.idMembresia = tracking.idMembresia
		AND CASE WHEN sold.idReservacionPrivado IS NULL THEN sold.reservacionFechaLlegada = tracking.llegada ELSE sale.idReplicacion <> 0 END
		AND EXISTS (SELECT 1 FROM rsv_reservacionhabitacion room
			WHERE room.idReservacionHabitacion = tracking.idHabitacion AND room.idReservacion = sale.idReservacion)
	ELSE mark.replicacionFechaAlta = tracking.marcaAlta
		OR mark.replicacionFechaAlta < tracking.marcaAlta AND sold.idMembresia = tracking.idMembresia END)`

// LastIDSQL is a column for a SELECT: the highest portal id that a sale has, or NULL.
const LastIDSQL = "(SELECT MAX(v.idReservacion) FROM espejo_ventas v)"

// OwnedBy is SQL for whether an integration booked the reservation whose id is in a column.
// It takes one argument, the integration's id.
func OwnedBy(column string) string {
	return "EXISTS (SELECT 1 FROM " + joined + " WHERE sale.idReservacion = " + column + " AND sale.integracion = ? AND " + genuine + ")"
}

// row is a sale with one of its entries, or with none.
type row struct {
	Record   Record   `gorm:"embedded"`
	Tracking Tracking `gorm:"embedded;embeddedPrefix:t_"`
	Entry    entryRow `gorm:"embedded;embeddedPrefix:p_"`
	Booking  Booking  `gorm:"embedded;embeddedPrefix:b_"`
	Genuine  bool
}

// Each column has an alias, because gorm skips one that the portal spells in another letter case.
var rowColumns = aliased[Record]("sale", "") + aliased[Tracking]("tracking", "t_") + aliased[entryRow]("payment", "p_") +
	`sold.idMembresia AS b_member_id, sold.reservacionEstado AS b_state, sold.reservacionMaestro AS b_master,
	sold.reservacionFechaLlegada AS b_arrival,
	sold.reservacionFechaSalida AS b_departure, COALESCE(sold.reservacionImporte, 0) AS b_total, sold.reservacionNoPrivado AS b_folio,
	mark.replicacionEstado AS b_mark_state, mark.replicacionIntentos AS b_mark_attempts, `

func aliased[Row any](table, prefix string) string {
	var list strings.Builder
	for _, column := range database.ModelOf[Row]().Columns {
		fmt.Fprintf(&list, "%s.%s AS %s%[2]s, ", table, column.DBName, prefix)
	}
	return list.String()
}

// Load returns the sales of those among some reservations that were booked through the API.
// It is one statement, so it sees one instant.
func Load(tx *database.Tx, ids ...int) (map[int]Sale, error) {
	found, err := read(tx, ids)
	byID := make(map[int]Sale, len(found))
	for _, s := range found {
		if !s.Gone() {
			byID[s.ID] = s
		}
	}
	return byID, err
}

// Find returns the sale with an id, even if it is Gone. Its ID is 0 if there is none.
func Find(tx *database.Tx, id int) (Sale, error) {
	found, err := read(tx, []int{id})
	if len(found) == 0 {
		return Sale{}, err
	}
	return found[0], nil
}

func read(tx *database.Tx, ids []int) (found []Sale, err error) {
	if len(ids) == 0 {
		return nil, nil
	}
	var rows []row
	err = tx.Raw("SELECT " + rowColumns + genuine + " AS genuine FROM " +
		joined + " LEFT JOIN espejo_pagos payment ON payment.idReservacion = sale.idReservacion" +
		" WHERE sale.idReservacion IN " + database.List(ids) + " ORDER BY sale.idReservacion, payment.idPago").Find(&rows).Error
	if err != nil {
		return nil, fmt.Errorf("read sales: %w", err)
	}
	for _, r := range rows {
		if len(found) == 0 || found[len(found)-1].ID != r.Record.ID {
			if !r.Genuine {
				r.Booking = Booking{}
			}
			found = append(found, Sale{Record: r.Record, Tracking: r.Tracking, Booking: r.Booking})
		}
		if s := &found[len(found)-1]; r.Entry.ID != 0 {
			s.Ledger, s.stored = append(s.Ledger, r.Entry.Entry), s.stored+1
		}
	}
	return found, nil
}
