package textfile

import (
	"math"
	"strconv"
	"testing"

	"github.com/stretchr/testify/require"
)

// A cell is refused, or gives a date or a number that means the same when it is written plainly.
func FuzzCells(f *testing.F) {
	for _, seed := range []string{"2027-03-12T15:00", "03/04/2027 3:00 p. m.", "12 de marzo de 2027", "Mar 12, 2027", "20270312", "mar abr 2027", "500,123.00", "1.000", "2147483648"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, cell string) {
		if date, err := ParseDate(cell); err == nil {
			require.NotEmpty(t, date.In(DayFirst)+date.In(MonthFirst))
			for _, day := range []string{date.In(DayFirst), date.In(MonthFirst)} {
				if again, _ := ParseDate(day); day != "" {
					require.Equal(t, day, again.In(""))
				}
			}
		}
		if number, err := Whole("id", cell, 1); err == nil {
			again, err := Whole("id", strconv.FormatInt(number, 10), 1)
			require.NoError(t, err)
			require.True(t, again == number && number >= 1 && number <= math.MaxInt32, number)
		}
	})
}
