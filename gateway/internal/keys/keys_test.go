package keys

import (
	"net/url"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/espejo-replica/espejo/internal/clock"
	"github.com/espejo-replica/espejo/internal/database"
	"github.com/espejo-replica/espejo/internal/dbtest"
	"github.com/espejo-replica/espejo/internal/settings"
)

func TestMain(m *testing.M) { dbtest.Main(m) }

func setup(t *testing.T, db *dbtest.Database) (ring *Ring, now *clock.Manual, key Key, secret string) {
	now = clock.NewManual(time.Now())
	ring = NewRing(db.Config, database.Migrations{Module: "gateway", Files: os.DirFS("../..")}, DenialsIn(settings.State{Folders: db.Settings[dbtest.StateFolder]}), now.Now)
	t.Cleanup(func() { assert.NoError(t, ring.Close()) })
	require.NoError(t, ring.Refresh(t.Context()))

	key = Key{Integration: "sitio", Public: true, Scopes: []Scope{Catalogue}, Origins: []string{"https://club.example.com"}}
	secret, err := Create(t.Context(), db.DB, &key, now.Now())
	require.NoError(t, err)
	found, err := ring.Find(t.Context(), secret)
	require.NoError(t, err)
	require.Equal(t, &key, found, "a new key works at once")
	return ring, now, key, secret
}

func TestARevocationIsSeenWithinFiveSeconds(t *testing.T) {
	dbtest.Each(t, func(t *testing.T, db *dbtest.Database) {
		ring, now, key, secret := setup(t, db)
		_, err := Revoke(t.Context(), db.DB, key.ID, now.Now())
		require.NoError(t, err)
		found, err := ring.Find(t.Context(), secret)
		require.NoError(t, err)
		assert.False(t, found.Revoked, "a known key costs no query")

		now.Advance(5 * time.Second)
		found, err = ring.Find(t.Context(), secret)
		require.NoError(t, err)
		assert.True(t, found.Revoked)
	})
}

func TestAnOldCopyIsNotTrustedWhileTheDatabaseFails(t *testing.T) {
	dbtest.Each(t, func(t *testing.T, db *dbtest.Database) {
		ring, now, key, secret := setup(t, db)
		db.Exec(t, "ALTER TABLE espejo_claves RENAME TO fuera")
		now.Advance(5 * time.Second)
		for range 2 {
			_, err := ring.Find(t.Context(), secret)
			require.Error(t, err)
		}
		assert.True(t, ring.Seen(key.Origins[0]), "a page can still read that error")

		db.Exec(t, "ALTER TABLE fuera RENAME TO espejo_claves")
		found, err := ring.Find(t.Context(), secret)
		require.NoError(t, err)
		assert.Equal(t, key.ID, found.ID)
	})
}

func FuzzOrigin(f *testing.F) {
	for _, seed := range []string{"https://club.example.com", "HTTP://a:80/", "https://[::1]:8443", "https://a/b", "https://u@a", "https://a,b", "null"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		origin, ok := normalOrigin(text)
		if !ok {
			return
		}
		again, _ := normalOrigin(origin)
		assert.Equal(t, origin, again)
		parsed, err := url.Parse(origin)
		require.NoError(t, err)
		assert.Equal(t, origin, parsed.Scheme+"://"+parsed.Host)
		assert.False(t, strings.ContainsAny(origin, ", *"), "origins are stored as a comma-separated list")
	})
}

func TestARestoreUndoesNoRevocationAndNoSuspension(t *testing.T) {
	dbtest.Each(t, func(t *testing.T, db *dbtest.Database) {
		ring, now, key, secret := setup(t, db)
		denied := func() []bool {
			t.Helper()
			require.NoError(t, ring.Refresh(t.Context()))
			found, err := ring.Find(t.Context(), secret)
			require.NoError(t, err)
			stored, err := List(t.Context(), db.DB)
			require.NoError(t, err)
			require.Equal(t, *found, stored[0])
			return []bool{found.Revoked, found.Suspended}
		}
		_, err := Revoke(t.Context(), db.DB, key.ID, now.Now())
		require.NoError(t, err)
		_, err = Suspend(t.Context(), db.DB, key.Integration, true)
		require.NoError(t, err)
		require.NoError(t, ring.denials.Note(t.Context(), db.DB)) // as the commands do while the gateway is stopped

		db.Script(t, "UPDATE espejo_claves SET revocada = ''; UPDATE espejo_integraciones SET suspendida = 0, cambios = 0")
		assert.Equal(t, []bool{true, true}, denied())
		_, err = Suspend(t.Context(), db.DB, key.Integration, false)
		require.NoError(t, err)
		assert.Equal(t, []bool{true, false}, denied())
		assert.Empty(t, ring.Faults())

		ring.denials = DenialsIn(settings.State{Folders: os.DevNull})
		assert.Equal(t, []bool{true, false}, denied())
		assert.Len(t, ring.Faults(), 1)
	})
}
