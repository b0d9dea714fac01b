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
	"github.com/espejo-replica/espejo/reservaciones/internal/drift"
	"github.com/espejo-replica/espejo/reservaciones/internal/history"
	"github.com/espejo-replica/espejo/reservaciones/internal/payload"
	"github.com/espejo-replica/espejo/reservaciones/internal/sales"
	"github.com/espejo-replica/espejo/reservaciones/internal/standing"
	"github.com/espejo-replica/espejo/reservaciones/internal/store"
)

// verdictCause tells this route's E1 from entrante's, whose subjects are numbers too.
const verdictCause = "veredicto"

var (
	errUnknownMark = httpx.Refusal{
		Status: http.StatusUnprocessableEntity, Motivo: "replicacion_desconocida", Message: "La marca no existe, o es de otra reservación.",
	}
	errRule          = httpx.Refusal{Status: http.StatusUnprocessableEntity, Motivo: "rechazo_base", Incident: incident.DatabaseRefused}
	errContradiction = httpx.Refusal{Status: http.StatusConflict, Motivo: "veredicto_contradictorio"}
)

// settled is the reply to a verdict, and the contexto of a refusal.
type settled struct {
	MarkID        int    `json:"idReplicacion"`
	ReservationID int    `json:"idReservacion"`
	MarkState     string `json:"replicacionEstado,omitempty"`
}

// outcome is how a verdict's transaction ended, if it was stored. The zero value is a verdict applied.
type outcome struct {
	repeated bool
	refusal  error // one that still commits
}

// settlement is a verdict with its mark and its reservation, both locked in tx.
type settlement struct {
	*Outbox
	verdict
	tx     *database.Tx
	mark   Mark
	header store.Header
	raised []incident.Report
}

// receive answers veredicto.
func (o *Outbox) receive(ctx context.Context, body []byte) (httpx.Reply[settled], error) {
	var ended outcome
	sent := verdict{mapped: o.Reverse}
	err := payload.Read(body, &verdictShape, &sent, o.Limits(), o.Clock.Now().Location())
	if err == nil {
		err = o.write(ctx, func(tx *database.Tx, known highest) error {
			mark, header, err := lockAnswered(tx, known, sent)
			if errors.Is(err, ErrNoMark) {
				return errUnknownMark.With(settled{MarkID: sent.markID, ReservationID: sent.reservationID})
			}
			if err == nil {
				ended, err = (&settlement{Outbox: o, verdict: sent, tx: tx, mark: mark, header: header}).conclude()
			}
			return err
		})
	}
	if err != nil {
		o.reportUnusable(ctx, sent, err)
		return httpx.Reply[settled]{}, err
	}
	if ended.refusal != nil {
		return httpx.Reply[settled]{}, ended.refusal
	}
	o.Incidents.Clear(incident.Clearance{Codes: []incident.Code{incident.Malformed, incident.DatabaseRefused}, Subject: strconv.Itoa(sent.markID), Cause: verdictCause})
	result := settled{sent.markID, sent.reservationID, closesAs[sent.word]}
	if ended.repeated {
		return httpx.OK("sin_cambios", "El veredicto ya estaba registrado.", result), nil
	}
	return httpx.OK("", "Veredicto registrado.", result), nil
}

// lockAnswered is lockMark for a verdict. It gives ErrNoMark too if the booking that the front desk means is gone,
// as it is when another took its ids after a restore.
func lockAnswered(tx *database.Tx, known highest, sent verdict) (Mark, store.Header, error) {
	mark, header, err := lockMark(tx, sent.markID, sent.reservationID)
	if err == nil && header.ID == 0 {
		err = ErrNoMark
	}
	if err != nil || mark.State == Leased { // the poll has checked it
		return mark, header, err
	}
	stored, err := requireSeen(tx, known)
	if err != nil {
		return mark, header, err
	}
	reused, err := stored.reused(tx, mark)
	if len(reused) > 0 {
		err = ErrNoMark
	}
	return mark, header, err
}

