package booking

import (
	"cmp"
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
	Booking   int         `json:"-" gorm:"column:idReservacion"`
	Reference string      `json:"referencia" gorm:"column:referencia"`
	Amount    money.Cents `json:"importe" gorm:"column:importe"`
	State     string      `json:"estado" gorm:"column:estado"`
}

func (payment) TableName() string { return "espejo_pagos" }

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
	var mismatch error
	repeat, err := e.once(ctx, i, func(tx *database.Tx) error {
		s, header, err := lockSale(tx, c)
		if err != nil {
			return err
		}
		if err := s.payable(); err != nil {
			return err
		}
		if s, err = s.record(tx, p, header.Amount); p.Amount != header.Amount {
			tx.AfterCommit(func() {
				mismatch = s.refuse(envelope.ErrWrongPayment.Sayf(
					"El pago %s es de %s y la reservación es de %s. El club lo revisará.", p.Reference, p.Amount, header.Amount))
				e.askForReview(ctx, mismatch)
			})
		}
		return err
	})
	if repeat != nil {
		return *repeat, err
	}
	if err = cmp.Or(err, mismatch); err != nil {
		return view{}, err
	}
	return e.readBack(ctx, c)
}

func (s sale) payable() error {
	switch {
	case store.Ended(s.State):
		return s.refuse(envelope.ErrStateChanged.Sayf("La reservación fue cancelada o rechazada, y ya no admite pagos."))
	case s.Payment == "":
		return s.refuse(envelope.ErrForbidden.Sayf("Esta reservación se paga en recepción."))
	case s.Payment == paymentConfirmed:
		return s.refuse(envelope.ErrForbidden.Sayf("Esta reservación ya está pagada."))
	}
	return nil
}

// record stores a payment, and returns the sale as it then stands.
// One of the wrong amount stays in review until the right one is confirmed.
func (s sale) record(tx *database.Tx, p payment, due money.Cents) (sale, error) {
	if p.Booking = s.ID; p.Amount != due {
		p.State = paymentInReview
	}
	if s.Payment != paymentInReview || p.State == paymentConfirmed {
		s.Payment = p.State
	}
	err := tx.Create(&p).Error
	if err == nil {
		err = tx.Updates(&sale{ID: s.ID, Payment: s.Payment, Watch: watched}).Error
	}
	if err != nil {
		return s, fmt.Errorf("record the payment: %w", err)
	}
	return s, nil
}
