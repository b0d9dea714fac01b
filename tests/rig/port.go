package rig

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/espejo-replica/espejo/internal/dbtest"
)

// FreeAddr returns a loopback address that stays the test's even while nothing listens on it.
func FreeAddr(t testing.TB) string {
	t.Helper()
	addr, err := dbtest.FreeAddr()
	require.NoError(t, err)
	return addr
}
