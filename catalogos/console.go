package catalogos

import (
	"cmp"
	"context"
	"errors"
	"slices"

	"go.uber.org/zap"

	"github.com/espejo-replica/espejo/canonicalizer"
	"github.com/espejo-replica/espejo/catalogos/internal/history"
	"github.com/espejo-replica/espejo/catalogos/internal/mirror"
	"github.com/espejo-replica/espejo/internal/app"
	"github.com/espejo-replica/espejo/internal/clock"
	"github.com/espejo-replica/espejo/internal/database"
	"github.com/espejo-replica/espejo/internal/staff"
)

// mostRateChanges is how far back the console pages. `catalog history` has the rest.
const mostRateChanges = 5000

// ratesOffice answers the console's page of rates.
type ratesOffice struct {
	db    *database.DB
	clock clock.Clock
	log   *zap.Logger
}

func serveConsole(routes app.Routes, db *database.DB, calendar clock.Clock, log *zap.Logger) {
	o := ratesOffice{db, calendar, log}
	staff.Prices.Mount(routes, o.prices)
	staff.RateHistory.Mount(routes, o.history)
	staff.Drift.Mount(routes, o.drift)
	staff.Repair.Mount(routes, o.repair)
}

func (o ratesOffice) history(ctx context.Context, wanted staff.Paging) (changes staff.RateChanges, err error) {
	entries, more, err := history.List(ctx, o.db, history.Filter{Limit: mostRateChanges}, o.clock.Now().Location())
	if err != nil {
		return changes, err
	}
	page, edited := staff.PageOf(entries, wanted), editedBefore(entries)
	names, err := readAliases(o.db.Read(ctx))
	changes.Position, changes.Cut = page.Position, more
	for _, e := range page.Rows {
		by := "Recepción"
		if e.Origin == history.Repair {
			by = "Reparación de " + cmp.Or(e.Operator, "un operador")
		} else if edited[e.Before] {
			by = "El valor anterior se editó en el portal, y recepción lo corrigió"
		}
		changes.Rows = append(changes.Rows, staff.RateChange{Difference: names.describe(e.Difference), At: e.At, By: by})
	}
	return changes, err
}

// editedBefore picks the rows that were not as the entry before had left them. Entries come newest first.
func editedBefore(entries []history.Entry) map[*canonicalizer.Row]bool {
	edited, left := map[*canonicalizer.Row]bool{}, map[string]string{}
	for _, e := range slices.Backward(entries) {
		key := e.Catalogue + staff.Stamp(e.Key)
		if last, known := left[key]; known && e.Before != nil && last != staff.Stamp(e.Before) {
			edited[e.Before] = true
		}
		left[key] = staff.Stamp(e.After)
	}
	return edited
}

func (o ratesOffice) drift(ctx context.Context, wanted staff.Paging) (drifted staff.Drifted, err error) {
	rows, err := mirror.Drift(ctx, o.db, o.clock.Now())
	if err != nil {
		return drifted, withoutCopy(err)
	}
	page := staff.PageOf(rows, wanted)
	names, err := readAliases(o.db.Read(ctx))
	drifted.Position, drifted.Stamp = page.Position, staff.Stamp(rows)
	for _, row := range page.Rows {
		drifted.Rows = append(drifted.Rows, names.describe(row))
	}
	return drifted, err
}

// withoutCopy gives words to the errors of a kept copy that cannot be used.
func withoutCopy(err error) error {
	const unknown = "No se puede saber qué filas difieren de las de recepción: "
	switch {
	case errors.Is(err, history.ErrNoCopy), errors.Is(err, history.ErrOtherSeal):
		return staff.Refusal(unknown + "Espejo aún no tiene copia de las tarifas vigentes. La guarda la próxima vez que recepción las envíe, aunque no hayan cambiado.")
	case errors.Is(err, history.ErrDamaged):
		return staff.Refusal(unknown + "la copia de Espejo está dañada. Pida que recepción las envíe con la opción de reparar.")
	}
	return err
}

func (o ratesOffice) repair(ctx context.Context, order staff.RepairOrder) (staff.Label, error) {
	now, err := o.drift(ctx, staff.Paging{})
	if err != nil {
		return staff.Label{}, err
	}
	if now.Stamp != order.Stamp {
		return staff.Label{}, staff.ErrChanged
	}
	mended, err := mirror.Repair(ctx, o.db, o.clock.Now(), order.By)
	if err != nil && !errors.Is(err, database.ErrCommitUnknown) {
		o.log.Warn("the console's repair failed", zap.Error(err))
		err = staff.Refusal("No se cambió nada: otro trabajo ocupa las tarifas, o la base de datos del portal no acepta los valores. " +
			"Intente de nuevo; si vuelve a fallar, «espejo catalog repair» dice la causa.")
	}
	return staff.Label{Text: "Hecho: " + staff.Count(len(mended), "fila quedó", "filas quedaron") + " como en recepción.", Tone: staff.Good}, err
}
