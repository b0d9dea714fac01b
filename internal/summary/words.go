package summary

import (
	"fmt"
	"strings"
	"time"

	"github.com/espejo-replica/espejo/internal/cli"
	"github.com/espejo-replica/espejo/internal/peer"
	"github.com/espejo-replica/espejo/internal/staff"
)

// Section is one part of a report, in Spanish.
type Section struct {
	Title string
	Lines []string
}

// Title names the period.
func (r Report) Title() string {
	const date = "02/01/2006"
	return "Resumen del " + r.From.Format(date) + " al " + r.To.Add(-time.Second).Format(date)
}

// Sections puts the report into words. It says which parts are missing, and never shows them as zero.
func (r Report) Sections() []Section {
	unknown := func(service string) []string { return []string{"Sin datos del servicio " + service + "."} }
	traffic, waiting, rates, incidents := unknown(peer.Reservaciones), unknown(peer.Reservaciones), unknown(peer.Catalogos), unknown(peer.Monitor)
	if r.Reservations != nil {
		traffic, waiting = append(r.Reservations.lines(), r.Reservations.Caveats()...), r.Reservations.Waiting.lines()
	}
	if r.Rates != nil {
		rates = append([]string{fmt.Sprintf("Precios nuevos, cambiados o retirados: %d", r.Rates.Changes)}, r.Rates.Caveats()...)
	}
	if r.Incidents != nil {
		incidents = r.Incidents.lines()
	}
	return []Section{{"Reservaciones", traffic}, {"Tarifas", rates}, {"Incidencias", incidents}, {"Sigue en espera", waiting}}
}

// Text is the whole report as plain text.
func (r Report) Text() string {
	parts := []string{r.Title()}
	for _, section := range r.Sections() {
		parts = append(parts, section.Title+"\n* "+strings.Join(section.Lines, "\n* "))
	}
	return strings.Join(parts, "\n\n") + "\n"
}

// Caveats keep the days before an upgrade from passing for days on which nothing arrived.
func (m Memory) Caveats() []string {
	if m.Began.IsZero() {
		return nil
	}
	return []string{"El historial empieza el " + m.Began.Format("02/01/2006") + ": no se cuenta lo que recepción envió antes."}
}

func (r Reservations) lines() []string {
	var total Day
	for _, day := range r.Days {
		total.Received, total.Changed, total.Offered = total.Received+day.Received, total.Changed+day.Changed, total.Offered+day.Offered
	}
	lines := []string{
		fmt.Sprintf("Llegaron de recepción: %d (y cambios: %d)", total.Received, total.Changed),
		fmt.Sprintf("Hechas en el portal: %d (confirmadas: %d; rechazadas por falta de cupo: %d)", total.Offered, r.Confirmed, r.Rejected),
	}
	if r.Confirmed > 0 {
		lines = append(lines, fmt.Sprintf("Tiempo en confirmar: la mitad en %s o menos; la más lenta, %s",
			Span(time.Duration(r.MedianSeconds)*time.Second), Span(time.Duration(r.LongestSeconds)*time.Second)))
	}
	return append(lines, fmt.Sprintf("Pagos en línea confirmados: %d, por %s", r.Payments, staff.Money(r.Paid)))
}

func (w Waiting) lines() (lines []string) {
	add := func(what string, count int) {
		if count > 0 {
			lines = append(lines, fmt.Sprintf("%s: %d", what, count))
		}
	}
	add("Reservaciones del portal que recepción aún no contesta", w.OpenMarks)
	add("Reservaciones del portal en error", w.StuckMarks)
	add("Reservaciones de recepción retenidas", w.Held)
	add("Reservaciones de recepción que llegaron con otro socio", w.OtherMember)
	add("Solicitudes de socios", w.Requests)
	add("Pagos en revisión", w.Payments)
	if lines == nil {
		return []string{"Nada."}
	}
	return lines
}

func (i Incidents) lines() (lines []string) {
	for _, tally := range i.Opened {
		lines = append(lines, fmt.Sprintf("%s · %s: %d", cli.Printable(tally.Code), tally.Title, tally.Count))
	}
	if lines == nil {
		lines = []string{"No se abrió ninguna."}
	}
	return append(lines, fmt.Sprintf("Siguen sin resolver: %d", i.Unresolved))
}

// Span gives a length of time in its largest unit that still says enough.
func Span(d time.Duration) string {
	switch {
	case d < time.Minute:
		return fmt.Sprintf("%d s", max(0, int(d.Seconds())))
	case d < 2*time.Hour:
		return fmt.Sprintf("%d min", int(d.Minutes()))
	case d < 48*time.Hour:
		return fmt.Sprintf("%d h", int(d.Hours()))
	}
	return fmt.Sprintf("%d días", int(d.Hours())/24)
}
