package history

import (
	"math"
	"testing"
	"unicode/utf8"

	"github.com/stretchr/testify/require"
)

// A place in the feed has one spelling.
func FuzzCursor(f *testing.F) {
	for _, seed := range []string{"", "A", cursor{7, 1e15}.String(), cursor{math.MaxInt64, -1}.String(), cursor{-1, 0}.String(), cursor{}.String() + "\n"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		switch parsed, err := parseCursor(text); {
		case err != nil:
			require.ErrorIs(t, err, ErrBadCursor)
		case parsed == nil:
			require.Empty(t, text)
		default:
			require.Equal(t, text, parsed.String())
			require.GreaterOrEqual(t, parsed.Event, int64(0))
		}
	})
}

// Any text is read back as it was stored, and a stored form that a person has spoilt gives an error and no panic.
func FuzzChanges(f *testing.F) {
	f.Add("reservacionNotas", "", "\"],[null,null,\"x\u2028\x00")
	f.Add("7", `[[null,null,"habitaciones[1]."],[16,null,"1"],[99,1,{}],[-1]]`, "\xff")
	f.Fuzz(func(t *testing.T, field, before, after string) {
		_, _ = parseChanges(before)
		if field == "" || before == after {
			return
		}
		changes, err := parseChanges(Changes{}.With(field, before, after).stored())
		require.NoError(t, err)
		require.Len(t, changes, 1)
		if utf8.ValidString(field) && utf8.ValidString(before) && utf8.ValidString(after) {
			orNull := func(text string) *string {
				if text == "" {
					return nil
				}
				return &text
			}
			require.Equal(t, Change{field, orNull(before), orNull(after)}, changes[0])
		}
	})
}
