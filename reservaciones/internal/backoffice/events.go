package backoffice

import (
	"time"

	"github.com/espejo-replica/espejo/internal/staff"
	"github.com/espejo-replica/espejo/internal/summary"
	"github.com/espejo-replica/espejo/reservaciones/internal/history"
	"github.com/espejo-replica/espejo/reservaciones/internal/outbox"
)

const latestEntries = 60

// event has the words for several, and for one.
type event struct{ many, one string }

var (
	entryEvents = map[history.Kind]event{
		history.Repaired: {"Reparadas", "Reparada"},
		history.Received: {"Recibidas de recepción", "Recibida"}, history.Changed: {"Cambios de recepción", "Cambiada"},
		history.Refused: {"Envíos de recepción sin aplicar", "Envío sin aplicar"}, history.Sold: {"Vendidas en línea", "Vendida"},
		history.Delivered: {"Entregadas a recepción", "Entregada a recepción"}, history.Verdict: {"Respuestas de recepción", "Respuesta de recepción"},
		history.Payment: {"Pagos", "Pago"}, history.Cancelled: {"Canceladas en línea", "Cancelada"}, history.Expired: {"Apartados vencidos", "Vencida"},
		history.Operated: {"Acciones del personal", "Acción del personal"}, history.Requested: {"Solicitudes", "Solicitud"},
	}
	markEvents = map[string]struct{ many, state string }{
		"ofrecida": {"Hechas en el portal", ""}, "confirmada": {"Confirmadas, de las hechas", outbox.Replicated}, "rechazada": {"Rechazadas, de las hechas", outbox.NoRooms},
	}
)

func (s *search) dated(entry history.Sighting) match {
	m := sighted(entry)
	m.Why = entryEvents[entry.Kind].one + ": " + staff.Instant(history.Time(entry.At, s.now.Location()))
	return m
}

func (s *search) latest() error {
	s.Heading = "Últimos movimientos"
	entries, err := history.Latest(s.tx, latestEntries)
	for _, e := range entries {
		s.include(s.dated(e))
	}
	return err
}

// byEvent lists what Traffic counts, newest first. A reservation that changed twice is there twice.
func (s *search) byEvent(query staff.Query) error {
	if query.Event == "abierta" {
		s.Heading = "Esperan la respuesta de recepción"
		marks, err := outbox.Unsettled(s.tx)
		var open []match
		for _, mark := range marks {
			if mark.Mark().Open() {
				open = append(open, match{ID: mark.ReservationID})
			}
		}
		s.include(open...)
		return err
	}
	days, when, valid := s.period(query.From, query.To)
	kind, ofEntries := entryEvents[history.Kind(query.Event)]
	marks, ofMarks := markEvents[query.Event]
	if !valid || !ofEntries && !ofMarks {
		return staff.Refusal("La dirección no indica un suceso y unas fechas que se puedan listar.")
	}
	if s.Heading = kind.many + marks.many + " " + when; ofMarks {
		return s.byMarks(days, marks.state)
	}
	entries, err := history.Between(s.tx, history.Kind(query.Event), days.From, days.To, mostMatches+1)
	for _, e := range entries {
		s.matches = append(s.matches, s.dated(e))
	}
	return err
}

func (s *search) period(from, to string) (days summary.Report, words string, valid bool) {
	if words = staff.Stay(from, to); to == "" || to == from {
		to, words = from, "el "+staff.Day(from)
	}
	firstDay, badFirst := time.Parse(time.DateOnly, from)
	lastDay, badLast := time.Parse(time.DateOnly, to)
	count := 1 + int(lastDay.Sub(firstDay)/(24*time.Hour))
	noon := time.Date(lastDay.Year(), lastDay.Month(), lastDay.Day(), 12, 0, 0, 0, s.now.Location())
	return summary.Ending(noon, count), words, badFirst == nil && badLast == nil && count >= 1 && count <= summary.MostDays
}

func (s *search) byMarks(days summary.Report, state string) error {
	marks, err := outbox.Recent(s.tx, int(s.now.Sub(days.From).Seconds()))
	for _, mark := range marks {
		if at := s.now.Add(-time.Duration(mark.Age) * time.Second); at.Before(days.To) && (state == "" || mark.State == state) {
			s.matches = append(s.matches, match{ID: mark.ReservationID, Why: "Hecha en el portal: " + staff.Instant(at)})
		}
	}
	return err
}
