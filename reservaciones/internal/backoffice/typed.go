package backoffice

import (
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode"

	"golang.org/x/text/unicode/norm"

	"github.com/espejo-replica/espejo/internal/staff"
)

// fold drops accents and letter case. It is done here because no two collations agree.
func fold(text string) string {
	return strings.Map(func(r rune) rune {
		if unicode.Is(unicode.Mn, r) {
			return -1
		}
		return unicode.ToLower(r)
	}, norm.NFD.String(text))
}

func wordsOf(text string) []string {
	return strings.FieldsFunc(fold(text), func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) })
}

// namedBy tells whether each typed word begins one of a name's, in any order.
func namedBy(name string, typed []string) bool {
	words := wordsOf(name)
	return !slices.ContainsFunc(typed, func(start string) bool {
		return !slices.ContainsFunc(words, func(word string) bool { return strings.HasPrefix(word, start) })
	})
}

var (
	labelledNumber = regexp.MustCompile(`^(folio|marca|socio|socia|membresia|reservacion|reserva|id)?\s*(?:no|num|numero|n[º°])?\.?:?\s*#?(\d{1,18})$`)
	monthFirst     = regexp.MustCompile(`^([a-z]{3,})\.? (\d\d?)(?:,? (?:del? )?(\d{4}))?$`)
	yearFirst      = regexp.MustCompile(`^(\d{4})[-/.](\d\d?)[-/.](\d\d?)$`)
	dayFirst       = regexp.MustCompile(`^(?:el )?(\d\d?)(?: de | ?[-/. ] ?)(\d\d?|[a-z]{3,})\.?(?:(?: del? |,? ?[-/. ] ?)(\d{4}|\d\d))?$`)
)

// numberIn reads "70412", "#70412" or "Folio 70412". label is the word before it, folded.
func numberIn(text string) (label, digits string, found bool) {
	parts := labelledNumber.FindStringSubmatch(fold(text))
	if parts == nil {
		return "", "", false
	}
	return parts[1], parts[2], true
}

// dateIn reads 2027-03-12, 12/03/2027 or "12 de marzo". With no year it gives the nearest such day, and
// that of each later year. There are no days for text that has the shape of a date and is none.
func dateIn(text string, now time.Time) (days []string, shaped bool) {
	text = strings.Join(strings.Fields(fold(text)), " ")
	if offset, named := map[string]int{"ayer": -1, "hoy": 0, "manana": 1}[text]; named {
		return []string{now.AddDate(0, 0, offset).Format(time.DateOnly)}, true
	}
	parts := dayFirst.FindStringSubmatch(text)
	if spoken := monthFirst.FindStringSubmatch(text); spoken != nil {
		parts = []string{text, spoken[2], spoken[1], spoken[3]}
	}
	if iso := yearFirst.FindStringSubmatch(text); iso != nil {
		parts = []string{text, iso[3], iso[2], iso[1]}
	}
	if parts == nil {
		return nil, false
	}
	dayOfMonth, _ := strconv.Atoi(parts[1])
	month, err := strconv.Atoi(parts[2])
	if err != nil {
		if month = 1 + slices.IndexFunc(staff.Months, func(name string) bool { return strings.HasPrefix(name, parts[2]) }); month == 0 {
			return nil, false
		}
	}
	years := []int{now.Year() - 1, now.Year(), now.Year() + 1, now.Year() + 2, now.Year() + 3}
	if year, err := strconv.Atoi(parts[3]); err == nil && len(parts[3]) == 2 {
		years = []int{2000 + year}
	} else if err == nil {
		years = []int{year}
	}
	for _, year := range years {
		date := time.Date(year, time.Month(month), dayOfMonth, 12, 0, 0, 0, now.Location())
		if date.Day() == dayOfMonth && int(date.Month()) == month && (len(years) == 1 || date.After(now.AddDate(0, -6, 0))) {
			days = append(days, date.Format(time.DateOnly))
		}
	}
	return days, true
}
