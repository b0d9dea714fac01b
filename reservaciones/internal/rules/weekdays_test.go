package rules

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

// Any list is refused, or gives days whose own names read back the same.
func FuzzWeekdays(f *testing.F) {
	for _, seed := range []string{"fri,sat", "MIÉ sáb", "7,1", "mar,,", "m", "0", "\xff"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, list string) {
		days, err := ParseWeekdays(list)
		if err != nil {
			require.Zero(t, days)
			return
		}
		require.Equal(t, strings.Trim(list, ", ") == "", days == 0, "only an empty list means every day")
		again, err := ParseWeekdays(strings.Join(days.Names(), ","))
		require.NoError(t, err)
		require.Equal(t, days, again)
	})
}
