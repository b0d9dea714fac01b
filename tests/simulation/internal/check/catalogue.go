package check

import (
	"cmp"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"slices"
	"sort"
	"time"
)

// Catalogue is laid out as the canonical form is, so with its rows in key order its JSON is that form.
// That holds for text without the few characters that Go escapes and PHP does not.
type Catalogue struct {
	RoomTypes     []RoomType     `json:"tipoHabitacion"`
	Packages      []PackageOffer `json:"paquete"`
	Extras        []ExtraOffer   `json:"extra"`
	RoomPrices    []RoomPrice    `json:"tipoHabitacionPrecio"`
	PackagePrices []PackagePrice `json:"tipoHabitacionPaquete"`
	ExtraPrices   []ExtraPrice   `json:"extraPrecio"`
}

type RoomType struct {
	ID    int     `json:"idTipoHabitacion"`
	Alias string  `json:"tipoHabitacionAlias"`
	Rooms int     `json:"tipoHabitacionCantidad"`
	Hotel string  `json:"tipoHabitacionHotel"`
	Order *string `json:"tipoHabitacionOrden"`
	State string  `json:"tipoHabitacionEstado"`
}

type PackageOffer struct {
	ID        int     `json:"idPaquete"`
	Alias     string  `json:"paqueteAlias"`
	Start     *string `json:"paqueteFechaInicio"`
	End       *string `json:"paqueteFechaFin"`
	FirstDay  *string `json:"paqueteDiaInicio"`
	LastDay   *string `json:"paqueteDiaFin"`
	MinNights *int    `json:"paqueteDiasMinimo"`
	MaxNights *int    `json:"paqueteDiasMaximo"`
	Block     *string `json:"paqueteBloqueo"`
	State     string  `json:"paqueteEstado"`
}

type ExtraOffer struct {
	ID    int    `json:"idExtra"`
	Alias string `json:"extraAlias"`
	State string `json:"extraEstado"`
}

type RoomPrice struct {
	RoomType int    `json:"idTipoHabitacion"`
	Rate     string `json:"tipoHabitacionPrecioTipo"`
	Year     int    `json:"tipoHabitacionPrecioAnioAplicacion"`
	Amount   Cents  `json:"tipoHabitacionPrecioImporte"`
}

type PackagePrice struct {
	RoomType int   `json:"idTipoHabitacion"`
	Package  int   `json:"idPaquete"`
	Year     int   `json:"tipoHabitacionPaqueteAnioAplicacion"`
	Amount   Cents `json:"tipoHabitacionPaqueteImporte"`
}

type ExtraPrice struct {
	Extra  int    `json:"idExtra"`
	Rate   string `json:"extraPrecioTipo"`
	Year   int    `json:"extraPrecioAnioAplicacion"`
	Amount Cents  `json:"extraPrecioImporte"`
}

// JSON is the canonical form.
func (c Catalogue) JSON() []byte {
	canonical, _ := json.Marshal(c) // it holds nothing that could fail
	return canonical
}

func (c Catalogue) Hash() string {
	sum := sha256.Sum256(c.JSON())
	return hex.EncodeToString(sum[:])
}

// total prices an order, with packages priced by the night. It is not ok if a price is missing.
func (c Catalogue) total(order Order) (total Cents, ok bool) {
	ok = true
	add := func(times int, amount Cents, found bool) { total, ok = total+Cents(times)*amount, ok && found }
	for _, night := range Nights(order.Arrival, order.Departure) {
		for _, line := range order.Lines {
			amount, found := c.roomPrice(line, order.Rate, night.Year())
			add(line.Quantity, amount, found)
			if line.Extra != 0 {
				amount, found = c.extraPrice(line.Extra, order.Rate, night.Year())
				add(1, amount, found)
			}
		}
	}
	return total, ok
}

func (c Catalogue) roomPrice(line Line, rate string, year int) (Cents, bool) {
	if line.Package != 0 {
		for _, price := range c.PackagePrices {
			if price == (PackagePrice{line.RoomType, line.Package, year, price.Amount}) {
				return price.Amount, true
			}
		}
		return 0, false
	}
	for _, price := range c.RoomPrices {
		if price == (RoomPrice{line.RoomType, rate, year, price.Amount}) {
			return price.Amount, true
		}
	}
	return 0, false
}

func (c Catalogue) extraPrice(extra int, rate string, year int) (Cents, bool) {
	for _, price := range c.ExtraPrices {
		if price == (ExtraPrice{extra, rate, year, price.Amount}) {
			return price.Amount, true
		}
	}
	return 0, false
}

