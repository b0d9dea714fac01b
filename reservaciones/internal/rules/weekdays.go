package rules

import (
	"fmt"
	"slices"
	"strings"
	"time"
)

// Weekdays has a bit for each time.Weekday. A night goes by the day on which it begins.
type Weekdays int

var (
	english = []string{"sunday", "monday", "tuesday", "wednesday", "thursday", "friday", "saturday"}
	spanish = []string{"domingo", "lunes", "martes", "miércoles", "jueves", "viernes", "sábado"}
	plain   = strings.NewReplacer("é", "e", "á", "a")
)

func (w Weekdays) has(day time.Weekday) bool { return w&(1<<day) != 0 }

// ParseWeekdays reads names in English or Spanish, whole or by their first three letters, or numbers from 1 for Monday to 7.
func ParseWeekdays(list string) (w Weekdays, err error) {
	for word := range strings.FieldsFuncSeq(plain.Replace(strings.ToLower(list)), func(r rune) bool { return r == ',' || r == ' ' }) {
		begins := func(name string) bool { return len(word) >= 3 && strings.HasPrefix(plain.Replace(name), word) }
		day := max(slices.IndexFunc(english, begins), slices.IndexFunc(spanish, begins), slices.Index(strings.Fields("7 1 2 3 4 5 6"), word))
		if day < 0 {
			return 0, fmt.Errorf("%q is not a day of the week: write them as fri,sat or vie,sab", word)
		}
		w |= 1 << day
	}
	return w, nil
}

// Names gives the days in Spanish, from Monday.
func (w Weekdays) Names() (names []string) {
	for i := range spanish {
		if day := time.Weekday((i + 1) % len(spanish)); w.has(day) {
			names = append(names, spanish[day])
		}
	}
	return names
}

// MarshalText implements encoding.TextMarshaler.
func (w Weekdays) MarshalText() ([]byte, error) { return []byte(strings.Join(w.Names(), ",")), nil }
