package mail

import (
	"testing"

	"github.com/stretchr/testify/require"
)

func TestThePortAndTheEncryptionImplyEachOther(t *testing.T) {
	require.True(t, Config{Port: "465", Encryption: "tls"}.implicitTLS())
	require.False(t, Config{Port: "587", Encryption: "tls"}.implicitTLS())
	require.Equal(t, "465", Config{Encryption: "ssl"}.port())
	require.Equal(t, "587", Config{}.port())
}
