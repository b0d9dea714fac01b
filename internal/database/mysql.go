package database

import (
	"context"
	"database/sql"
	"database/sql/driver"
	"errors"
	"fmt"
	"io"
	"math"
	"time"

	"github.com/go-sql-driver/mysql"
	gormmysql "gorm.io/driver/mysql"
)

const (
	silentGrace = 20 * time.Second
	// darkSeconds is how long the server waits for a connection that has gone silent, before it ends
	// the transaction and frees its locks. It is longer than a connection lives, so no idle one meets it.
	darkSeconds = 20
	// lifetime bounds how long a connection stays with a server that the address no longer leads to.
	// A pool that only reads, or an account that read_only does not bind, gets no other sign of a failover.
	lifetime = 10 * time.Second
)

func (db *DB) openMySQL(pool Pool) error {
	driverConfig, err := db.config.driverConfig()
	if err != nil {
		return err
	}
	driverConfig.MultiStatements = pool.Prepared // for Tx.WithCommit
	if !pool.Patient {
		driverConfig.ReadTimeout, driverConfig.WriteTimeout = db.lockWait+silentGrace, silentGrace
	}
	connector, err := mysql.NewConnector(driverConfig)
	if err != nil {
		return err
	}
	db.server = serverOf(driverConfig)
	connections := sql.OpenDB(sessions{connector, db, db.sessionSetup()})
	connections.SetConnMaxLifetime(lifetime)
	db.writer, err = db.adopt(connections, pool.Connections,
		gormmysql.New(gormmysql.Config{Conn: connections, SkipInitializeWithVersion: true}))
	db.reader = db.writer
	db.server.pools.Store(connections, pool.Connections)
	return err
}

// TextSetup makes a connection speak UTF-8 and hold no table after a read, whatever the server's defaults.
// A server may ignore the character set of the handshake.
const TextSetup = "SET NAMES utf8mb4 COLLATE utf8mb4_general_ci, autocommit = 1, completion_type = 0"

// sessionSetup is run once a connection, which saves each transaction a round trip.
func (db *DB) sessionSetup() []string {
	variables := fmt.Sprintf(", innodb_lock_wait_timeout = %[1]d, lock_wait_timeout = %[1]d, wait_timeout = %[2]d, net_read_timeout = %[2]d",
		int(math.Ceil(db.lockWait.Seconds())), darkSeconds)
	if !db.pool.Patient { // a command may be slow to read a long result
		variables += fmt.Sprintf(", net_write_timeout = %d", darkSeconds)
	}
	return []string{
		TextSetup + variables,
		// Under REPEATABLE READ, "find or insert" deadlocks, and a count after a lock can be stale.
		"SET SESSION TRANSACTION ISOLATION LEVEL READ COMMITTED",
	}
}

// sessions makes a pool's connections.
type sessions struct {
	driver.Connector
	db    *DB
	setup []string
}

func (s sessions) Connect(ctx context.Context) (driver.Conn, error) {
	opened, err := s.db.server.connect(ctx, s.Connector)
	if err != nil {
		return nil, connectError{err}
	}
	conn := opened.(serverConn)
	if err := s.setUp(ctx, conn); err != nil {
		return nil, connectError{errors.Join(err, conn.Close())}
	}
	return &session{serverConn: conn, db: s.db, openedAt: time.Since(began), kept: map[string]driver.Stmt{}}, nil
}

func (s sessions) setUp(ctx context.Context, conn serverConn) error {
	for _, statement := range s.setup {
		if _, err := conn.ExecContext(ctx, statement, nil); err != nil {
			return err
		}
	}
	galera, err := conn.QueryContext(ctx, "SELECT 1 FROM DUAL WHERE @@wsrep_on", nil)
	if isMySQL(err, mysqlUnknownVariable) {
		return nil
	} else if err != nil {
		return err
	}
	found := galera.Next(make([]driver.Value, 1))
	if err := galera.Close(); err != nil || errors.Is(found, io.EOF) {
		return err
	} else if found != nil {
		return found
	}
	s.db.server.clustered.Store(true)
	_, err = conn.ExecContext(ctx, "SET wsrep_sync_wait = 1", nil) // a read waits for what other nodes have committed
	return err
}
