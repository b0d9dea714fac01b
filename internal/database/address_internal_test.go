package database

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/espejo-replica/espejo/internal/settings"
)

func TestAURLGetsTheTLSThatItAsksFor(t *testing.T) {
	for address, want := range map[string]string{
		"127.0.0.1/p": "plain", "localhost/p": "plain", "db.example/p": "if offered", "10.0.0.5/p": "if offered", "db.example/p?ssl-mode=DISABLED": "plain",
		"127.0.0.1/p?ssl-mode=REQUIRED": "required", "db.example/p?sslMode=required": "required", "db.example/p?tls=skip-verify": "required",
		"db.example/p?tls=true": "verified", "db.example/p?ssl-mode=VERIFY_IDENTITY": "verified",
		"db.example/p?ssl-mode=maybe": "refused", "db.example/p?ssl-cert=/a.pem": "refused", "db.example/p?useSSL=true": "refused",
	} {
		config, err := settings.Parse[Config](settings.Source{{"DB_URL": "mysql://espejo@" + address}})
		if want == "refused" {
			require.ErrorContains(t, err, "DB_URL", address)
			continue
		}
		require.NoError(t, err)
		driver, err := config.driverConfig()
		require.NoError(t, err)
		got := "verified"
		switch {
		case driver.TLS == nil:
			got = "plain"
		case driver.AllowFallbackToPlaintext:
			got = "if offered"
		case driver.TLS.InsecureSkipVerify:
			got = "required"
		}
		assert.Equal(t, want, got, address)
	}
}
