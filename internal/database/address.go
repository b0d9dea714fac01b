package database

import (
	"crypto/tls"
	"net"
	"net/netip"
	"strconv"
	"strings"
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
	mode, _ := c.tlsMode()
	config.AllowFallbackToPlaintext = mode == preferred
	return config, err
}

// tlsMode is how much a connection asks of TLS, as MySQL's own clients name it.
type tlsMode int

const (
	disabled tlsMode = iota
	preferred
	required
	verifyCA
	verifyIdentity
)

// tlsModes also has the words of the option tls, which is the Go driver's.
var tlsModes = map[string]tlsMode{
	"disabled": disabled, "false": disabled, "preferred": preferred, "required": required, "require": required, "skip-verify": required,
	"verify_ca": verifyCA, "verify_identity": verifyIdentity, "true": verifyIdentity,
}

// tlsMode follows the setting. As with PDO, an authority makes TLS and its checks a requirement.
func (c Config) tlsMode() (mode tlsMode, known bool) {
	mode, known = tlsModes[strings.ToLower(strings.TrimSpace(c.TLSMode))]
	address, _ := netip.ParseAddr(c.Host)
	if local := c.Host == "localhost" || address.IsLoopback(); c.TLSMode == "" && (!local || !c.VerifyName) {
		mode = preferred
	}
	switch {
	case c.CAFile == "":
	case c.VerifyName && mode != verifyCA:
		mode = verifyIdentity
	default:
		mode = max(mode, verifyCA)
	}
	return mode, known || c.TLSMode == ""
}

func (c Config) tls() (secure *tls.Config, err error) {
	mode, _ := c.tlsMode()
	if mode == disabled {
		return nil, nil
	}
	secure = &tls.Config{ServerName: c.Host, MinVersion: tls.VersionTLS12, InsecureSkipVerify: mode < verifyIdentity} //nolint:gosec // the settings ask for it
	if c.CAFile != "" {
		secure.RootCAs, err = trust.Read(c.CAFile)
	}
	if mode == verifyCA {
		secure.VerifyConnection = func(server tls.ConnectionState) error {
			_, err := trust.Chain(server, secure.RootCAs)
			return err
		}
	}
	return secure, err
}
