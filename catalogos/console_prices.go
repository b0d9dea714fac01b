package catalogos

import (
	"context"
	"fmt"
	"maps"
	"slices"

	"github.com/espejo-replica/espejo/internal/database"
	"github.com/espejo-replica/espejo/internal/money"
	"github.com/espejo-replica/espejo/internal/staff"
)

// priceQueries each give two ids, a name, a variant, a year and an amount, for what is on sale from a year on.
var priceQueries = []struct{ group, query string }{
	{"Habitaciones, por noche", `SELECT h.idTipoHabitacion, 0, h.tipoHabitacionAlias, p.tipoHabitacionPrecioTipo, p.tipoHabitacionPrecioAnioAplicacion, p.tipoHabitacionPrecioImporte
		FROM rsv_tipohabitacion h LEFT JOIN rsv_tipohabitacionprecio p ON p.idTipoHabitacion = h.idTipoHabitacion AND p.tipoHabitacionPrecioAnioAplicacion >= ?
		WHERE h.tipoHabitacionEstado = 'Activo' ORDER BY 3, 1, p.tipoHabitacionPrecioTipo <> 'Socio'`},
	{"Paquetes", `SELECT h.idPaquete, t.idTipoHabitacion, h.paqueteAlias, t.tipoHabitacionAlias, p.tipoHabitacionPaqueteAnioAplicacion, p.tipoHabitacionPaqueteImporte
		FROM rsv_paquete h JOIN rsv_tipohabitacionpaquete p ON p.idPaquete = h.idPaquete AND p.tipoHabitacionPaqueteAnioAplicacion >= ?
		JOIN rsv_tipohabitacion t ON t.idTipoHabitacion = p.idTipoHabitacion
		WHERE h.paqueteEstado = 'Activo' AND t.tipoHabitacionEstado = 'Activo' ORDER BY 3, 1, 4, 2`},
	{"Extras", `SELECT h.idExtra, 0, h.extraAlias, p.extraPrecioTipo, p.extraPrecioAnioAplicacion, p.extraPrecioImporte
		FROM rsv_extras h LEFT JOIN rsv_extraprecio p ON p.idExtra = h.idExtra AND p.extraPrecioAnioAplicacion >= ?
		WHERE h.extraEstado = 'Activo' ORDER BY 3, 1, p.extraPrecioTipo <> 'Socio'`},
}

// priced is one line of the price list.
type priced struct {
	key     priceKey
	byYears map[int]string
}

type priceKey struct {
	ids                  [2]int
	group, name, variant string
}

// prices reads the portal's own rows, since those are what members are charged.
func (o ratesOffice) prices(ctx context.Context, wanted staff.Paging) (list staff.PriceList, err error) {
	var (
		lines  []priced
		key    priceKey
		year   int
		amount string
	)
	thisYear := o.clock.Now().Year()
	years := map[int]bool{thisYear: true}
	for _, each := range priceQueries {
		key.group = each.group
		err := database.Each(o.db.Read(ctx), each.query, []any{thisYear}, []any{&key.ids[0], &key.ids[1], &key.name, &key.variant, &year, &amount}, func() {
			if len(lines) == 0 || lines[len(lines)-1].key != key {
				lines = append(lines, priced{key, map[int]string{}})
			}
			if year != 0 {
				lines[len(lines)-1].byYears[year], years[year] = amount, true
			}
		})
		if err != nil {
			return list, fmt.Errorf("read the prices: %w", err)
		}
	}
	page := staff.PageOf(lines, wanted)
	list.Position, list.Years = page.Position, slices.Sorted(maps.Keys(years))
	for _, line := range page.Rows {
		price := staff.Price{Group: line.key.group, Name: line.key.name, Variant: line.key.variant, Amounts: make([]string, len(list.Years))}
		for i, year := range list.Years {
			if amount, has := line.byYears[year]; has {
				price.Amounts[i] = "no es un precio: «" + amount + "»" // SQLite stores any text
				if cents, err := money.ParseNumber(amount); err == nil {
					price.Amounts[i] = staff.Money(cents.String())
				}
			}
		}
		list.Rows = append(list.Rows, price)
	}
	return list, nil
}
