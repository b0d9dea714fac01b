package console

import (
	"fmt"
	"slices"
	"time"

	"github.com/espejo-replica/espejo/internal/peer"
	"github.com/espejo-replica/espejo/internal/staff"
	"github.com/espejo-replica/espejo/internal/status"
	"github.com/espejo-replica/espejo/internal/summary"
	"github.com/espejo-replica/espejo/internal/wire"
	"github.com/espejo-replica/espejo/monitor/internal/delivery"
)

// verdict answers "is replication healthy?".
type verdict struct {
	// Level is the style's class.
	Level    string
	Headline string
	Grounds  grounds
}

// ground is one reason for a verdict, and where to see what it speaks of.
type ground struct{ Text, Link string }

type grounds []ground

func (g *grounds) add(holds bool, link, text string) {
	if holds {
		*g = append(*g, ground{text, link})
	}
}

// addCount adds a sentence that begins with a number, unless that is 0.
func (g *grounds) addCount(n int, link, one, many string) {
	g.add(n > 0, link, staff.Count(n, one, many))
}

// Verdict comes from how things stand now, so that no answer to an incident can turn it green.
func (o overview) Verdict() verdict {
	faults, gaps := o.faults(), o.gaps()
	all := slices.Concat(faults, gaps, o.waiting(), o.unheard())
	switch {
	case len(faults) > 0:
		return verdict{"mal", "La replicación tiene fallas", all}
	case len(gaps) > 0:
		return verdict{"ojo", "La replicación no está completa", all}
	case len(all) > 0:
		return verdict{"ojo", "La replicación funciona, pero hay algo que atender", all}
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
func (o overview) faults() (found grounds) {
	for _, each := range o.Services {
		found.add(!each.Ready && !each.Absent, "#servicios", "El servicio "+each.Name+" no puede atender.")
		for _, fault := range each.Faults {
			found.add(true, "#servicios", fault.Message)
		}
	}
	found.add(o.Records != nil && o.Records.Refusing, "/incidencias?codigo=E12", "El portal está rechazando solicitudes del sistema privado.")
	if o.PollLate() {
		found.add(true, "#salida", "El sistema privado no recoge reservaciones desde hace "+summary.Span(o.Now.Sub(o.Outbox.LastPoll))+".")
	}
	if o.MarkLate() {
		found.add(true, "/atender/marcas", "Una reservación espera al sistema privado desde hace "+summary.Span(o.OldestMark())+".")
	}
	if o.Agent != nil {
		for _, fault := range o.Agent.Faults {
			found.add(true, "#enlace", fault.Message)
		}
	}
	if o.Mirror != nil {
		found.addCount(o.Mirror.Drifted, "/atender/editadas", "reservación se editó en el portal, y no es igual a la de recepción.",
			"reservaciones se editaron en el portal, y no son iguales a las de recepción.")
	}
	found.add(o.Catalogue != nil && o.Catalogue.Drifted, "/tarifas#deriva", "Las tarifas del portal se cambiaron por fuera de la replicación.")
	return found
}

// gaps are the parts of the link that are off, unwatched, or have never worked.
func (o overview) gaps() (found grounds) {
	var off []string
	for _, each := range o.Services {
		off = append(off, each.Off...)
		if each.Name == peer.Catalogos && each.Ready && each.Catalogue == nil {
			off = append(off, wire.CatalogueSwitch)
		}
	}
	for _, each := range o.Services {
		expected := each.Name != peer.Catalogos || !slices.Contains(off, wire.CatalogueSwitch)
		found.add(each.Absent && expected, "#servicios", fmt.Sprintf("El monitor no vigila el servicio %s: nunca se ha presentado. Revise su MONITOR_URL.", each.Name))
	}
	found.add(slices.Contains(off, wire.ReverseSwitch), "#servicios", "Las reservaciones de recepción no llegan al portal: "+wire.ReverseSwitch+" está apagada.")
	found.add(slices.Contains(off, wire.CatalogueSwitch), "#catalogos", "Las tarifas de recepción no llegan al portal: "+wire.CatalogueSwitch+" está apagada.")
	found.add(o.Outbox != nil && o.Outbox.LastPoll.IsZero(), "#salida", "El sistema privado nunca ha venido a recoger reservaciones.")
	found.add(o.Catalogue != nil && o.Catalogue.Hash == "", "#catalogos", "Aún no ha llegado ningún catálogo de tarifas.")
	return found
}

// waiting is what needs a person.
func (o overview) waiting() (found grounds) {
	if o.Outbox != nil {
		found.addCount(o.Outbox.Stuck, "/atender/marcas", "reservación quedó en error.", "reservaciones quedaron en error.")
	}
	found.add(o.Traffic == nil && o.Outbox != nil, "#trafico", "No se pudo saber si hay reservaciones retenidas, solicitudes o pagos por atender.")
	if o.Traffic != nil {
		waits := o.Traffic.Waiting
		found.addCount(waits.Held, "/atender/retenidas", "reservación de recepción sigue sin aplicarse.", "reservaciones de recepción siguen sin aplicarse.")
		found.addCount(waits.OtherMember, "/atender/otro-socio", "reservación llegó con otro socio.", "reservaciones llegaron con otro socio.")
		found.addCount(waits.Requests, "/atender/solicitudes", "solicitud de un socio espera respuesta.", "solicitudes de socios esperan respuesta.")
		found.addCount(waits.Payments, "/atender/pagos", "pago está en revisión.", "pagos están en revisión.")
	}
	if o.Records != nil {
		found.addCount(o.Records.Open, "/incidencias?estado=abierta", "incidencia está abierta.", "incidencias están abiertas.")
		found.addCount(o.Records.Acknowledged, "/incidencias?estado=reconocida", "incidencia reconocida sigue sin resolver.", "incidencias reconocidas siguen sin resolver.")
		found.addCount(o.Records.Silenced, "/incidencias?estado=silenciada", "incidencia silenciada sigue sin resolver.", "incidencias silenciadas siguen sin resolver.")
	}
	return found
}

// unheard keeps people from being told.
func (o overview) unheard() (found grounds) {
	for _, each := range o.Services {
		found.add(each.DroppedReports > 0, "#servicios", fmt.Sprintf("Reportes de %s que solo están en su registro: %d.", each.Name, each.DroppedReports))
	}
	if o.Records != nil {
		failing := func(backlog *delivery.Backlog) bool { return backlog != nil && backlog.Failure != "" }
		found.add(failing(o.Records.Mail) || failing(o.Records.Webhook), "#avisos", "Hay avisos que no se han podido enviar.")
		found.add(o.Records.Mail == nil && o.Records.Webhook == nil, "#avisos", "Nadie recibe los avisos: falta configurar el correo.")
	}
	return found
}
