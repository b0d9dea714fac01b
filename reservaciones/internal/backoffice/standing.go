package backoffice

import (
	"cmp"
	"slices"
	"time"

	"github.com/espejo-replica/espejo/internal/staff"
	"github.com/espejo-replica/espejo/reservaciones/internal/account"
	"github.com/espejo-replica/espejo/reservaciones/internal/history"
	"github.com/espejo-replica/espejo/reservaciones/internal/outbox"
	"github.com/espejo-replica/espejo/reservaciones/internal/standing"
)

const otherMember = "membresia_distinta"

var refusalCauses = map[string]string{
	"membresia_no_localizada": "el socio no existe en el portal",
	"catalogo_desconocido":    "cita una habitación, un paquete o un extra que el portal no tiene",
	otherMember:               "ese id de recepción es de otro socio en el portal",
	"rechazo_base":            "una regla de la base de datos del portal lo impide",
	"maestria_portal":         "el portal aún espera la respuesta de recepción a una reservación",
	"contrato":                "los datos venían mal formados",
	"version_obsoleta":        "era una versión anterior con otros datos, como las de un sistema restaurado",
	"interno":                 "hubo una falla al aplicarla",
}

func causeOf(motivo string) string { return cmp.Or(refusalCauses[motivo], motivo) }

// standingOf says where a reservation stands, and why.
func standingOf(d Dossier) (staff.Label, []string) {
	if d.State == nil {
		return absentStanding(d)
	}
	label, why := stateStanding(d)
	reasons := said(why, paymentReason(d))
	if label.Tone == staff.Good && orZero(orZero(d.Sale).Payment) == account.InReview {
		label = staff.Label{Text: label.Text + ", con un pago en revisión", Tone: staff.Caution}
	}
	if refusal, unapplied := lastRefusal(d); unapplied {
		if label.Text += ", con un cambio de recepción sin aplicar"; label.Tone != staff.Bad {
			label.Tone = staff.Caution
		}
		reasons = append(reasons, "El socio ve los datos anteriores. El cambio no se aplicó: "+refusal+".", remedy(d))
	}
	if d.Stage == standing.Accepted && d.Pointer == nil && slices.ContainsFunc(d.History, unlinks) {
		reasons = append(reasons, "Se desvinculó de recepción: solo el portal la tiene.")
	}
	return label, reasons
}

func unlinks(r history.Record) bool {
	act, _ := r.Act()
	return act == history.Unlink
}

func absentStanding(d Dossier) (staff.Label, []string) {
	if d.ID != nil {
		return staff.Label{Text: "Ya no está en el portal", Tone: staff.Bad}, []string{"El socio no la ve. Se borró fuera de Espejo, o la base de datos se restauró a una fecha anterior."}
	}
	reasons := []string{"El socio no la ve."}
	if refusal, unapplied := lastRefusal(d); unapplied {
		reasons[0] = "El socio no la ve. Recepción la envió, pero no se aplicó: " + refusal + "."
	}
	return staff.Label{Text: "No llegó al portal", Tone: staff.Bad}, append(reasons, remedy(d))
}

// lastRefusal gives the cause that keeps out the last that the front desk sent, if one does.
func lastRefusal(d Dossier) (cause string, unapplied bool) {
	if d.Held != nil {
		return causeOf(d.Held.Motivo), true
	}
	for _, r := range slices.Backward(d.History) {
		switch {
		case r.Kind == history.Refused && (d.State == nil || (teller{Record: r}).newerThan(*d.Version)):
			return causeOf(orZero(r.Reason)), true
		case r.Kind == history.Received, r.Kind == history.Repaired, r.Kind == history.Changed && (teller{Record: r}).after("marca.estado") == "", unlinks(r):
			return "", false
		}
	}
	return "", false
}

func remedy(d Dossier) string {
	switch {
	case d.Held == nil:
		return "Espejo no guarda ese envío: recepción debe enviarla de nuevo."
	case d.Held.Expired:
		return "Espejo guarda ese envío, pero es tan antiguo que solo una persona puede aplicarlo."
	}
	return "Espejo guarda ese envío, y lo aplica por sí solo cuando se corrija la causa."
}

