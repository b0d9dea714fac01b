package console

import (
	"cmp"
	"context"
	"fmt"
	"net/http"
	"slices"
	"time"

	"github.com/espejo-replica/espejo/internal/incident"
	"github.com/espejo-replica/espejo/internal/staff"
	"github.com/espejo-replica/espejo/monitor/internal/incidents"
	"github.com/espejo-replica/espejo/monitor/internal/notice"
)

const maxSilence = 30 * 24 * time.Hour

// answer is what the pressed button says to do with some incidents.
type answer struct {
	// apply returns how many changed.
	apply func(context.Context, incidents.Filter) (int, error)
	// spared says why the others did not.
	spared string
	// silence is set if the answer is about a silence: of this length, or none.
	silence *time.Duration
}

func (c *Console) answerOf(r *http.Request) (answer, error) {
	switch r.PostFormValue("accion") {
	case "reconocer":
		return answer{spared: "ya se había reconocido o resuelto", apply: func(ctx context.Context, f incidents.Filter) (int, error) {
			f.Except = incidents.Acknowledged
			return c.Store.Acknowledge(ctx, f)
		}}, nil
	case "resolver":
		return answer{apply: c.Store.Resolve, spared: "ya se había resuelto"}, nil
	case "reactivar":
		return answer{func(ctx context.Context, f incidents.Filter) (int, error) { return c.Store.Silence(ctx, f, 0) }, "no estaba en silencio", new(time.Duration)}, nil
	case "silenciar":
		if length, err := time.ParseDuration(r.PostFormValue("duracion")); err == nil && length > 0 && length <= maxSilence {
			return answer{c.hushing(c.Clock.Now().Add(length)), "ya se había resuelto o tenía un silencio más largo", &length}, nil
		}
	}
	return answer{}, errBadForm
}

func (c *Console) hushing(until time.Time) func(context.Context, incidents.Filter) (int, error) {
	return func(ctx context.Context, f incidents.Filter) (int, error) { return c.Store.HushUntil(ctx, f, until) }
}

func (c *Console) changeOne(r *http.Request) (outcome, error) {
	pressed, err := c.answerOf(r)
	if err != nil {
		return outcome{}, err
	}
	found, err := c.findIncident(r)
	if err != nil {
		return outcome{}, err
	}
	changed, err := pressed.apply(r.Context(), incidents.Filter{IDs: []int64{found.ID}})
	done := outcome{Text: "Hecho: la incidencia cambió.", Next: withParameter(r.URL.Path, "volver", backOf(r, ""))}
	if changed == 0 {
		done.Text, done.Caution = "La incidencia no cambió: "+pressed.spared+".", true
	}
	return done, err
}

// answerListed asks before it resolves many at once.
func (c *Console) answerListed(w http.ResponseWriter, r *http.Request) error {
	ids, err := selected(r.PostFormValue("vistas"))
	if err != nil || r.PostFormValue("accion") != "resolver" || r.PostFormValue("confirmado") != "" {
		return c.act(c.changeListed)(w, r)
	}
	return c.confirm(w, r, question{
		Title: "¿Dar por resueltas " + staff.Count(len(ids), "incidencia", "incidencias") + "?", Button: "Dar por resueltas", Back: here(r),
		Effects: []string{"Se cierran sin avisar a nadie, y no se puede deshacer.", "Si su causa sigue, pueden abrirse de nuevo."},
		Hidden:  []fact{{"vistas", r.PostFormValue("vistas")}, {"accion", "resolver"}, {"confirmado", "1"}},
	})
}

// changeListed answers the incidents that the list showed, and none that has joined its filter since.
func (c *Console) changeListed(r *http.Request) (outcome, error) {
	ctx := r.Context()
	wanted, badFilter := sieveOf(r)
	pressed, badButton := c.answerOf(r)
	ids, badSelection := selected(r.PostFormValue("vistas"))
	if badFilter != nil || badButton != nil || badSelection != nil {
		return outcome{}, errBadForm
	}
	silenced, err := c.countSilenced(ctx, ids)
	if err != nil {
		return outcome{}, err
	}
	var more string
	switch {
	case pressed.silence == nil && silenced > 0:
		more = " Con esto terminó el silencio de " + staff.Count(silenced, "incidencia", "incidencias") + "."
	case pressed.silence != nil && *pressed.silence > 0 && wanted.WholeCode():
		rule, err := c.Store.SetRule(ctx, wanted.Code, "", *pressed.silence)
		if err != nil {
			return outcome{}, err
		}
		pressed.apply, more = c.hushing(rule.Until), fmt.Sprintf(" Las %s que lleguen hasta el %s tampoco se avisarán.", rule.Code, notice.Date(rule.Until))
	}
	changed, err := pressed.apply(ctx, incidents.Filter{IDs: ids})
	if err != nil {
		return outcome{}, err
	}
	done := outcome{Text: "Hecho: " + staff.Count(changed, "incidencia cambió", "incidencias cambiaron") + ".", Caution: changed == 0 && more == "", Next: here(r)}
	if changed < len(ids) {
		done.Text += fmt.Sprintf(" El resto (%d) %s.", len(ids)-changed, pressed.spared)
	}
	if done.Text += more; pressed.silence == nil || *pressed.silence == 0 {
		done.Text += c.rulesLeft(ctx, wanted, pressed.silence != nil)
	}
	return done, nil
}

// rulesLeft lifts the code's own rule if asked to, and says which silences still cover incidents to come.
func (c *Console) rulesLeft(ctx context.Context, wanted sieve, lift bool) string {
	var err error
	if lift && wanted.WholeCode() {
		_, err = c.Store.LiftRule(ctx, wanted.Code, "")
	}
	rules, unread := c.Store.Rules(ctx)
	rules = slices.DeleteFunc(rules, func(rule incidents.Rule) bool { return wanted.Code != "" && rule.Code != wanted.Code })
	switch {
	case err != nil || unread != nil:
		return " No se pudo saber si sigue algún silencio para las que lleguen después."
	case len(rules) > 0:
		return " " + staff.Count(len(rules), "silencio sigue vigente", "silencios siguen vigentes") + " para las que lleguen después."
	}
	return ""
}

// countSilenced takes ids from the highest down.
func (c *Console) countSilenced(ctx context.Context, ids []int64) (count int, err error) {
	silenced, err := c.Store.IDs(ctx, incidents.Filter{State: incidents.Silenced})
	for _, id := range silenced {
		if _, listed := slices.BinarySearchFunc(ids, id, func(a, b int64) int { return cmp.Compare(b, a) }); listed {
			count++
		}
	}
	return count, err
}

func (c *Console) liftRule(r *http.Request) (outcome, error) {
	code := incident.Code(r.PostFormValue("codigo"))
	if code == "" {
		return outcome{}, errBadForm
	}
	changed, err := c.Store.LiftRule(r.Context(), code, r.PostFormValue("sujeto"))
	return outcome{Text: "Hecho: se quitó el silencio, y " + staff.Count(changed, "incidencia cambió", "incidencias cambiaron") + ".", Next: backOf(r, "/")}, err
}
