package database

import (
	"context"
	"crypto/tls"
	"crypto/x509"
	"database/sql"
	"database/sql/driver"
	"errors"
	"fmt"
	"math"
	"net"
	"os"
	"strconv"
	"time"

	"github.com/go-sql-driver/mysql"
	gormmysql "gorm.io/driver/mysql"
)

const (
	dialTimeout = 3 * time.Second
	silentGrace = 20 * time.Second
)

func (db *DB) openMySQL(pool Pool) error {
	driverConfig, err := db.config.driverConfig()
	if err != nil {
		return err
	}
	// Set at connect, so that it never leaks to another pool. The second covers table locks.
	wait := strconv.Itoa(int(math.Ceil(db.lockWait.Seconds())))
	driverConfig.Params = map[string]string{"innodb_lock_wait_timeout": wait, "lock_wait_timeout": wait}
	if !pool.Patient {
		driverConfig.ReadTimeout, driverConfig.WriteTimeout = db.lockWait+silentGrace, silentGrace
	}
	connector, err := mysql.NewConnector(driverConfig)
	if err != nil {
		return err
	}
	connections := sql.OpenDB(sessions{connector, pool.Prepared})
	db.writer, err = db.adopt(connections, pool.Connections,
		gormmysql.New(gormmysql.Config{Conn: connections, SkipInitializeWithVersion: true}))
	db.reader = db.writer
	return err
}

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

// sessions sets the isolation once a connection, which saves each transaction a round trip.
// Under REPEATABLE READ, "find or insert" deadlocks, and a count after a lock can be stale.
type sessions struct {
	driver.Connector
	prepared bool
}

func (s sessions) Connect(ctx context.Context) (driver.Conn, error) {
	opened, err := s.Connector.Connect(ctx)
	if err != nil {
		return nil, connectError{err}
	}
	conn := opened.(serverConn)
	if _, err := conn.ExecContext(ctx, "SET SESSION TRANSACTION ISOLATION LEVEL READ COMMITTED", nil); err != nil {
		return nil, connectError{errors.Join(err, conn.Close())}
	}
	if s.prepared {
		return &preparing{conn, map[string]driver.Stmt{}}, nil
	}
	return conn, nil
}
