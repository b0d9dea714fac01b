package backoffice

import (
	"cmp"
	"strings"
	"time"

	"github.com/espejo-replica/espejo/internal/staff"
	"github.com/espejo-replica/espejo/reservaciones/internal/drift"
	"github.com/espejo-replica/espejo/reservaciones/internal/history"
	"github.com/espejo-replica/espejo/reservaciones/internal/store"
)

// mostDifferences keeps one card short.
const mostDifferences = 12

func (v view) edited() (pointers []int, err error) {
	cases, err := drift.Cases(v.tx, v.now)
	for _, c := range cases {
		pointers = append(pointers, int(c.Pointer))
	}
	return pointers, err
}

func (v view) editedTask(pointer int) (*task, error) {
	cases, err := drift.Cases(v.tx, v.now, store.Pointer(pointer))
	if len(cases) == 0 {
		return nil, err
	}
	t := newTask(match{Pointer: pointer}, time.Time{}, "Se editó directamente en el portal")
	if cases[0].Recurs {
		t.Title = "Algo en el portal la sigue cambiando, aunque se repare"
	}
	finding, unexplained := drift.Explain(v.tx, cases[0].Pointer)
	names, unnamed := readNames(v.tx)
	for _, c := range finding.Changes[:min(len(finding.Changes), mostDifferences)] {
		t.Details = said(append(t.Details, names.bothValues(c))...)
	}
	switch more := len(finding.Changes) - mostDifferences; {
	case finding.ID == nil:
		t.Title = "Se borró del portal, y recepción la tiene"
	case more > 0:
		t.Details = append(t.Details, "Y "+staff.Count(more, "diferencia", "diferencias")+" más.")
	case len(t.Details) == 0 && cases[0].Drifted:
		t.Details = []string{"La historia ya no dice qué cambió."}
	}
	return t, cmp.Or(unexplained, unnamed)
}

// bothValues words a difference, whose Before is the front desk's. It is empty for a column that staff never see.
func (n names) bothValues(c history.Change) string {
	dot := strings.LastIndex(c.Field, ".") + 1
	part, field := "la reservación", c.Field[dot:]
	if place := detailPath.FindStringSubmatch(c.Field[:dot]); place != nil {
		part = partOf(place)
	}
	column, told := columns[field]
	switch isPointer := dot > 0 && strings.HasSuffix(field, "Privado"); {
	case isPointer && c.After == nil:
		return capital(part) + " existe en recepción, y falta en el portal."
	case isPointer:
		return capital(part) + " existe en el portal, y no en recepción."
	case !told:
		return ""
	}
	value := func(text *string) string {
		switch {
		case text == nil:
			return "nada"
		case column.format == amount:
			return staff.Money(*text)
		case column.format == alias:
			return n.of(field, *text)
		case column.format == date && len(*text) == len(time.DateOnly):
			return staff.Day(*text)
		}
		return "«" + *text + "»"
	}
	return "En " + part + ", " + cmp.Or(column.name, "el estado") + ": " + value(c.Before) + " en recepción, y " + value(c.After) + " en el portal."
}
