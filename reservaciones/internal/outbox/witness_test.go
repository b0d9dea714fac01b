package outbox

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"go.uber.org/zap"
)

// Whatever the state file holds, what is taken from it is usable, and the next write leaves a file that is read whole.
func FuzzStateFile(f *testing.F) {
	for _, seed := range []string{
		`{"idReservacion": 201, "idReplicacion": 101, "fecha": "2026-08-18 16:58:09"}`, `{"idReservacion": -1, "idReplicacion": 7, "fecha": "2026-08-18 6:58:09.5"}`,
		`{"idReservacion": 9223372036854775807, "idReplicacion": 1, "fecha": "2026-08-18 16:58:09"}`, `{"idReservacion": 201, "fecha": ""}`, "", "null", "\x00\x00",
		`{"idReservacion": 201, "idReplicacion": 101, "fecha": "2026-08-18 16:58:09.` + strings.Repeat("0", 80) + `"}`,
	} {
		f.Add([]byte(seed))
	}
	path := filepath.Join(f.TempDir(), "portal.json")
	f.Fuzz(func(t *testing.T, text []byte) {
		require.NoError(t, os.WriteFile(path, text, 0o600))
		first, second := &witness{log: zap.NewNop()}, &witness{log: zap.NewNop()}
		first.open(path)
		if known := first.highest(); known != (highest{}) {
			_, err := time.Parse(time.DateTime, known.At)
			require.NoError(t, err)
			require.True(t, known.Reservation >= 0 && known.Mark >= 0, "%+v", known)
		}
		first.raise(highest{5, 5, "2026-08-19 10:00:00"})
		second.open(path)
		require.Equal(t, first.highest(), second.highest())
	})
}
