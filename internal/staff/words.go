package staff

import (
	"fmt"
	"strconv"
	"strings"
	"time"
)

// Months are the months' names, from January.
var Months = []string{"enero", "febrero", "marzo", "abril", "mayo", "junio", "julio", "agosto", "septiembre", "octubre", "noviembre", "diciembre"}

// dateOf reads the start of a stored date or time. A column may hold one that is none, such as 0000-00-00.
func dateOf(stored string) (time.Time, bool) {
	day, err := time.Parse(time.DateOnly, stored[:min(len(stored), len(time.DateOnly))])
	return day, err == nil
}

func dayAndMonth(day time.Time) string { return fmt.Sprint(day.Day(), " de ", Months[day.Month()-1]) }

// Day writes a stored date: "12 de marzo de 2027".
func Day(stored string) string {
	day, ok := dateOf(stored)
	if !ok {
		return stored
	}
	return fmt.Sprint(dayAndMonth(day), " de ", day.Year())
}

// Instant writes a time in its own zone: "12 de marzo de 2027, 15:04".
func Instant(at time.Time) string { return Day(at.Format(time.DateOnly)) + at.Format(", 15:04") }

// Between writes two stored dates and leaves out what they share: "del 12 al 15 de marzo".
func Between(from, to string) string {
	first, firstOK := dateOf(from)
	last, lastOK := dateOf(to)
	switch {
	case !firstOK || !lastOK || first.Year() != last.Year():
		return "del " + Day(from) + " al " + Day(to)
	case first.Month() != last.Month():
		return "del " + dayAndMonth(first) + " al " + dayAndMonth(last)
	}
	return fmt.Sprint("del ", first.Day(), " al ", dayAndMonth(last))
}

// Stay is Between, always with the year.
func Stay(from, to string) string {
	text := Between(from, to)
	if last, ok := dateOf(to); ok && !strings.HasSuffix(text, Day(to)) {
		return fmt.Sprint(text, " de ", last.Year())
	}
	return text
}

// Money writes an amount that has its two decimals: "$9,270.50".
func Money(amount string) string {
	if size, negative := strings.CutPrefix(amount, "-"); negative {
		return "-" + Money(size)
	}
	units, cents, _ := strings.Cut(amount, ".")
	return "$" + grouped(units) + "." + cents
}

// Count writes a number with the form of its noun: "50,000 reservaciones".
func Count(n int, one, many string) string {
	if n == 1 {
		return "1 " + one
	}
	return grouped(strconv.Itoa(n)) + " " + many
}

func grouped(digits string) string {
	if cut := len(digits) - 3; cut > 0 {
		return grouped(digits[:cut]) + "," + digits[cut:]
	}
	return digits
}
