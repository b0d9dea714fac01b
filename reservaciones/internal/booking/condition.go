package booking

import (
	"context"
	"fmt"
	"strings"
	"time"

	"github.com/espejo-replica/espejo/internal/envelope"
	"github.com/espejo-replica/espejo/internal/incident"
	"github.com/espejo-replica/espejo/reservaciones/internal/account"
	"github.com/espejo-replica/espejo/reservaciones/internal/sales"
	"github.com/espejo-replica/espejo/reservaciones/internal/standing"
)

const endedCause = "pagada_"

// Condition is one E7 for each booking whose money waits for a person.
func (e *Engine) Condition() incident.Condition {
	return incident.Condition{
		Name: "pagos", Codes: []incident.Code{incident.NeedsPerson}, Every: time.Second, Holds: e.waiting,
		Causes: []string{
			envelope.ErrWrongPayment.Code, string(account.Excess), string(account.TotalMoved), string(account.Lost), string(account.Undecided), string(account.Unpaid),
			endedCause + "borrada", endedCause + "vencida", endedCause + "rechazada", endedCause + "cancelada",
		},
	}
}

func (e *Engine) waiting(ctx context.Context, found func(incident.Report)) error {
	reads, now := e.Reads.Read(ctx), e.Clock.Now()
	waiting, err := sales.Waiting(reads, now)
	if err != nil {
		return err
	}
	members, err := memberNumbers(reads, waiting...)
	for _, s := range waiting {
		cause, message := explain(s, s.Review(now))
		found(aboutSale(s, members, incident.Report{
			Code: incident.NeedsPerson, Cause: cause, Context: map[string]string{"pago": string(s.Account().State)},
			Message: message + " La revisión se cierra en la consola, en «Por atender»." + listEntries(s),
		}))
	}
	return err
}

func explain(s sales.Sale, review account.Review) (cause, message string) {
	a, b := s.Account(), s.Booking
	switch review {
	case account.Ended:
		return endedCause + fate(s), fmt.Sprintf("Fue %s, y el club tiene %s por devolver. Revise si procede un reembolso.", fate(s), a.ToReturn)
	case account.Short:
		return envelope.ErrWrongPayment.Code, fmt.Sprintf("Lleva pagados %s de %s, que no es el importe que se debía.", a.Paid, b.Total)
	case account.Excess:
		message = fmt.Sprintf("Recibió %s de más, porque ya estaba pagada o se paga en recepción. Revise si procede un reembolso.", a.ToReturn)
	case account.TotalMoved:
		message = fmt.Sprintf("Recepción cambió su total a %s, y lleva pagados %s en línea. Cobre o reembolse la diferencia.", b.Total, a.Paid)
	case account.Lost:
		message = fmt.Sprintf("Se devolvió dinero que la cubría, y sigue vigente, del %s al %s. Faltan %s: cóbrelos o cancélela.", b.Arrival, b.Departure, a.Due)
	case account.Undecided:
		message = "Venció su apartado con un pago sin confirmar. Conserva sus habitaciones 72 horas más, y recepción aún no la recibe."
	case account.Unpaid:
		message = fmt.Sprintf("Se reservó con pago en línea, pasó su plazo y sigue sin pagarse. Es de %s, del %s al %s.", b.Total, b.Arrival, b.Departure)
	}
	return string(review), message
}

// fate says how a booking ended.
func fate(s sales.Sale) string {
	switch {
	case s.Gone():
		return "borrada"
	case s.Tracking.Expired:
		return "vencida"
	case s.Stage() == standing.Rejected:
		return "rechazada"
	}
	return "cancelada"
}

// listEntries ends a message, since a long one is cut.
func listEntries(s sales.Sale) string {
	var each []string
	for _, e := range s.Ledger {
		switch {
		case e.Kind == account.Payment && e.State != account.Declined:
			each = append(each, fmt.Sprintf("%s, de %s (%s)", e.Reference, e.Amount, e.State))
		case e.GivesBack():
			each = append(each, fmt.Sprintf("%s, de %s (%s)", e.Reference, e.Amount, e.Kind))
		}
	}
	if each == nil {
		return ""
	}
	return " Sus pagos: " + strings.Join(each, "; ") + "."
}
