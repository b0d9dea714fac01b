package booking

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/espejo-replica/espejo/internal/database"
	"github.com/espejo-replica/espejo/internal/envelope"
	"github.com/espejo-replica/espejo/internal/incident"
	"github.com/espejo-replica/espejo/reservaciones/internal/account"
	"github.com/espejo-replica/espejo/reservaciones/internal/history"
	"github.com/espejo-replica/espejo/reservaciones/internal/outbox"
	"github.com/espejo-replica/espejo/reservaciones/internal/sales"
	"github.com/espejo-replica/espejo/reservaciones/internal/standing"
)

const (
	maxReference = 255
	maxEntries   = 200
)

// posting is the transaction that adds a site's report to a ledger, after the claim of its key.
type posting struct {
	*Engine
	call  call
	sale  *locked
	entry account.Entry

	repeat bool
	// refusal is a reply that is given although the entry is stored.
	refusal envelope.Error
	raised  []incident.Report
}

// post answers a report. judge returns an error if it is not to be stored.
func (e *Engine) post(ctx context.Context, c call, i intent, judge func(*posting) error) (view, error) {
	var p posting
	repeat, err := e.once(ctx, i, c.own(), func(tx *database.Tx) (err error) {
		p = posting{Engine: e, call: c, entry: i.report}
		if p.sale, err = e.lockOwn(tx, c); err != nil {
			return err
		}
		return p.run(judge)
	})
	switch rule, refused := database.RefusalOf(err); {
	case refused && p.sale != nil: // the site will not send it again, so a person must enter the money
		return view{}, doubtError{
			e.refuse(p.sale.was, envelope.ErrRule), p.sale.was, incident.Key("pago_sin_registrar: " + p.entry.Reference),
			fmt.Sprintf("No se registró el movimiento %s, de %s (%s), porque lo impide %s. Corrija la regla, y anótelo en la consola.",
				p.entry.Reference, p.entry.Amount, cmp.Or(string(p.entry.State), string(p.entry.Kind)), rule),
		}
	case repeat != nil:
		return *repeat, err
	case err != nil:
		return view{}, err
	case p.refusal.Code != "":
		return view{}, e.refuse(p.sale.Sale, p.refusal)
	}
	booking, err := e.readBack(ctx, c)
	booking.Repeat = p.repeat
	return booking, err
}

func (p *posting) run(judge func(*posting) error) error {
	s := p.sale
	if first, found := firstOf(s.Sale, p.entry); found {
		if p.repeat = true; first.Refusal != "" {
			return p.refuseAgain(s.Sale, first)
		}
		return nil
	}
	if len(s.Ledger) >= maxEntries {
		return doubtError{
			p.refuse(s.Sale, envelope.ErrForbidden.Sayf("Una reservación admite hasta %d movimientos, y este no se registró.", maxEntries)), s.Sale, "demasiados_pagos",
			fmt.Sprintf("Ya tiene %d movimientos, y no se registró el %s, de %s. Revise el sitio, y anote lo que falte en la consola.", maxEntries, p.entry.Reference, p.entry.Amount),
		}
	}
	// With the mark locked, either a poll's item has this entry, or the stage says that the desk has the booking.
	mark, err := s.lockMark()
	if err == nil && s.Stage() == standing.Waiting {
		err = outbox.Touch(s.tx, mark)
	}
	if err != nil {
		return err
	}
	if err := judge(p); err != nil {
		return err
	}
	p.entry.Refusal = p.refusal.Code
	s.Post(s.now, p.call.actor(), p.entry)
	if err := p.commit(s, history.Entry{Kind: history.Payment, Actor: p.call.actor()}); err != nil || p.raised == nil {
		return err
	}
	members, err := memberNumbers(s.tx, s.Sale)
	if err != nil {
		return err
	}
	for i := range p.raised {
		p.raised[i] = aboutSale(s.Sale, members, p.raised[i])
	}
	return p.Journal.Record(s.tx, p.raised...)
}

func (p *posting) tell(code incident.Code, cause, format string, args ...any) {
	p.raised = append(p.raised, incident.Report{Code: code, Cause: incident.Key(cause), Message: fmt.Sprintf(format, args...), Context: origin(p.call.Request)})
}

// firstOf finds the entry that a report repeats.
func firstOf(s sales.Sale, report account.Entry) (account.Entry, bool) {
	if at := slices.IndexFunc(s.Ledger, report.Repeats); at >= 0 {
		return s.Ledger[at], true
	}
	return account.Entry{}, false
}

// refuseAgain gives a repeat the refusal that its first report got.
func (e *Engine) refuseAgain(s sales.Sale, first account.Entry) error {
	refusal := errTakesNoPayment
	switch first.Refusal {
	case errEnded.Code:
		refusal = errEnded
	case envelope.ErrWrongPayment.Code:
		refusal = envelope.ErrWrongPayment
	}
	return e.refuse(s, refusal)
}
