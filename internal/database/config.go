package database

import (
	"github.com/espejo-replica/espejo/internal/settings"
)

// Config says which database to use, under Laravel's names.
type Config struct {
	Connection string          `env:"DB_CONNECTION"`
	Host       string          `env:"DB_HOST" envDefault:"127.0.0.1"`
	Port       int             `env:"DB_PORT" envDefault:"3306"`
	Socket     string          `env:"DB_SOCKET"`
	Database   string          `env:"DB_DATABASE"`
	Username   string          `env:"DB_USERNAME"`
	Password   settings.Secret `env:"DB_PASSWORD"`
	CAFile     string          `env:"MYSQL_ATTR_SSL_CA"`
	TLSMode    string          `env:"DB_SSL_MODE"`
	VerifyName bool            `env:"MYSQL_ATTR_SSL_VERIFY_SERVER_CERT" envDefault:"true"`
	Migrate    bool            `env:"DB_MIGRAR" envDefault:"true"`
	// The parts of these are in the fields above already.
	URL       settings.Secret `env:"DB_URL"`
	FormerURL settings.Secret `env:"DATABASE_URL"`
}

// Validate implements settings.Validator.
func (c Config) Validate(problems *settings.Problems) {
	if !settings.DatabaseURL.Check(problems, c.URL, c.FormerURL) {
		return
	}
	switch c.Connection {
	case "sqlite":
		if c.Database == "" || c.Database == ":memory:" {
			problems.Addf("DB_DATABASE", "must be the path of the SQLite file")
		}
	case "mysql", "mariadb":
		c.validateServer(problems)
	case "":
		problems.Addf("DB_CONNECTION", "is required: sqlite, mysql or mariadb")
	default:
		problems.Addf("DB_CONNECTION", "must be sqlite, mysql or mariadb, not %q", c.Connection)
	}
}

func (c Config) validateServer(problems *settings.Problems) {
	if c.Database == "" {
		problems.Addf("DB_DATABASE", "is required: the name of the portal's database")
	}
	if c.Username == "" {
		problems.Addf("DB_USERNAME", "is required with DB_CONNECTION=%s", c.Connection)
	}
	if c.Port < 1 || c.Port > 65535 {
		problems.Addf("DB_PORT", "must be from 1 to 65535")
	}
	if _, known := c.tlsMode(); !known {
		problems.Addf("DB_SSL_MODE", "(or ssl-mode or tls in DB_URL) must be DISABLED, PREFERRED, REQUIRED, VERIFY_CA or VERIFY_IDENTITY, not %q", c.TLSMode)
	}
	if _, err := c.tls(); err != nil {
		problems.Addf("MYSQL_ATTR_SSL_CA", "cannot be used: %v", err)
	}
}
