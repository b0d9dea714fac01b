package console

import (
	"fmt"
	"slices"
	"time"

	"github.com/espejo-replica/espejo/internal/peer"
	"github.com/espejo-replica/espejo/internal/status"
	"github.com/espejo-replica/espejo/monitor/internal/delivery"
)

// verdict answers "is replication healthy?".
type verdict struct {
	// Level is the style's class.
	Level    string
	Headline string
	Reasons  []string
}

// Verdict comes from what the services say now, so that silencing an incident cannot turn it green.
func (o overview) Verdict() verdict {
	faults, cautions := o.faults(), o.cautions()
	switch {
	case len(faults) > 0:
		return verdict{"mal", "La replicación tiene fallas", slices.Concat(faults, cautions)}
	case len(cautions) > 0:
		return verdict{"ojo", "La replicación funciona, pero hay algo que atender", cautions}
	}
	return verdict{Level: "bien", Headline: "La replicación está sana"}
}

// OldestMark is how long the oldest open mark has waited.
func (o overview) OldestMark() time.Duration {
	return time.Duration(o.Outbox.OldestSeconds) * time.Second
}

// MarkLate and PollLate are the conditions of E8 and E9.
func (o overview) MarkLate() bool { return o.Outbox != nil && o.OldestMark() >= status.Patience }

func (o overview) PollLate() bool {
	return o.Outbox != nil && !o.Outbox.LastPoll.IsZero() && o.Now.Sub(o.Outbox.LastPoll) >= status.Patience
}

// faults keep the two systems from being the same.
func (o overview) faults() (found []string) {
	for _, each := range o.Services {
		if !each.Ready && !each.Absent {
			found = append(found, "El servicio "+each.Name+" no puede atender.")
		}
	}
	if o.PollLate() {
		found = append(found, "El sistema privado no recoge reservaciones desde hace "+span(o.Now.Sub(o.Outbox.LastPoll))+".")
	}
	if o.MarkLate() {
		found = append(found, "Una reservación espera al sistema privado desde hace "+span(o.OldestMark())+".")
	}
	if o.Catalogue != nil && o.Catalogue.Drifted {
		found = append(found, "Las tarifas del portal se cambiaron por fuera de la replicación.")
	}
	return found
}

// cautions need a person, or keep one from being told.
func (o overview) cautions() (found []string) {
	if o.Outbox != nil && o.Outbox.Stuck > 0 {
		found = append(found, count(o.Outbox.Stuck, "reservación quedó", "reservaciones quedaron")+" en error.")
	}
	for _, each := range o.Services {
		if each.Absent && each.Name == peer.Reservaciones {
			found = append(found, "El monitor no vigila el servicio reservaciones: falta RESERVACIONES_URL.")
		}
		if each.DroppedReports > 0 {
			found = append(found, fmt.Sprintf("Reportes de %s que solo están en su registro: %d.", each.Name, each.DroppedReports))
		}
	}
	if o.Records == nil {
		return found
	}
	if o.Records.Open > 0 {
		found = append(found, "Hay "+count(o.Records.Open, "incidencia abierta", "incidencias abiertas")+".")
	}
	failing := func(backlog *delivery.Backlog) bool { return backlog != nil && backlog.Failure != "" }
	if failing(o.Records.Mail) || failing(o.Records.Webhook) {
		found = append(found, "Hay avisos que no se han podido enviar.")
	}
	if o.Records.Mail == nil && o.Records.Webhook == nil {
		found = append(found, "Nadie recibe los avisos: falta configurar el correo.")
	}
	return found
}
