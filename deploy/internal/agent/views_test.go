package agent

import (
	"testing"
	"time"

	"github.com/stretchr/testify/require"
)

// A view's date is read as that day. Any other text is undated, so that its stay is never taken for ended.
func FuzzDays(f *testing.F) {
	for _, seed := range []string{"2027-03-15", "2027-03-15 12:00:00", "0000-00-00", "15/03/2027", "15-03-2027", "2027-3-15 1", "20270315", "1805112000", "2027-02-30", ""} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		want := undated.String()
		if date, err := time.Parse(time.DateOnly, text[:min(len(text), len(time.DateOnly))]); err == nil && date.Year() >= 1000 {
			want = date.Format(time.DateOnly)
		}
		require.Equal(t, want, dayOf(text).String())
	})
}
