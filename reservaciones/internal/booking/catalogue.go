package booking

import (
	"fmt"
	"strings"

	"github.com/espejo-replica/espejo/internal/database"
	"github.com/espejo-replica/espejo/internal/money"
	"github.com/espejo-replica/espejo/reservaciones/internal/store"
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

	// A package's. Empty or nil means no limit.
	from, until  string
	fewest, most *int64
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

// add selects what some rooms cite.
func (s *selection) add(rooms []store.Room) {
	for _, room := range rooms {
		s.roomTypes = append(s.roomTypes, room.TypeID)
		for _, pack := range room.Packages {
			s.packages = append(s.packages, pack.PackageID)
		}
		for _, extra := range room.Extras {
			s.extras = append(s.extras, extra.ExtraID)
		}
	}
}

// priceRow is an item with one of its prices, or with none. List is the item's place in catalogue.
type priceRow struct {
	List, ID, Rooms, Year, RoomType                   int
	Alias, State, Hotel, Position, Since, Until, Rate string
	Fewest, Most                                      *int64
	UncodedRules                                      bool
	Amount                                            *money.Cents
}

// The three queries give the same columns, named by the first, and take the first year whose prices are wanted.
const (
	roomTypeQuery = `SELECT 0 AS list, h.idTipoHabitacion AS id, h.tipoHabitacionAlias AS alias, h.tipoHabitacionEstado AS state,
		h.tipoHabitacionHotel AS hotel, h.tipoHabitacionOrden AS position, h.tipoHabitacionCantidad AS rooms,
		NULL AS since, NULL AS until, NULL AS fewest, NULL AS most, NULL AS uncoded_rules,
		p.tipoHabitacionPrecioAnioAplicacion AS year, p.tipoHabitacionPrecioTipo AS rate, NULL AS room_type, p.tipoHabitacionPrecioImporte AS amount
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
	var rows []priceRow
	if err := tx.Raw(query, args...).Find(&rows).Error; err != nil {
		return catalogue{}, fmt.Errorf("read the catalogue: %w", err)
	}
	lists := [3]map[int]*item{{}, {}, {}}
	for _, r := range rows {
		if lists[r.List][r.ID] == nil {
			lists[r.List][r.ID] = &item{
				id: r.ID, alias: r.Alias, active: r.State == "Activo", prices: map[priceKey]money.Cents{},
				hotel: r.Hotel, position: r.Position, rooms: r.Rooms,
				from: limitDate(r.Since), until: limitDate(r.Until), fewest: r.Fewest, most: r.Most, uncodedRules: r.UncodedRules,
			}
		}
		// Only an extra can be free: elsewhere 0 is a rate that nobody has typed. The catalogue channel would have refused the rest.
		if r.Amount != nil && (*r.Amount > 0 || *r.Amount == 0 && r.List == 2) && *r.Amount < money.Limit {
			lists[r.List][r.ID].prices[priceKey{r.Year, r.Rate, r.RoomType}] = *r.Amount
		}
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
