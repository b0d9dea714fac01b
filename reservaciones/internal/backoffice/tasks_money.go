package backoffice

import (
	"time"

	"github.com/espejo-replica/espejo/internal/money"
	"github.com/espejo-replica/espejo/internal/staff"
	"github.com/espejo-replica/espejo/reservaciones/internal/account"
	"github.com/espejo-replica/espejo/reservaciones/internal/booking"
	"github.com/espejo-replica/espejo/reservaciones/internal/sales"
	"github.com/espejo-replica/espejo/reservaciones/internal/standing"
)

var (
	reviews = map[account.Review]string{
		account.TotalMoved: "Recepción cambió el total después del pago",
		account.Short:      "El pago no es por el importe debido",
		account.Excess:     "Llegó un pago de más",
		account.Ended:      "La reservación terminó, y el club tiene su dinero",
		account.Lost:       "Se devolvió el dinero que la cubría, y sigue vigente",
		account.Undecided:  "El plazo del apartado terminó con un pago sin confirmar",
		account.Unpaid:     "Pasó su plazo, y sigue sin pagarse",
	}
	// paymentStates also has the states that the history of format 2 gave a payment.
	paymentStates = map[account.State]staff.Label{
		account.Pending: {Text: "Pendiente", Tone: staff.Caution}, account.Confirmed: {Text: "Confirmado", Tone: staff.Good},
		account.Uncertain: {Text: "Sin confirmar", Tone: staff.Caution}, account.InReview: {Text: "En revisión", Tone: staff.Caution},
		account.Declined: {Text: "Rechazado"}, "NO_APLICADO": {Text: "No aplicado", Tone: staff.Bad},
		"REEMPLAZADO": {Text: "Reemplazado por otro", Tone: staff.Caution}, "RESUELTO": {Text: "Resuelto sin contarlo"},
	}
	entryKinds = map[account.Kind]string{
		account.Payment: "Pago en línea", account.Refund: "Reembolso", account.Chargeback: "Contracargo",
		account.Collected: "Cobro fuera del sitio", account.Returned: "Devolución fuera del sitio",
		account.Voided: "Dado por no pagado", account.Adjustment: "Ajuste", account.Deposit: "Aceptado como anticipo",
	}
)

func pesos(amount money.Cents) string { return staff.Money(amount.String()) }

func entryItem(line sales.StaffLine) staff.Item {
	item := staff.Item{Title: entryKinds[line.Kind], Amount: staff.Money(line.Amount), State: labelOf(paymentStates, orZero(line.State))}
	if line.Reference != nil {
		item.Title += " " + *line.Reference
	}
	if line.Of != nil {
		item.Title += ", del pago " + *line.Of
	}
	when := "El " + staff.Instant(line.At)
	if line.Actor != nil {
		when += ". " + who(*line.Actor) + " lo registró"
	}
	item.Details = said(when+".", quote("Motivo", orZero(line.Reason)))
	return item
}

func (v view) paymentsInReview() (ids []int, err error) {
	waiting, err := sales.Waiting(v.tx, v.now)
	for _, s := range waiting {
		ids = append(ids, s.ID)
	}
	return ids, err
}

func (v view) paymentTask(id int) (*task, error) {
	s, err := sales.Find(v.tx, id)
	review, a := s.Review(v.now), s.Account()
	if err != nil || review == "" {
		return nil, err
	}
	t := newTask(match{ID: id}, time.Time{}, reviews[review], "El total es "+pesos(s.Booking.Total)+", y cuentan "+pesos(a.Paid)+" como pagados.")
	for _, line := range s.Lines(v.now.Location()) {
		item := entryItem(line)
		if item.State.Text != "" {
			item.Amount += ": " + lower(item.State.Text)
		}
		t.Details = append(t.Details, item.Title+", de "+item.Amount+".")
	}
	settle := func(name, label string, decision account.Decision, effects ...string) {
		v.offerDecision(t, s, name, label, decision, effects...)
	}
	var ifCovered, ifUnpaid string
	if s.Stage() == standing.Held {
		ifCovered, ifUnpaid = "Deja de estar apartada, y pasa a recepción.", "El apartado vence en su plazo, o enseguida si ya pasó, y la reservación se cancela."
	}
	if a.ToReturn > 0 {
		settle("no-pagada", "Ya se devolvió", account.NotPaid, pesos(a.ToReturn)+" dejan de contar, porque se devolvieron o nunca llegaron.")
		settle("cerrar", "El club se lo queda", account.AsItStands, "El club conserva "+pesos(a.ToReturn)+", por ejemplo como cargo por cancelación. Queda como un ajuste.")
		return t, nil
	}
	settle("pagada", "Dar por pagada", account.AsItStands, "Ya no se le piden al socio los "+pesos(a.Due)+" que faltan. Quedan como un ajuste, no como dinero pagado.", ifCovered)
	settle("anticipo", "Aceptar como anticipo", account.BalanceLater, "Lo pagado es su anticipo, y el socio paga después los "+pesos(a.Due)+" que faltan.", ifCovered)
	settle("no-pagada", "No se pagó", account.NotPaid, "El dinero en revisión no cuenta, porque se devolvió o nunca llegó.", ifUnpaid)
	return t, nil
}

func settled(news string, left booking.Account) staff.Label {
	counted := "Cuentan " + staff.Money(left.Paid) + " como pagados."
	if left.Review != "" {
		return staff.Label{Text: "Quedó registrado. " + counted + " Sigue por atender: " + lower(reviews[left.Review]) + ".", Tone: staff.Caution}
	}
	return done(news + " " + counted)
}
