package console

import (
	"context"
	"fmt"
	"net/http"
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
	// silence is set if the answer changes a silence: to this length, or to none.
	silence *time.Duration
}

func (c *Console) answerOf(r *http.Request) (answer, error) {
	silencing := func(length time.Duration, spared string) answer {
		return answer{func(ctx context.Context, f incidents.Filter) (int, error) { return c.Store.Hush(ctx, f, length) }, spared, &length}
	}
	switch r.PostFormValue("accion") {
	case "reconocer":
		return answer{apply: c.Store.Acknowledge, spared: "ya se había resuelto"}, nil
	case "resolver":
		return answer{apply: c.Store.Resolve, spared: "ya se había resuelto"}, nil
	case "reactivar":
		return silencing(0, "no estaba en silencio"), nil
	case "silenciar":
		if length, err := time.ParseDuration(r.PostFormValue("duracion")); err == nil && length > 0 && length <= maxSilence {
			return silencing(length, "ya se había resuelto o tenía un silencio más largo"), nil
		}
	}
	return answer{}, errBadForm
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

// changeListed answers the incidents that the list showed, and none that has joined its filter since.
func (c *Console) changeListed(r *http.Request) (outcome, error) {
	wanted, badFilter := sieveOf(r)
	pressed, badButton := c.answerOf(r)
	ids, badSelection := selected(r.PostFormValue("vistas"))
	if badFilter != nil || badButton != nil || badSelection != nil {
		return outcome{}, errBadForm
	}
	changed, err := pressed.apply(r.Context(), incidents.Filter{IDs: ids})
	if err != nil {
		return outcome{}, err
	}
	done := outcome{Text: "Hecho: " + staff.Count(changed, "incidencia cambió", "incidencias cambiaron") + ".", Next: here(r)}
	if changed < len(ids) {
		done.Text += fmt.Sprintf(" El resto (%d) %s.", len(ids)-changed, pressed.spared)
	}
	if pressed.silence == nil || !wanted.WholeCode() {
		return done, nil
	}
	switch rule, err := c.Store.SetRule(r.Context(), wanted.Code, "", *pressed.silence); {
	case err != nil:
		done.Text, done.Caution = done.Text+" Pero no se pudo guardar el cambio para las que lleguen después. Repítalo.", true
	case *pressed.silence > 0:
		done.Text += fmt.Sprintf(" Las %s que lleguen hasta el %s tampoco se avisarán.", rule.Code, notice.Date(rule.Until))
	}
	return done, nil
}

func (c *Console) liftRule(r *http.Request) (outcome, error) {
	code := incident.Code(r.PostFormValue("codigo"))
	if code == "" {
		return outcome{}, errBadForm
	}
	changed, err := c.Store.SilenceCode(r.Context(), code, r.PostFormValue("sujeto"), 0)
	return outcome{Text: "Hecho: se quitó el silencio, y " + staff.Count(changed, "incidencia cambió", "incidencias cambiaron") + ".", Next: backOf(r, "/")}, err
}
