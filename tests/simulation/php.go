package simulation

import (
	"cmp"
	"context"
	"database/sql"
	"errors"
	"math/rand/v2"
	"net/http"
	"slices"
	"time"

	"github.com/espejo-replica/espejo/tests/simulation/internal/check"
)

var (
	readCommitted = &sql.TxOptions{Isolation: sql.LevelReadCommitted}
	errFull       = errors.New("no rooms")
)

// phpPortal sells beside Espejo by plain SQL: lock the room types, count, insert the booking and its mark.
type phpPortal struct {
	db       *sql.DB
	journal  *journal
	calendar *calendar
}

func (p *phpPortal) sell(ctx context.Context, dice *rand.Rand) {
	order := p.calendar.order(dice, check.SQLSale, p.journal.subject("php"))
	slices.SortFunc(order.Lines, func(a, b check.Line) int { return cmp.Compare(a.RoomType, b.RoomType) })
	call := check.Call{Kind: order.Kind, Subject: order.Subject, Start: p.journal.now()}
	id, err := p.transact(ctx, order)
	switch call.End = p.journal.now(); {
	case err == nil:
		call.Status, call.ID = http.StatusOK, id
	case errors.Is(err, errFull):
		call.Status = http.StatusConflict
	}
	p.journal.with(func(h *check.History) { h.Orders, h.Calls = append(h.Orders, order), append(h.Calls, call) })
}

func (p *phpPortal) transact(ctx context.Context, order check.Order) (id int64, err error) {
	tx, err := p.db.BeginTx(ctx, readCommitted)
	if err != nil {
		return 0, err
	}
	defer tx.Rollback() //nolint:errcheck // nothing to undo after a commit
	for _, line := range order.Lines {
		if err := claimRooms(ctx, tx, order, line); err != nil {
			return 0, err
		}
	}
	if id, err = insertSale(ctx, tx, order); err != nil {
		return 0, err
	}
	return id, tx.Commit()
}

func claimRooms(ctx context.Context, tx *sql.Tx, order check.Order, line check.Line) error {
	var rooms, taken int
	err := tx.QueryRowContext(ctx, "SELECT tipoHabitacionCantidad FROM rsv_tipohabitacion WHERE idTipoHabitacion = ? FOR UPDATE", line.RoomType).Scan(&rooms)
	if err != nil {
		return err
	}
	for _, night := range check.Nights(order.Arrival, order.Departure) {
		midnight := night.AddDate(0, 0, 1).Format(time.DateOnly)
		err := tx.QueryRowContext(ctx, `SELECT COALESCE(SUM(reservacionHabitacionCantidad), 0)
			FROM rsv_reservacionhabitacion JOIN rsv_reservacion USING (idReservacion)
			WHERE idTipoHabitacion = ? AND reservacionHabitacionFechaLlegada < ? AND reservacionHabitacionFechaSalida >= ?
			AND reservacionHabitacionEstado = 'Activo' AND reservacionEstado NOT IN ('Cancelado', 'Rechazado')`,
			line.RoomType, midnight, midnight).Scan(&taken)
		if err != nil {
			return err
		}
		if taken+line.Quantity > rooms {
			return errFull
		}
	}
	return nil
}

func insertSale(ctx context.Context, tx *sql.Tx, order check.Order) (int64, error) {
	header, err := tx.ExecContext(ctx, `INSERT INTO rsv_reservacion (idMembresia, reservacionEstado, reservacionTipo,
		reservacionFechaLlegada, reservacionFechaSalida, reservacionImporte, reservacionNoHabitaciones, reservacionNotas)
		SELECT idMembresia, 'Pendiente', ?, ?, ?, ?, ?, ? FROM wd_membresia WHERE membresiaNo = ?`,
		order.Rate, order.Arrival, order.Departure, 2500.10*float64(len(order.Lines)), len(order.Lines), order.Subject, order.Member)
	if err != nil {
		return 0, err
	}
	id, err := header.LastInsertId()
	if err != nil {
		return 0, err
	}
	for _, line := range order.Lines {
		if _, err := tx.ExecContext(ctx, `INSERT INTO rsv_reservacionhabitacion (idReservacion, idTipoHabitacion,
			reservacionHabitacionEstado, reservacionHabitacionTipo, reservacionHabitacionFechaLlegada, reservacionHabitacionFechaSalida,
			reservacionHabitacionNoAdultos, reservacionHabitacionNoMenores, reservacionHabitacionCantidad, reservacionHabitacionImporte)
			VALUES (?, ?, 'Activo', ?, ?, ?, ?, 0, ?, 2500.10)`,
			id, line.RoomType, order.Rate, checkIn(order.Arrival), checkOut(order.Departure), line.Adults, line.Quantity); err != nil {
			return 0, err
		}
	}
	_, err = tx.ExecContext(ctx, "INSERT INTO rsv_replicacion (idReservacion) VALUES (?)", id)
	return id, err
}
