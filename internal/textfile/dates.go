package textfile

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"
)

// DateOrder is the value of a --dates flag: how 03/04/2027 is read. The zero value is not to guess.
type DateOrder string

// The two orders.
const (
	DayFirst   DateOrder = "dmy"
	MonthFirst DateOrder = "mdy"
)

// Set implements pflag.Value.
func (o *DateOrder) Set(name string) error {
	if *o = DateOrder(strings.ToLower(name)); *o != DayFirst && *o != MonthFirst {
		return errors.New("give dmy or mdy")
	}
	return nil
}

// String implements pflag.Value.
func (o *DateOrder) String() string { return string(*o) }

// Type implements pflag.Value.
func (*DateOrder) Type() string { return "order" }

var (
	// A time with no zone, which cannot move the day.
	timeOfDay   = regexp.MustCompile(`(?:t|,? +)\d\d?:\d\d(?::\d\d(?:\.\d+)?)? *(?:[ap]\.? ?m\.?)?$`)
	dateParts   = regexp.MustCompile(`\d+|\pL+`)
	compactDate = regexp.MustCompile(`^((?:19|20)\d\d)(\d\d)(\d\d)$`)
	monthNames  = strings.Fields(`enero febrero marzo abril mayo junio julio agosto septiembre octubre noviembre diciembre
		january february march april may june july august september october november december`)
)

// Date is a cell's day as YYYY-MM-DD, when read in each order. It is empty for an order that gives no real day.
type Date struct{ dayFirst, monthFirst string }

// ParseDate reads 2027-03-12, 12/03/2027 or 12 de marzo de 2027, and their like. A time after it is dropped.
func ParseDate(cell string) (Date, error) {
	text := compactDate.ReplaceAllString(timeOfDay.ReplaceAllString(strings.ToLower(cell), ""), "$1-$2-$3")
	parts := slices.DeleteFunc(dateParts.FindAllString(text, -1), func(part string) bool { return part == "de" || part == "del" })
	var date Date
	switch {
	case len(parts) != 3:
	case len(parts[0]) == len("2027") && monthNamed(parts[0]) == 0:
		date.dayFirst = realDay(parts[0], parts[1], parts[2])
		date.monthFirst = date.dayFirst
	case monthNamed(parts[0])+monthNamed(parts[1]) > 0:
		date.dayFirst = realDay(parts[2], parts[1], parts[0]) + realDay(parts[2], parts[0], parts[1])
		date.monthFirst = date.dayFirst
	default:
		date = Date{realDay(parts[2], parts[1], parts[0]), realDay(parts[2], parts[0], parts[1])}
	}
	if date == (Date{}) {
		return date, fmt.Errorf("%.80q must be a real date with its whole year and no time zone, such as 2027-03-12", cell)
	}
	return date, nil
}

// In gives the day in an order, or "". With no order, it gives it only if both agree.
func (d Date) In(order DateOrder) string {
	switch {
	case order == MonthFirst:
		return d.monthFirst
	case order == DayFirst, d.dayFirst == d.monthFirst:
		return d.dayFirst
	}
	return ""
}

// Order gives the one order in which the date is real, if there is only one.
func (d Date) Order() DateOrder {
	switch {
	case d.monthFirst == "":
		return DayFirst
	case d.dayFirst == "":
		return MonthFirst
	}
	return ""
}

func realDay(year, month, day string) string {
	if number := monthNamed(month); number > 0 {
		month = strconv.Itoa(number)
	}
	moment, err := time.Parse("2006 1 2", year+" "+month+" "+day)
	if err != nil {
		return ""
	}
	return moment.Format(time.DateOnly)
}

// monthNamed takes three letters or more of a name in Spanish or English, and gives 0 for anything else.
func monthNamed(word string) int {
	at := slices.IndexFunc(monthNames, func(name string) bool { return len(word) >= len("mar") && strings.HasPrefix(name, word) })
	if at < 0 {
		return 0
	}
	return 1 + at%int(time.December)
}
