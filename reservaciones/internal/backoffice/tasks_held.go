package backoffice

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/go-json-experiment/json"

	"github.com/espejo-replica/espejo/internal/httpx"
	"github.com/espejo-replica/espejo/internal/incident"
	"github.com/espejo-replica/espejo/internal/staff"
	"github.com/espejo-replica/espejo/reservaciones/internal/held"
	"github.com/espejo-replica/espejo/reservaciones/internal/inbound"
	"github.com/espejo-replica/espejo/reservaciones/internal/payload"
	"github.com/espejo-replica/espejo/reservaciones/internal/store"
)

// snapshotTask begins the task of a snapshot that is held, or is not, for naming another member.
func (v view) snapshotTask(pointer int, ofOtherMember bool) (*task, *held.Snapshot, error) {
	s, err := held.Read(v.tx, store.Pointer(pointer))
	if errors.Is(err, held.ErrGone) || err == nil && (s.Motivo == otherMember) != ofOtherMember {
		return nil, nil, nil
	}
	if err != nil {
		return nil, nil, err
	}
	t := newTask(match{Pointer: pointer, Folio: s.Folio.Int64, Member: s.Member}, time.Unix(s.Since, 0).In(v.now.Location()), capital(causeOf(s.Motivo)), sent(s))
	if s.Expired(v.now) {
		t.Details = append(t.Details, "Es tan antiguo que ya no se aplica por sí solo. Compruebe que siga vigente antes de reintentarlo.")
	}
	if !v.inboundOn {
		t.Details = append(t.Details, "No se puede aplicar mientras el canal de recepción al portal esté apagado.")
	}
	return t, s, nil
}

// sent describes what a snapshot holds.
func sent(s *held.Snapshot) string {
	var body struct {
		Header struct {
			State     string `json:"reservacionEstado"`
			Arrival   string `json:"reservacionFechaLlegada"`
			Departure string `json:"reservacionFechaSalida"`
		} `json:"reservacion"`
	}
	text := fmt.Sprintf("Recepción envió la versión %d, del socio %s", s.Version, s.Member)
	if json.Unmarshal(s.Body, &body) == nil && body.Header.Arrival != "" {
		text += fmt.Sprintf(": %s, %s", labelOf(reservationStates, body.Header.State).Text, staff.Stay(body.Header.Arrival, body.Header.Departure))
	}
	return text + "."
}

func (v view) heldTask(pointer int) (*task, error) {
	t, s, err := v.snapshotTask(pointer, false)
	if t == nil {
		return nil, err
	}
	t.Details = said(append(t.Details, s.Message)...)
	if s.Code == incident.UnknownMember {
		t.Details = append(t.Details, "Dé de alta al socio "+s.Member+" en el portal, o corrija su número en recepción, y se aplicará sola.")
	}
	v.offerRetry(t, s.Pointer)
	offerDiscard(t, s.Pointer)
	return t, nil
}

func (v view) offerRetry(t *task, pointer store.Pointer) {
	if !v.inboundOn {
		return
	}
	t.offer(staff.Action{Name: "reintentar", Label: "Reintentar"}, func(ctx context.Context, by inbound.Operator, _ string) (staff.Label, error) {
		end, err := by.Retry(ctx, pointer)
		if refusal, refused := errors.AsType[httpx.Refusal](err); refused {
			return staff.Label{Text: "Sigue retenida. " + payload.Explain(refusal), Tone: staff.Caution}, nil
		}
		if end == inbound.Obsolete {
			return done("El portal ya tenía una versión posterior, así que el envío se descartó."), err
		}
		return done("El envío se aplicó, y el socio ya lo ve."), err
	})
}

func offerDiscard(t *task, pointer store.Pointer) {
	t.offer(staff.Action{Name: "descartar", Label: "Descartar el envío", Effects: []string{
		"Espejo borra este envío y ya no lo aplicará. No se puede deshacer.",
		"El portal queda como está, y en recepción no cambia nada. El socio no verá estos datos hasta que recepción los envíe de nuevo.",
	}}, func(ctx context.Context, by inbound.Operator, _ string) (staff.Label, error) {
		return done("El envío se descartó."), by.Discard(ctx, pointer)
	})
}

// otherMemberTask offers the two answers to E2.
func (v view) otherMemberTask(pointer int) (*task, error) {
	t, s, err := v.snapshotTask(pointer, true)
	if t == nil {
		return nil, err
	}
	holders, err := store.Headers(v.tx, "idReservacionPrivado = ?", pointer)
	if err != nil {
		return nil, err
	}
	if len(holders) == 0 || store.SameNumber(holders[0].MemberNumber, s.Member) {
		t.Title = "Ya se respondió, y falta aplicar el envío"
		v.offerRetry(t, s.Pointer)
	} else if err := v.offerAnswers(t, s, holders[0]); err != nil {
		return nil, err
	}
	offerDiscard(t, s.Pointer)
	return t, nil
}

func (v view) offerAnswers(t *task, s *held.Snapshot, stored store.Reservation) error {
	t.Title = fmt.Sprintf("Recepción dice que es del socio %s, y en el portal es del %s", s.Member, stored.MemberNumber)
	t.Details = append(t.Details, fmt.Sprintf("El portal tiene: %s, %s.", labelOf(reservationStates, stored.State).Text, staff.Stay(stored.Arrival, stored.Departure)))
	if s.Folio.Valid && s.Folio != stored.Number {
		t.Details = append(t.Details, fmt.Sprintf("El envío trae otro folio, el %d.", s.Folio.Int64))
	}
	next := "El envío retenido se aplica por sí solo en unos segundos."
	if s.Expired(v.now) || !v.inboundOn {
		next = "Después falta reintentar el envío retenido."
	}
	member, err := store.FindMember(v.tx, s.Member)
	switch {
	case errors.Is(err, store.ErrNotFound):
		t.Details = append(t.Details, "Para pasarla a ese socio, primero hay que darlo de alta en el portal.")
	case err != nil:
		return err
	default:
		t.offer(staff.Action{Name: "mover", Label: "Pasarla al socio " + member.Number, Effects: []string{
			"Elija esto si es la misma reservación, y recepción le cambió el socio.",
			fmt.Sprintf("El socio %s deja de verla, y pasa a ser de %s.", stored.MemberNumber, staff.Identity{Member: member.Number, Name: member.Name.String}.Owner()), next,
		}}, func(ctx context.Context, by inbound.Operator, _ string) (staff.Label, error) {
			_, err := by.Move(ctx, int(s.Pointer), member.Number)
			return done("La reservación ya es del socio " + member.Number + ". " + next), err
		})
	}
	t.offer(staff.Action{Name: "desvincular", Label: "Desvincularla", Effects: []string{
		"Elija esto si son dos reservaciones, porque recepción restauró su base de datos y repitió el id.",
		fmt.Sprintf("El socio %s conserva la suya, pero solo el portal la tendrá: avise a recepción para que la registre.", stored.MemberNumber),
		fmt.Sprintf("La del socio %s entra como una reservación nueva. %s", s.Member, next),
	}}, func(ctx context.Context, by inbound.Operator, _ string) (staff.Label, error) {
		_, err := by.Unlink(ctx, int(s.Pointer))
		return done(fmt.Sprintf("Quedó desvinculada. Avise a recepción de la reservación del socio %s (id del portal %d). %s", stored.MemberNumber, stored.ID, next)), err
	})
	return nil
}
