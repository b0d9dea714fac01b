package settings

import (
	"net/url"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

// Any text is read as a URL or refused with words that quote none of it, and any password survives being escaped into one.
func FuzzURLs(f *testing.F) {
	for _, seed := range []string{
		"mysql://espejo:p%40ss@[::1]:3306/portal?unix_socket=%2Frun%2Fa#b", "smtps://avisos:a^%b@relay:465?verify_peer=(false)", "sqlite:////var/a.db",
		"mariadb://u:a/b@h/d", "mysql://h:65536", "postgres://h", "null", "\xff",
	} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		for _, kind := range []URL{DatabaseURL, MailURL} {
			if _, _, err := kind.choose(func(string) string { return text }); err != nil {
				require.Contains(t, []string{errMalformedURL.Error(), "must start with " + strings.Join(kind.schemes, ":// or ") + "://"}, err.Error())
			}
			if text == "null" { // which Laravel takes for none
				continue
			}
			whole := kind.schemes[0] + "://user:" + strings.ReplaceAll(url.QueryEscape(text), "+", "%20") + "@host:25/name"
			_, parts, err := kind.choose(func(string) string { return whole })
			require.NoError(t, err)
			require.Equal(t, []string{"user", text, "host", "25", "name"},
				[]string{parts["username"], parts["password"], parts["host"], parts["port"], parts["database"]})
		}
	})
}

// Any long secret comes back from a list in which its commas are escaped, and a refusal quotes nothing.
func FuzzSecrets(f *testing.F) {
	for _, seed := range []string{"a,b", `\,`, ",", " ñ ", `a\`, "\xff"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		_, refusal := parseSecrets("a,b")
		if _, err := parseSecrets(text); err != nil {
			require.EqualError(t, err, refusal.Error())
		}
		if strings.ContainsRune(text, 0) { // which no variable can hold
			return
		}
		secret := "12345678" + text + "12345678"
		secrets, err := parseSecrets(strings.ReplaceAll(secret, ",", `\,`) + ",the second of the list")
		require.NoError(t, err)
		require.Equal(t, []Secret{Secret(secret), "the second of the list"}, secrets)
	})
}
