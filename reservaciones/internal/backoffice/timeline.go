package backoffice

import (
	"slices"
	"strconv"
	"strings"

	"github.com/espejo-replica/espejo/internal/staff"
	"github.com/espejo-replica/espejo/reservaciones/internal/history"
	"github.com/espejo-replica/espejo/reservaciones/internal/outbox"
	"github.com/espejo-replica/espejo/reservaciones/internal/sales"
)

// teller puts an entry of the history into words.
type teller struct {
	history.Record
	names names
}

func (t teller) change(field string) (history.Change, bool) {
	found := first(t.Changes, func(c history.Change) bool { return c.Field == field })
	return found, found.Field != ""
}

func (t teller) after(field string) string {
	found, _ := t.change(field)
	return orZero(found.After)
}

// newerThan tells whether a refusal is of a later version, or of one that could not be read.
func (t teller) newerThan(version int) bool {
	sent, err := strconv.Atoi(t.after("replicaVersion"))
	return err != nil || sent > version
}

// who begins a sentence.
func (t teller) who() string {
	actor := string(t.Actor)
	name, isOperator := strings.CutPrefix(actor, "operador:")
	switch {
	case t.Actor == history.FrontDesk:
		return "Recepción"
	case t.Actor == history.Espejo:
		return "Espejo"
	case t.Actor == history.Operator(""):
		return "Un operador"
	case isOperator && (name == "recepción" || name == "sistemas"): // the console's, when no name was given
		return "Alguien de " + name
	case isOperator:
		return name
	}
	return "La integración «" + t.integration() + "»"
}

func (t teller) integration() string { return strings.TrimPrefix(string(t.Actor), "integracion:") }

func (t teller) moment() staff.Moment {
	m := staff.Moment{At: t.At}
	switch t.Kind {
	case history.Received, history.Sold:
		m.Text, m.Details = t.creation()
	case history.Changed:
		m.Label, m.Details = t.update()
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
		m.Text = t.who() + " la canceló"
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
		text = t.who() + " aplicó el envío retenido, y quedó en el portal"
	}
	var rooms []string
	for _, row := range t.rows() {
		if id := row.after("idTipoHabitacion"); id != "" {
			quantity, _ := strconv.Atoi(row.after("reservacionHabitacionCantidad"))
			rooms = append(rooms, times(t.names.of("idTipoHabitacion", id), quantity))
		}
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
	case t.Actor != history.FrontDesk:
		return staff.Label{Text: t.who() + " aplicó un cambio de recepción que estaba retenido"}, sentences(phrases)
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
	word, words, _ := strings.Cut(orZero(t.Reason), ": ")
	details := said(quote("Mensaje", words))
	switch folio := t.after("reservacionNoPrivado"); {
	case word == "SIN_CUPO":
		return staff.Label{Text: "Recepción la rechazó por falta de cupo", Tone: staff.Bad}, details
	case word != "OK":
		return staff.Label{Text: "Recepción respondió con un error", Tone: staff.Bad}, details
	case t.after("marca.estado") == outbox.Failed:
		return staff.Label{Text: "Recepción la aceptó, pero Espejo no pudo registrarlo", Tone: staff.Bad}, said(words)
	case folio != "":
		return staff.Label{Text: "Recepción la confirmó con el folio " + folio, Tone: staff.Good}, details
	}
	return staff.Label{Text: "Recepción la confirmó", Tone: staff.Good}, details
}

func (t teller) payment() (staff.Label, []string) {
	state, standing := labelOf(paymentStates, t.after("pago.estado")), labelOf(paymentStates, t.after("progreso.pago"))
	if t.after("pago.referencia") == "" && standing.Text != "" {
		return staff.Label{Text: "Con el nuevo total, el pago quedó " + strings.ToLower(standing.Text), Tone: standing.Tone}, nil
	}
	text := "Pago en línea"
	if amount := t.after("pago.importe"); amount != "" {
		text += " de " + staff.Money(amount)
	}
	if state.Text != "" {
		text += ": " + strings.ToLower(state.Text)
	}
	return staff.Label{Text: text, Tone: state.Tone}, append(said(quote("Referencia", t.after("pago.referencia"))), t.moneyEffects()...)
}

func (t teller) moneyEffects() (effects []string) {
	if t.after("progreso.pago") == sales.Confirmed {
		effects = append(effects, "Quedó pagada.")
	}
	if t.after("marca.estado") == outbox.Pending {
		effects = append(effects, "Pasó a la cola de recepción.")
	}
	return effects
}

func (t teller) request() (staff.Label, []string) {
	r := first(t.rows(), func(r row) bool { return r.after("estado") != requestReplaced })
	reason := said(quote("Motivo", orZero(t.Reason)))
	switch r.after("estado") {
	case requestOpen:
		return staff.Label{Text: "El socio pidió " + wish(r.after("tipo"), r.after("llegada"), r.after("salida")), Tone: staff.Caution}, said(quote("Notas", r.after("notas")))
	case requestAttended:
		return staff.Label{Text: "La solicitud del socio quedó atendida", Tone: staff.Good}, reason
	}
	return staff.Label{Text: t.who() + " denegó la solicitud del socio"}, reason
}

// commands has the phrase for each command that names itself in its entries.
var commands = map[string]string{
	"held retry":            "reintentó el envío retenido",
	"held discard":          "descartó el envío retenido",
	"outbox retry":          "la puso de nuevo en la cola de recepción",
	"outbox discard":        "descartó su envío a recepción",
	"reservations move":     "la pasó a otro socio",
	"reservations link":     "la enlazó con la de recepción",
	"reservations unlink":   "la desvinculó de recepción",
	"reservations handover": "dejó sus cambios en manos de recepción",
	"reservations rewind":   "la preparó para que recepción la envíe de nuevo",
}

func (t teller) operation() (string, []string) {
	reason := orZero(t.Reason)
	if phrase, named := commands[reason]; named {
		return t.who() + " " + phrase, sentences(t.phrases())
	}
	if original, twin := strings.CutPrefix(reason, "reservations link --replace: gemela de la "); twin {
		return t.who() + " la canceló porque era una copia", []string{"La que vale es la del id del portal " + original + "."}
	}
	phrase := "la modificó"
	if slices.ContainsFunc(t.Changes, func(c history.Change) bool { return strings.Contains(c.Field, "pago") }) {
		phrase = "cerró la revisión del pago"
	}
	return t.who() + " " + phrase, slices.Concat(said(quote("Motivo", reason)), t.moneyEffects(), sentences(t.phrases()))
}
