package database

import (
	"crypto/tls"
	"crypto/x509"
	"fmt"
	"net"
	"os"
	"strconv"
	"time"

	"github.com/go-sql-driver/mysql"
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
	return config, err
}

func (c Config) tls() (*tls.Config, error) {
	if c.CAFile == "" {
		return nil, nil
	}
	certificates, err := os.ReadFile(c.CAFile)
	if err != nil {
		return nil, err
	}
	roots := x509.NewCertPool()
	if !roots.AppendCertsFromPEM(certificates) {
		return nil, fmt.Errorf("%s holds no PEM certificate", c.CAFile)
	}
	return &tls.Config{RootCAs: roots, ServerName: c.Host, MinVersion: tls.VersionTLS12}, nil
}
