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

func TestTheGreetingIsTheDomainOrTheSitesOrThisHosts(t *testing.T) {
	for want, config := range map[string]Config{
		"correo.example.com": {Domain: "correo.example.com", Site: "https://club.example.com"},
		"club.example.com":   {Site: "https://club.example.com:8443/portal"},
		"[192.0.2.1]":        {Site: "http://192.0.2.1"},
		"[IPv6:2001:db8::1]": {Domain: "2001:db8::1"},
		hostname():           {Site: "http://localhost"},
	} {
		require.Equal(t, want, config.greeting())
	}
}

func TestOAuthsDefaultsAreMicrosofts(t *testing.T) {
	config := Config{OAuth: OAuth{Tenant: "club.example.com"}}
	require.Equal(t, []string{"smtp.office365.com", "587", "https://login.microsoftonline.com/club.example.com/oauth2/v2.0/token"},
		[]string{config.host(), config.port(), config.OAuth.tokenURL()})
	require.Empty(t, Config{OAuth: OAuth{TokenURL: "https://login.example.com"}}.host(), "another provider's token is not for Microsoft")
}
