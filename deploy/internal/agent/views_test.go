package agent

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

func FuzzDays(f *testing.F) {
	for seed, want := range map[string]day{
		"2027-03-15": 20270315, "2027-03-15 12:00:00": 20270315, "0000-00-00": undated, "15/03/2027": undated, "15-03-2027": undated,
		"2027-3-15 1": undated, "20270315": undated, "1805112000": undated, "2027-02-30": undated, "": undated,
	} {
		require.Equal(f, want, dayOf(seed), seed)
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		if read := dayOf(text); read != undated {
			require.True(t, strings.HasPrefix(text, read.String()), "%q was read as %s", text, read)
		}
	})
}
