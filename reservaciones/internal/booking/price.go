package booking

import (
	"fmt"

	"github.com/espejo-replica/espejo/internal/envelope"
	"github.com/espejo-replica/espejo/internal/money"
)

// What a package's price covers: the values of API_PAQUETE_PRECIO.
const (
	PerNight = "noche"
	PerStay  = "estancia"
)

// bill is an order's prices, line by line. An amount of money.Limit stands for any larger one.
type bill struct {
	lines []billedLine
	total money.Cents
	cited catalogue
}

type billedLine struct {
	lodging money.Cents // the room's price or its package's, without extras
	extras  []money.Cents
}

// offers checks that everything in the order is in the catalogue and on sale, and that its packages fit.
func (c catalogue) offers(o order) error {
	for _, l := range o.Lines {
		if err := onSale(c.roomTypes, l.RoomType, "El tipo de habitación"); err != nil {
			return err
		}
		for _, extra := range l.Extras {
			if err := onSale(c.extras, extra.Extra, "El extra"); err != nil {
				return err
			}
		}
		if l.Package == 0 {
			continue
		}
		if err := onSale(c.packages, l.Package, "El paquete"); err != nil {
			return err
		}
		if err := c.packages[l.Package].fits(c.roomTypes[l.RoomType], o.stay); err != nil {
			return err
		}
	}
	return nil
}

func onSale(items map[int]*item, id int, kind string) error {
	switch found := items[id]; {
	case found == nil:
		return envelope.ErrUnknownItem.Sayf("%s %d no existe.", kind, id)
	case !found.active:
		return envelope.ErrInactiveItem.Sayf("%s %d ya no se ofrece.", kind, id)
	}
	return nil
}

// fits checks a package against a room type and a stay.
func (i *item) fits(roomType *item, s stay) error {
	unfit, nights := envelope.ErrPackageUnfit, int64(s.nights())
	switch {
	case i.uncodedRules:
		return unfit.Sayf("El paquete «%s» se reserva solo en recepción.", i.alias)
	case !i.hasPriceFor(roomType.id):
		return unfit.Sayf("El paquete «%s» no se ofrece con «%s».", i.alias, roomType.alias)
	case day(s.arrival) < i.from:
		return unfit.Sayf("La primera noche del paquete «%s» es la del %s.", i.alias, i.from)
	case i.until != "" && day(s.lastNight()) > i.until:
		return unfit.Sayf("La última noche del paquete «%s» es la del %s.", i.alias, i.until)
	case i.fewest != nil && nights < *i.fewest:
		return unfit.Sayf("El paquete «%s» pide al menos %d noches.", i.alias, *i.fewest)
	case i.most != nil && nights > *i.most:
		return unfit.Sayf("El paquete «%s» admite hasta %d noches.", i.alias, *i.most)
	}
	return nil
}

func (i *item) hasPriceFor(roomType int) bool {
	for key := range i.prices {
		if key.roomType == roomType {
			return true
		}
	}
	return false
}

// price bills an order that the catalogue offers.
func (c catalogue) price(o order, packagePrice string) (bill, error) {
	b := bill{cited: c}
	for _, l := range o.Lines {
		unit, err := c.lodging(o, l, packagePrice)
		if err != nil {
			return bill{}, err
		}
		billed := billedLine{lodging: b.charge(unit, l.Quantity)}
		for _, extra := range l.Extras {
			span := extra.within(o.stay)
			unit, err := c.extras[extra.Extra].cost(fmt.Sprint("extra ", extra.Extra), priceKey{rate: o.rateOf(l)}, span, span.nights())
			if err != nil {
				return bill{}, err
			}
			billed.extras = append(billed.extras, b.charge(unit, extra.Quantity))
		}
		b.lines = append(b.lines, billed)
	}
	return b, nil
}

// lodging is the price of one of the line's rooms, for the whole stay.
func (c catalogue) lodging(o order, l line, packagePrice string) (money.Cents, error) {
	roomType := fmt.Sprint("tipo ", l.RoomType)
	packed := fmt.Sprint("paquete ", l.Package, ", ", roomType)
	switch pack := c.packages[l.Package]; {
	case l.Package == 0:
		return c.roomTypes[l.RoomType].cost(roomType, priceKey{rate: o.rateOf(l)}, o.stay, o.stay.nights())
	case packagePrice == PerNight:
		return pack.cost(packed, priceKey{roomType: l.RoomType}, o.stay, o.stay.nights())
	case packagePrice == PerStay:
		return pack.cost(packed, priceKey{roomType: l.RoomType}, o.stay, 1)
	default:
		return 0, errPackagesUnset
	}
}

var errPackagesUnset = toldError{
	envelope.ErrUnconfigured.Sayf("El club aún no configura la venta de paquetes en línea."), "API_PAQUETE_PRECIO", "Falta definir API_PAQUETE_PRECIO.",
}

// cost sums the prices of the stay's first nights, each at its own year. name is the item's in an incident's subject.
func (i *item) cost(name string, key priceKey, s stay, nights int) (sum money.Cents, err error) {
	for night := range nights {
		key.year = s.night(night).Year()
		amount, priced := i.prices[key]
		if !priced {
			refusal := envelope.ErrUnconfigured.Sayf("«%s» aún no tiene tarifa%s para %d. Comuníquese con el club.", i.alias, rateOf(key), key.year)
			return 0, toldError{refusal, fmt.Sprintf("%s, %d", name, key.year), "Capture la tarifa en el sistema privado."}
		}
		sum += amount
	}
	return sum, nil
}

func rateOf(key priceKey) string {
	if key.rate == "" {
		return ""
	}
	return " de " + key.rate
}

// charge adds quantity times unit to the total, and returns that amount.
func (b *bill) charge(unit money.Cents, quantity int) money.Cents {
	amount := money.Limit
	if unit <= money.Limit/money.Cents(quantity) {
		amount = unit * money.Cents(quantity)
	}
	b.total = min(b.total+amount, money.Limit)
	return amount
}