// conclude settles the verdict, and stores the incidents that it raises and ends.
func (s *settlement) conclude() (outcome, error) {
	ended, err := s.settle()
	if err == nil && ended.refusal == nil && !ended.repeated && closesAs[s.word] != Failed {
		err = s.mark.resolveError(s.tx, s.Journal)
	}
	if err != nil {
		return outcome{}, err
	}
	return ended, s.Journal.Record(s.tx, s.raised...)
}

func (s *settlement) settle() (outcome, error) {
	state := closesAs[s.word]
	otherPointer := state == Replicated && s.pointer != 0 && s.pointer != s.header.Pointer
	switch {
	case s.mark.State == state && otherPointer:
		return s.contradict("otro_id_remoto", "La marca ya se cerró con OK, sin el id remoto %d.", s.pointer), nil
	case s.mark.State == state:
		return outcome{repeated: true}, nil
	case !s.mark.Open() && state != Replicated:
		return s.contradict("marca_cerrada", "Llegó el veredicto %s, pero la marca ya se cerró como %s.", s.word, s.mark.State), nil
	case state == Failed:
		s.raise(incident.ErrorVerdict, verdictCause, "el sistema privado respondió ERROR.%s", s.quote())
		return outcome{}, s.close(s.header, history.Changes{})
	case s.header.Master == store.Private:
		if otherPointer || state == NoRooms {
			s.raise(incident.Contradiction, "maestria_privado", "llegó el veredicto %s cuando ya era la reservación %d del sistema privado, y no se cambió.%s",
				s.word, s.header.Pointer, s.quote())
		}
		return outcome{}, s.close(s.header, history.Changes{})
	case state == NoRooms:
		return outcome{}, s.reject()
	}
	var holders []int
	err := s.tx.Model(&store.Header{}).Where("idReservacionPrivado = ? AND idReservacion <> ?", s.pointer, s.header.ID).Pluck("idReservacion", &holders).Error
	if err != nil {
		return outcome{}, fmt.Errorf("look for the remote id: %w", err)
	}
	if len(holders) == 0 {
		return outcome{}, s.accept()
	}
	words := fmt.Sprintf("El id remoto %d ya es de la reservación %d del portal.", s.pointer, holders[0])
	if err := s.record(s.header, s.mark.becomes(history.Changes{}, Failed), words); err != nil {
		return outcome{}, err
	}
	s.mark.State = Failed
	return s.contradict("id_remoto_ocupado", "%s", words), closeMark(s.tx, s.mark.ID, Failed, text(words), sql.NullString{})
}

func (s *settlement) reject() error {
	report, err := s.namingMember(about(s.mark, incident.NoRooms, "sin_cupo",
		"el sistema privado no tiene cupo del %s al %s, y quedó rechazada.", s.header.Arrival, s.header.Departure))
	if err != nil {
		return err
	}
	report.Message += s.quote() // last, since a long message is cut
	s.raised = append(s.raised, report)
	rejected, err := End(s.tx, s.header, s.mark.Stage(s.header), standing.Reject)
	if err != nil {
		return err
	}
	return s.close(rejected, history.DiffHeader(s.header, rejected))
}

// accepted gives a header as an OK leaves it.
func (v verdict) accepted(header store.Header) store.Header {
	header.State, header.Pointer, header.Number = store.Reserved, cmp.Or(v.pointer, header.Pointer), cmp.Or(v.number, header.Number)
	if v.mapped && v.pointer != 0 { // the reverse channel is on
		header.Master = store.Private
	}
	return header
}

// accept stands whatever became of the mark, because the front desk holds the booking.
func (s *settlement) accept() error {
	accepted := s.accepted(s.header)
	if s.header.Stage().Ended() {
		report, err := s.namingMember(about(s.mark, incident.NeedsPerson, "reservacion_revivida",
			"estaba en %s, pero el sistema privado la aceptó y vuelve a estar reservada, del %s al %s.", s.header.State, s.header.Arrival, s.header.Departure))
		if err != nil {
			return err
		}
		s.raised = append(s.raised, report)
		if err := sales.Revisit(s.tx, s.header.ID); err != nil {
			return err
		}
	}
	if err := store.UpdateHeader(s.tx, s.header, accepted); err != nil {
		return err
	}
	stored, mapped, err := s.mapDetail()
	if err != nil {
		return err
	}
	left := &store.Reservation{Header: accepted, Rooms: mapped}
	if left.Master == store.Private {
		drift.Keep(s.tx, drift.Of(left))
	}
	return s.close(accepted, history.Diff(&store.Reservation{Header: s.header, Rooms: stored}, left))
}

