package booking

import (
	"context"
	"fmt"

	"github.com/espejo-replica/espejo/internal/envelope"
	"github.com/espejo-replica/espejo/internal/incident"
	"github.com/espejo-replica/espejo/internal/money"
	"github.com/espejo-replica/espejo/reservaciones/internal/account"
	"github.com/espejo-replica/espejo/reservaciones/internal/fields"
	"github.com/espejo-replica/espejo/reservaciones/internal/standing"
)

const contradictionCause = "pago_contradictorio: "

// The refusals of a payment that is recorded all the same.
var (
	errEnded          = envelope.ErrStateChanged.Sayf("La reservación fue cancelada o rechazada, y ya no admite pagos.")
	errTakesNoPayment = envelope.ErrForbidden.Sayf("Esta reservación ya está pagada, o se paga en recepción.")
)

// payment is what the provider said. Like an order's, its JSON is hashed and kept for ever.
type payment struct {
	Reference string      `json:"referencia"`
	Amount    money.Cents `json:"importe"`
	State     string      `json:"estado"`
}

// parsePayment ignores unknown fields, because the money has moved.
func parsePayment(text []byte) (payment, error) {
	body, err := fields.Parse(text)
	if err != nil {
		return payment{}, err
	}
	p := payment{
		Reference: body.Required("referencia").Text(maxReference),
		Amount:    body.Required("importe").Amount(),
		State:     body.Required("estado").OneOf(string(account.Confirmed), string(account.Uncertain), string(account.Declined)),
	}
	return p, body.Err()
}

// pay answers POST reservaciones/{id}/pago.
func (e *Engine) pay(ctx context.Context, c call) (view, error) {
	p, err := parsePayment(c.Body)
	if err != nil {
		return view{}, err
	}
	i, err := newIntent(c, p)
	if err != nil {
		return view{}, err
	}
	i.report = account.Entry{Kind: account.Payment, Reference: p.Reference, Amount: p.Amount, State: account.State(p.State)}
	return e.post(ctx, c, i, (*posting).payment)
}

// payment judges a report that is new.
func (p *posting) payment() error {
	s, sent, before := p.sale, p.entry, p.sale.Account()
	charged, confirmed := before.Charged(sent.Reference)
	if !confirmed {
		if err := p.claimReference(); err != nil {
			return err
		}
	}
	corrects := confirmed && sent.State == account.Confirmed
	switch {
	case corrects && !before.Correctable(sent.Reference):
		return doubtError{
			p.refuse(s.Sale, errTakesNoPayment.Sayf("El pago %s ya está registrado.", sent.Reference)), s.Sale, incident.Key(contradictionCause + sent.Reference),
			fmt.Sprintf("El pago %s se confirmó por %s, y ahora llega por %s. No se cambió: confírmelo con el proveedor.", sent.Reference, charged, sent.Amount),
		}
	case corrects: // it is judged as if the first amount had never come
		withdrawn := sent
		withdrawn.Amount = 0
		before = account.Of(s.Terms(), append(s.Ledger[:len(s.Ledger):len(s.Ledger)], withdrawn))
	case confirmed && sent.State == account.Declined:
		p.tell(incident.NeedsPerson, contradictionCause+sent.Reference,
			"El pago %s se confirmó por %s, y ahora llega como rechazado. Sigue contando: confírmelo con el proveedor.", sent.Reference, charged)
	}
	switch {
	case !s.Stage().Allows(standing.Pay):
		p.refusal = errEnded
	case before.Due == 0:
		p.refusal = errTakesNoPayment
	case confirmed && !corrects:
		p.refusal = errTakesNoPayment.Sayf("El pago %s ya está registrado.", sent.Reference)
	case sent.State != account.Declined && !before.Expects(sent.Amount):
		p.refusal = envelope.ErrWrongPayment.Sayf("El pago %s es de %s y faltan %s. Quedó registrado.", sent.Reference, sent.Amount, before.Due)
	case sent.State == account.Confirmed && !s.Stage().UnknownToDesk():
		p.tell(incident.LatePayment, "pago: "+sent.Reference,
			"Se confirmó el pago en línea %s, de %s, cuando recepción ya tenía la reservación, del %s al %s. Lleva pagados %s de %s.",
			sent.Reference, sent.Amount, s.Booking.Arrival, s.Booking.Departure, before.Paid+sent.Amount, s.Booking.Total)
	}
	return nil
}

// claimReference keeps one charge from paying two bookings.
func (p *posting) claimReference() error {
	s, reference := p.sale, p.entry.Reference
	other, err := s.ChargedFor(s.tx, reference)
	switch {
	case err != nil:
		return err
	case other != 0 && other != s.ID:
		refusal := envelope.ErrKeyReused.Sayf("La referencia %s ya pagó otra reservación, y no cuenta para esta. Si es un cobro repartido, dé a cada parte su referencia.", reference)
		return doubtError{
			p.refuse(s.Sale, refusal), s.Sale, refusal.Code,
			fmt.Sprintf("Llegó el pago %s, de %s, que ya era de la reservación %d del portal. No cuenta para esta: confírmelo con el proveedor.", reference, p.entry.Amount, other),
		}
	case other == 0 && p.entry.State == account.Confirmed:
		return s.Charge(s.tx, reference)
	}
	return nil
}
