package booking

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	"github.com/espejo-replica/espejo/internal/database"
	"github.com/espejo-replica/espejo/internal/envelope"
	"github.com/espejo-replica/espejo/internal/incident"
	"github.com/espejo-replica/espejo/internal/money"
	"github.com/espejo-replica/espejo/reservaciones/internal/fields"
	"github.com/espejo-replica/espejo/reservaciones/internal/history"
	"github.com/espejo-replica/espejo/reservaciones/internal/outbox"
	"github.com/espejo-replica/espejo/reservaciones/internal/sales"
)

const maxReference = 255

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

func parsePayment(text []byte) (payment, error) {
	body, err := fields.Parse(text)
	if err != nil {
		return payment{}, err
	}
	p := payment{
		Reference: body.Required("referencia").Text(maxReference),
		Amount:    body.Required("importe").Amount(),
		State:     body.Required("estado").OneOf(sales.Confirmed, sales.Uncertain, sales.Declined),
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
	var ended paid
	repeat, err := e.once(ctx, i, c.own(), func(tx *database.Tx) error {
		l, err := e.lockOwn(tx, c)
		if err == nil {
			ended, err = paying{e, l, p, i, c}.take(ctx)
		}
		return err
	})
	if repeat != nil {
		return *repeat, err
	}
	if err = cmp.Or(err, ended.refusal); err != nil {
		return view{}, err
	}
	return e.readBack(ctx, c)
}

// paying is a payment's transaction, after the claim of its key.
type paying struct {
	engine  *Engine
	sale    *locked
	payment payment
	intent  intent
	call    call
}

// paid is how that transaction ended, if it is to be stored.
type paid struct {
	refusal error // one that still commits
}

func (p paying) take(ctx context.Context) (paid, error) {
	s, sent := p.sale, p.payment
	earlier, takes, due := s.Payment(sent.Reference), s.TakesPayment(), s.Due()
	news := s.Report(sent.Reference, sent.Amount, sent.State)
	var ended paid
	switch {
	case !takes || earlier.Closed():
		refusal := errTakesNoPayment
		if s.Ended() {
			refusal = errEnded
		} else if takes {
			refusal = refusal.Sayf("El pago %s ya está registrado.", sent.Reference)
		}
		ended.refusal = refuse(s.Sale, refusal)
		if !news {
			p.doubtOtherAmount(earlier)
			return paid{}, ended.refusal
		}
		if err := p.intent.keepRefusal(s.tx, refusal); err != nil {
			return paid{}, err
		}
		if sent.State != sales.Declined {
			p.query(ctx, unappliedCause(sent.Reference), fmt.Sprintf("Llegó el pago %s, de %s, como %s, pero %s. Quedó registrado sin aplicarse: revise si procede un reembolso.",
				sent.Reference, sent.Amount, sent.State, whyUnapplied(s.Sale)))
		}
	case sent.State != sales.Declined && sent.Amount != due:
		refusal := envelope.ErrWrongPayment.Sayf("El pago %s es de %s y la reservación es de %s. El club lo revisará.", sent.Reference, sent.Amount, s.Booking.Total)
		if due != s.Booking.Total {
			refusal = refusal.Sayf("El pago %s es de %s y faltan %s. El club lo revisará.", sent.Reference, sent.Amount, due)
		}
		ended.refusal = refuse(s.Sale, refusal)
		if news {
			p.query(ctx, refusal.Code, "La API respondió: "+refusal.Message)
		}
	case sent.State == sales.Confirmed:
		if err := p.tellFrontDesk(ctx); err != nil {
			return paid{}, err
		}
	}
	if !news {
		return ended, nil
	}
	return ended, s.commit(p.engine.History, history.Entry{Kind: history.Payment, Actor: p.call.actor()})
}

func whyUnapplied(s sales.Sale) string {
	switch {
	case s.Ended():
		return "la reservación ya estaba " + fate(s)
	case !s.Online():
		return "la reservación se paga en recepción"
	}
	return "la reservación ya estaba pagada"
}

// unappliedCause gives each such payment an incident of its own.
func unappliedCause(reference string) string {
	return incident.Key(string(sales.NotApplied) + ": " + reference)
}

// query raises an E7 about the payment, once it is stored.
func (p paying) query(ctx context.Context, cause, message string) {
	p.sale.Tracking.Queried = true
	p.sale.tx.AfterCommit(func() {
		p.engine.tellStaff(ctx, p.sale.Sale, incident.Report{Cause: cause, Message: message + settleHint(p.sale.Sale), Context: origin(p.call.Request)})
	})
}

// doubtOtherAmount tells of a payment that is confirmed again with another amount. Nothing is stored, so it waits for no commit.
func (p paying) doubtOtherAmount(earlier sales.Payment) {
	if p.payment.State == sales.Confirmed && p.payment.Amount != earlier.Amount {
		p.engine.Incidents.Report(aboutSale(p.sale.Sale, "", incident.Report{
			Cause: incident.Key("pago_contradictorio: " + earlier.Reference), Context: origin(p.call.Request),
			Message: fmt.Sprintf("El pago %s se confirmó por %s, y ahora llega por %s. No se cambió: confírmelo con el proveedor.",
				earlier.Reference, earlier.Amount, p.payment.Amount),
		}))
	}
}

// tellFrontDesk lets the desk know of an accepted payment: with the booking if it has yet to take that, or else by E17.
func (p paying) tellFrontDesk(ctx context.Context) error {
	s := p.sale
	if s.OnHold() {
		return s.offerIfPaid(p.engine.Wake)
	}
	mark, err := outbox.LockMarkOf(s.tx, s.ID)
	if err != nil && !errors.Is(err, outbox.ErrNoMark) {
		return err
	}
	if mark.State == outbox.Pending && mark.Attempts == 0 {
		return outbox.Touch(s.tx, mark)
	}
	s.tx.AfterCommit(func() {
		p.engine.tellStaff(ctx, s.Sale, incident.Report{
			Code: incident.LatePayment, Cause: incident.Key("pago: " + p.payment.Reference), Context: origin(p.call.Request),
			Message: fmt.Sprintf("Se confirmó el pago en línea %s, de %s, cuando recepción ya tenía la reservación, del %s al %s. Lleva pagados %s de %s.",
				p.payment.Reference, p.payment.Amount, s.Booking.Arrival, s.Booking.Departure, s.Paid(), s.Booking.Total),
		})
	})
	return nil
}
