package backoffice

import (
	"fmt"
	"time"

	"github.com/espejo-replica/espejo/internal/portal"
	"github.com/espejo-replica/espejo/internal/staff"
	"github.com/espejo-replica/espejo/internal/summary"
	"github.com/espejo-replica/espejo/reservaciones/internal/history"
	"github.com/espejo-replica/espejo/reservaciones/internal/outbox"
	"github.com/espejo-replica/espejo/reservaciones/internal/traffic"
)

const latestEntries = 60

// event has the words for several, and for one.
type event struct{ many, one string }

var (
	entryEvents = map[history.Kind]event{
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

// entry is a row of the history, or a mark with its age.
type entry struct {
	Match match `gorm:"embedded"`
	Kind  history.Kind
	At    int64
	Age   int
}

func (s *search) dated(e entry) match {
	e.Match.Why = entryEvents[e.Kind].one + ": " + staff.Instant(history.Time(e.At, s.now.Location()))
	return e.Match
}

const entryColumns = historyMatch + ", tipo AS kind, fecha AS at"

func (s *search) latest() error {
	var entries []entry
	s.Heading = "Últimos movimientos"
	err := s.tx.Table(historyTable).Select(entryColumns).Order(historyTable + ".id DESC").Limit(latestEntries).Scan(&entries).Error
	for _, e := range entries {
		s.include(s.dated(e))
	}
	return err
}

// byEvent lists what package traffic counts, newest first. A reservation that changed twice is there twice.
func (s *search) byEvent(query staff.Query) error {
	if query.Event == "abierta" {
		s.Heading = "Esperan la respuesta de recepción"
		return s.add("", s.tx.Table(portal.Marks).Select("idReservacion AS id").Where("replicacionEstado IN ?", []string{outbox.Pending, outbox.Leased}).Order("idReplicacion"))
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
	recent, err := traffic.Since(s.tx, historyTable, "id", fmt.Sprint("fecha >= ", days.From.UnixMicro()))
	if err != nil {
		return err
	}
	var entries []entry
	err = recent.Select(entryColumns).Where("tipo = ? AND fecha >= ? AND fecha < ?", query.Event, days.From.UnixMicro(), days.To.UnixMicro()).
		Order(historyTable + ".id DESC").Limit(mostMatches + 1).Scan(&entries).Error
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

// byMarks goes by age, because the zone of the database's clock is unknown.
func (s *search) byMarks(days summary.Report, state string) error {
	age, oldest, newest := s.tx.SecondsSince("replicacionFechaAlta"), int(s.now.Sub(days.From).Seconds()), int(s.now.Sub(days.To).Seconds())
	recent, err := traffic.Since(s.tx, portal.Marks, "idReplicacion", fmt.Sprint(age, " <= ", oldest))
	if err != nil {
		return err
	}
	if state != "" {
		recent = recent.Where("replicacionEstado = ?", state)
	}
	var marks []entry
	err = recent.Select("idReservacion AS id, "+age+" AS age").Where(age+" <= ? AND "+age+" > ?", oldest, newest).
		Order("idReplicacion DESC").Limit(mostMatches + 1).Scan(&marks).Error
	for _, mark := range marks {
		mark.Match.Why = "Hecha en el portal: " + staff.Instant(s.now.Add(-time.Duration(mark.Age)*time.Second))
		s.matches = append(s.matches, mark.Match)
	}
	return err
}
