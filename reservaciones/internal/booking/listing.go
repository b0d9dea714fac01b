package booking

import (
	"cmp"
	"context"
	"maps"
	"slices"

	"github.com/espejo-replica/espejo/internal/peer"
	"github.com/espejo-replica/espejo/reservaciones/internal/rules"
)

type listing struct {
	RoomTypes []listedRoomType `json:"tipos"`
	Packages  []listedPackage  `json:"paquetes"`
	Extras    []listedExtra    `json:"extras"`
}

type listedRoomType struct {
	ID       int           `json:"idTipoHabitacion"`
	Alias    string        `json:"alias"`
	Hotel    string        `json:"hotel"`
	Sleeps   *int          `json:"maximoPersonas"`
	WhatsApp bool          `json:"soloWhatsApp"`
	Prices   []listedPrice `json:"precios"`
}

type listedPackage struct {
	ID       int           `json:"idPaquete"`
	Alias    string        `json:"alias"`
	From     *string       `json:"fechaInicio"`
	Until    *string       `json:"fechaFin"`
	Fewest   *int64        `json:"nochesMinimo"`
	Most     *int64        `json:"nochesMaximo"`
	Bookable bool          `json:"reservable"`
	PricePer *string       `json:"precioPor"`
	Prices   []listedPrice `json:"precios"`
}

type listedExtra struct {
	ID     int           `json:"idExtra"`
	Alias  string        `json:"alias"`
	Prices []listedPrice `json:"precios"`
}

type listedPrice struct {
	Year     int    `json:"anio"`
	Rate     string `json:"tipo,omitzero"`
	RoomType int    `json:"idTipoHabitacion,omitzero"`
	Amount   string `json:"importe"`
}

// list answers GET catalogo.
func (e *Engine) list(ctx context.Context, _ *peer.Request) (listing, error) {
	active, err := readActive(e.Reads.Read(ctx), e.Clock.Now().Year())
	if err != nil {
		return listing{}, err
	}
	inForce, err := rules.Read(e.Reads.Read(ctx), e.Clock.Now())
	if err != nil {
		return listing{}, err
	}
	var all listing
	for _, room := range inOrder(active.roomTypes) {
		all.RoomTypes = append(all.RoomTypes,
			listedRoomType{room.id, room.alias, room.hotel, orNull(inForce.Sleeps(room.id)), slices.Contains(e.WhatsApp, room.id), active.listPrices(room)})
	}
	for _, pack := range inOrder(active.packages) {
		all.Packages = append(all.Packages, listedPackage{
			ID: pack.id, Alias: pack.alias, From: orNull(pack.from), Until: orNull(pack.until),
			Fewest: pack.fewest, Most: pack.most,
			Bookable: !pack.uncodedRules && e.PackagePrice != "", PricePer: orNull(e.PackagePrice), Prices: active.listPrices(pack),
		})
	}
	for _, extra := range inOrder(active.extras) {
		all.Extras = append(all.Extras, listedExtra{extra.id, extra.alias, active.listPrices(extra)})
	}
	return all, nil
}

func (c catalogue) listPrices(of *item) (prices []listedPrice) {
	for key, amount := range of.prices {
		if key.roomType == 0 || c.roomTypes[key.roomType] != nil {
			prices = append(prices, listedPrice{key.year, key.rate, key.roomType, amount.String()})
		}
	}
	slices.SortFunc(prices, func(a, b listedPrice) int {
		return cmp.Or(cmp.Compare(a.Year, b.Year), cmp.Compare(a.Rate, b.Rate), cmp.Compare(a.RoomType, b.RoomType))
	})
	return prices
}

// inOrder sorts by the club's own tipoHabitacionOrden, and then by id.
func inOrder(items map[int]*item) []*item {
	return slices.SortedFunc(maps.Values(items), func(a, b *item) int {
		return cmp.Or(cmp.Compare(a.position, b.position), cmp.Compare(a.id, b.id))
	})
}

func orNull[T string | int](value T) *T {
	if value == *new(T) {
		return nil
	}
	return &value
}
