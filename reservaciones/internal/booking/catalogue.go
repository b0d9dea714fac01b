package booking

import (
	"database/sql"
	"fmt"
	"strings"

	"github.com/espejo-replica/espejo/internal/database"
	"github.com/espejo-replica/espejo/internal/money"
)

// catalogue is rows of the replicated catalogues as they all stood at one instant.
type catalogue struct{ roomTypes, packages, extras map[int]*item }

// item is a room type, a package or an extra.
type item struct {
	id     int
	alias  string
	active bool
	prices map[priceKey]money.Cents

	// A room type's.
	hotel, position string
	rooms           int

	// A package's. Empty or invalid means no limit.
	from, until  string
	fewest, most sql.NullInt64
	uncodedRules bool
}

// priceKey picks a price. A package's goes by room type, the others' by rate.
type priceKey struct {
	year     int
	rate     string
	roomType int
}

// selection is the ids to read of each catalogue.
type selection struct{ roomTypes, packages, extras []int }

// The three queries give the same columns, and take the first year whose prices are wanted.
const (
	roomTypeQuery = `SELECT 0, h.idTipoHabitacion, h.tipoHabitacionAlias, h.tipoHabitacionEstado,
		h.tipoHabitacionHotel, h.tipoHabitacionOrden, h.tipoHabitacionCantidad, NULL, NULL, NULL, NULL, NULL,
		p.tipoHabitacionPrecioAnioAplicacion, p.tipoHabitacionPrecioTipo, NULL, p.tipoHabitacionPrecioImporte
		FROM rsv_tipohabitacion h LEFT JOIN rsv_tipohabitacionprecio p
		ON p.idTipoHabitacion = h.idTipoHabitacion AND p.tipoHabitacionPrecioAnioAplicacion >= ?`
	packageQuery = `SELECT 1, h.idPaquete, h.paqueteAlias, h.paqueteEstado,
		NULL, NULL, NULL, h.paqueteFechaInicio, h.paqueteFechaFin, h.paqueteDiasMinimo, h.paqueteDiasMaximo,
		TRIM(h.paqueteDiaInicio) <> '' OR TRIM(h.paqueteDiaFin) <> '' OR TRIM(h.paqueteBloqueo) <> '',
		p.tipoHabitacionPaqueteAnioAplicacion, NULL, p.idTipoHabitacion, p.tipoHabitacionPaqueteImporte
		FROM rsv_paquete h LEFT JOIN rsv_tipohabitacionpaquete p
		ON p.idPaquete = h.idPaquete AND p.tipoHabitacionPaqueteAnioAplicacion >= ?`
	extraQuery = `SELECT 2, h.idExtra, h.extraAlias, h.extraEstado,
		NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL,
		p.extraPrecioAnioAplicacion, p.extraPrecioTipo, NULL, p.extraPrecioImporte
		FROM rsv_extras h LEFT JOIN rsv_extraprecio p
		ON p.idExtra = h.idExtra AND p.extraPrecioAnioAplicacion >= ?`

	// One statement sees one instant even at READ COMMITTED, so never half of a catalogue apply.
	union = " UNION ALL "
)

// readActive reads every active row, with its prices from a year on.
func readActive(tx *database.Tx, year int) (catalogue, error) {
	return readCatalogue(tx, roomTypeQuery+" WHERE h.tipoHabitacionEstado = 'Activo'"+union+
		packageQuery+" WHERE h.paqueteEstado = 'Activo'"+union+
		extraQuery+" WHERE h.extraEstado = 'Activo'", year, year, year)
}

// read gives the selected rows in any state, with their prices from a year on.
func (s selection) read(tx *database.Tx, year int) (catalogue, error) {
	roomTypes := database.List(s.roomTypes)
	query, args := roomTypeQuery+" WHERE h.idTipoHabitacion IN "+roomTypes, []any{year}
	if s.packages != nil {
		query += union + packageQuery + " AND p.idTipoHabitacion IN " + roomTypes + " WHERE h.idPaquete IN " + database.List(s.packages)
		args = append(args, year)
	}
	if s.extras != nil {
		query += union + extraQuery + " WHERE h.idExtra IN " + database.List(s.extras)
		args = append(args, year)
	}
	return readCatalogue(tx, query, args...)
}

func readCatalogue(tx *database.Tx, query string, args ...any) (catalogue, error) {
	var (
		lists                              = [3]map[int]*item{{}, {}, {}}
		list, id                           int
		alias, state                       string
		hotel, position, from, until, rate sql.NullString
		rooms, year, roomType              sql.Null[int]
		fewest, most                       sql.NullInt64
		uncodedRules                       sql.NullBool
		amount                             sql.Null[money.Cents]
	)
	columns := []any{
		&list, &id, &alias, &state, &hotel, &position, &rooms, &from, &until, &fewest, &most, &uncodedRules,
		&year, &rate, &roomType, &amount,
	}
	err := database.Each(tx, query, args, columns, func() {
		if lists[list][id] == nil {
			lists[list][id] = &item{
				id: id, alias: alias, active: state == "Activo", prices: map[priceKey]money.Cents{},
				hotel: hotel.String, position: position.String, rooms: rooms.V,
				from: limitDate(from.String), until: limitDate(until.String), fewest: fewest, most: most, uncodedRules: uncodedRules.Bool,
			}
		}
		// An amount that the catalogue channel would have refused is no price.
		if amount.Valid && amount.V >= 0 && amount.V < money.Limit {
			lists[list][id].prices[priceKey{year.V, rate.String, roomType.V}] = amount.V
		}
	})
	if err != nil {
		return catalogue{}, fmt.Errorf("read the catalogue: %w", err)
	}
	return catalogue{lists[0], lists[1], lists[2]}, nil
}

// limitDate reads the PHP portal's zero date as none.
func limitDate(date string) string {
	if strings.HasPrefix(date, "0000") {
		return ""
	}
	return date
}