// mapDetail stores the mapping's pointers, and returns the detail before and after.
func (s *settlement) mapDetail() (before, after []store.Room, err error) {
	stored, err := store.LockWhole(s.tx, s.header.ID)
	if err != nil {
		return nil, nil, err
	}
	wanted, skipped := mapRooms(stored.Rooms, s.mapping)
	if count := len(skipped); count > 0 {
		const shown = 10
		s.raise(incident.Contradiction, "mapeo", "el veredicto se aplicó, salvo las entradas del mapeo que no se pueden leer, son de otra reservación o repiten un id (%d): %s.",
			count, strings.Join(skipped[:min(count, shown)], ", "))
	}
	return stored.Rooms, wanted, store.SaveDetail(s.tx, stored.ID, stored.Rooms, wanted)
}

// close ends the mark as the verdict says, and records that with the reservation's own changes.
func (s *settlement) close(left store.Header, changes history.Changes) error {
	state := closesAs[s.word]
	var fullTypes sql.NullString
	if state == NoRooms && s.fullTypes != nil {
		fullTypes = text(strings.ReplaceAll(fmt.Sprint(s.fullTypes), " ", ","))
	}
	if err := s.record(left, s.mark.becomes(changes, state).With("marca.tiposSinCupo", "", fullTypes.String), s.message.String); err != nil {
		return err
	}
	return closeMark(s.tx, s.mark.ID, state, s.message, fullTypes)
}

func (s *settlement) record(left store.Header, changes history.Changes, words string) error {
	if changes.Empty() {
		return nil
	}
	reason := history.Answer{Word: s.word, Message: words}.Reason()
	return s.History.Record(s.tx, history.Entry{Kind: history.Verdict, Actor: history.FrontDesk, Numbers: history.Of(left, ""), Reason: reason, Changes: changes})
}

func (s *settlement) raise(code incident.Code, cause, format string, args ...any) {
	s.raised = append(s.raised, about(s.mark, code, cause, format, args...))
}

// namingMember adds to a report whom the front desk has to call.
func (s *settlement) namingMember(report incident.Report) (incident.Report, error) {
	var numbers []string
	err := s.tx.Model(&store.Member{}).Where("idMembresia = ?", s.header.MemberID).Pluck("COALESCE(membresiaNo, '')", &numbers).Error
	for _, number := range numbers {
		report.Message += " Es de la membresía " + number + "."
		report.Context["membresiaNo"] = number
	}
	return report, err
}

func (s *settlement) contradict(cause, format string, args ...any) outcome {
	refusal := errContradiction.Sayf(format, args...).With(settled{s.mark.ID, s.mark.ReservationID, s.mark.State})
	s.raise(incident.Contradiction, cause, "no se aplicó un veredicto. %s", refusal.Message)
	return outcome{refusal: refusal}
}

// quote is the front desk's own explanation, to end a message with.
func (s *settlement) quote() string {
	if s.message.String == "" {
		return ""
	}
	return " Su mensaje: «" + s.message.String + "»."
}

// reportUnusable tells of a verdict that is malformed, names no mark or breaks a rule, since its sender drops it.
func (o *Outbox) reportUnusable(ctx context.Context, sent verdict, err error) {
	refusal, refused := errors.AsType[httpx.Refusal](err)
	if !refused {
		return
	}
	report := incident.Report{
		Code: cmp.Or(refusal.Incident, incident.Malformed), Subject: peer.Reservaciones, Cause: verdictCause,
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
	o.Incidents.Tell(ctx, report)
}