func stateStanding(d Dossier) (staff.Label, string) {
	mark, sale := orZero(d.Mark), orZero(d.Sale)
	switch stage := d.Stage; {
	case stage == standing.Held:
		return staff.Label{Text: "Apartada, en espera del pago", Tone: staff.Caution},
			"Recepción la recibirá cuando se pague. El plazo termina el " + staff.Instant(*sale.HeldUntil) + "."
	case stage == standing.Stopped:
		return staff.Label{Text: "Detenida: recepción no la ha confirmado", Tone: staff.Bad},
			cmp.Or(quote("No se vuelve a enviar hasta que alguien la reintente. El error", mark.Message), "No se vuelve a enviar hasta que alguien la reintente.")
	case stage == standing.WithDesk:
		return staff.Label{Text: "Espera la respuesta de recepción", Tone: staff.Caution}, "Se le ha entregado " + staff.Count(mark.Attempts, "vez", "veces") + "."
	case stage == standing.Waiting:
		return staff.Label{Text: "Espera a que recepción la recoja", Tone: staff.Caution}, "Se hizo en el portal, y sus habitaciones están apartadas."
	case stage == standing.Unsent:
		return staff.Label{Text: "Pendiente, y nada la envía a recepción", Tone: staff.Bad}, "No tiene una marca abierta, así que recepción no la va a recoger."
	case stage == standing.Rejected && mark.State == outbox.NoRooms:
		return staff.Label{Text: "Rechazada: recepción no tuvo cupo", Tone: staff.Bad}, cmp.Or(quote("Recepción dijo", mark.Message), lastStateChange(d))
	}
	return labelOf(reservationStates, *d.State), lastStateChange(d)
}

// lastStateChange tells who gave a reservation its state, as far as Espejo saw.
func lastStateChange(d Dossier) string {
	var changedAt time.Time
	for _, r := range slices.Backward(d.History) {
		if changedAt.IsZero() && (r.Kind == history.Changed || r.Kind == history.Repaired) {
			changedAt = r.At
		}
		change, changed := r.Change("reservacionEstado")
		switch when := " el " + staff.Instant(r.At) + "."; {
		case !changed:
			continue
		case orZero(change.After) != *d.State:
			return "Quedó así por un cambio hecho fuera de Espejo."
		case r.Kind == history.Expired:
			return "Venció sin pago" + when
		case change.Before == nil && !changedAt.IsZero():
			return "Llegó de recepción" + when + " Su último cambio es del " + staff.Instant(changedAt) + "."
		case change.Before == nil:
			return "Llegó así de recepción" + when
		case r.Kind == history.Changed:
			return "Recepción " + stateChange(*d.State, "") + when
		default:
			return who(r.Actor) + " " + stateChange(*d.State, "") + when
		}
	}
	return "La historia no dice cómo quedó así: ocurrió antes de lo que Espejo guarda, o fuera de Espejo."
}

func paymentReason(d Dossier) string {
	if d.Sale == nil || d.Sale.HeldUntil != nil && orZero(d.Sale.Payment) == account.Pending {
		return ""
	}
	paid := staff.Money(d.Sale.Paid)
	switch ended := d.Stage.Ended(); {
	case ended && unlessNothing(d.Sale.ToReturn) != "":
		return "El club tiene " + staff.Money(d.Sale.ToReturn) + " del socio, por devolver."
	case orZero(d.Sale.Payment) == account.InReview:
		return "Su pago está en revisión: cuentan " + paid + " de " + staff.Money(*d.Amount) + "."
	case orZero(d.Sale.Payment) == account.Uncertain:
		return "Hay un pago en línea sin confirmar."
	case orZero(d.Sale.Payment) == account.Confirmed:
		return "Tiene " + paid + " pagados en línea."
	case ended:
		return ""
	case d.Sale.Payment == nil:
		return "Se paga en recepción."
	case unlessNothing(d.Sale.Paid) != "":
		return "Pagó un anticipo de " + paid + ", y faltan " + staff.Money(d.Sale.Due) + "."
	}
	return "Falta su pago en línea."
}
