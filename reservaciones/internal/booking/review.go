package booking

import (
	"context"
	"errors"
	"fmt"
	"strconv"

	"gorm.io/gorm"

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

// reviewReport is the E7 of a REVISION_HUMANA. Its subject is the booking's mark, if there is one.
func reviewReport(err error, request *peer.Request) incident.Report {
	refusal := envelope.Of(err)
	report := incident.Report{
		Code: incident.NeedsPerson, Cause: refusal.Code, Subject: peer.Reservaciones,
		Message: "La API respondió: " + refusal.Message,
		Context: map[string]string{"integracion": request.Integration, "ruta": request.Path},
	}
	if refusal.Message == errPackagesUnset.Message {
		report.Message += " Falta definir API_PAQUETE_PRECIO."
	}
	if about, ok := errors.AsType[saleError](err); ok && about.sale.id != 0 {
		report.Subject = strconv.Itoa(about.sale.markID)
		report.Message = fmt.Sprintf("Reservación %d del portal. %s", about.sale.id, report.Message)
		report.Context["idReservacion"] = strconv.Itoa(about.sale.id)
	}
	return report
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
	err := e.write(ctx, func(tx *gorm.DB) error {
		result := tx.Exec("UPDATE espejo_ventas SET vigilancia = ? WHERE idReservacion = ? AND vigilancia = ?", next, paid.id, paid.watch)
		moved = result.RowsAffected
		return result.Error
	})
	if committed(err) && moved == 1 && ended && paid.watch == watched {
		e.Incidents.Report(paid.report())
	}
	return err
}

func (p paidSale) report() incident.Report {
	fate := map[string]string{store.Cancelled: "cancelada", store.Rejected: "rechazada", "": "borrada"}[p.state]
	return incident.Report{
		Code: incident.NeedsPerson, Cause: "pagada_" + fate, Subject: strconv.Itoa(p.markID),
		Message: fmt.Sprintf("La reservación %d del portal fue %s, y tiene un pago en línea %s. Revise si procede un reembolso.", p.id, fate, p.payment),
		Context: map[string]string{"idReservacion": strconv.Itoa(p.id), "pago": p.payment},
	}
}
