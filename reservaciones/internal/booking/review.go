package booking

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strconv"
	"strings"

	"github.com/espejo-replica/espejo/internal/envelope"
	"github.com/espejo-replica/espejo/internal/incident"
	"github.com/espejo-replica/espejo/internal/peer"
	"github.com/espejo-replica/espejo/reservaciones/internal/sales"
	"github.com/espejo-replica/espejo/reservaciones/internal/store"
)

// saleError is a refusal that concerns a stored booking.
type saleError struct {
	refusal envelope.Error
	sale    sales.Sale
}

func (e saleError) Error() string { return e.refusal.Error() }
func (e saleError) Unwrap() error { return e.refusal }

// settingError is a refusal for want of a price or a setting, which is its incident's subject.
type settingError struct {
	refusal         envelope.Error
	subject, remedy string
}

func (e settingError) Error() string { return e.refusal.Error() }
func (e settingError) Unwrap() error { return e.refusal }

// askForReview raises the E7 of a REVISION_HUMANA. pay raises that of a wrong payment itself, once it is stored.
func (e *Engine) askForReview(ctx context.Context, err error) {
	refusal, request := envelope.Of(err), peer.From(ctx)
	if refusal.Recovery != envelope.HumanReview || errors.Is(err, envelope.ErrWrongPayment) {
		return
	}
	report := incident.Report{
		Code: incident.NeedsPerson, Subject: "llave " + request.IdempotencyKey + " de " + request.Integration, Cause: refusal.Code,
		Message: "La API respondió: " + refusal.Message, Context: origin(request),
	}
	if about, _ := errors.AsType[saleError](err); about.sale.ID != 0 {
		e.tellStaff(ctx, about.sale, report)
		return
	}
	if wanting, ok := errors.AsType[settingError](err); ok {
		report.Subject, report.Message = wanting.subject, report.Message+" "+wanting.remedy
	}
	e.Incidents.Report(report)
}

func origin(request *peer.Request) map[string]string {
	return map[string]string{"integracion": request.Integration, "ruta": request.Path}
}

// tellStaff raises an incident about a booking, and names the member to call. Call it outside any transaction.
func (e *Engine) tellStaff(ctx context.Context, s sales.Sale, report incident.Report) {
	var member string
	// Without the member, the report still goes out.
	e.Reads.Read(ctx).Model(&store.Member{}).Where("idMembresia = ?", cmp.Or(s.Booking.MemberID, s.Tracking.MemberID)).Pluck("membresiaNo", &member)
	e.Incidents.Report(aboutSale(s, member, report))
}

// aboutSale makes a report one about a booking. It is an E7 unless it has another code.
func aboutSale(s sales.Sale, member string, report incident.Report) incident.Report {
	report.Code, report.Subject = cmp.Or(report.Code, incident.NeedsPerson), cmp.Or(markOf(s), holdSubject(s))
	which := "Una reservación anterior del portal, cuyo id ya es de otra"
	if s.ID > 0 {
		which, report.Context["idReservacion"] = fmt.Sprintf("Reservación %d del portal", s.ID), strconv.Itoa(s.ID)
	}
	if s.Booking.Folio.Valid {
		report.Context["reservacionNo"] = strconv.FormatInt(s.Booking.Folio.Int64, 10)
		which += ", folio " + report.Context["reservacionNo"]
	}
	if member != "" {
		report.Context["membresiaNo"] = member
		which += ", membresía " + member
	}
	report.Message = which + ". " + report.Message
	return report
}

// holdSubject stands for the mark of a booking that has none.
func holdSubject(s sales.Sale) string { return "apartado " + strconv.Itoa(s.ID) }

// resolve ends a booking's E7s of some causes, those from the time of its hold included.
func (e *Engine) resolve(s sales.Sale, causes ...string) {
	for _, subject := range []string{holdSubject(s), markOf(s)} {
		for _, cause := range causes {
			if subject != "" && cause != "" { // an empty one would match any
				e.Incidents.Clear(incident.Clearance{Codes: []incident.Code{incident.NeedsPerson}, Subject: subject, Cause: cause})
			}
		}
	}
}

// fate says how a booking ended.
func fate(s sales.Sale) string {
	switch {
	case s.Gone():
		return "borrada"
	case s.Tracking.Expired:
		return "vencida"
	case s.Booking.State == store.Rejected:
		return "rechazada"
	}
	return "cancelada"
}

// listPayments ends a message, since a long one is cut.
func listPayments(s sales.Sale) string {
	var each []string
	for _, p := range s.Payments {
		if p.State != sales.Declined {
			each = append(each, fmt.Sprintf("%s, de %s (%s)", p.Reference, p.Amount, p.State))
		}
	}
	if each == nil {
		return ""
	}
	return " Sus pagos: " + strings.Join(each, "; ") + "."
}

func settleHint(s sales.Sale) string {
	return " La revisión se cierra en la consola, en «Por atender»." + listPayments(s)
}
