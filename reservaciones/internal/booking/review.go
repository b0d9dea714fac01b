package booking

import (
	"context"
	"errors"
	"fmt"
	"strconv"

	"github.com/espejo-replica/espejo/internal/database"
	"github.com/espejo-replica/espejo/internal/envelope"
	"github.com/espejo-replica/espejo/internal/incident"
	"github.com/espejo-replica/espejo/internal/peer"
	"github.com/espejo-replica/espejo/reservaciones/internal/store"
)

// saleError is a refusal that concerns a stored booking.
type saleError struct {
	refusal envelope.Error
	sale    sale
}

func (e saleError) Error() string { return e.refusal.Error() }
func (e saleError) Unwrap() error { return e.refusal }

// askForReview raises the E7 of a REVISION_HUMANA.
func (e *Engine) askForReview(ctx context.Context, err error) {
	refusal, request := envelope.Of(err), peer.From(ctx)
	report := incident.Report{
		Cause: refusal.Code, Message: "La API respondió: " + refusal.Message,
		Context: map[string]string{"integracion": request.Integration, "ruta": request.Path},
	}
	if refusal.Message == errPackagesUnset.Message {
		report.Message += " Falta definir API_PAQUETE_PRECIO."
	}
	about, _ := errors.AsType[saleError](err)
	e.tellStaff(ctx, about.sale, report)
}

// tellStaff raises an E7. If it is about a booking, its subject is the mark, and it names the member to call.
func (e *Engine) tellStaff(ctx context.Context, about sale, report incident.Report) {
	report.Code, report.Subject = incident.NeedsPerson, peer.Reservaciones
	if about.id != 0 {
		var member string
		_ = database.Each(e.Reads.Read(ctx), "SELECT membresiaNo FROM rsv_reservacion JOIN wd_membresia USING (idMembresia) WHERE idReservacion = ?",
			[]any{about.id}, []any{&member}, func() { // without it, the report still goes out
				report.Context["membresiaNo"], member = member, ", membresía "+member
			})
		report.Subject, report.Context["idReservacion"] = strconv.Itoa(about.markID), strconv.Itoa(about.id)
		report.Message = fmt.Sprintf("Reservación %d del portal%s. %s", about.id, member, report.Message)
	}
	e.Incidents.Report(report)
}

// The values of espejo_ventas.vigilancia.
const (
	unwatched = iota
	watched   // it has a payment
	reported  // it has a payment, it ended, and a person was told
)

// watchDays is how long after its departure a paid booking is watched. It bounds the watcher's work.
const watchDays = 90

// paidSale is a watched booking that needs another vigilancia. Its state is empty if it was deleted.
type paidSale struct {
	sale
	watch     int
	departure string
}

// WatchPayments raises E7 for each paid booking that has been cancelled or rejected, whoever did it:
// this API, a verdict, the front desk, an operator or the PHP portal. Of several copies, one reports it.
func (e *Engine) WatchPayments(ctx context.Context) error {
	var (
		changed []paidSale
		row     paidSale
	)
	forgotten := day(e.Clock.Now().AddDate(0, 0, -watchDays))
	err := database.Each(e.Reads.Read(ctx), `SELECT v.idReservacion, v.idReplicacion, v.pago, v.vigilancia,
		COALESCE(r.reservacionEstado, ''), COALESCE(r.reservacionFechaSalida, '')
		FROM espejo_ventas v LEFT JOIN rsv_reservacion r ON r.idReservacion = v.idReservacion
		WHERE v.vigilancia IN (?, ?) AND (r.idReservacion IS NULL OR r.reservacionFechaSalida < ?
			OR (v.vigilancia = ?) <> (r.reservacionEstado IN ('Cancelado', 'Rechazado')))`,
		[]any{watched, reported, forgotten, reported}, []any{&row.id, &row.markID, &row.payment, &row.watch, &row.state, &row.departure},
		func() { changed = append(changed, row) })
	if err != nil {
		return fmt.Errorf("read paid bookings: %w", err)
	}
	for _, paid := range changed {
		if err := e.follow(ctx, paid, forgotten); err != nil {
			return fmt.Errorf("follow paid booking %d: %w", paid.id, err)
		}
	}
	return nil
}

func (e *Engine) follow(ctx context.Context, paid paidSale, forgotten string) error {
	ended, next := paid.state == "" || store.Ended(paid.state), watched
	if paid.departure < forgotten {
		next = unwatched
	} else if ended {
		next = reported
	}
	var moved int64
	err := e.write(ctx, func(tx *database.Tx) error {
		result := tx.Exec("UPDATE espejo_ventas SET vigilancia = ? WHERE idReservacion = ? AND vigilancia = ?", next, paid.id, paid.watch)
		moved = result.RowsAffected
		return result.Error
	})
	if committed(err) && moved == 1 && ended && paid.watch == watched {
		e.tellStaff(ctx, paid.sale, paid.report())
	}
	return err
}

func (p paidSale) report() incident.Report {
	fate := map[string]string{store.Cancelled: "cancelada", store.Rejected: "rechazada", "": "borrada"}[p.state]
	return incident.Report{
		Cause: "pagada_" + fate, Context: map[string]string{"pago": p.payment},
		Message: fmt.Sprintf("Fue %s, y tiene un pago en línea %s. Revise si procede un reembolso.", fate, p.payment),
	}
}
