package mirror

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/espejo-replica/espejo/canonicalizer"
	"github.com/espejo-replica/espejo/catalogos/internal/history"
	"github.com/espejo-replica/espejo/catalogos/internal/snapshot"
)

// An incident names at most namedRows rows, and starts no further one past namedBytes.
const (
	namedRows  = 10
	namedBytes = 1200
)

const (
	howToRepair = "«espejo catalog drift» muestra todas las filas, y «espejo catalog repair» las corrige."
	withoutCopy = "Espejo no tiene copia de los catálogos vigentes, y la guarda cuando el sistema privado los envía, aunque no hayan cambiado. " +
		"A partir de entonces, " + howToRepair
	damagedCopy = "La copia que Espejo guarda de los catálogos está dañada: pida que el sistema privado los envíe con la opción de reparar."
	onlyRetired = "Solo se agregaron tipos de habitación, paquetes o extras que no están a la venta. «espejo catalog repair» los da por vistos."
)

// explainDrift tells the staff which rows differ, with both values. lasting is false while there is no copy to go by.
func (m *Mirror) explainDrift(ctx context.Context) (text string, lasting bool, err error) {
	kept, work, err := readDrift(ctx, m.db, m.clock.Now())
	switch {
	case errors.Is(err, history.ErrNoCopy), errors.Is(err, history.ErrOtherSeal):
		return withoutCopy, false, nil
	case errors.Is(err, history.ErrDamaged):
		return damagedCopy, false, nil
	case err != nil:
		return howToRepair, false, err
	case len(work.steps) == 0:
		return onlyRetired, true, nil
	}
	left := work.summary().rows()
	for _, row := range work.differences(namedRows) {
		if len(text) < namedBytes {
			text += "- " + describe(row, kept.Catalogues) + ".\n"
			left--
		}
	}
	if left > 0 {
		text += fmt.Sprintf("- Y %d más.\n", left)
	}
	return text + howToRepair, true, nil
}

func describe(row history.Difference, kept *canonicalizer.Snapshot) string {
	key, changed := row.Fields()
	var names, values []string
	for _, field := range key {
		names = append(names, field.Name+" "+field.After.String()+aliasOf(field, kept))
	}
	for _, field := range changed {
		switch row.Action {
		case history.Insert:
			values = append(values, field.Name+" "+quoted(field.After))
		case history.Remove:
			values = append(values, field.Name+" "+quoted(field.Before))
		case history.Update, history.Retire:
			values = append(values, field.Name+" es "+quoted(field.Before)+" en el portal y debe ser "+quoted(field.After))
		}
	}
	lead := map[history.Action]string{history.Insert: "falta en el portal, y debe tener ", history.Remove: "sobra en el portal, con "}
	return row.Catalogue + " (" + strings.Join(names, ", ") + "): " + lead[row.Action] + strings.Join(values, "; ")
}

// aliasOf names the header that a key's field cites, since the staff do not know ids.
func aliasOf(field history.Field, kept *canonicalizer.Snapshot) string {
	for _, t := range snapshot.Headers {
		if t.ID != field.Name {
			continue
		}
		for _, header := range kept.Rows(t.Name) {
			if header.Value(0) == field.After {
				return " " + quoted(header.Get(t.Name+"Alias"))
			}
		}
	}
	return ""
}

func quoted(value canonicalizer.Value) string {
	if value.IsNull() {
		return "nulo"
	}
	return fmt.Sprintf("%.60q", value.String())
}
