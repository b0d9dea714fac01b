package outbox

import (
	"cmp"
	"context"
	"database/sql"
	"errors"
	"fmt"
	"net/http"
	"strconv"
	"strings"

	"github.com/espejo-replica/espejo/internal/database"
	"github.com/espejo-replica/espejo/internal/httpx"
	"github.com/espejo-replica/espejo/internal/incident"
	"github.com/espejo-replica/espejo/internal/peer"
	"github.com/espejo-replica/espejo/reservaciones/internal/payload"
	"github.com/espejo-replica/espejo/reservaciones/internal/store"
)

// verdictCause tells this route's E1 from entrante's, whose subjects are numbers too.
const verdictCause = "veredicto"

var (
	errUnknownMark = httpx.Refusal{
		Status: http.StatusUnprocessableEntity, Motivo: "replicacion_desconocida", Message: "La marca no existe, o es de otra reservación.",
	}
	errContradiction = httpx.Refusal{Status: http.StatusConflict, Motivo: "veredicto_contradictorio"}
)

// settled is the reply to a verdict, and the contexto of a refusal.
type settled struct {
	MarkID        int    `json:"idReplicacion"`
	ReservationID int    `json:"idReservacion"`
	MarkState     string `json:"replicacionEstado,omitempty"`
}

// settlement is one attempt to apply a verdict. What it has to tell waits for the commit.
type settlement struct {
	*Outbox
	verdict
	mark   Mark
	header store.Header

	repeated bool
	refusal  error // a refusal that still commits
	reports  []incident.Report
}

// receive answers veredicto.
func (o *Outbox) receive(ctx context.Context, body []byte) (httpx.Reply[settled], error) {
	var s settlement
	sent := verdict{mapped: o.Reverse}
	err := payload.Read(body, &verdictShape, &sent, o.Limits(), o.Clock.Now().Location())
	if err == nil {
		err = o.DB.Write(ctx, func(tx *database.Tx) error {
			s = settlement{Outbox: o, verdict: sent}
			return s.settle(tx)
		})
	}
	o.reportIfStored(s.reports, err)
	if err != nil {
		o.reportUnusable(sent, err)
		return httpx.Reply[settled]{}, err
	}
	if s.refusal != nil {
		return httpx.Reply[settled]{}, s.refusal
	}
	o.Incidents.Clear(incident.Clearance{Codes: []incident.Code{incident.Malformed}, Subject: strconv.Itoa(s.mark.ID), Cause: verdictCause})
	if closesAs[sent.word] != Failed {
		o.Incidents.Clear(over(s.mark.ID, incident.ErrorVerdict))
	}
	result := settled{sent.markID, sent.reservationID, closesAs[sent.word]}
	if s.repeated {
		return httpx.OK("sin_cambios", "El veredicto ya estaba registrado.", result), nil
	}
	return httpx.OK("", "Veredicto registrado.", result), nil
}

func (s *settlement) settle(tx *database.Tx) (err error) {
	s.mark, s.header, err = lockMark(tx, s.markID, s.reservationID)
	if errors.Is(err, ErrNoMark) || err == nil && s.header.ID == 0 {
		return errUnknownMark.With(settled{MarkID: s.markID, ReservationID: s.reservationID})
	}
	if err != nil {
		return err
	}
	state := closesAs[s.word]
	otherPointer := state == Replicated && s.pointer != 0 && s.pointer != s.header.Pointer
	switch {
	case s.mark.State == state && otherPointer:
		s.contradict("otro_id_remoto", "La marca ya se cerró con OK, sin el id remoto %d.", s.pointer)
	case s.mark.State == state:
		s.repeated = true
	case !s.mark.Open() && state != Replicated:
		s.contradict("marca_cerrada", "Llegó el veredicto %s, pero la marca ya se cerró como %s.", s.word, s.mark.State)
	case state == Failed:
		s.raise(incident.ErrorVerdict, verdictCause, "el sistema privado respondió ERROR.%s", s.quote())
		return s.close(tx)
	case s.header.Master == store.Private:
		if otherPointer || state == NoRooms {
			s.raise(incident.Contradiction, "maestria_privado", "llegó el veredicto %s cuando ya era la reservación %d del sistema privado, y no se cambió.%s",
				s.word, s.header.Pointer, s.quote())
		}
		return s.close(tx)
	case state == NoRooms:
		return s.reject(tx)
	default:
		return s.accept(tx)
	}
	return nil
}

func (s *settlement) reject(tx *database.Tx) error {
	s.raise(incident.NoRooms, "sin_cupo", "el sistema privado no tiene cupo del %s al %s, y quedó rechazada.", s.header.Arrival, s.header.Departure)
	if err := s.nameMember(tx); err != nil {
		return err
	}
	s.reports[len(s.reports)-1].Message += s.quote() // last, since a long message is cut
	if err := store.SetState(tx, s.header, store.Rejected); err != nil {
		return err
	}
	return s.close(tx)
}

