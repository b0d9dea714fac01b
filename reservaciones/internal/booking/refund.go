package booking

import (
	"context"
	"fmt"
	"slices"

	"github.com/espejo-replica/espejo/internal/envelope"
	"github.com/espejo-replica/espejo/internal/money"
	"github.com/espejo-replica/espejo/reservaciones/internal/account"
	"github.com/espejo-replica/espejo/reservaciones/internal/fields"
)

// refund is money that the provider gave back. Like an order's, its JSON is hashed and kept for ever.
type refund struct {
	Reference string      `json:"referencia"`
	Payment   string      `json:"pago"`
	Amount    money.Cents `json:"importe"`
	Kind      string      `json:"tipo"`
}

// refund answers POST reservaciones/{id}/reembolsos. The money has moved, so unknown fields are ignored.
func (e *Engine) refund(ctx context.Context, c call) (view, error) {
	body, err := fields.Parse(c.Body)
	if err != nil {
		return view{}, err
	}
	r := refund{
		Reference: body.Required("referencia").Text(maxReference),
		Payment:   body.Required("pago").Text(maxReference),
		Amount:    body.Required("importe").PositiveAmount(),
		Kind:      body.Required("tipo").OneOf(string(account.Refund), string(account.Chargeback)),
	}
	if err := body.Err(); err != nil {
		return view{}, err
	}
	i, err := newIntent(c, r)
	if err != nil {
		return view{}, err
	}
	i.report = account.Entry{Kind: account.Kind(r.Kind), Reference: r.Reference, Of: r.Payment, Amount: r.Amount}
	return e.post(ctx, c, i, (*posting).refund)
}

// refund judges a report that is new.
func (p *posting) refund() error {
	s, sent := p.sale, p.entry
	switch {
	case slices.ContainsFunc(s.Ledger, func(e account.Entry) bool { return e.GivesBack() && e.Reference == sent.Reference }):
		refusal := envelope.ErrKeyReused.Sayf("El reembolso %s ya está registrado con otros datos.", sent.Reference)
		return doubtError{
			p.refuse(s.Sale, refusal), s.Sale, refusal.Code,
			fmt.Sprintf("El reembolso %s llegó otra vez con otros datos: %s del pago %s. No se cambió: confírmelo con el proveedor.", sent.Reference, sent.Amount, sent.Of),
		}
	case !s.Account().Refundable(sent.Of, sent.Amount):
		return p.refuse(s.Sale, envelope.ErrForbidden.Sayf("El reembolso es mayor que lo que queda del pago %s.", sent.Of))
	}
	return nil
}
