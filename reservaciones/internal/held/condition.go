package held

import (
	"context"
	"fmt"
	"strconv"
	"time"

	"github.com/espejo-replica/espejo/internal/clock"
	"github.com/espejo-replica/espejo/internal/database"
	"github.com/espejo-replica/espejo/internal/incident"
	"github.com/espejo-replica/espejo/internal/peer"
	"github.com/espejo-replica/espejo/reservaciones/internal/store"
)

// IncidentCause tells the incidents of snapshots from the outbox's, whose subjects are numbers too.
const IncidentCause = "entrante"

// Codes are the incidents of the refusals whose snapshot is held.
var Codes = []incident.Code{incident.UnknownMember, incident.UnknownCatalogue, incident.OtherMember, incident.DatabaseRefused}

// Condition is an incident for each held snapshot.
func Condition(reads *database.DB, now clock.Clock) incident.Condition {
	return incident.Condition{
		Name: "retenidas", Codes: Codes, Causes: []string{IncidentCause}, Every: time.Second,
		Holds: func(ctx context.Context, found func(incident.Report)) error { return report(reads.Read(ctx), found) },
		Dismissed: func(ctx context.Context) (subjects []string, err error) {
			err = reads.Read(ctx).Table(discards).Where("fecha > ?", now.Now().Add(-discardMemory).Unix()).Pluck("idReservacionPrivado", &subjects).Error
			return subjects, err
		},
	}
}

const (
	discards      = "espejo_retenidas_descartes"
	discardMemory = 10 * time.Minute
)

// NoteDiscard keeps the end of a snapshot's incident from being mailed as good news.
func NoteDiscard(tx *database.Tx, pointer store.Pointer, now time.Time) error {
	if err := tx.Exec("DELETE FROM "+discards+" WHERE idReservacionPrivado = ? OR fecha < ?", pointer, now.Add(-discardMemory).Unix()).Error; err != nil {
		return err
	}
	return tx.Exec("INSERT INTO "+discards+" VALUES (?, ?)", pointer, now.Unix()).Error
}

func report(q *database.Tx, found func(incident.Report)) error {
	var (
		s        Snapshot
		portalID int
	)
	err := database.Each(q, `SELECT h.idReservacionPrivado, replicaVersion, reservacionNo, membresiaNo, codigo, motivo, mensaje, veces, r.idReservacion
		FROM espejo_retenidas h LEFT JOIN rsv_reservacion r ON r.idReservacionPrivado = h.idReservacionPrivado`, nil,
		[]any{&s.Pointer, &s.Version, &s.Folio, &s.Member, &s.Code, &s.Motivo, &s.Message, &s.Refusals, &portalID},
		func() { found(s.Report(portalID)) })
	if err != nil {
		return fmt.Errorf("read held snapshots: %w", err)
	}
	return nil
}

// Report tells of a refused snapshot, held or not. portalID is 0 if the portal lacks its reservation.
func (s *Snapshot) Report(portalID int) incident.Report {
	subject, name := peer.Reservaciones, "una reservación sin idReservacionPrivado legible"
	details := map[string]string{"motivo": s.Motivo}
	if s.Pointer != 0 {
		subject = strconv.Itoa(int(s.Pointer))
		name, details["idReservacionPrivado"] = "la reservación "+subject, subject
	}
	if s.Folio.Int64 != 0 {
		name += fmt.Sprintf(" (folio %d)", s.Folio.Int64)
		details["reservacionNo"] = strconv.FormatInt(s.Folio.Int64, 10)
	}
	if portalID != 0 {
		details["idReservacion"] = strconv.Itoa(portalID)
	}
	if s.Version != 0 {
		details["replicaVersion"] = strconv.Itoa(s.Version)
	}
	if s.Member != "" {
		details["membresiaNo"] = s.Member
	}
	return incident.Report{
		Code: s.Code, Subject: subject, Cause: IncidentCause, Context: details, Occurrences: s.Refusals,
		Message: "No se aplicó " + name + " del sistema privado. " + s.Message,
	}
}
