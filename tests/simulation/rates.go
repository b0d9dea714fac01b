package simulation

import (
	"context"
	"fmt"
	"math/rand/v2"
	"sync"

	"github.com/espejo-replica/espejo/tests/rig"
	"github.com/espejo-replica/espejo/tests/simulation/internal/check"
)

const (
	// pricedYears gives the calendar room to move on. Nobody books the last, whose prices come and go.
	pricedYears = 12

	steadyPackage   = 12
	seasonalPackage = 13 // in some catalogues only
)

// roomCounts are by room type, from id 1.
var roomCounts = [...]int{3, 4, 6, 40}

// tariff is what varies from one catalogue to the next.
type tariff struct {
	roomRise            [len(roomCounts)]check.Cents
	extraRise           check.Cents
	withdrawn           [len(roomCounts)]bool // the last year's prices
	seasonalIsWithdrawn bool
	lateRoomTypes       []check.RoomType // which only the desk sells
}

func (t tariff) catalogue() (c check.Catalogue) {
	packages := []int{steadyPackage, seasonalPackage}
	if t.seasonalIsWithdrawn {
		packages = packages[:1]
	}
	for _, id := range packages {
		c.Packages = append(c.Packages, check.PackageOffer{ID: id, Alias: fmt.Sprint("Paquete ", id), MinNights: new(1), State: "Activo"})
	}
	for i, rooms := range roomCounts {
		c.RoomTypes = append(c.RoomTypes, check.RoomType{ID: i + 1, Alias: fmt.Sprint("Cabaña ", i+1), Rooms: rooms, Hotel: "Hotel 1", State: "Activo"})
		years, base := pricedYears, check.Cents(200010+50000*i)+t.roomRise[i]
		if t.withdrawn[i] {
			years--
		}
		eachRate(years, base, func(rate string, year int, amount check.Cents) {
			c.RoomPrices = append(c.RoomPrices, check.RoomPrice{RoomType: i + 1, Rate: rate, Year: year, Amount: amount})
		})
		for _, id := range packages {
			if id == seasonalPackage && i == 0 { // or withdrawing it could retire most prices, which the sender refuses
				continue
			}
			eachYear(years, base-check.Cents(1000*id), func(year int, amount check.Cents) {
				c.PackagePrices = append(c.PackagePrices, check.PackagePrice{RoomType: i + 1, Package: id, Year: year, Amount: amount})
			})
		}
	}
	c.RoomTypes = append(c.RoomTypes, t.lateRoomTypes...)
	for id := 1; id <= 2; id++ {
		c.Extras = append(c.Extras, check.ExtraOffer{ID: id, Alias: fmt.Sprint("Extra ", id), State: "Activo"})
		eachRate(pricedYears, check.Cents(14505*id)+t.extraRise, func(rate string, year int, amount check.Cents) {
			c.ExtraPrices = append(c.ExtraPrices, check.ExtraPrice{Extra: id, Rate: rate, Year: year, Amount: amount})
		})
	}
	return c
}

func eachRate(years int, base check.Cents, add func(rate string, year int, amount check.Cents)) {
	eachYear(years, base+base/5, func(year int, amount check.Cents) { add("Invitado", year, amount) })
	eachYear(years, base, func(year int, amount check.Cents) { add("Socio", year, amount) })
}

func eachYear(years int, base check.Cents, add func(year int, amount check.Cents)) {
	for i := range years {
		add(rig.Year+i, base+check.Cents(3333*i))
	}
}

// rates is the desk's catalogue.
type rates struct {
	journal *journal

	mu      sync.Mutex
	tariff  tariff
	current check.Catalogue
}

func newRates(journal *journal) *rates {
	r := &rates{journal: journal}
	r.publish()
	return r
}

func (r *rates) publish() {
	r.current = r.tariff.catalogue()
	r.journal.with(func(h *check.History) { h.Catalogues = append(h.Catalogues, r.current) })
}

// change moves a room's prices and the extras' together, so that a sale priced from two catalogues shows.
func (r *rates) change(_ context.Context, dice *rand.Rand) {
	r.mu.Lock()
	defer r.mu.Unlock()
	roomType := dice.IntN(len(roomCounts))
	r.tariff.roomRise[roomType], r.tariff.extraRise = check.Cents(dice.IntN(50000)), check.Cents(dice.IntN(5000))
	r.tariff.withdrawn[roomType], r.tariff.seasonalIsWithdrawn = percent(dice, 50), percent(dice, 20)
	r.publish()
}

// addRoomType does nothing if it was the last to be added.
func (r *rates) addRoomType(id int) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.current.RoomTypes[len(r.current.RoomTypes)-1].ID != id {
		r.tariff.lateRoomTypes = append(r.tariff.lateRoomTypes, check.RoomType{ID: id, Alias: "Anexo", Rooms: 1, Hotel: "Hotel 2", State: "Inactivo"})
		r.publish()
	}
}

func (r *rates) latest() check.Catalogue {
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.current
}