// accept stands whatever became of the mark, because the private system holds the booking.
func (s *settlement) accept(tx *database.Tx) error {
	holders, err := database.Ints(tx, "SELECT idReservacion FROM rsv_reservacion WHERE idReservacionPrivado = ? AND idReservacion <> ?", s.pointer, s.header.ID)
	if err != nil {
		return fmt.Errorf("look for the remote id: %w", err)
	}
	if len(holders) > 0 {
		words := fmt.Sprintf("El id remoto %d ya es de la reservación %d del portal.", s.pointer, holders[0])
		s.mark.State = Failed
		s.contradict("id_remoto_ocupado", "%s", words)
		return closeMark(tx, s.mark.ID, Failed, s.fitted(words), sql.NullString{})
	}

	accepted := s.header
	accepted.State, accepted.Pointer, accepted.Number = store.Reserved, cmp.Or(s.pointer, s.header.Pointer), cmp.Or(s.number, s.header.Number)
	if s.Reverse && s.pointer != 0 {
		accepted.Master = store.Private
	}
	if store.Ended(s.header.State) {
		s.raise(incident.NeedsPerson, "reservacion_revivida", "estaba en %s, pero el sistema privado la aceptó y vuelve a estar reservada, del %s al %s.",
			s.header.State, s.header.Arrival, s.header.Departure)
		if err := s.nameMember(tx); err != nil {
			return err
		}
	}
	if err := store.UpdateHeader(tx, s.header, accepted); err != nil {
		return err
	}
	if err := s.mapDetail(tx); err != nil {
		return err
	}
	return s.close(tx)
}

func (s *settlement) mapDetail(tx *database.Tx) error {
	if len(s.mapping) == 0 {
		return nil
	}
	stored, err := store.LockWhole(tx, s.header.ID)
	if err != nil {
		return err
	}
	var m mapper
	wanted := m.rooms(stored.Rooms, s.mapping)
	if count := len(m.skipped); count > 0 {
		const shown = 10
		s.raise(incident.Contradiction, "mapeo", "el veredicto se aplicó, salvo las entradas del mapeo que son de otra reservación o repiten un id (%d): %s.",
			count, strings.Join(m.skipped[:min(count, shown)], ", "))
	}
	return store.SaveDetail(tx, stored.ID, stored.Rooms, wanted)
}

func (s *settlement) close(tx *database.Tx) error {
	var fullTypes sql.NullString
	if closesAs[s.word] == NoRooms && s.fullTypes != nil {
		fullTypes = text(strings.ReplaceAll(fmt.Sprint(s.fullTypes), " ", ","))
	}
	return closeMark(tx, s.mark.ID, closesAs[s.word], s.message, fullTypes)
}

func (s *settlement) raise(code incident.Code, cause, format string, args ...any) {
	s.reports = append(s.reports, about(s.mark, code, cause, format, args...))
}

// nameMember adds to the last report whom the front desk has to call.
func (s *settlement) nameMember(tx *database.Tx) error {
	var number string
	report := &s.reports[len(s.reports)-1]
	return database.Each(tx, "SELECT membresiaNo FROM wd_membresia WHERE idMembresia = ?", []any{s.header.MemberID}, []any{&number}, func() {
		report.Message += " Es de la membresía " + number + "."
		report.Context["membresiaNo"] = number
	})
}

func (s *settlement) contradict(cause, format string, args ...any) {
	refusal := errContradiction.Sayf(format, args...).With(settled{s.mark.ID, s.mark.ReservationID, s.mark.State})
	s.refusal = refusal
	s.raise(incident.Contradiction, cause, "no se aplicó un veredicto. %s", refusal.Message)
}

// quote is the private system's own explanation, to end a message with.
func (s *settlement) quote() string {
	if s.message.String == "" {
		return ""
	}
	return " Su mensaje: «" + s.message.String + "»."
}

// reportUnusable tells of a verdict that is malformed or names no mark, since its sender drops it.
func (o *Outbox) reportUnusable(sent verdict, err error) {
	refusal, refused := errors.AsType[httpx.Refusal](err)
	if !refused {
		return
	}
	report := incident.Report{
		Code: incident.Malformed, Subject: peer.Reservaciones, Cause: verdictCause,
		Message: "No se aplicó un veredicto del sistema privado", Context: map[string]string{"motivo": refusal.Motivo},
	}
	if sent.markID != 0 {
		report.Subject = strconv.Itoa(sent.markID)
		report.Message += " para la marca " + report.Subject
	}
	if sent.reservationID != 0 {
		report.Message += fmt.Sprintf(" (reservación %d del portal)", sent.reservationID)
	}
	report.Message += ". " + payload.Explain(refusal)
	o.Incidents.Report(report)
}
