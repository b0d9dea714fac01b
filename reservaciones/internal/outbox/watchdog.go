package outbox

import (
	"context"
	"fmt"
	"time"

	"github.com/espejo-replica/espejo/internal/incident"
	"github.com/espejo-replica/espejo/internal/peer"
	"github.com/espejo-replica/espejo/internal/status"
)

const (
	watchInterval = 10 * time.Second
	// watchedMarks bounds the waiting marks that have an incident. They are the oldest.
	watchedMarks = 1000
)

// Watch keeps E8 open for each mark that waits too long, and E9 while the front desk does not poll.
func (o *Outbox) Watch(conditions *incident.Conditions) {
	conditions.Watch(incident.Condition{Name: "marcas", Codes: []incident.Code{incident.MarkWaiting}, Remind: true, Every: watchInterval, Holds: o.lateMarks})
	conditions.Watch(incident.Condition{Name: "sondeo", Codes: []incident.Code{incident.NoPoll}, Remind: true, Every: watchInterval, Holds: o.silence})
}

func (o *Outbox) lateMarks(ctx context.Context, found func(incident.Report)) error {
	var late []struct{ ID, Reservation, Attempts, Seconds int }
	age := o.Reads.SecondsSince("replicacionFechaAlta")
	// By age and not by id, which would tempt the server to walk the primary key.
	err := o.Reads.Read(ctx).Model(&Mark{}).
		Select("idReplicacion AS id, idReservacion AS reservation, replicacionIntentos AS attempts, "+age+" AS seconds").
		Where(isOpen+" AND "+age+" >= ?", int(status.Patience.Seconds())).
		Order("replicacionFechaAlta, idReplicacion").Limit(watchedMarks).Scan(&late).Error
	if err != nil {
		return fmt.Errorf("look for waiting marks: %w", err)
	}
	for _, mark := range late {
		found(about(Mark{ID: mark.ID, ReservationID: mark.Reservation}, incident.MarkWaiting, "en_espera",
			"lleva %d minutos sin veredicto del sistema privado. Entregas: %d.", mark.Seconds/60, mark.Attempts))
	}
	return nil
}

func (o *Outbox) silence(ctx context.Context, found func(incident.Report)) error {
	last, err := o.readLastPoll(ctx)
	silence := o.Clock.Now().Sub(last)
	if err != nil || last.IsZero() || silence < status.Patience {
		return err
	}
	found(incident.Report{
		Code: incident.NoPoll, Subject: peer.Reservaciones, Cause: "sin_sondeo",
		Message: fmt.Sprintf("El sistema privado no pide las reservaciones pendientes desde hace %d minutos.", int(silence.Minutes())),
		Context: map[string]string{"ultimoSondeo": last.Format(time.DateTime)},
	})
	return nil
}
