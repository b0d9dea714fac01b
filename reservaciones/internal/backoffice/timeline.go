package backoffice

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/espejo-replica/espejo/internal/incident"
	"github.com/espejo-replica/espejo/internal/staff"
	"github.com/espejo-replica/espejo/reservaciones/internal/account"
	"github.com/espejo-replica/espejo/reservaciones/internal/history"
	"github.com/espejo-replica/espejo/reservaciones/internal/outbox"
	"github.com/espejo-replica/espejo/reservaciones/internal/requests"
)

// teller puts an entry of the history into words.
type teller struct {
	history.Record
	names names
}

func (t teller) after(field string) string {
	found, _ := t.Change(field)
	return orZero(found.After)
}

// newerThan tells whether a refusal is of a later version, or of one that could not be read.
func (t teller) newerThan(version int) bool {
	sent, err := strconv.Atoi(t.after("replicaVersion"))
	return err != nil || sent > version
}

// who begins a sentence.
func who(actor history.Actor) string {
	switch role, name := actor.Role(); {
	case role == history.ByFrontDesk:
		return "Recepción"
	case role == history.ByEspejo:
		return "Espejo"
	case role == history.ByIntegration:
		return "La integración «" + name + "»"
	case name == "":
		return "Un operador"
	case name == "recepción" || name == "caja" || name == "sistemas": // the console's, when no name was given
		return "Alguien de " + name
	default:
		return name
	}
}

func (t teller) integration() string {
	_, name := t.Actor.Role()
	return name
}

func (t teller) moment() staff.Moment {
	m := staff.Moment{At: t.At}
	switch t.Kind {
	case history.Received, history.Sold:
		m.Text, m.Details = t.creation()
	case history.Changed:
		m.Label, m.Details = t.update()
	case history.Repaired:
		m.Text, m.Tone = "Se había editado directamente en el portal, y volvió a quedar como la tiene recepción", staff.Caution
		m.Details = sentences(t.phrases())
	case history.Refused:
		m.Text, m.Tone = "Recepción la envió, pero no se aplicó: "+causeOf(orZero(t.Reason)), staff.Bad
	case history.Delivered:
		if m.Text = "Recepción la recogió para revisarla"; t.after("marca.intentos") != "1" {
			m.Text = "Recepción la recogió de nuevo (entrega " + t.after("marca.intentos") + ")"
		}
	case history.Verdict:
		m.Label, m.Details = t.verdict()
	case history.Payment:
		m.Label, m.Details = t.payment()
	case history.Cancelled:
		m.Text = who(t.Actor) + " la canceló"
	case history.Expired:
		m.Text, m.Tone = "El apartado venció sin pago, y sus habitaciones quedaron libres", staff.Caution
	case history.Requested:
		m.Label, m.Details = t.request()
	default:
		m.Text, m.Details = t.operation()
	}
	return m
}

func (t teller) creation() (string, []string) {
	text := "Recepción la envió al portal"
	if t.Kind == history.Sold {
		text = "Se reservó en línea, desde «" + t.integration() + "»"
	} else if t.Actor != history.FrontDesk {
		text = who(t.Actor) + " aplicó el envío retenido, y quedó en el portal"
	}
	var rooms []string
	quantities := map[string]int{}
	for _, row := range t.rows() {
		if id := row.after("idTipoHabitacion"); id != "" {
			quantity, _ := strconv.Atoi(row.after("reservacionHabitacionCantidad"))
			if _, listed := quantities[id]; !listed {
				rooms = append(rooms, id)
			}
			quantities[id] += quantity
		}
	}
	for i, id := range rooms {
		rooms[i] = times(t.names.of("idTipoHabitacion", id), quantities[id])
	}
	stay := capital(staff.Stay(t.after("reservacionFechaLlegada"), t.after("reservacionFechaSalida")))
	details := []string{strings.Join(slices.Concat([]string{stay}, rooms, []string{"por " + staff.Money(t.after("reservacionImporte"))}), ", ") + "."}
	if until := t.after("apartadaHasta"); until != "" {
		details = append(details, "Quedó apartada, en espera del pago, hasta el "+instantIn(t.At.Location(), until)+".")
	}
	return text, details
}

func (t teller) update() (staff.Label, []string) {
	phrases := t.phrases()
	switch {
	case t.after("marca.estado") == outbox.Failed:
		return staff.Label{Text: "Espejo no pudo enviarla a recepción", Tone: staff.Bad}, said(orZero(t.Reason))
	case orZero(t.Reason) == incident.Undone:
		return staff.Label{Text: "Recepción restauró un respaldo, y se deshizo un cambio", Tone: staff.Bad}, sentences(phrases)
	case t.Actor != history.FrontDesk:
		return staff.Label{Text: who(t.Actor) + " aplicó un cambio de recepción que estaba retenido"}, sentences(phrases)
	case len(phrases) == 0:
		return staff.Label{Text: "Recepción la envió de nuevo, sin cambios que el socio vea"}, nil
	}
	return staff.Label{Text: "Recepción " + phrases[0]}, sentences(phrases[1:])
}

