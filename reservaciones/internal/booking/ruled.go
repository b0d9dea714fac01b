package booking

import (
	"fmt"
	"slices"
	"time"

	"github.com/espejo-replica/espejo/internal/database"
	"github.com/espejo-replica/espejo/internal/envelope"
	"github.com/espejo-replica/espejo/internal/staff"
	"github.com/espejo-replica/espejo/reservaciones/internal/rules"
	"github.com/espejo-replica/espejo/reservaciones/internal/store"
)

// buyer is who an order is judged for, and under which rules.
type buyer struct {
	// member is zero for a quote that names nobody.
	member store.Member
	// replaces is the reservation whose rooms count as free, or 0.
	replaces int
	rules    rules.Set
}

// breaches are the rules that an order breaks, each once.
type breaches []envelope.Field

func (b *breaches) add(broken bool, path, code, format string, args ...any) {
	if broken && !slices.ContainsFunc(*b, func(f envelope.Field) bool { return f.Code == code && f.Path == path }) {
		*b = append(*b, envelope.Field{Path: path, Code: code, Message: fmt.Sprintf(format, args...)})
	}
}

// obeys refuses an order that breaks a sales rule. Rooms that are kept back are a matter of stock.
func (who buyer) obeys(tx *database.Tx, cited catalogue, o order) error {
	var broken breaches
	nights := o.stay.each()
	for i, l := range o.Lines {
		alias := cited.roomTypes[l.RoomType].alias
		for _, night := range nights {
			t, date := who.rules.On(l.RoomType, night), staff.Day(night.Text)
			broken.add(t.Closed, "llegada", "CERRADO", "«%s» no se vende en línea para la noche del %s. Elija otras fechas, o comuníquese con el club.", alias, date)
			broken.add(!t.Opens.IsZero(), "llegada", "FUERA_DE_PLAZO", "La noche del %s en «%s» se podrá reservar a partir del %s.", date, alias, staff.Day(t.Opens.Format(time.DateOnly)))
			broken.add(len(nights) < t.MinNights, "salida", "ESTANCIA_MINIMA", "Una estancia en «%s» con la noche del %s debe ser de al menos %d noches.", alias, date, t.MinNights)
			broken.add(len(nights) > t.MaxNights, "salida", "ESTANCIA_MAXIMA", "Una estancia en «%s» con la noche del %s puede ser de hasta %s.",
				alias, date, staff.Count(t.MaxNights, "noche", "noches"))
			broken.add(t.MaxGuests != 0 && l.Adults+l.Children > t.MaxGuests, fmt.Sprintf("habitaciones.%d.adultos", i), "OCUPACION_MAXIMA",
				"«%s» admite hasta %s por habitación, contando a los menores.", alias, staff.Count(t.MaxGuests, "persona", "personas"))
		}
	}
	if err := who.withinShare(tx, o, &broken); err != nil || broken == nil {
		return err
	}
	return envelope.ErrNotAllowed.Sayf("%s", broken[0].Message).WithFields(broken...)
}

func (who buyer) withinShare(tx *database.Tx, o order, broken *breaches) error {
	nights := o.stay.each()
	shares := who.rules.Shares(o.selection().roomTypes, nights)
	if len(shares) == 0 {
		return nil
	}
	own, err := occupy(tx, nights, membersRoomsQuery, who.member.ID, who.replaces)
	if err != nil {
		return err
	}
	for _, rule := range shares {
		for n, night := range nights {
			rooms := 0
			for roomType, taken := range own {
				if rule.HasType(roomType) {
					rooms += taken[n]
				}
			}
			for _, l := range o.Lines {
				if rule.HasType(l.RoomType) {
					rooms += l.Quantity
				}
			}
			broken.add(rule.HasNight(night) && rooms > rule.RoomsPerMember, "habitaciones", "LIMITE_POR_SOCIO",
				"Una membresía puede tener hasta %s de estas para la noche del %s, y con esta reservación tendría %d.",
				staff.Count(rule.RoomsPerMember, "habitación", "habitaciones"), staff.Day(night.Text), rooms)
		}
	}
	return nil
}
