package simulation

import (
	"math/rand/v2"
	"strconv"
	"sync/atomic"
	"time"

	"github.com/espejo-replica/espejo/tests/rig"
	"github.com/espejo-replica/espejo/tests/simulation/internal/check"
)

// staysPerNight is about what fills the small room types, so that buyers are always racing for a last room.
const staysPerNight = 5

// calendar has everyone ask for the same few nights, and moves on as they fill.
type calendar struct{ stays atomic.Int64 }

func (c *calendar) stay(dice *rand.Rand) (arrival, departure string) {
	return stayAfter(c.stays.Add(1), dice)
}

// look is a stay that nobody asks for, so the calendar does not move on.
func (c *calendar) look(dice *rand.Rand) (arrival, departure string) {
	return stayAfter(max(0, c.stays.Load()-dice.Int64N(4*staysPerNight)), dice)
}

// ahead is the nights that are about to sell.
func (c *calendar) ahead(dice *rand.Rand) (first, last string) {
	first, _ = stayAfter(c.stays.Load(), dice)
	_, last = stayAfter(c.stays.Load()+60*staysPerNight, dice)
	return first, last
}

func stayAfter(stays int64, dice *rand.Rand) (arrival, departure string) {
	day := int(stays/staysPerNight)%(360*(pricedYears-1)) + dice.IntN(2)
	first := time.Date(rig.Year, time.January, 2+day, 0, 0, 0, 0, time.UTC)
	return first.Format(time.DateOnly), first.AddDate(0, 0, 1+dice.IntN(3)).Format(time.DateOnly)
}

// order makes up a stay of one or two room types.
func (c *calendar) order(dice *rand.Rand, kind check.Kind, subject string) check.Order {
	order := check.Order{Kind: kind, Subject: subject, Member: anyMember(dice), Rate: oneOf(dice, "Socio", "Socio", "Invitado")}
	order.Arrival, order.Departure = c.stay(dice)
	for _, i := range dice.Perm(len(roomCounts))[:oneOf(dice, 1, 1, 1, 2)] {
		order.Lines = append(order.Lines, check.Line{RoomType: i + 1, Quantity: oneOf(dice, 1, 1, 1, 2), Adults: 1 + dice.IntN(3)})
	}
	return order
}

func anyMember(dice *rand.Rand) string { return strconv.Itoa(firstMember + dice.IntN(members)) }

// anyCustomer is one of the few who buy at the tills, so that sales meet on a balance.
func anyCustomer(dice *rand.Rand) string { return strconv.Itoa(firstMember + dice.IntN(10)) }

func checkIn(date string) string  { return date + " 15:00:00" }
func checkOut(date string) string { return date + " 12:00:00" }