func sentences(phrases []string) []string {
	for i, phrase := range phrases {
		phrases[i] = capital(phrase) + "."
	}
	return phrases
}

func (t teller) verdict() (staff.Label, []string) {
	answer := t.Answer()
	details := said(quote("Mensaje", answer.Message))
	switch folio := t.after("reservacionNoPrivado"); {
	case answer.Word == history.NoRooms:
		return staff.Label{Text: "Recepción la rechazó por falta de cupo", Tone: staff.Bad}, details
	case answer.Word != history.Accepted:
		return staff.Label{Text: "Recepción respondió con un error", Tone: staff.Bad}, details
	case t.after("marca.estado") == outbox.Failed:
		return staff.Label{Text: "Recepción la aceptó, pero Espejo no pudo registrarlo", Tone: staff.Bad}, said(answer.Message)
	case folio != "":
		return staff.Label{Text: "Recepción la confirmó con el folio " + folio, Tone: staff.Good}, details
	}
	return staff.Label{Text: "Recepción la confirmó", Tone: staff.Good}, details
}

func (t teller) payment() (staff.Label, []string) {
	state, standing := labelOf(paymentStates, account.State(t.after("pago.estado"))), labelOf(paymentStates, account.State(t.after("progreso.pago")))
	if t.after("pago.referencia") == "" && standing.Text != "" {
		return staff.Label{Text: "Con el nuevo total, el pago quedó " + strings.ToLower(standing.Text), Tone: standing.Tone}, nil
	}
	text := entryKinds[cmp.Or(account.Kind(t.after("pago.tipo")), account.Payment)]
	if amount := t.after("pago.importe"); amount != "" {
		text += " de " + staff.Money(amount)
	}
	if state.Text != "" {
		text += ": " + strings.ToLower(state.Text)
	}
	return staff.Label{Text: text, Tone: state.Tone}, append(said(quote("Referencia", t.after("pago.referencia"))), t.moneyEffects()...)
}

func (t teller) moneyEffects() (effects []string) {
	if account.State(t.after("progreso.pago")) == account.Confirmed {
		effects = append(effects, "Quedó pagada.")
	}
	if t.after("marca.estado") == outbox.Pending {
		effects = append(effects, "Pasó a la cola de recepción.")
	}
	return effects
}

func (t teller) request() (staff.Label, []string) {
	r := first(t.rows(), func(r row) bool { return r.after("estado") != requests.Replaced })
	reason := said(quote("Motivo", orZero(t.Reason)))
	switch r.after("estado") {
	case requests.Open:
		return staff.Label{Text: "El socio pidió " + wish(r.after("tipo"), r.after("llegada"), r.after("salida")), Tone: staff.Caution}, said(quote("Notas", r.after("notas")))
	case requests.Attended:
		return staff.Label{Text: "La solicitud del socio quedó atendida", Tone: staff.Good}, reason
	}
	return staff.Label{Text: who(t.Actor) + " denegó la solicitud del socio"}, reason
}

var acts = map[history.Act]string{
	history.HeldRetry:     "reintentó el envío retenido",
	history.HeldDiscard:   "descartó el envío retenido",
	history.OutboxRetry:   "la puso de nuevo en la cola de recepción",
	history.OutboxDiscard: "descartó su envío a recepción",
	history.Move:          "la pasó a otro socio",
	history.Link:          "la enlazó con la de recepción",
	history.Unlink:        "la desvinculó de recepción",
	history.Handover:      "dejó sus cambios en manos de recepción",
	history.Rewind:        "la preparó para que recepción la envíe de nuevo",
}

var decisions = map[account.Kind]string{
	account.Collected: "anotó un cobro fuera del sitio", account.Returned: "anotó una devolución fuera del sitio", account.Deposit: "aceptó lo pagado como anticipo",
}

func (t teller) operation() (string, []string) {
	act, original := t.Act()
	phrase, reason := "la modificó", orZero(t.Reason)
	switch {
	case acts[act] != "":
		return who(t.Actor) + " " + acts[act], sentences(t.phrases())
	case act == history.CancelTwin:
		return who(t.Actor) + " la canceló porque era una copia", []string{"La que vale es la del id del portal " + strconv.Itoa(original) + "."}
	case act == history.Settlement:
		phrase = cmp.Or(decisions[account.Kind(t.after("pago.tipo"))], "cerró la revisión del pago")
	}
	return who(t.Actor) + " " + phrase, slices.Concat(said(quote("Motivo", reason)), t.moneyEffects(), sentences(t.phrases()))
}
