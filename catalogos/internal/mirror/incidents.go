package mirror

import (
	"context"
	"errors"
	"maps"
	"slices"
	"strings"

	"github.com/go-json-experiment/json"

	"github.com/espejo-replica/espejo/internal/httpx"
	"github.com/espejo-replica/espejo/internal/incident"
)

const (
	subject = "catalogo"
	// namedFields is how many of a refusal's bad fields its incident names.
	namedFields = 10
)

// An alarm is one cause of R18.
type alarm struct{ cause, message string }

var (
	countersReset = alarm{"version_reinicio", "Llegaron catálogos nuevos con contadores más bajos que los anteriores, y se aplicaron. " +
		"Es posible que el sistema privado se haya restaurado: revise que las tarifas del portal sean las vigentes."}
	senderRestored = alarm{outdated.motivo, "El sistema privado envía catálogos que ya se habían reemplazado, y no se aplicaron. " +
		"Si se restauró un respaldo y esas tarifas son las vigentes, fuerce su envío desde el sistema privado (--force)."}
	drifted = alarm{"deriva", "Alguien cambió los catálogos del portal por fuera de la replicación, y ya no son los del sistema privado."}
)

func (a alarm) report(details map[string]string) incident.Report {
	return incident.Report{Code: incident.CatalogueChannel, Subject: subject, Cause: a.cause, Message: a.message, Context: details}
}

// reportRefusal tells a person what the reply told the sender, which will not try again.
func (m *Mirror) reportRefusal(ctx context.Context, err error) {
	refusal, _ := errors.AsType[httpx.Refusal](err)
	details := map[string]string{}
	paths := slices.Sorted(maps.Keys(refusal.Errors))
	for _, path := range paths[:min(len(paths), namedFields)] {
		details[path] = strings.Join(refusal.Errors[path], " ")
	}
	if detail, err := json.Marshal(refusal.Context, json.Deterministic(true)); err == nil && refusal.Context != nil {
		details["detalle"] = string(detail)
	}
	message := "Se rechazaron los catálogos, y el portal sigue con los anteriores. " + refusal.Message
	if len(paths) > 0 {
		message += " " + paths[0] + ": " + details[paths[0]]
	}
	m.incidents.Tell(ctx, alarm{refusal.Motivo, message}.report(details))
}
