package database

import (
	"crypto/tls"
	"net"
	"strconv"
	"time"

	"github.com/go-sql-driver/mysql"

	"github.com/espejo-replica/espejo/internal/trust"
)

const dialTimeout = 3 * time.Second

func (c Config) driverConfig() (config *mysql.Config, err error) {
	config = mysql.NewConfig()
	config.User, config.Passwd, config.DBName = c.Username, string(c.Password), c.Database
	config.Timeout = dialTimeout
	config.InterpolateParams = true // one round trip a statement, instead of three
	config.Logger = &mysql.NopLogger{}
	if c.Socket != "" {
		config.Net, config.Addr = "unix", c.Socket
		return config, nil
	}
	config.Net, config.Addr = "tcp", net.JoinHostPort(c.Host, strconv.Itoa(c.Port))
	config.TLS, err = c.tls()
	config.AllowFallbackToPlaintext = c.CAFile == "" // as with PDO, only an authority makes TLS a requirement
	return config, err
}

func (c Config) tls() (*tls.Config, error) {
	secure := &tls.Config{ServerName: c.Host, MinVersion: tls.VersionTLS12, InsecureSkipVerify: !c.VerifyName} //nolint:gosec // the settings ask for it
	switch {
	case c.CAFile == "" && c.VerifyName:
		return nil, nil
	case c.CAFile == "":
		return secure, nil
	}
	roots, err := trust.Read(c.CAFile)
	if secure.RootCAs = roots; !c.VerifyName {
		secure.VerifyConnection = func(server tls.ConnectionState) error {
			_, err := trust.Chain(server, roots)
			return err
		}
	}
	return secure, err
}
