package load

import (
	"encoding/json"
	"fmt"
	"maps"
	"math"
	"os"
	"strings"
	"time"
)

// year is UTC's, which is never behind the portal's time zone.
var year = time.Now().UTC().Year()

// A Snapshot holds each catalogue's rows.
type Snapshot struct {
	lists  map[string][]row
	oracle string // the PHP program that hashes it
}

type row map[string]any

// ReadSnapshot shifts every year, so that the earliest price is this year's.
func ReadSnapshot(file, oracle string) (Snapshot, error) {
	text, err := os.ReadFile(file)
	if err != nil {
		return Snapshot{}, err
	}
	var read struct{ Catalogos map[string][]row }
	if err := json.Unmarshal(text, &read); err != nil {
		return Snapshot{}, fmt.Errorf("%s: %w", file, err)
	}
	s := Snapshot{read.Catalogos, oracle}
	first := math.MaxInt
	for name, rows := range s.lists {
		for _, r := range rows {
			if y, ok := r[name+"AnioAplicacion"].(float64); ok {
				first = min(first, int(y))
			}
		}
	}
	return s.later(year - first), nil
}

// later returns a copy whose years and dates are that many years on.
func (s Snapshot) later(years int) Snapshot {
	s = s.Times(1)
	for name, rows := range s.lists {
		for _, r := range rows {
			if y, ok := r[name+"AnioAplicacion"].(float64); ok {
				r[name+"AnioAplicacion"] = y + float64(years)
			}
			for _, field := range []string{"paqueteFechaInicio", "paqueteFechaFin"} {
				if date, err := time.Parse(time.DateOnly, fmt.Sprint(r[field])); err == nil {
					r[field] = date.AddDate(years, 0, 0).Format(time.DateOnly)
				}
			}
		}
	}
	return s
}

// Times returns n copies of every row, each copy under ids of its own.
func (s Snapshot) Times(n int) Snapshot {
	const idsPerCopy = 100
	lists := map[string][]row{}
	for name, rows := range s.lists {
		for i := range n {
			for _, original := range rows {
				r := maps.Clone(original)
				for field, value := range r {
					if id, ok := value.(float64); ok && strings.HasPrefix(field, "id") {
						r[field] = id + float64(i*idsPerCopy)
					}
				}
				lists[name] = append(lists[name], r)
			}
		}
	}
	return Snapshot{lists, s.oracle}
}

// Rows counts all six lists.
func (s Snapshot) Rows() (count int) {
	for _, rows := range s.lists {
		count += len(rows)
	}
	return count
}
