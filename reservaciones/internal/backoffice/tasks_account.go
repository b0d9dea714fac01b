package backoffice

import (
	"context"
	"errors"
	"time"

	"github.com/espejo-replica/espejo/internal/money"
	"github.com/espejo-replica/espejo/internal/staff"
	"github.com/espejo-replica/espejo/reservaciones/internal/account"
	"github.com/espejo-replica/espejo/reservaciones/internal/booking"
	"github.com/espejo-replica/espejo/reservaciones/internal/inbound"
	"github.com/espejo-replica/espejo/reservaciones/internal/sales"
)

const (
	movesNoMoney = "Espejo no cobra ni devuelve dinero."
	whyForMoney  = "Motivo, para la historia"

	errAmount  staff.Refusal = "Escriba un importe mayor que cero, como 1,500.50. No se hizo nada."
	errNotHeld staff.Refusal = "El club no tiene tanto dinero de esta reservación. No se hizo nada."
)

// figures gives a sale's amounts before and after some entries.
func (v view) figures(s sales.Sale, entries ...account.Entry) []staff.Fact {
	before := s.Account()
	s.Post(v.now, "", entries...)
	after := s.Account()
	figure := func(name string, was, is money.Cents) staff.Fact {
		return staff.Fact{Name: name, Value: pesos(was) + " → " + pesos(is)}
	}
	return []staff.Fact{figure("Pagado", before.Paid, after.Paid), figure("Falta pagar", before.Due, after.Due), figure("Por devolver", before.ToReturn, after.ToReturn)}
}

// offerDecision offers a way to close a booking's account, if it fits.
func (v view) offerDecision(t *task, s sales.Sale, name, label string, decision account.Decision, effects ...string) {
	entries, unfit := s.Account().Decide(decision)
	if unfit != nil {
		return
	}
	action := staff.Action{Name: name, Label: label, Reason: whyForMoney, Effects: append(said(effects...), movesNoMoney), Facts: v.figures(s, entries...)}
	t.offer(action, func(ctx context.Context, by inbound.Operator, reason string) (staff.Label, error) {
		left, err := booking.Operator{Operator: by.By}.Settle(ctx, s.ID, decision, reason)
		return settled("La revisión se cerró.", left), err
	})
}

// accountTask is what staff may do to any sale's money. It waits for nobody, so no queue lists it.
func (v view) accountTask(id int) (*task, error) {
	s, err := sales.Find(v.tx, id)
	if err != nil || s.Gone() {
		return nil, err
	}
	amount, unread := money.ParsePrinted(v.amount)
	if v.amount != "" && (unread != nil || amount <= 0) {
		return nil, errAmount
	}
	a := s.Account()
	t := newTask(match{ID: id}, time.Time{}, "Su cuenta")
	t.Facts = []staff.Fact{{Name: "Pagado", Value: pesos(a.Paid)}, {Name: "Falta pagar", Value: pesos(a.Due)}, {Name: "Por devolver", Value: pesos(a.ToReturn)}}
	t.entries = len(s.Ledger)
	record := func(name, label string, kind account.Kind, effect string) {
		t.offer(staff.Action{
			Name: name, Label: label, Amount: "Importe", Reason: whyForMoney, Effects: []string{effect, movesNoMoney}, Facts: v.figures(s, account.Entry{Kind: kind, Amount: amount}),
		}, func(ctx context.Context, by inbound.Operator, reason string) (staff.Label, error) {
			if amount == 0 {
				return staff.Label{}, errAmount
			}
			left, err := booking.Operator{Operator: by.By}.Record(ctx, id, kind, amount, reason)
			if errors.Is(err, booking.ErrNotHeld) {
				err = errNotHeld
			}
			return settled("Quedó registrado.", left), err
		})
	}
	record("cobro", "Anotar un pago", account.Collected, "Se anotan "+pesos(amount)+" que el socio pagó fuera del sitio.")
	if a.Paid > 0 {
		record("devolucion", "Anotar una devolución", account.Returned, "Se anotan "+pesos(amount)+" que se le devolvieron fuera del sitio.")
	}
	if a.Paid > 0 && a.Due > 0 && s.Review(v.now) == "" {
		v.offerDecision(t, s, "cerrar", "Cerrar la cuenta", account.AsItStands, "Ya no se le piden al socio los "+pesos(a.Due)+" que faltan. Quedan como un ajuste.")
	}
	return t, nil
}
