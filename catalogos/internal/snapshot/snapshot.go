// Package snapshot reads the body of aplicar and comparar, and makes every check that needs no database.
package snapshot

import (
	"strings"
	"time"

	"github.com/espejo-replica/espejo/canonicalizer"
	"github.com/espejo-replica/espejo/internal/portal"
)

// A Snapshot is the front desk's whole catalogue, found good.
type Snapshot struct {
	Catalogues *canonicalizer.Snapshot
	Hash       string
	// FromYear opens the window: the portal's prices of earlier years are left alone.
	FromYear int
	Counters Counters
	// Force skips the cuts on counters and on time. Repair skips those on counters and on the sealed hash.
	Force, Repair bool

	generated string
}

// GeneratedAt is generadoEn, in zone if it names none. It is zero if that is missing or cannot be read, since it is optional.
func (s *Snapshot) GeneratedAt(zone *time.Location) time.Time {
	text := strings.Replace(s.generated, " ", "T", 1)
	for _, layout := range []string{time.RFC3339, "2006-01-02T15:04:05-0700", "2006-01-02T15:04:05"} {
		if at, err := time.ParseInLocation(layout, text, zone); err == nil {
			return at
		}
	}
	return time.Time{}
}

// Counters tell a late snapshot from a new one.
type Counters struct {
	RoomTypes int64 `json:"tipohabitacion"`
	Packages  int64 `json:"paquete"`
	Extras    int64 `json:"extra"`
}

// Behind tells whether any counter is below its sealed value.
func (c Counters) Behind(sealed Counters) bool {
	return c.RoomTypes < sealed.RoomTypes || c.Packages < sealed.Packages || c.Extras < sealed.Extras
}

// Rules say what the portal's columns can hold.
type Rules struct {
	Limits func() portal.Limits
	// Hotels are the admitted ones where their column is not an ENUM.
	Hotels []string
}

// Read makes the checks of docs/catalogues.md in their order, with year as the current one. Its only
// error is the httpx.Refusal of the first that fails.
func (r Rules) Read(body []byte, year int) (*Snapshot, error) {
	return r.read(body, r.Limits(), year)
}

func (r Rules) read(body []byte, limits portal.Limits, year int) (*Snapshot, error) {
	c := &checker{limits: limits, hotels: r.Hotels, body: body, year: year}
	for _, check := range []func() error{
		c.shapeIsRight,
		c.windowIsCurrent,
		c.enumsAreKnown,
		c.keysAreUnique,
		c.pricesCiteHeaders,
		c.pricesAreInWindow,
		c.hashMatches,
	} {
		if err := check(); err != nil {
			return nil, err
		}
	}
	return new(c.Snapshot), nil // a copy, which does not keep the body alive
}

// A checker fills its Snapshot in the first check, and judges it in the others.
type checker struct {
	Snapshot
	rows map[*Table][]canonicalizer.Row

	limits portal.Limits
	hotels []string
	body   []byte
	year   int
}

func (c *checker) column(t *Table, field string) portal.Column {
	column := c.limits.Column(t.SQLName, field)
	if field == "tipoHabitacionHotel" && column.Enum == nil {
		column.Enum = c.hotels
	}
	return column
}
