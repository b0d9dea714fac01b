package outbox

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/espejo-replica/espejo/internal/incident"
	"github.com/espejo-replica/espejo/internal/peer"
	"github.com/espejo-replica/espejo/internal/status"
)

const (
	// A waiting mark is reported again once a reminder, and only the oldest watchedMarks are.
	reminder     = time.Minute
	watchedMarks = 1000
	// recalledMarks bounds the closed marks whose E8 a start clears.
	recalledMarks = 5 * watchedMarks
)

// Watchdog raises E8 and E9, and clears each when it ends.
type Watchdog struct {
	*Outbox
	reported map[int]time.Time // by mark; nil until the first look
	// An earlier run may have left either incident open, so both start as not cleared.
	marksCleared, silenceCleared bool
}

// Check looks once. It is not safe for concurrent use.
func (w *Watchdog) Check(ctx context.Context) error {
	return errors.Join(w.checkMarks(ctx), w.checkPolls(ctx))
}

func (w *Watchdog) checkMarks(ctx context.Context) error {
	var late []struct{ ID, Reservation, Attempts, Seconds int }
	age := w.DB.SecondsSince("replicacionFechaAlta")
	// By age and not by id, which would tempt the server to walk the primary key.
	err := w.DB.Read(ctx).Model(&Mark{}).
		Select("idReplicacion AS id, idReservacion AS reservation, replicacionIntentos AS attempts, "+age+" AS seconds").
		Where(isOpen+" AND "+age+" >= ?", int(status.Patience.Seconds())).
		Order("replicacionFechaAlta, idReplicacion").Limit(watchedMarks).Scan(&late).Error
	if err != nil {
		return fmt.Errorf("look for waiting marks: %w", err)
	}
	if w.reported == nil && len(late) > 0 {
		if err := w.clearClosed(ctx); err != nil {
			return err
		}
	}
	now, waiting := w.Clock.Now(), map[int]time.Time{}
	for _, mark := range late {
		if waiting[mark.ID] = w.reported[mark.ID]; now.Sub(waiting[mark.ID]) >= reminder {
			waiting[mark.ID] = now
			w.Incidents.Report(about(Mark{ID: mark.ID, ReservationID: mark.Reservation}, incident.MarkWaiting, "en_espera",
				"lleva %d minutos sin veredicto del sistema privado. Entregas: %d.", mark.Seconds/60, mark.Attempts))
		}
	}
	for id := range w.reported {
		if _, still := waiting[id]; !still {
			w.Incidents.Clear(over(id, incident.MarkWaiting))
		}
	}
	if len(waiting) == 0 && !w.marksCleared {
		w.Incidents.Clear(incident.Clearance{Codes: []incident.Code{incident.MarkWaiting}})
	}
	w.reported, w.marksCleared = waiting, len(waiting) == 0
	return nil
}

// clearClosed ends the E8s that an earlier run may have left, while others must stay open. It names each mark that
// closed late, because a monitor cannot be asked what is open, and a released one knows no clearance with exceptions.
func (w *Watchdog) clearClosed(ctx context.Context) error {
	var ids []int
	waited := w.DB.SecondsSince("replicacionFechaAlta") + " - COALESCE(" + w.DB.SecondsSince("replicacionFechaCierre") + ", 0)"
	err := w.DB.Read(ctx).Model(&Mark{}).Where("NOT "+isOpen+" AND "+waited+" >= ?", int(status.Patience.Seconds())-1).
		Order("COALESCE(replicacionFechaCierre, replicacionFechaAlta) DESC").Limit(recalledMarks).Pluck("idReplicacion", &ids).Error
	if err != nil {
		return fmt.Errorf("look for marks that closed late: %w", err)
	}
	for _, id := range ids {
		w.Incidents.Clear(over(id, incident.MarkWaiting))
	}
	return nil
}

func (w *Watchdog) checkPolls(ctx context.Context) error {
	last, err := w.readLastPoll(ctx)
	if err != nil || last.IsZero() {
		return err
	}
	silence := w.Clock.Now().Sub(last)
	if silence >= status.Patience {
		w.Incidents.Report(incident.Report{
			Code: incident.NoPoll, Subject: peer.Reservaciones, Cause: "sin_sondeo",
			Message: fmt.Sprintf("El sistema privado no pide las reservaciones pendientes desde hace %d minutos.", int(silence.Minutes())),
			Context: map[string]string{"ultimoSondeo": last.Format(time.DateTime)},
		})
	} else if !w.silenceCleared {
		w.Incidents.Clear(incident.Clearance{Codes: []incident.Code{incident.NoPoll}, Subject: peer.Reservaciones})
	}
	w.silenceCleared = silence < status.Patience
	return nil
}
