package commands

import (
	"cmp"
	"fmt"
	"io"
	"strings"
	"time"

	"github.com/espejo-replica/espejo/internal/cli"
	"github.com/espejo-replica/espejo/reservaciones/internal/account"
	"github.com/espejo-replica/espejo/reservaciones/internal/backoffice"
	"github.com/espejo-replica/espejo/reservaciones/internal/history"
	"github.com/espejo-replica/espejo/reservaciones/internal/outbox"
)

// page is text for a terminal.
type page struct{ strings.Builder }

// linef adds a line, and quotes any text in it that could drive a terminal.
func (p *page) linef(format string, args ...any) {
	for i, arg := range args {
		if text, is := arg.(string); is {
			args[i] = cli.Printable(text)
		}
	}
	fmt.Fprintf(p, format+"\n", args...)
}

func (p *page) section(title string, items int) {
	if items > 0 {
		p.linef("\n%s", title)
	}
}

// optional adds a labelled line if there is a value.
func (p *page) optional(label string, value *string) {
	if value != nil {
		p.linef("%s%s", label, *value)
	}
}

func printDossier(w io.Writer, d backoffice.Dossier) error {
	var p page
	p.header(d)
	p.rooms(d.Rooms)
	p.section("Payments", len(d.Payments))
	for _, payment := range d.Payments {
		p.linef("  %s  %s  %s  %s", payment.At.Format(time.DateTime), payment.Amount, *cmp.Or(payment.State, new(account.State(payment.Kind))), orDash(cmp.Or(payment.Reference, payment.Reason)))
	}
	if d.Mark != nil {
		p.marks(append(d.OlderMarks, *d.Mark))
	}
	if d.Held != nil {
		p.section("Held snapshot", 1)
		p.linef("  Version %d waits because of %s. `espejo held show %d` prints it.", d.Held.Version, d.Held.Motivo, d.Held.Pointer)
	}
	p.section("Requests", len(d.Requests))
	for _, r := range d.Requests {
		p.linef("  %d  %s  %s  %s", r.ID, r.At.Format(time.DateTime), wishOf(r), r.State)
		p.optional("      Notes: ", r.Notes)
		p.optional("      Reason: ", r.Reason)
	}
	p.history(d.History)
	_, err := io.WriteString(w, p.String())
	return err
}

func (p *page) header(d backoffice.Dossier) {
	p.linef("Folio %s, private id %s, portal id %s", orDash(d.Folio), orDash(d.Pointer), orDash(d.ID))
	p.linef("Member  %s", orDash(d.Member))
	switch {
	case d.State != nil:
		p.linef("State   %s; master %s, version %s", *d.State, orDash(d.Master), orDash(d.Version))
		p.linef("Stay    %s to %s, as %s", orDash(d.Arrival), orDash(d.Departure), orDash(d.Rate))
		p.linef("Total   %s", orDash(d.Amount))
	case d.ID != nil:
		p.linef("State   no longer in the portal")
	default:
		p.linef("State   not in the portal")
	}
	p.optional("Guest   ", d.Beneficiary)
	p.optional("Notes   ", d.Notes)
	if sale := d.Sale; sale != nil && sale.Payment != nil {
		p.linef("Online  %s, %s paid, %s due, %s to give back", *sale.Payment, sale.Paid, sale.Due, sale.ToReturn)
		if sale.HeldUntil != nil {
			p.linef("Hold    until %s", sale.HeldUntil.Format(time.DateTime))
		} else if sale.Expired {
			p.linef("Hold    expired")
		}
	}
}

func (p *page) rooms(rooms []backoffice.Room) {
	p.section("Rooms", len(rooms))
	for i, r := range rooms {
		p.linef("  %d. %d of type %d, %s to %s, adults %d, children %d, %s, %s",
			i+1, r.Quantity, r.TypeID, r.Arrival, r.Departure, r.Adults, r.Children, r.Amount, r.State)
		p.optional("     Notes: ", r.Notes)
		for _, pack := range r.Packages {
			p.linef("     Package %d, %s to %s, %s, %s", pack.PackageID, pack.Arrival, pack.Departure, pack.Amount, pack.State)
		}
		for _, e := range r.Extras {
			p.linef("     Extra %d, %d for %s, %s to %s, %s", e.ExtraID, e.Quantity, e.Person, e.Start, e.End, e.Amount)
		}
	}
}

func (p *page) marks(marks []outbox.Entry) {
	p.section("Mark", len(marks))
	for _, mark := range marks {
		p.linef("  %d  %s, attempts %d", mark.ID, mark.State, mark.Attempts)
		if mark.Message != "" {
			p.linef("      %s", mark.Message)
		}
	}
}

func (p *page) history(records []history.Record) {
	p.section("History", 1)
	if len(records) == 0 {
		p.linef("  None is kept: Espejo has not changed this reservation lately.")
	}
	for _, r := range records {
		if r.Reason == nil {
			p.linef("  %s  %s by %s", r.At.Format(time.DateTime), r.Kind, string(r.Actor))
		} else {
			p.linef("  %s  %s by %s: %s", r.At.Format(time.DateTime), r.Kind, string(r.Actor), *r.Reason)
		}
		for _, change := range r.Changes {
			if change.Before == nil {
				p.linef("      %s: %s", change.Field, orDash(change.After))
			} else {
				p.linef("      %s: %s -> %s", change.Field, *change.Before, orDash(change.After))
			}
		}
	}
}
