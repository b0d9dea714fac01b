package outbox

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/espejo-replica/espejo/internal/database"
	"github.com/espejo-replica/espejo/internal/incident"
	"github.com/espejo-replica/espejo/internal/peer"
	"github.com/espejo-replica/espejo/internal/status"
)

const (
	// A waiting mark is reported again once a reminder, and only the oldest watchedMarks are.
	reminder     = time.Minute
	watchedMarks = 1000
)

// Watchdog raises E8 and E9, and clears each when it ends.
type Watchdog struct {
	*Outbox
	reported map[int]time.Time // by mark
	// An earlier run may have left either incident open, so both start as not cleared.
	marksCleared, silenceCleared bool
}

// Check looks once. It is not safe for concurrent use.
func (w *Watchdog) Check(ctx context.Context) error {
	return errors.Join(w.checkMarks(ctx), w.checkPolls(ctx))
}

func (w *Watchdog) checkMarks(ctx context.Context) error {
	var (
		mark    Mark
		seconds int
	)
	now, waiting := w.Clock.Now(), map[int]time.Time{}
	age := w.DB.SecondsSince("replicacionFechaAlta")
	// By age and not by id, which would tempt the server to walk the primary key.
	err := database.Each(w.DB.Read(ctx), "SELECT idReplicacion, idReservacion, replicacionIntentos, "+age+" FROM rsv_replicacion WHERE "+
		isOpen+" AND "+age+" >= ? ORDER BY replicacionFechaAlta, idReplicacion LIMIT ?", []any{int(status.Patience.Seconds()), watchedMarks},
		[]any{&mark.ID, &mark.ReservationID, &mark.Attempts, &seconds}, func() {
			if waiting[mark.ID] = w.reported[mark.ID]; now.Sub(waiting[mark.ID]) >= reminder {
				waiting[mark.ID] = now
				w.Incidents.Report(about(mark, incident.MarkWaiting, "en_espera",
					"lleva %d minutos sin veredicto del sistema privado. Entregas: %d.", seconds/60, mark.Attempts))
			}
		})
	if err != nil {
		return fmt.Errorf("look for waiting marks: %w", err)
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
