package textfile

import (
	"fmt"
	"math"
	"regexp"
	"strconv"
	"strings"
)

var (
	// A whole number as a spreadsheet may show it: 500123, 500123.00 or 500,123.
	wholeNumber = regexp.MustCompile(`^(\d+|[1-9]\d{0,2}(?:[,.'’ \x{a0}\x{202f}]\d{3})+)(?:[.,]00?)?$`)
	// One, with three decimals, or a thousand?
	oneOrAThousand = regexp.MustCompile(`^\d{1,3}[.,]000$`)
)

// Whole reads a cell that holds an id or a count, from least. Its error calls the cell by name.
func Whole(name, cell string, least int64) (int64, error) {
	if match := wholeNumber.FindStringSubmatch(cell); match != nil && !oneOrAThousand.MatchString(cell) {
		digits := strings.Map(func(r rune) rune {
			if r < '0' || r > '9' {
				return -1
			}
			return r
		}, match[1])
		if n, err := strconv.ParseInt(digits, 10, 32); err == nil && n >= least {
			return n, nil
		}
	}
	return 0, fmt.Errorf("the %s %.80q must be a whole number from %d to %d, in plain digits", name, cell, least, math.MaxInt32)
}
