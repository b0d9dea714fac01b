package booking

import (
	"context"
	"fmt"

	"github.com/espejo-replica/espejo/internal/database"
	"github.com/espejo-replica/espejo/internal/envelope"
	"github.com/espejo-replica/espejo/internal/money"
	"github.com/espejo-replica/espejo/reservaciones/internal/fields"
	"github.com/espejo-replica/espejo/reservaciones/internal/store"
)

// The values of progreso.pago.
const (
	paymentPending   = "PENDIENTE"
	paymentConfirmed = "CONFIRMADO"
	paymentUncertain = "INCIERTO"
	paymentInReview  = "EN_REVISION"
)

const maxReference = 255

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
		State:     body.Required("estado").OneOf(paymentConfirmed, paymentUncertain),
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
	var (
		s      sale
		header store.Header
	)
	repeat, err := e.once(ctx, i, func(tx *database.Tx) (err error) {
		if s, header, err = e.lockSale(tx, c); err != nil {
			return err
		}
		if err := s.payable(); err != nil {
			return err
		}
		return s.record(tx, p, header.Amount)
	})
	if repeat != nil {
		return *repeat, err
	}
	if committed(err) && p.Amount != header.Amount {
		mismatch := s.refuse(envelope.ErrWrongPayment.Sayf(
			"El pago %s es de %s y la reservación es de %s. El club lo revisará.", p.Reference, p.Amount, header.Amount))
		if err == nil {
			return view{}, mismatch
		}
		e.askForReview(ctx, mismatch) // if it was stored, the retry is only a repeat
	}
	if err != nil {
		return view{}, err
	}
	return e.readBack(ctx, c)
}

func (s sale) payable() error {
	switch {
	case store.Ended(s.state):
		return s.refuse(envelope.ErrStateChanged.Sayf("La reservación fue cancelada o rechazada, y ya no admite pagos."))
	case s.payment == "":
		return s.refuse(envelope.ErrForbidden.Sayf("Esta reservación se paga en recepción."))
	case s.payment == paymentConfirmed:
		return s.refuse(envelope.ErrForbidden.Sayf("Esta reservación ya está pagada."))
	}
	return nil
}

// record stores a payment. One of the wrong amount stays in review until the right one is confirmed.
func (s *sale) record(tx *database.Tx, p payment, due money.Cents) error {
	if p.Amount != due {
		p.State = paymentInReview
	}
	if s.payment != paymentInReview || p.State == paymentConfirmed {
		s.payment = p.State
	}
	_, err := database.Exec(tx, "INSERT INTO espejo_pagos (idReservacion, referencia, importe, estado) VALUES (?, ?, ?, ?)",
		s.id, p.Reference, p.Amount, p.State)
	if err == nil {
		_, err = database.Exec(tx, "UPDATE espejo_ventas SET pago = ?, vigilancia = ? WHERE idReservacion = ?", s.payment, watched, s.id)
	}
	if err != nil {
		return fmt.Errorf("record the payment: %w", err)
	}
	return nil
}