// catalogue: the portal's rows hash to the desk's last catalogue, and were never seen to leave their seal.
func (c *checker) catalogue() {
	want, live := c.Catalogues[len(c.Catalogues)-1], c.portal.Catalogue
	live.Packages = slices.DeleteFunc(slices.Clone(live.Packages), func(p PackageOffer) bool {
		return p.State == "Eliminado" && !slices.ContainsFunc(want.Packages, func(sent PackageOffer) bool { return sent.ID == p.ID })
	})
	if live.Hash() != want.Hash() || c.portal.Seal != want.Hash() {
		c.failf(Drift, CatalogueSubject, "the desk has %.8s; the portal's rows hash to %.8s, sealed as %.8s", want.Hash(), live.Hash(), c.portal.Seal)
	}
	for _, call := range c.attempts(Status, CatalogueSubject) {
		if call.OK() && call.Hash != "" && call.Hash != call.LiveHash {
			c.failf(Drift, CatalogueSubject, "at %.3f s the seal was %.8s and the rows were %.8s", call.End.Seconds(), call.Hash, call.LiveHash)
			return
		}
	}
}

// reign is the longest time for which one attempt to apply a catalogue can have been in force.
type reign struct {
	catalogue   *Catalogue
	from, until time.Duration
	allOver     time.Duration // the latest until, of this one and those before it
}

// findReigns: an attempt is certainly over once one that began after its reply has been acknowledged.
func (c *checker) findReigns() {
	byHash := map[string]*Catalogue{}
	for i, catalogue := range c.Catalogues {
		byHash[catalogue.Hash()] = &c.Catalogues[i]
	}
	applies := slices.DeleteFunc(c.attempts(Apply, CatalogueSubject), func(call Call) bool { return call.Code == "version_anterior" })
	slices.SortFunc(applies, func(a, b Call) int { return cmp.Compare(a.Start, b.Start) })
	firstAcknowledged := slices.Repeat([]time.Duration{Never}, len(applies)+1) // of those from each on
	for i, call := range slices.Backward(applies) {
		if firstAcknowledged[i] = firstAcknowledged[i+1]; call.OK() {
			firstAcknowledged[i] = min(firstAcknowledged[i], call.End)
		}
	}
	var allOver time.Duration
	for _, call := range applies {
		ended := call.End
		if !call.OK() { // even contencion: the gateway also says it when it has lost the channel midway
			ended += strayTime
		}
		until := firstAcknowledged[sort.Search(len(applies), func(i int) bool { return applies[i].Start > ended })]
		allOver = max(allOver, until)
		c.reigns = append(c.reigns, reign{cmp.Or(byHash[call.Hash], &Catalogue{}), call.Start, until, allOver})
	}
}

// inForce reports whether some catalogue that may have been in force between two times fits.
func (c *checker) inForce(start, end time.Duration, fits func(*Catalogue) bool) bool {
	for i := sort.Search(len(c.reigns), func(i int) bool { return c.reigns[i].from > end }) - 1; i >= 0 && start <= c.reigns[i].allOver; i-- {
		if start <= c.reigns[i].until && fits(c.reigns[i].catalogue) {
			return true
		}
	}
	return false
}

// strayTime is how long after its caller gave up a request may still commit, behind locks and slow links.
const strayTime = 30 * time.Second

// prices: a booking's total is wholly that of one catalogue in force while it was being made, and is
// what both the member and the desk were told.
func (c *checker) prices() {
	for _, order := range c.Orders {
		row, _, stored := c.sold(order.Subject)
		if !stored || order.Kind != Book {
			continue
		}
		charged := row.Amount
		if record, received := c.desk[order.Subject]; received {
			charged = record.Received.Amount // the desk may have changed the row since
		}
		tries := c.attempts(Book, order.Subject)
		start, end := tries.span()
		if !c.inForce(start, end, func(rates *Catalogue) bool { return rates.charges(order, charged) }) {
			c.failf(Price, order.Subject, "no catalogue then in force asks %s for %s", charged, order)
		}
		for _, call := range tries {
			if call.OK() && !call.Duplicate && call.Amount != charged {
				c.failf(Price, order.Subject, "the member was told %s, and charged %s", call.Amount, charged)
			}
		}
	}
}

func (c Catalogue) charges(order Order, amount Cents) bool {
	total, ok := c.total(order)
	return ok && total == amount
}
