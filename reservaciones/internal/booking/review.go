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
	"github.com/espejo-replica/espejo/internal/portal"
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
	if about.ID != 0 {
		var member string
		// Without the member, the report still goes out.
		e.Reads.Read(ctx).Table(portal.Reservations).Joins("JOIN wd_membresia USING (idMembresia)").
			Where("idReservacion = ?", about.ID).Pluck("membresiaNo", &member)
		if member != "" {
			report.Context["membresiaNo"], member = member, ", membresía "+member
		}
		report.Subject, report.Context["idReservacion"] = strconv.Itoa(about.MarkID), strconv.Itoa(about.ID)
		report.Message = fmt.Sprintf("Reservación %d del portal%s. %s", about.ID, member, report.Message)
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

// WatchPayments raises E7 for each paid booking that has been cancelled or rejected, whoever did it:
// this API, a verdict, the front desk, an operator or the PHP portal. Of several copies, one reports it.
func (e *Engine) WatchPayments(ctx context.Context) error {
	var changed []sale
	forgotten := day(e.Clock.Now().AddDate(0, 0, -watchDays))
	err := e.Reads.Read(ctx).Raw(selectSales+`v.vigilancia IN (?, ?) AND (r.idReservacion IS NULL OR r.reservacionFechaSalida < ?
		OR (v.vigilancia = ?) <> (r.reservacionEstado IN ('Cancelado', 'Rechazado')))`, watched, reported, forgotten, reported).Find(&changed).Error
	if err != nil {
		return fmt.Errorf("read paid bookings: %w", err)
	}
	for _, paid := range changed {
		if err := e.follow(ctx, paid, forgotten); err != nil {
			return fmt.Errorf("follow paid booking %d: %w", paid.ID, err)
		}
	}
	return nil
}

func (e *Engine) follow(ctx context.Context, paid sale, forgotten string) error {
	ended, next := paid.State == "" || store.Ended(paid.State), watched
	if paid.Departure < forgotten {
		next = unwatched
	} else if ended {
		next = reported
	}
	return e.write(ctx, func(tx *database.Tx) error {
		moved := tx.Model(&sale{ID: paid.ID}).Where("vigilancia = ?", paid.Watch).Update("vigilancia", next)
		if moved.RowsAffected == 1 && ended && paid.Watch == watched {
			tx.AfterCommit(func() { e.tellStaff(ctx, paid, paid.endedReport()) })
		}
		return moved.Error
	})
}

func (s sale) endedReport() incident.Report {
	fate := map[string]string{store.Cancelled: "cancelada", store.Rejected: "rechazada", "": "borrada"}[s.State]
	return incident.Report{
		Cause: "pagada_" + fate, Context: map[string]string{"pago": s.Payment},
		Message: fmt.Sprintf("Fue %s, y tiene un pago en línea %s. Revise si procede un reembolso.", fate, s.Payment),
	}
}
